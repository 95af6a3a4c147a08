package voxel_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

func poseAt(position geom.Vec3, yaw float64) geom.Pose {
	sin, cos := math.Sincos(yaw)
	return geom.Pose{Rotation: geom.Mat3{{cos, -sin, 0}, {sin, cos, 0}, {0, 0, 1}}, Position: position}
}

func occupancyOf(t *testing.T, device *engine.Device, scans []voxel.Scan, options voxel.OccupancyOptions) *voxel.Occupancy {
	t.Helper()
	result, err := voxel.NewOccupancy(t.Context(), device, scans, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func voxelBox(o *voxel.Occupancy, n int) geom.Box {
	cell := geom.Vec3{float64(n / o.Shape[2] / o.Shape[1]), float64(n / o.Shape[2] % o.Shape[1]), float64(n % o.Shape[2])}
	return geom.Box{Min: o.Origin.Add(cell.Scale(o.Size)), Max: o.Origin.Add(cell.Add(geom.Vec3{1, 1, 1}).Scale(o.Size))}
}

// lineInBox returns the times at which from + t*direction enters and leaves a box.
func lineInBox(box geom.Box, from, direction geom.Vec3) (enter, leave float64) {
	enter, leave = math.Inf(-1), math.Inf(1)
	for axis := range 3 {
		a, b := (box.Min[axis]-from[axis])/direction[axis], (box.Max[axis]-from[axis])/direction[axis]
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	return enter, leave
}

func TestOccupancyOfAnAnalyticRoom(t *testing.T) {
	// The walls halve the voxels 1 and 10, 8 or 6 of a range at map coordinates.
	corner := geom.Vec3{500_000, 4_000_000, 100}
	room := geom.Box{Min: corner.Add(geom.Vec3{0.75, 0.75, 0.75}), Max: corner.Add(geom.Vec3{5.25, 4.25, 3.25})}
	random := rand.New(rand.NewPCG(1, 1))
	var scans []voxel.Scan
	for i, position := range []geom.Vec3{{2, 2, 2}, {4.1, 2.9, 1.7}} {
		pose := poseAt(corner.Add(position), 0.3+float64(i))
		var points []float64
		for range 40_000 {
			direction := geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			_, wall := lineInBox(room, pose.Position, pose.Rotation.Apply(direction))
			points = append(points, wall*direction[0], wall*direction[1], wall*direction[2])
		}
		scans = append(scans, voxel.Scan{Points: geom.NewCloud(points), Pose: pose})
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		got := occupancyOf(t, device, scans, voxel.OccupancyOptions{Size: 0.5, Range: &geom.Box{Min: corner, Max: corner.Add(geom.Vec3{6, 5, 4})}})
		if got.Shape != [3]int{12, 10, 8} {
			t.Fatalf("the shape is %v", got.Shape)
		}
		for n, state := range got.State {
			i, j, k := n/80, n/8%10, n%8
			depth := min(i, 11-i, j, 9-j, k, 7-k, 2)
			if want := []uint8{voxel.Unknown, voxel.Occupied, voxel.Free}[depth]; state != want {
				t.Fatalf("voxel %d,%d,%d is %d, want %d", i, j, k, state, want)
			}
		}
	})
}

// bruteOccupancy tries every beam against every voxel of a map, with probabilities in place of log-odds.
func bruteOccupancy(o *voxel.Occupancy, scans []voxel.Scan, rule voxel.OccupancyRule) (states []uint8, labels []int32) {
	states, labels = make([]uint8, len(o.State)), slices.Repeat([]int32{-1}, len(o.State))
	for n := range states {
		probability, votes := 0.5, make([]int, 3)
		for _, scan := range scans {
			cloud, evidence := scan.Points.(*geom.Cloud), 0.0
			for i := range cloud.Len() {
				enter, leave := lineInBox(voxelBox(o, n), scan.Pose.Position, scan.Pose.Rotation.Apply(cloud.Point(i)))
				if enter < 1 && leave > 1 {
					evidence = 0.7
					votes[cloud.Attributes[0].Data.([]uint8)[i]]++
				} else if max(enter, 0) < min(leave, 1) {
					evidence = max(evidence, 0.4)
				}
			}
			if evidence > 0 {
				probability = min(max(probability*evidence/(probability*evidence+(1-probability)*(1-evidence)), 0.1192), 0.971)
				states[n] = voxel.Free
			}
		}
		if probability > 0.5 || rule == voxel.KeepReturns && slices.Max(votes) > 0 {
			states[n], labels[n] = voxel.Occupied, int32(slices.Index(votes, slices.Max(votes)))
		}
	}
	return states, labels
}

func bruteCameraMask(o *voxel.Occupancy, camera geom.Camera) []bool {
	mask := make([]bool, len(o.State))
	for pixel := range camera.Width * camera.Height {
		direction := camera.Unprojection().Apply(geom.Vec3{float64(pixel%camera.Width) + 0.5, float64(pixel/camera.Width) + 0.5, 1})
		entries, blocked := map[int]float64{}, math.Inf(1)
		for n, state := range o.State {
			if enter, leave := lineInBox(voxelBox(o, n), camera.Eye, direction); max(enter, 0) < leave && state != voxel.Unknown {
				if entries[n] = enter; state == voxel.Occupied {
					blocked = min(blocked, enter)
				}
			}
		}
		for n, enter := range entries {
			mask[n] = mask[n] || enter <= blocked
		}
	}
	return mask
}

func TestOccupancyMatchesBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var scans []voxel.Scan
	for range 8 {
		points, labels := make([]float32, 3*60), make([]uint8, 60)
		for i := range points {
			points[i], labels[i/3] = float32(1.5*random.NormFloat64()), uint8(random.IntN(3))
		}
		cloud := geom.NewCloud(points)
		cloud.Attributes = []geom.NamedArray{{Name: "labels", Array: geom.NewArray(labels, len(labels))}}
		position := geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		scans = append(scans, voxel.Scan{Points: cloud, Pose: poseAt(position, 6*random.Float64())})
	}
	camera, err := geom.LookAt(geom.Vec3{-4.1, 0.37, 0.93}, geom.Vec3{}, geom.Vec3{0, 0, 1}, 50, 9, 7)
	if err != nil {
		t.Fatal(err)
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		// The range leaves some sensors and many points outside.
		narrow := &geom.Box{Min: geom.Vec3{-2, -1.3, -0.5}, Max: geom.Vec3{1.5, 2.2, 1.6}}
		for i, bounds := range []*geom.Box{nil, narrow, nil, narrow} {
			rule := []voxel.OccupancyRule{voxel.KeepReturns, voxel.OctoMap}[i/2]
			got := occupancyOf(t, device, scans, voxel.OccupancyOptions{Size: 0.7, Range: bounds, Rule: rule, Labels: true, Cameras: []geom.Camera{camera}})
			states, labels := bruteOccupancy(got, scans, rule)
			if !slices.Equal(got.State, states) || !slices.Equal(got.Labels, labels) || slices.Max(labels) != 2 {
				t.Fatalf("range %v: the states or labels differ from the oracle's", bounds)
			}
			if want := bruteCameraMask(got, camera); !slices.Equal(got.CameraMask, want) || !slices.Contains(want, true) {
				t.Errorf("range %v: the camera mask differs from the oracle's", bounds)
			}
		}
	})
}

