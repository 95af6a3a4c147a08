package selftest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/format"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/host/scratch"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// warmUps are small jobs that launch the same variants of the kernels as the commands that they are named after.
var warmUps = []step{
	{"voxelize", func(t *trial) { warmVoxelize[float32](t); warmVoxelize[float64](t) }},
	{"downsample", eachCloud(warmDownsample)},
	{"grid", eachCloud(func(t *trial, cloud *geom.Cloud) {
		hold(t, must(voxel.NewGrid(t.ctx, t.device, cloud, voxel.GridOptions{Size: 1})))
	})},
	{"view", eachCloud(func(t *trial, cloud *geom.Cloud) {
		model := t.modelOf(layer.Input{Cloud: cloud}, layer.Look{Size: 1})
		must(model.Tile(t.ctx, 0, layer.RootKey))
		warmPicture(t, model)
	})},
	{"render", func(t *trial) { warmPicture(t, t.modelOf(layer.Input{Mesh: workload.Torus(30, 13)}, layer.Look{})) }},
	{"cast", func(t *trial) {
		rays := raycast.FromArray(geom.NewArray([]float32{0, 0, 5, 0, 0, -1}, 1, 6))
		// Few keys are sorted by another kernel than many.
		for _, geometry := range []raycast.Geometry{workload.Torus(30, 13), square(), t.block(2)} {
			must(t.sceneOf(geometry).Cast(t.ctx, rays, raycast.CastOptions{}))
		}
	}},
	{"distance", func(t *trial) {
		scene := t.sceneOf(workload.Torus(30, 13))
		for _, rule := range []raycast.SignRule{raycast.SignAuto, raycast.SignParity} {
			must(scene.SignedDistance(t.ctx, raycast.PointLattice(scene.Bounds(), [3]int{2, 2, 2}), raycast.SignOptions{Rule: rule}))
		}
		sheet := t.sceneOf(square())
		must(sheet.SignedDistance(t.ctx, raycast.PointLattice(sheet.Bounds(), [3]int{2, 2, 2}), raycast.SignOptions{}))
	}},
}

// Warm has a GPU's driver compile, and so keep on disk, the shaders of the common commands, and returns their names.
// If brief, it stops after the first.
func Warm(ctx context.Context, device *engine.Device, brief bool, progress Progress) (commands []string, err error) {
	steps := warmUps
	if brief {
		steps = steps[:1]
	}
	outcomes, err := runAll(ctx, device, steps, progress)
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			return nil, fmt.Errorf("a trial of %s failed: %w", outcome.Name, outcome.Err)
		}
		commands = append(commands, outcome.Name)
	}
	return commands, err
}

// warmPoints are wide enough to have two levels of detail.
func warmPoints[T float32 | float64](t *trial) []T {
	return tabulate(3*manyPoints, func(int) T { return T(100 * t.random.Float64()) })
}

func warmVoxelize[T float32 | float64](t *trial) {
	points := upload(t, warmPoints[T](t), manyPoints, 3)
	hold(t, must(voxel.Voxelize(t.ctx, points, voxel.Options{Size: []float64{1}})))
	hold(t, must(voxel.Voxelize(t.ctx, points, voxel.Options{Size: []float64{1}, MaxPoints: new(1), MaxVoxels: new(100)})))
}

// warmDownsample goes from a file to a file, since their records are decoded and encoded by kernels too.
func warmDownsample(t *trial, points *geom.Cloud) {
	points.Attributes = []geom.NamedArray{{Name: "range", Array: geom.NewArray(make([]float32, points.Len()), points.Len())}}
	folder := must(scratch.New(os.TempDir(), "warm"))
	defer func() { succeed(folder.Remove()) }()
	for _, extension := range []string{".ply", ".las"} {
		path := filepath.Join(folder.Path, "points"+extension)
		succeed(format.Write(t.ctx, path, points))
		file := must(format.Open(t.ctx, path, format.Options{}))
		thinned, _, err := cloud.Downsample(t.ctx, hold(t, must(cloud.Stream(t.ctx, t.device, file))), voxel.PoolOptions{Size: 1})
		succeed(errors.Join(err, file.Close()))
		must(format.WriteCloud(t.ctx, filepath.Join(folder.Path, "thinned"+extension), hold(t, thinned)))
	}
}

// eachCloud covers both precisions, and clouds with and without colours.
func eachCloud(use func(*trial, *geom.Cloud)) func(*trial) {
	return func(t *trial) {
		colored := geom.NewCloud(warmPoints[float32](t))
		colored.Colors = t.colors(manyPoints)
		use(t, colored)
		use(t, geom.NewCloud(warmPoints[float64](t)))
	}
}

func warmPicture(t *trial, model *layer.Model) {
	view := picture.PinholeView(must(model.Survey().Camera(picture.DefaultFOV, 16, 16)))
	t.photograph(must(model.Scene(t.ctx)), model.Survey(), view, picture.Shaded, picture.Final)
}

func square() *geom.Mesh {
	return &geom.Mesh{Vertices: *geom.NewCloud([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}), Triangles: []uint32{0, 1, 2, 1, 3, 2}}
}
