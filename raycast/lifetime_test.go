package raycast_test

import (
	"errors"
	"io"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

func TestClosingNilDoesNothing(t *testing.T) {
	for _, value := range []io.Closer{
		(*engine.Device)(nil), (*tensor.Array[float32])(nil), (*tensor.Cloud)(nil), (*voxel.Grid)(nil), (*voxel.Result)(nil),
		(*raycast.Scene)(nil), (*raycast.ResidentHits)(nil),
	} {
		if err := value.Close(); err != nil {
			t.Errorf("%T: %v", value, err)
		}
	}
}

func TestNilArgumentsAreErrors(t *testing.T) {
	ctx, device, options := t.Context(), openCPU(t), voxel.GridOptions{Size: 1}
	grid := must(voxel.NewGrid(ctx, device, &cube().Vertices, options))
	errs := []error{
		errorOf(voxel.NewGrid(ctx, nil, &cube().Vertices, options)), errorOf(raycast.NewScene(ctx, nil)),
		errorOf(raycast.SolidGrid(ctx, nil, cube(), options)), errorOf(tensor.From(ctx, nil, []bool{true})),
		errorOf(geom.Collect(ctx, nil)), errorOf(geom.Collect(ctx, (*geom.Cloud)(nil))),
		errorOf(raycast.FromLidar(must(geom.LidarPreset("vlp16"))).Array(ctx, nil)),
	}
	for _, src := range []geom.Source{nil, (*geom.Cloud)(nil), (*tensor.Cloud)(nil)} {
		_, _, thinning := voxel.Downsample(ctx, device, src, voxel.PoolOptions{Size: 1})
		errs = append(errs, thinning, errorOf(voxel.NewGrid(ctx, device, src, options)), errorOf(grid.Contains(ctx, src)),
			errorOf(tensor.FromCloud(ctx, device, src)),
			errorOf(voxel.NewOccupancy(ctx, device, []voxel.Scan{{Points: src}}, voxel.OccupancyOptions{Size: 1})))
	}
	for _, err := range errs {
		wantError(t, err, "nil")
	}
	_, _, padding := voxel.PadFeatures[float32](ctx, nil, nil, 1)
	wantError(t, padding, "nil")
	wantError(t, errorOf(raycast.FromTensor(nil).Array(ctx, nil)), "not put on a device")
	wantError(t, errorOf(voxel.Voxelize[float32](ctx, nil, voxel.Options{Size: []float64{1}})), "not put on a device")
}

func TestUseAfterCloseIsErrClosed(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		ctx, gone := t.Context(), must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
		array, cloud := must(tensor.From(ctx, device, []float32{1, 2, 3}, 1, 3)), must(tensor.FromCloud(ctx, device, &cube().Vertices))
		grid, scene := must(voxel.NewGrid(ctx, device, cloud, voxel.GridOptions{Size: 1})), must(raycast.NewScene(ctx, device))
		result := must(voxel.Voxelize(ctx, must(tensor.From(ctx, gone, []float32{1}, 1, 1)), voxel.Options{Size: []float64{1}}))
		for range 2 {
			if err := errors.Join(array.Close(), cloud.Close(), grid.Close(), scene.Close(), result.Close(), gone.Close()); err != nil {
				t.Fatal(err)
			}
		}
		for name, err := range map[string]error{
			"device": errorOf(raycast.NewScene(ctx, gone)), "array": errorOf(array.Read(ctx)), "cloud": errorOf(geom.Collect(ctx, cloud)),
			"grid": errorOf(grid.Read(ctx)), "result": errorOf(result.Read(ctx)), "scene": errorOf(scene.OpenMeshes(ctx)),
		} {
			if !errors.Is(err, engine.ErrClosed) {
				t.Errorf("a closed %s gave %v", name, err)
			}
		}
	})
}
