package voxel_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

type outcome = voxel.Batch

// cell is an item, then a cell's indices from the last axis to the first, so that it compares in output order.
type cell [9]int32

func sortedCells(members map[cell][]int64) []cell {
	return slices.SortedFunc(maps.Keys(members), func(a, b cell) int { return slices.Compare(a[:], b[:]) })
}

// voxelizeOracle says what Voxelize means. It needs the range, and every option for each axis.
func voxelizeOracle[T float32 | float64](points []T, dims int, o voxel.Options) outcome {
	out := outcome{Dims: dims, PointRowSplits: []int64{0}, BatchSplits: []int64{0}}
	if o.RowSplits == nil {
		o.RowSplits = []int64{0, int64(len(points) / dims)}
	}
	for item := range len(o.RowSplits) - 1 {
		members := map[cell][]int64{}
		for i := o.RowSplits[item]; i < o.RowSplits[item+1]; i++ {
			var c cell
			inside := true
			for axis, x := range points[int(i)*dims:][:dims] {
				low, high, inverse := T(o.Min[axis]), T(o.Max[axis]), 1/T(o.Size[axis])
				inside = inside && low <= x && x <= high
				last := max(math.Ceil(float64(T(high-low)*inverse))-1, 0)
				if cells := (o.Max[axis] - o.Min[axis]) / o.Size[axis]; math.Abs(cells-math.Round(cells)) < 1e-9 {
					last = min(last, max(math.Round(cells)-1, 0))
				}
				c[8-axis] = int32(min(float64(T(x-low)*inverse), last))
			}
			if inside {
				members[c] = append(members[c], i)
			} else {
				out.Dropped++
			}
		}
		kept := capped(sortedCells(members), o.MaxVoxels)
		out.CappedVoxels += len(members) - len(kept)
		for _, c := range kept {
			for axis := range dims {
				out.Coords = append(out.Coords, c[8-axis])
			}
			out.PointIndices = append(out.PointIndices, capped(members[c], o.MaxPoints)...)
			out.PointRowSplits = append(out.PointRowSplits, int64(len(out.PointIndices)))
		}
		out.BatchSplits = append(out.BatchSplits, int64(len(out.Coords)/dims))
	}
	return out
}

func capped[E any](all []E, limit *int) []E {
	if limit == nil {
		return all
	}
	return all[:min(len(all), *limit)]
}

// gridOracle says what NewGrid means.
func gridOracle(cloud *geom.Cloud, o voxel.GridOptions) *geom.Voxels {
	bounds, _ := cloud.Bounds()
	out := &geom.Voxels{Size: o.Size, Origin: bounds.Min.Sub(geom.Vec3{1, 1, 1}.Scale(o.Size / 2))}
	if o.Origin != nil {
		out.Origin = *o.Origin
	}
	members := map[cell][]int64{}
	for i := range cloud.Len() {
		if p := cloud.Point(i); p.IsFinite() {
			var c cell
			for axis, x := range p.Sub(out.Origin) {
				c[2-axis] = int32(math.Floor(x / o.Size))
			}
			members[c] = append(members[c], int64(i))
		}
	}
	for _, c := range sortedCells(members) {
		out.Index, out.Counts = append(out.Index, c[2], c[1], c[0]), append(out.Counts, uint32(len(members[c])))
		for channel := range min(3, len(cloud.Colors)) {
			sum := 0.0
			for _, i := range members[c] {
				sum += float64(cloud.Colors[3*int(i)+channel])
			}
			out.Colors = append(out.Colors, float32(sum/float64(len(members[c]))))
		}
	}
	return out
}

func closeAtEnd[C interface{ Close() error }](t *testing.T, c C) C {
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

func voxelize[T float32 | float64](t *testing.T, device *engine.Device, points []T, dims int, options voxel.Options) outcome {
	t.Helper()
	array := closeAtEnd(t, must(tensor.From(t.Context(), device, points, len(points)/dims, dims)))
	result, err := voxel.Voxelize(t.Context(), array, options)
	if err != nil {
		t.Fatal(err)
	}
	batch := must(closeAtEnd(t, result).Read(t.Context()))
	if result.Len() != len(batch.PointRowSplits)-1 {
		t.Errorf("Len is %d, but there are %d row splits", result.Len(), len(batch.PointRowSplits))
	}
	if batch.Dropped != result.Dropped() {
		t.Errorf("the batch dropped %d points, and the result %d", batch.Dropped, result.Dropped())
	}
	return *batch
}

func buildGrid(t *testing.T, device *engine.Device, src geom.Source, options voxel.GridOptions) *geom.Voxels {
	t.Helper()
	grid, err := voxel.NewGrid(t.Context(), device, src, options)
	if err != nil {
		t.Fatal(err)
	}
	return must(closeAtEnd(t, grid).Read(t.Context()))
}

func same[E comparable](t *testing.T, what string, got, want []E) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s[%d] is %v, want %v", what, i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
}

func sameOutcome(t *testing.T, got, want outcome) {
	t.Helper()
	same(t, "dims, dropped and capped", []int{got.Dims, got.Dropped, got.CappedVoxels}, []int{want.Dims, want.Dropped, want.CappedVoxels})
	same(t, "batch splits", got.BatchSplits, want.BatchSplits)
	same(t, "coords", got.Coords, want.Coords)
	same(t, "point row splits", got.PointRowSplits, want.PointRowSplits)
	same(t, "point indices", got.PointIndices, want.PointIndices)
}

func nearColors(t *testing.T, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-6 }) {
		t.Fatalf("the %d colour values differ from the %d wanted", len(got), len(want))
	}
}

func sameVoxels(t *testing.T, got, want *geom.Voxels) {
	t.Helper()
	same(t, "origin and size", append(got.Origin[:], got.Size), append(want.Origin[:], want.Size))
	same(t, "index", got.Index, want.Index)
	same(t, "counts", got.Counts, want.Counts)
	nearColors(t, got.Colors, want.Colors)
}
