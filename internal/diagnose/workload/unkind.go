package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// mapOrigin is a place in UTM, where float32 could not tell the terrain's voxels apart.
var mapOrigin = geom.Vec3{500_000, 5_400_000, 300}

// variant is a resident voxelize to set beside that of terrain. Its points are made only when its turn comes.
type variant struct {
	name   string
	points func() *geom.Cloud
	time   func(context.Context, *engine.Device, *geom.Cloud) (Timing, *voxel.Batch, error)
}

// runUnkind gives the terrain's points the forms that a sort or a key kernel might be slow on.
func runUnkind(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
	ordinary, batch, err := terrainJob.timeChecked(ctx, dev, input)
	if err != nil {
		return Report{}, err
	}
	voxels, order := len(batch.Coords)/3, batch.PointIndices
	onMap := voxelizeJob[float64]{size: terrainJob.size, box: geom.Box{Min: mapOrigin, Max: mapOrigin.Add(terrainJob.box.Max)}}
	timings, err := timeBeside(ctx, dev, ordinary,
		variant{"one_voxel", remade[float32](input, func(i int) geom.Vec3 { return input.Point(i).Scale(terrainVoxel / 2 / terrainSide) }), terrainJob.timeChecked},
		variant{"sorted", remade[float32](input, func(i int) geom.Vec3 { return input.Point(int(order[i])) }), terrainJob.timeChecked},
		variant{"map_float64", remade[float64](input, func(i int) geom.Vec3 { return input.Point(i).Add(mapOrigin) }), onMap.timeChecked},
		variant{"60_bit_keys", func() *geom.Cloud { return input }, wideKeysJob.timeChecked})
	return Report{Voxels: voxels, Timings: timings}, err
}

// wideKeysJob cuts each axis of the terrain into a million cells, which is just under 2^20.
var wideKeysJob = voxelizeJob[float32]{size: terrainJob.box.Max.Scale(1e-6), box: terrainJob.box}

func remade[T float32 | float64](like *geom.Cloud, point func(i int) geom.Vec3) func() *geom.Cloud {
	return func() *geom.Cloud {
		xyz := make([]T, 0, 3*like.Len())
		for i := range like.Len() {
			p := point(i)
			xyz = append(xyz, T(p[0]), T(p[1]), T(p[2]))
		}
		return geom.NewCloud(xyz)
	}
}

// Scan returns the workload that times a 3D cloud beside terrain of as many points. Like the terrain, the cloud gets
// 2000 voxels along its longest side.
func Scan(scan *geom.Cloud) (Workload, error) {
	box, finite := scan.Bounds()
	if finite == 0 {
		return Workload{}, errors.New("it has no finite points; give a scan that has some")
	}
	sides := box.Size()
	edge := cmp.Or(slices.Max(sides[:])*terrainVoxel/terrainSide, terrainVoxel)
	size := geom.Vec3{edge, edge, edge}
	timeScan := voxelizeJob[float32]{size: size, box: box}.timeChecked
	if _, double := scan.Points.Data.([]float64); double {
		timeScan = voxelizeJob[float64]{size: size, box: box}.timeChecked
	}
	return Workload{"scan", func() Job {
		return cloudJob(&geom.Cloud{Points: scan.Points}, func(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
			timing, batch, err := timeScan(ctx, dev, input)
			if err != nil {
				return Report{}, err
			}
			ordinary, _, err := terrainJob.timeChecked(ctx, dev, terrain(input.Len()))
			ordinary.Name = "terrain"
			return Report{Voxels: len(batch.Coords) / 3, Timings: []Timing{ordinary, timing.beside(ordinary, "scan")}}, err
		})
	}}, nil
}

func timeBeside(ctx context.Context, dev *engine.Device, ordinary Timing, variants ...variant) ([]Timing, error) {
	ordinary.Name = "terrain"
	timings := []Timing{ordinary}
	for _, v := range variants {
		timing, _, err := v.time(ctx, dev, v.points())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.name, err)
		}
		timings = append(timings, timing.beside(ordinary, v.name))
	}
	return timings, nil
}
