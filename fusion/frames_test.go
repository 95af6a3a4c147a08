package fusion_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

var onTheMap = geom.Vec3{512345.67, 5412345.89, 321.5}

// roughFrames have both types of depth, an odd size, noise, random colours, and every kind of pixel that says nothing.
func roughFrames(t *testing.T, centre geom.Vec3, count int) []fusion.Frame {
	random := rand.New(rand.NewPCG(1, 2))
	frames := exactSphere(0.7).framesAround(t, centre, count, 61, 47)
	for i := range frames {
		f := &frames[i]
		f.Camera.Intrinsic[0][1], f.DepthMax = 0.5, 1.7
		for pixel := range f.FloatDepth {
			f.FloatDepth[pixel] *= 1 + 0.01*random.Float32()
			f.Color = append(f.Color, uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()))
			if i%2 == 0 {
				f.Depth = append(f.Depth, uint16(5000*f.FloatDepth[pixel]))
			} else if random.IntN(8) == 0 {
				f.FloatDepth[pixel] = []float32{0, -1.5, float32(math.NaN()), float32(math.Inf(1))}[random.IntN(4)]
			}
		}
		if f.DepthScale = 1; i%2 == 0 {
			f.FloatDepth, f.DepthScale = nil, 5000
		}
	}
	return frames
}

// depthAt returns 0 for a pixel that says nothing.
func depthAt(f fusion.Frame, pixel int) float64 {
	var depth float64
	if f.Depth != nil {
		depth = float64(f.Depth[pixel]) / f.DepthScale
	} else {
		depth = float64(f.FloatDepth[pixel])
	}
	if depth > 0 && depth <= f.DepthMax {
		return depth
	}
	return 0
}

func worldBlock(l tsdf.Layout, p geom.Vec3) (block [3]int) {
	for axis := range p {
		block[axis] = int(math.Floor(p[axis] / l.Edge()))
	}
	return block
}

func worldBlocks(host *tsdf.Host) map[[3]int]bool {
	blocks := map[[3]int]bool{}
	for _, b := range host.Blocks {
		blocks[worldBlock(host.Layout, host.Place(b, tsdf.Samples-1))] = true
	}
	return blocks
}

// meansAt returns the distance, the three colours and the weight that frames give a place, unless rounding decides.
func meansAt(l tsdf.Layout, p geom.Vec3, frames []fusion.Frame) (sums [5]float64, sure bool) {
	for _, f := range frames {
		q := f.Camera.Intrinsic.Apply(f.Camera.Rotation.Apply(p.Sub(f.Camera.Eye)))
		x, y := q[0]/q[2], q[1]/q[2]
		if math.Abs(x-math.Round(x)) < 1e-3 || math.Abs(y-math.Round(y)) < 1e-3 {
			return sums, false
		}
		if q[2] <= 0 || x < 0 || y < 0 || int(x) >= f.Camera.Width || int(y) >= f.Camera.Height {
			continue
		}
		pixel := int(y)*f.Camera.Width + int(x)
		depth := depthAt(f, pixel)
		if math.Abs(depth-q[2]+l.Truncation) < 1e-5 {
			return sums, false
		}
		if depth > 0 && depth-q[2] > -l.Truncation {
			sums[0], sums[4] = sums[0]+min(depth-q[2], l.Truncation), sums[4]+1
			for k, level := range f.Color[3*pixel:][:3] {
				sums[1+k] += float64(level) / 255
			}
		}
	}
	for k := range 4 {
		sums[k] /= max(sums[4], 1)
	}
	return sums, true
}