func scanAlongX(distances ...float64) voxel.Scan {
	var points []float64
	for _, x := range distances {
		points = append(points, x, 0, 0)
	}
	return voxel.Scan{Points: geom.NewCloud(points), Pose: poseAt(geom.Vec3{}, 0)}
}

func TestOccupancyFollowsOctoMapsRules(t *testing.T) {
	after := func(n int, first voxel.Scan, m int, second voxel.Scan) []voxel.Scan {
		return append(slices.Repeat([]voxel.Scan{first}, n), slices.Repeat([]voxel.Scan{second}, m)...)
	}
	near, far := scanAlongX(1.5), scanAlongX(2.5)
	cases := []struct {
		name     string
		scans    []voxel.Scan
		maxRange float64
		want     []uint8
	}{
		{"a hit beats misses", []voxel.Scan{scanAlongX(2.5, 1.5, 2.5, 2.5, 2.5)}, 0, []uint8{1, 2, 2}},
		{"a hit outlasts two misses", after(1, near, 2, far), 0, []uint8{1, 2, 2}},
		{"hits count once a scan", after(1, scanAlongX(1.5, 1.5, 1.5), 3, far), 0, []uint8{1, 1, 2}},
		{"certainty outlasts eight misses", after(12, near, 8, far), 0, []uint8{1, 2, 2}},
		{"but not nine", after(12, near, 9, far), 0, []uint8{1, 1, 2}},
		{"free space outlasts two hits", after(12, far, 2, near), 0, []uint8{1, 1, 2}},
		{"but not three", after(12, far, 3, near), 0, []uint8{1, 2, 2}},
		{"a cut beam hits nothing", []voxel.Scan{scanAlongX(1e9)}, 2.5, []uint8{1, 1, 0}},
		{"beams without a return", []voxel.Scan{scanAlongX(0, math.NaN(), math.Inf(1)), scanAlongX()}, 0, []uint8{0}},
		{"no scans", nil, 0, []uint8{0}},
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for _, c := range cases {
			if got := occupancyOf(t, device, c.scans, voxel.OccupancyOptions{Size: 1, MaxRange: c.maxRange, Rule: voxel.OctoMap, Labels: true}); !slices.Equal(got.State, c.want) {
				t.Errorf("%s: got %v, want %v", c.name, got.State, c.want)
			}
		}
	})
}

