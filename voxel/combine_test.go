package voxel_test

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

type voxelValues struct {
	count uint32
	color [3]float32
}

type voxelSet map[[3]int32]voxelValues

func randomVoxelSet(random *rand.Rand, n int, colored bool) voxelSet {
	set := voxelSet{}
	for len(set) < n {
		values := voxelValues{count: 1 + random.Uint32N(99)}
		if colored {
			values.color = [3]float32{random.Float32(), random.Float32(), random.Float32()}
		}
		set[[3]int32{random.Int32N(30) - 15, random.Int32N(30) - 15, random.Int32N(30) - 15}] = values
	}
	return set
}

// from lists the set on a lattice at map coordinates, counting from one of its cells.
func (s voxelSet) from(start [3]int32, colored bool) *geom.Voxels {
	const size = 0.1
	voxels := &geom.Voxels{Size: size, Origin: geom.Vec3{512345.67 + size*float64(start[0]), 5412345.89 + size*float64(start[1]), size * float64(start[2])}}
	for _, at := range slices.SortedFunc(maps.Keys(s), func(a, b [3]int32) int { return int(cmp.Or(a[2]-b[2], a[1]-b[1], a[0]-b[0])) }) {
		values := s[at]
		voxels.Index = append(voxels.Index, at[0]-start[0], at[1]-start[1], at[2]-start[2])
		voxels.Counts = append(voxels.Counts, values.count)
		if colored {
			voxels.Colors = append(voxels.Colors, values.color[:]...)
		}
	}
	return voxels
}

func gridHolding(t *testing.T, device *engine.Device, voxels *geom.Voxels) *voxel.Grid {
	return closeAtEnd(t, must(voxel.GridFromVoxels(t.Context(), device, voxels)))
}

func checkCombinations(t *testing.T, device *engine.Device, n, m int, firstColored, secondColored bool) {
	random := rand.New(rand.NewPCG(uint64(n), uint64(m)))
	first, second := randomVoxelSet(random, n, firstColored), randomVoxelSet(random, m, secondColored)
	either, both, only := maps.Clone(second), voxelSet{}, voxelSet{}
	for at, values := range first {
		either[at] = values
		if _, shared := second[at]; shared {
			both[at] = values
		} else {
			only[at] = values
		}
	}
	var zero [3]int32
	a, b := gridHolding(t, device, first.from(zero, firstColored)), gridHolding(t, device, second.from([3]int32{7, -1000, 3}, secondColored))
	read := func(grid *voxel.Grid, err error) *geom.Voxels {
		return must(closeAtEnd(t, must(grid, err)).Read(t.Context()))
	}
	sameVoxels(t, read(a.Union(t.Context(), b)), either.from(zero, a.HasColor() || b.HasColor()))
	sameVoxels(t, read(a.Intersection(t.Context(), b)), both.from(zero, firstColored))
	sameVoxels(t, read(a.Difference(t.Context(), b)), only.from(zero, firstColored))
	sameVoxels(t, read(a.Union(t.Context(), a)), first.from(zero, firstColored))
}

func TestCombinedGridsAgreeWithSets(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for i, sizes := range [][2]int{{0, 0}, {0, 5}, {5, 0}, {1, 1}, {256, 257}, {2049, 3000}, {3000, 700}, {9000, 9000}} {
			checkCombinations(t, device, sizes[0], sizes[1], i&1 == 1, i&2 == 2)
		}
	})
}

func TestCombinedGridsLargerThanABinding(t *testing.T) {
	checkCombinations(t, devicetest.Segmented(t), 6000, 6000, true, true)
}

func TestCombiningSaysHowToMakeGridsAgree(t *testing.T) {
	open := func() *engine.Device {
		return closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "cpu"})))
	}
	one := func(device *engine.Device, size, y float64) *voxel.Grid {
		return gridHolding(t, device, &geom.Voxels{Origin: geom.Vec3{1, y, 3}, Size: size, Index: []int32{0, 0, 0}})
	}
	device := open()
	grid, closed := one(device, 0.5, 2), one(device, 0.5, 2)
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	for want, other := range map[string]*voxel.Grid{
		"0.25; build the second with the first one's size 0.5 and origin 1,2,3":    one(device, 0.25, 2),
		"along y; build the second with the first one's size 0.5 and origin 1,2,3": one(device, 0.5, 2.1),
		"2^30": one(device, 0.5, 1e10), "different devices": one(open(), 0.5, 2), "closed": closed, "nil": nil,
	} {
		_, union := grid.Union(t.Context(), other)
		_, intersection := grid.Intersection(t.Context(), other)
		_, difference := grid.Difference(t.Context(), other)
		if err := errors.Join(union, intersection, difference); err == nil || strings.Count(err.Error(), want) != 3 {
			t.Errorf("got %v, want %q from each", err, want)
		}
	}
}
