package voxel_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

// stream is a source that makes its pieces when it is asked.
type stream struct {
	pieces int
	piece  func(i int) *geom.Cloud
}

func (s *stream) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for i := range s.pieces {
			if !yield(s.piece(i), nil) {
				return
			}
		}
	}
}

func streamOf(clouds ...*geom.Cloud) *stream {
	return &stream{pieces: len(clouds), piece: func(i int) *geom.Cloud { return clouds[i] }}
}

// inPieces makes any cloud of more rows count as large.
func inPieces(ctx context.Context, rows int) context.Context {
	return outofcore.WithMostRows(ctx, rows)
}

func drawn[T any](n int, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

// wildFloats have many magnitudes, so that their sums in floats would depend on the order.
func wildFloats[T float32 | float64](random *rand.Rand, n int) []T {
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, -1e-310, 1e-44, -math.MaxFloat32, math.MaxFloat64}
	return drawn(n, func() T {
		if random.IntN(200) == 0 {
			return T(odd[random.IntN(len(odd))])
		}
		return T(math.Ldexp(random.NormFloat64(), random.IntN(140)-70))
	})
}

// awkwardScan has points on faces, ties of every kind, and one voxel with a third of the points.
func awkwardScan[T float32 | float64](seed uint64, n, cells int) *geom.Cloud {
	random := rand.New(rand.NewPCG(7, seed))
	points := awkwardPoints[T](random, n, []float64{-0.3, -0.3, -0.3}, []float64{0.1, 0.1, 0.1}, cells)
	for i := 0; i < n; i += 3 {
		copy(points[3*i:], drawn(3, func() T { return T(1+random.IntN(3)) / 128 }))
	}
	cloud := geom.NewCloud(points)
	cloud.Frame, cloud.Colors = geom.CameraFrame, drawn(3*n, func() float32 { return 1.2*random.Float32() - 0.1 })
	cloud.Attributes = []geom.NamedArray{
		attributeOf("classification", n, drawn(n, func() uint8 { return uint8(100 * random.IntN(3)) })...),
		attributeOf("ground", n, drawn(n, func() bool { return random.IntN(2) == 0 })...),
		attributeOf("instance", n, drawn(n, func() uint64 { return uint64(random.IntN(n/8)) << 30 })...),
		attributeOf("intensity", n, drawn(n, func() int16 { return int16(random.Int32()) })...),
		attributeOf("timestamp", n, drawn(n, func() int64 { return int64(random.Uint64()) })...),
		attributeOf("zeros", n, drawn(n, func() float32 { return float32(math.Copysign(0, random.NormFloat64())) })...),
		attributeOf("normals", n, wildFloats[float32](random, 3*n)...),
		attributeOf("features", n, wildFloats[float64](random, 2*n)...),
	}
	return cloud
}

func sameBytes(t *testing.T, what string, got, want any) {
	t.Helper()
	bytesOf := func(slice any) []byte {
		value := reflect.ValueOf(slice)
		return unsafe.Slice((*byte)(value.UnsafePointer()), value.Len()*int(value.Type().Elem().Size()))
	}
	if reflect.TypeOf(got) != reflect.TypeOf(want) {
		t.Fatalf("%s is %T, want %T", what, got, want)
	}
	same(t, "bytes of "+what, bytesOf(got), bytesOf(want))
}

// checkThinning compares with the cpu device in one piece.
func checkThinning(ctx context.Context, t *testing.T, device *engine.Device, src geom.Source, options voxel.PoolOptions) {
	t.Helper()
	cpu := closeAtEnd(t, must(engine.Open(ctx, engine.Options{Device: "cpu"})))
	want, wantDropped, wantErr := voxel.Downsample(ctx, cpu, must(geom.Collect(ctx, src)), options)
	got, dropped, err := voxel.Downsample(ctx, device, src, options)
	if err = errors.Join(err, wantErr); err != nil || dropped != wantDropped || got.Frame != want.Frame {
		t.Fatalf("%+v: dropped %d points, want %d; error: %v", options, dropped, wantDropped, err)
	}
	sameBytes(t, "points", got.Points.Data, want.Points.Data)
	sameBytes(t, "colours", got.Colors, want.Colors)
	same(t, "row splits", got.RowSplits, want.RowSplits)
	for i, attribute := range want.Attributes {
		same(t, "shape", got.Attributes[i].Shape, attribute.Shape)
		sameBytes(t, got.Attributes[i].Name, got.Attributes[i].Data, attribute.Data)
	}
}

func checkGrid(ctx context.Context, t *testing.T, device, roomy *engine.Device, src geom.Source, options voxel.GridOptions) {
	t.Helper()
	whole := closeAtEnd(t, must(voxel.NewGrid(ctx, roomy, must(geom.Collect(ctx, src)), options)))
	grid := closeAtEnd(t, must(voxel.NewGrid(ctx, device, src, options)))
	got, want := must(grid.Read(ctx)), must(whole.Read(ctx))
	sameVoxels(t, got, want)
	sameBytes(t, "colours", got.Colors, want.Colors)
	if grid.Dropped() != whole.Dropped() || grid.Bounds() != whole.Bounds() {
		t.Errorf("dropped %d within %v, want %d within %v", grid.Dropped(), grid.Bounds(), whole.Dropped(), whole.Bounds())
	}
}

