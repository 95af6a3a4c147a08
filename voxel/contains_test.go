package voxel_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

func contained(t *testing.T, grid *voxel.Grid, points geom.Source) []bool {
	return must(closeAtEnd(t, must(grid.Contains(t.Context(), points))).Read(t.Context()))
}

func TestContainsGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "voxel_grid_from_points", func(t *testing.T, device *engine.Device, c recorded) {
		if c.Arrays["out_included"] == "" {
			return
		}
		grid := gridHolding(t, device, &geom.Voxels{
			Origin: geom.Vec3(c.floats("out_origin")), Size: c.Params.Size, Index: c.array("out_grid_index").Data.([]int32),
		})
		same(t, "included", contained(t, grid, &geom.Cloud{Points: c.array("in_queries")}), c.array("out_included").Data.([]bool))
	})
}

func TestContainsIsExactAtFacesAndFarAway(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	set := randomVoxelSet(random, 9000, false)
	voxels := set.from([3]int32{}, false)
	wild := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -1e300, voxels.Size * (1 << 32), -voxels.Size * (1 << 31)}
	var points []float64
	var want []bool
	for i := range 5001 {
		var at [3]int32
		for axis, origin := range voxels.Origin {
			coordinate := nearFace[float64](random, origin, voxels.Size, random.IntN(34)-17)
			at[axis] = int32(math.Floor((coordinate - origin) / voxels.Size))
			if i%30 == axis {
				coordinate, at[axis] = coordinate+wild[random.IntN(len(wild))], math.MaxInt32
			}
			points = append(points, coordinate)
		}
		want = append(want, set[at].count > 0)
	}
	cloud := &geom.Cloud{Points: geom.NewArray(points, len(want), 3)}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		grid, uploaded := gridHolding(t, device, voxels), closeAtEnd(t, must(tensor.FromCloud(t.Context(), device, cloud)))
		same(t, "host points", contained(t, grid, cloud), want)
		same(t, "resident points", contained(t, grid, uploaded), want)
		same(t, "no points", contained(t, grid, &geom.Cloud{Points: geom.NewArray([]float64{}, 0, 3)}), nil)
		same(t, "no voxels", contained(t, gridHolding(t, device, &geom.Voxels{Size: 1}), cloud), make([]bool, len(want)))
	})
}