func TestOccupancyWalksALongBeamAcrossSegments(t *testing.T) {
	const length = 20_000
	scans := []voxel.Scan{{Points: geom.NewCloud([]float64{1 - length, 1, 1.25}), Pose: poseAt(geom.Vec3{length - 0.5, 0.5, 0.25}, 0)}}
	check := func(t *testing.T, device *engine.Device) {
		got := occupancyOf(t, device, scans, voxel.OccupancyOptions{Size: 1})
		if free := got.Index(voxel.Free); len(free) != 3*(length+1) || !slices.Equal(got.Index(voxel.Occupied), []int32{0, 1, 1}) ||
			!slices.Equal(free[len(free)-3:], []int32{0.4 * length, 1, 1}) {
			t.Errorf("%d voxels are free, and %v occupied", len(free)/3, got.Index(voxel.Occupied))
		}
	}
	devicetest.Each(t, check)
	t.Run("segmented", func(t *testing.T) { check(t, devicetest.Segmented(t)) })
}

func TestOccupancyRefusesAHugeVolumeWithASizeThatWorks(t *testing.T) {
	options := voxel.OccupancyOptions{Size: 1e-4, Range: &geom.Box{Max: geom.Vec3{100, 100, 100}}}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		if _, err := voxel.NewOccupancy(t.Context(), device, nil, options); !errors.Is(err, engine.ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("small budget", func(t *testing.T) {
		devicetest.Segmented(t) // skips without a GPU
		device, err := engine.Open(t.Context(), engine.Options{Device: "gpu", Memory: 32 << 20})
		if err != nil {
			t.Fatal(err)
		}
		scans := []voxel.Scan{scanAlongX(slices.Repeat([]float64{1}, 100_000)...)}
		_, refusal := voxel.NewOccupancy(t.Context(), device, scans, options)
		_, advice, _ := strings.Cut(fmt.Sprint(refusal), "at least ")
		size, err := strconv.ParseFloat(advice, 64)
		if err != nil {
			t.Fatal(refusal)
		}
		options.Size = size
		occupancyOf(t, device, scans, options)
		options.Size = 0.9 * size
		if _, err := voxel.NewOccupancy(t.Context(), device, scans, options); !errors.Is(err, engine.ErrTooLarge) {
			t.Errorf("below the advised size: %v", err)
		}
		if err := device.Close(); err != nil {
			t.Error(err)
		}
	})
}

func ExampleNewOccupancy() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	scan := voxel.Scan{
		Points: geom.NewCloud([]float32{3, 0, 0}),
		Pose:   geom.Pose{Rotation: geom.Identity(), Position: geom.Vec3{0.5, 0.5, 0.5}},
	}
	space, err := voxel.NewOccupancy(ctx, device, []voxel.Scan{scan}, voxel.OccupancyOptions{Size: 1, Range: &geom.Box{Max: geom.Vec3{5, 1, 1}}})
	if err = errors.Join(err, device.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d %d\n", space.State, space.Index(voxel.Occupied))
	// Output: [1 1 1 2 0] [3 0 0]
}
