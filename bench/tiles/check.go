package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// tolerance is in metres: half a step of the tiles' finest scale, to which the output rounds a mean.
const tolerance = 0.0005 + 1e-6

// sums is one voxel's points, added up in the plainest way. Positions count from the first point's.
type sums struct {
	cell             [3]int32
	count, intensity int
	first, rest      [3]float64
	color            [3]float64
	votes            [5]int32
	// times has that of the first point of each class.
	times [5]float64
	// classes lists them as they were met, which settles a tie.
	classes []uint8
}

func (s *sums) add(p *point, xyz [3]float64) {
	if s.count++; s.count == 1 {
		s.first = xyz
	}
	for i, value := range xyz {
		s.rest[i] += value - s.first[i]
	}
	for channel, value := range p.color {
		s.color[channel] += float64(value)
	}
	if s.votes[p.class]++; s.votes[p.class] == 1 {
		s.classes, s.times[p.class] = append(s.classes, p.class), p.time
	}
	s.intensity += int(p.intensity)
}

// voxelsOf computes the voxels from the survey's recipe, with neither the files nor any of the library.
func voxelsOf(count int) []*sums {
	low := [3]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
	for number := range count {
		t := tileAt(number)
		for p := range t.points() {
			for axis, value := range t.position(p) {
				low[axis] = min(low[axis], value)
			}
		}
	}
	var voxels []*sums
	known := map[[3]int32]*sums{}
	for number := range count {
		t := tileAt(number)
		for p := range t.points() {
			var cell [3]int32
			xyz := t.position(p)
			for axis, value := range xyz {
				cell[axis] = int32(math.Floor((value - (low[axis] - voxelSize/2)) / voxelSize))
			}
			own := known[cell]
			if own == nil {
				own = &sums{cell: cell}
				known[cell], voxels = own, append(voxels, own)
			}
			own.add(p, xyz)
		}
	}
	slices.SortFunc(voxels, func(a, b *sums) int {
		return int(cmp.Or(a.cell[2]-b.cell[2], a.cell[1]-b.cell[1], a.cell[0]-b.cell[0]))
	})
	return voxels
}

func checkAgainstRecipe(ctx context.Context, count int, path string) error {
	voxels := voxelsOf(count)
	got, err := readThinned(ctx, path, len(voxels))
	if err != nil {
		return err
	}
	times, intensities, classes := attribute[float64](got, "gps_time"), attribute[uint16](got, "intensity"), attribute[uint8](got, "classification")
	if times == nil || intensities == nil || classes == nil || len(got.Colors) == 0 {
		return fmt.Errorf("%s lacks colours or an attribute", path)
	}
	for i, want := range voxels {
		n, xyz := float64(want.count), got.Point(i)
		majority := slices.MaxFunc(want.classes, func(a, b uint8) int { return int(want.votes[a] - want.votes[b]) })
		same := classes[i] == majority && times[i] == want.times[majority] && int(intensities[i]) == want.intensity/want.count
		for j, value := range xyz {
			same = same && math.Abs(value-want.first[j]-want.rest[j]/n) <= tolerance
		}
		for channel, sum := range want.color {
			same = same && math.Abs(float64(got.Colors[3*i+channel])*math.MaxUint16-sum/n) <= 0.51
		}
		if !same {
			return fmt.Errorf("point %d, at %v, is not that of the voxel %+v", i, xyz, *want)
		}
	}
	fmt.Printf("All %d voxels have the position, colour, time, intensity and class of an independent computation\n", len(voxels))
	return nil
}

func attribute[T any](cloud *geom.Cloud, name string) []T {
	found, _ := cloud.Attribute(name)
	values, _ := found.Data.([]T)
	return values
}

func readCloud(ctx context.Context, path string, options format.Options) (*geom.Cloud, error) {
	file, err := format.Open(ctx, path, options)
	if err != nil {
		return nil, err
	}
	cloud, err := file.Cloud(ctx)
	return cloud, errors.Join(err, file.Close())
}

func readThinned(ctx context.Context, path string, voxels int) (*geom.Cloud, error) {
	cloud, err := readCloud(ctx, path, format.Options{})
	if err == nil && cloud.Len() != voxels {
		err = fmt.Errorf("%s has %d points, but there are %d voxels", path, cloud.Len(), voxels)
	}
	return cloud, err
}

// checkAgainstMemory down-samples all the tiles' coordinates as one cloud in memory.
func checkAgainstMemory(ctx context.Context, count int, folder, path string) error {
	xyz := make([]float64, 0, 3*count*tilePoints)
	for number := range count {
		cloud, err := readCloud(ctx, tileAt(number).path(folder), format.Options{SkipAttributes: true})
		if err != nil {
			return err
		}
		xyz = append(xyz, cloud.Points.Data.([]float64)...)
	}
	dev, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		return err
	}
	want, _, err := voxel.Downsample(ctx, dev, geom.NewCloud(xyz), voxel.PoolOptions{Size: voxelSize, Cells: voxel.MinCells})
	if err = errors.Join(err, dev.Close()); err != nil {
		return err
	}
	got, err := readThinned(ctx, path, want.Len())
	if err != nil {
		return err
	}
	for i := range want.Len() {
		if offset := got.Point(i).Sub(want.Point(i)); !(max(math.Abs(offset[0]), math.Abs(offset[1]), math.Abs(offset[2])) <= tolerance) {
			return fmt.Errorf("point %d is %v, but %v in memory", i, got.Point(i), want.Point(i))
		}
	}
	fmt.Printf("All %d voxels have the position that the in-memory path gives\n", want.Len())
	return nil
}