func TestDownsampleGivesTheSameBytesOnAnyDeviceAndInAnyPieces(t *testing.T) {
	const n = 600
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for i, options := range []voxel.PoolOptions{
			{}, {Cells: voxel.WorldCells, Position: voxel.PoolNearest, Feature: voxel.PoolMax},
			{Cells: voxel.PoolingCells, Position: voxel.PoolCenter, Feature: voxel.PoolNearest}, {Cells: voxel.WorldCells},
		} {
			cloud := awkwardScan[float64](uint64(i), n, 5)
			if options.Size = 0.1; i%2 == 1 {
				cloud = awkwardScan[float32](uint64(i), n, 5)
				cloud.RowSplits = []int64{0, 0, 7, 256, 256, 256, 400, n, n}
			}
			checkThinning(t.Context(), t, device, cloud, options)
			checkThinning(inPieces(t.Context(), 0), t, device, streamOf(cloud), options)
		}
		checkThinning(inPieces(t.Context(), 500), t, device, streamOf(awkwardScan[float32](8, n, 2), awkwardScan[float32](9, n, 20)), voxel.PoolOptions{Size: 0.1})
	})
}

func TestAGridHasTheSameBytesInAnyPieces(t *testing.T) {
	broken := geom.NewCloud(slices.Repeat([]float32{float32(math.NaN())}, 3*600))
	broken.Colors = make([]float32, 3*600)
	bare := func(cloud *geom.Cloud) *geom.Cloud { return &geom.Cloud{Points: cloud.Points, Colors: cloud.Colors} }
	src := streamOf(geom.NewCloud[float32](nil), broken, bare(awkwardScan[float32](1, 900, 3)), bare(awkwardScan[float32](2, 1100, 12)))
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for mode, origin := range []*geom.Vec3{nil, {1, 2, -3}, nil, {}} {
			checkGrid(inPieces(t.Context(), mode*300), t, device, device, src, voxel.GridOptions{Size: 0.1, Origin: origin, Color: voxel.ColorMode(mode)})
		}
		checkGrid(inPieces(t.Context(), 0), t, device, device, streamOf(broken), voxel.GridOptions{Size: 0.1})
		checkGrid(inPieces(t.Context(), 0), t, device, device, streamOf(awkwardScan[float64](3, 900, 3)), voxel.GridOptions{Size: 10})
	})
}

func TestALargeSourceIsNotKeptInMemory(t *testing.T) {
	const pieces, rows, wantPasses = 200, 5000, 2 // 24 MB
	cpu, points := closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "cpu", HostMemory: 4 << 20}))), make([]float64, 3*rows)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, rule := range []voxel.CellRule{voxel.MinCells, voxel.WorldCells} {
		before, ends, grown := heap(), 0, int64(0)
		src := &stream{pieces: pieces, piece: func(i int) *geom.Cloud {
			if points[0] = float64(i); i == pieces-1 {
				ends, grown = ends+1, max(grown, heap()-before)
			}
			return geom.NewCloud(points)
		}}
		thinned, _, err := voxel.Downsample(t.Context(), cpu, src, voxel.PoolOptions{Size: 1, Cells: rule})
		if err != nil || thinned.Len() != pieces || ends != wantPasses || grown > 8<<20 {
			t.Errorf("rule %d took %d passes, want %d, and %d bytes; error: %v", rule, ends, wantPasses, grown, err)
		}
	}
}

func TestFaultsOfASourceInPieces(t *testing.T) {
	cpu := closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "cpu"})))
	at := func(x float64) *geom.Cloud { return geom.NewCloud(slices.Repeat([]float64{x, 0, 0}, 300)) }
	split := func(splits ...int64) *geom.Cloud { return &geom.Cloud{Points: at(0).Points, RowSplits: splits} }
	for want, src := range map[string]*stream{
		"differ in their types": streamOf(at(0), geom.NewCloud(make([]float32, 3))),
		"number of points, 600": streamOf(split(0, 100, 400), at(0)),
		"must not decrease":     streamOf(split(0, 500, -9, 270, 260, 600), at(0)),
		"a size of at least":    streamOf(at(0), at(1e10), at(1e12)), // all points count, not only those up to the fault
	} {
		_, _, err := voxel.Downsample(inPieces(t.Context(), 0), cpu, src, voxel.PoolOptions{Size: 1, Cells: voxel.WorldCells})
		if !strings.Contains(fmt.Sprint(err), want) || (errors.Is(err, engine.ErrTooLarge) && suggestedSize(t, err) < 900) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(inPieces(t.Context(), 0))
	defer cancel()
	endless := &stream{pieces: math.MaxInt, piece: func(i int) *geom.Cloud {
		if i == 9 {
			cancel()
		}
		return at(float64(i))
	}}
	if _, err := voxel.NewGrid(ctx, cpu, endless, voxel.GridOptions{Size: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