func TestSamplesAreTheMeansOfTheirFrames(t *testing.T) {
	cpu, options := openDevice(t, engine.Options{Device: "cpu"}), fusion.Options{Size: 0.05, Color: true}
	for _, centre := range []geom.Vec3{{}, onTheMap} {
		frames := roughFrames(t, centre, tsdf.BatchFrames+3)
		framesOf := map[[3]int][]fusion.Frame{}
		for _, f := range frames {
			for block := range worldBlocks(samplesOf(t, volumeOfFrames(t, cpu, options, f))) {
				framesOf[block] = append(framesOf[block], f)
			}
		}
		check := func(t *testing.T, dev *engine.Device) {
			host, known := samplesOf(t, volumeOfFrames(t, dev, options, frames...)), 0
			if len(host.Blocks) != len(framesOf) || !slices.IsSortedFunc(host.Blocks, tsdf.Block.Compare) {
				t.Fatalf("%d blocks, want %d in order", len(host.Blocks), len(framesOf))
			}
			for i := range host.Weight {
				block := host.Blocks[i/tsdf.Samples]
				want, sure := meansAt(host.Layout, host.Place(block, i%tsdf.Samples), framesOf[worldBlock(host.Layout, host.Place(block, tsdf.Samples-1))])
				got := []float32{host.Distance[i], host.Color[3*i], host.Color[3*i+1], host.Color[3*i+2], host.Weight[i]}
				for k := range got {
					if sure && !(math.Abs(float64(got[k])-want[k]) < 1e-5) {
						t.Fatalf("sample %d of block %v is %v, want %v", i%tsdf.Samples, block, got, want)
					}
				}
				if sure && want[4] > 0 {
					known++
				}
			}
			if known < len(host.Weight)/3 {
				t.Errorf("only %d of %d samples were checked", known, len(host.Weight))
			}
		}
		devicetest.Each(t, check)
	}
}

func TestBlocksCoverTheSurfaceAndLittleElse(t *testing.T) {
	cpu, f := openDevice(t, engine.Options{Device: "cpu"}), exactSphere(0.5).framesAround(t, geom.Vec3{}, 3, 61, 47)[0]
	f.DepthMax = 1.7
	for _, options := range []fusion.Options{{Size: 0.05}, {Size: 0.01}, {Size: 0.003}, {Size: 0.01, Truncation: 0.3}} {
		host := samplesOf(t, volumeOfFrames(t, cpu, options, f))
		blocks, points, missed := worldBlocks(host), 0, 0
		for pixel := range f.FloatDepth {
			if depth := depthAt(f, pixel); depth > 0 {
				ray := f.Camera.Unprojection().Apply(geom.Vec3{float64(pixel%61) + 0.5, float64(pixel/61) + 0.5, 1})
				if points++; !blocks[worldBlock(host.Layout, f.Camera.Eye.Add(ray.Scale(depth)))] {
					missed++
				}
			}
		}
		if points < 500 || missed > points/50 {
			t.Errorf("%+v: %d of %d pixels lie in no block", options, missed, points)
		}
		for _, b := range host.Blocks {
			if off := math.Abs(host.Place(b, 292).Length() - 0.5); off > 1.1*max(host.Truncation, host.Edge())+host.Edge()+0.03 {
				t.Fatalf("%+v: block %v lies %g from the surface", options, b, off)
			}
		}
	}
}

func TestFramesTogetherOrOneByOneGiveTheSameBits(t *testing.T) {
	frames, options := roughFrames(t, onTheMap, 6), fusion.Options{Size: 0.06, Color: true}
	check := func(t *testing.T, dev *engine.Device) {
		single := volumeOfFrames(t, dev, options)
		for _, f := range frames {
			if err := single.Integrate(t.Context(), f); err != nil {
				t.Fatal(err)
			}
		}
		if got := samplesOf(t, single); len(got.Blocks) == 0 || !reflect.DeepEqual(got, samplesOf(t, volumeOfFrames(t, dev, options, frames...))) {
			t.Error("the volumes differ")
		}
	}
	devicetest.Each(t, check)
	options.Size = 0.2
	t.Run("segmented", func(t *testing.T) { check(t, devicetest.Segmented(t)) })
}

func TestDevicesAgreeOnSamples(t *testing.T) {
	frames, options := exactSphere(0.5).framesAround(t, onTheMap, 20, 160, 120), fusion.Options{Size: 0.02}
	want := samplesOf(t, volumeOfFrames(t, openDevice(t, engine.Options{Device: "cpu"}), options, frames...))
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		got, differing := samplesOf(t, volumeOfFrames(t, dev, options, frames...)), 0
		if got.Layout != want.Layout || !slices.Equal(got.Blocks, want.Blocks) {
			t.Fatal("the blocks differ")
		}
		for i := range got.Weight {
			if got.Weight[i] != want.Weight[i] || !(math.Abs(float64(got.Distance[i]-want.Distance[i])) < options.Size/1000) {
				differing++
			}
		}
		if t.Logf("%d of %d samples differ", differing, len(got.Weight)); differing > len(got.Weight)/200 {
			t.Fail()
		}
	})
}

func TestFramesThatSayNothingAddNothing(t *testing.T) {
	f := exactSphere(0.5).framesAround(t, geom.Vec3{}, 1, 16, 12)[0]
	zeros, tooFar := fusion.Frame{Camera: f.Camera, Depth: make([]uint16, 16*12)}, f
	tooFar.DepthMax = 1
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		if volume := volumeOfFrames(t, dev, fusion.Options{Size: 0.05}, zeros, tooFar); volume.Blocks() != 0 || len(samplesOf(t, volume).Weight) != 0 {
			t.Errorf("there are %d blocks", volume.Blocks())
		}
	})
}

func TestBadFramesAreNamedAndNoneIsFused(t *testing.T) {
	cpu, good := openDevice(t, engine.Options{Device: "cpu"}), roughFrames(t, geom.Vec3{}, 1)[0]
	volume := volumeOfFrames(t, cpu, fusion.Options{Size: 0.05, Color: true})
	for want, spoil := range map[string]func(*fusion.Frame){
		"not a rotation":    func(f *fusion.Frame) { f.Camera.Rotation[0] = f.Camera.Rotation[0].Scale(2) },
		"finite":            func(f *fusion.Frame) { f.Camera.Eye[1] = math.NaN() },
		"transposed":        func(f *fusion.Frame) { f.Camera.Intrinsic = f.Camera.Intrinsic.Transpose() },
		"camera that took":  func(f *fusion.Frame) { f.Camera.Width++ },
		"both":              func(f *fusion.Frame) { f.FloatDepth = []float32{1} },
		"depth scale":       func(f *fusion.Frame) { f.DepthScale = -1 },
		"maximum depth":     func(f *fusion.Frame) { f.DepthMax = math.NaN() },
		"no colour":         func(f *fusion.Frame) { f.Color = nil },
		"red, green and bl": func(f *fusion.Frame) { f.Color = f.Color[3:] },
	} {
		bad := good
		spoil(&bad)
		err := volume.Integrate(t.Context(), good, bad)
		if err == nil || !strings.HasPrefix(err.Error(), "frame 2: ") || !strings.Contains(err.Error(), want) || volume.Blocks() != 0 {
			t.Errorf("%s: got %v, and %d blocks", want, err, volume.Blocks())
		}
	}
	for _, options := range []fusion.Options{{}, {Size: -1}, {Size: math.NaN()}, {Size: 1, Truncation: 0.5}, {Size: 1, Truncation: 65}} {
		if _, err := fusion.NewVolume(t.Context(), cpu, options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestCallsOnAVolumeTakeTurnsUntilItIsClosed(t *testing.T) {
	f := roughFrames(t, geom.Vec3{}, 1)[0]
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		volume := volumeOfFrames(t, dev, fusion.Options{Size: 0.05, Color: true})
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() {
				if err := volume.Integrate(t.Context(), f); err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		if weights := samplesOf(t, volume).Weight; !slices.Equal(slices.Compact(slices.Sorted(slices.Values(weights))), []float32{0, 8}) {
			t.Error("some weights are neither 0 nor 8")
		}
		if err := errors.Join(volume.Close(), volume.Close()); err != nil || !errors.Is(volume.Integrate(t.Context(), f), engine.ErrClosed) {
			t.Errorf("closing gave %v, or the volume still takes frames", err)
		}
	})
}
