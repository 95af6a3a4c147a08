package voxel_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

// carveCase is a dense grid and the views that carve it.
type carveCase struct {
	Origin      geom.Vec3
	Size        float64 `json:"voxel_size"`
	Shape       [3]int  `json:"dense_shape"`
	KeepOutside bool    `json:"keep_voxels_outside_image"`

	byDepth bool
	cameras []geom.Camera
	images  []geom.Array
}

func recordedCarving(t *testing.T, c recorded, byDepth bool) carveCase {
	file := struct{ Params carveCase }{carveCase{byDepth: byDepth}}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(c.dir, "case.json"))), &file); err != nil {
		t.Fatal(err)
	}
	k, images, carving := c.floats("in_intrinsic_matrix"), c.array("in_images"), file.Params
	height, width := images.Shape[1], images.Shape[2]
	for view := range images.Rows() {
		var extrinsic [4][4]float64
		for row := range extrinsic {
			extrinsic[row] = [4]float64(c.floats("in_extrinsic_matrices")[16*view+4*row:])
		}
		intrinsic := geom.Mat3{geom.Vec3(k), geom.Vec3(k[3:]), geom.Vec3(k[6:])}
		carving.cameras = append(carving.cameras, must(geom.CameraFromMatrices(intrinsic, extrinsic, width, height)))
		image := geom.Array{Shape: images.Shape[1:], Data: images.Data}
		if floats, ok := images.Data.([]float32); ok {
			image.Data = floats[view*width*height:][:width*height]
		}
		carving.images = append(carving.images, image)
	}
	return carving
}

// run carves with the whole scene moved by offset.
func (c carveCase) run(t *testing.T, device *engine.Device, offset geom.Vec3) []int32 {
	low := c.Origin.Add(offset)
	box := geom.Box{Min: low, Max: low.Add(geom.Vec3{float64(c.Shape[0]), float64(c.Shape[1]), float64(c.Shape[2])}.Scale(c.Size))}
	grid := closeAtEnd(t, must(voxel.DenseGrid(t.Context(), device, box, c.Size)))
	for view, camera := range c.cameras {
		carve := grid.CarveSilhouette
		if c.byDepth {
			carve = grid.CarveDepth
		}
		camera.Eye = camera.Eye.Add(offset)
		grid = closeAtEnd(t, must(carve(t.Context(), camera, c.images[view], voxel.CarveOptions{KeepOutside: c.KeepOutside, CarveHoles: true})))
	}
	return must(grid.Read(t.Context())).Index
}

// oracle is our rule, with every pixel weighted by its distance.
func (c carveCase) oracle() (index []int32) {
	keeps := func(view int, corner geom.Vec3) bool {
		camera := c.cameras[view]
		p := camera.Intrinsic.Apply(camera.Rotation.Apply(corner.Sub(camera.Eye)))
		u, v, value := p[0]/p[2], p[1]/p[2], 0.0
		if p[2] <= 0 || u < 0 || v < 0 || u > float64(camera.Width-1) || v > float64(camera.Height-1) {
			return c.KeepOutside
		}
		for y := math.Floor(v); y <= math.Ceil(v); y++ {
			for x := math.Floor(u); x <= math.Ceil(u); x++ {
				weight, at := (1-math.Abs(u-x))*(1-math.Abs(v-y)), int(y)*camera.Width+int(x)
				switch pixels := c.images[view].Data.(type) {
				case []uint8:
					value += weight * float64(pixels[at])
				case []float32:
					value += weight * float64(pixels[at])
				}
			}
		}
		return value > 0 && (!c.byDepth || p[2] >= value)
	}
	for i := range c.Shape[0] * c.Shape[1] * c.Shape[2] {
		x, y, z, stays := i%c.Shape[0], i/c.Shape[0]%c.Shape[1], i/c.Shape[0]/c.Shape[1], true
		for view := range c.cameras {
			kept := false
			for k := range 8 {
				kept = kept || keeps(view, c.Origin.Add(geom.Vec3{float64(x + k%2), float64(y + k/2%2), float64(z + k/4)}.Scale(c.Size)))
			}
			stays = stays && kept
		}
		if stays {
			index = append(index, int32(x), int32(y), int32(z))
		}
	}
	return index
}

func withoutCells(index, unwanted []int32) (rest []int32) {
	skip := map[[3]int32]bool{}
	for i := 0; i < len(unwanted); i += 3 {
		skip[[3]int32(unwanted[i:])] = true
	}
	for i := 0; i < len(index); i += 3 {
		if !skip[[3]int32(index[i:])] {
			rest = append(rest, index[i:i+3]...)
		}
	}
	return rest
}

func TestCarvingGivesOpen3DsAnswers(t *testing.T) {
	for operation, byDepth := range map[string]bool{"carve_silhouette": false, "carve_depth_map": true} {
		t.Run(operation, func(t *testing.T) {
			eachRecorded(t, operation, func(t *testing.T, device *engine.Device, c recorded) {
				carving, marginal := recordedCarving(t, c, byDepth), c.array("aux_marginal_index").Data.([]int32)
				ownRule, open3D := withoutCells(carving.oracle(), marginal), withoutCells(c.array("out_grid_index").Data.([]int32), marginal)
				if c.Kind != "defect" {
					same(t, "our rule and Open3D's", ownRule, open3D)
				} else if len(ownRule) == len(open3D) {
					t.Errorf("our rule keeps as many voxels as Open3D's defect")
				}
				same(t, "index", withoutCells(carving.run(t, device, geom.Vec3{}), marginal), ownRule)
				same(t, "index at map coordinates", withoutCells(carving.run(t, device, geom.Vec3{512345.67, 5412345.89, 321}), marginal), ownRule)
			})
		})
	}
}

func TestCarvingAColumnAlongTheCamerasAxis(t *testing.T) {
	// The camera looks up from the middle of voxel 0, whose upper corners lie outside its image.
	camera := must(geom.LookAt(geom.Vec3{0.5, 0.5, 0.5}, geom.Vec3{0.5, 0.5, 9}, geom.Vec3{0, 1, 0}, 60, 8, 8))
	column := func(layers ...int32) *geom.Voxels {
		voxels := &geom.Voxels{Size: 1}
		for _, z := range layers {
			voxels.Index, voxels.Counts = append(voxels.Index, 0, 0, z), append(voxels.Counts, uint32(z+9))
			voxels.Colors = append(voxels.Colors, 1, 0, float32(z+9)/16)
		}
		return voxels
	}
	flat := func(value float64) geom.Array { return geom.NewArray(slices.Repeat([]float64{value}, 64), 8, 8) }
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		grid := gridHolding(t, device, column(-6, 0, 3, 4, 5, 6))
		expect := func(want *geom.Voxels) func(*voxel.Grid, error) {
			return func(got *voxel.Grid, err error) {
				t.Helper()
				sameVoxels(t, must(closeAtEnd(t, must(got, err)).Read(t.Context())), want)
			}
		}
		ctx, plain, outside := t.Context(), voxel.CarveOptions{}, voxel.CarveOptions{KeepOutside: true}
		expect(column(3, 4, 5, 6))(grid.CarveSilhouette(ctx, camera, geom.NewArray(slices.Repeat([]bool{true}, 64), 8, 8, 1), plain))
		expect(column(-6, 0))(grid.CarveSilhouette(ctx, camera, flat(0), outside))
		expect(column(5, 6))(grid.CarveDepth(ctx, camera, flat(5), plain))
		expect(column(-6, 0, 5, 6))(grid.CarveDepth(ctx, camera, flat(5), outside))
		expect(column(4, 5, 6))(grid.CarveDepth(ctx, camera, geom.NewArray(slices.Repeat([]uint16{4000}, 64), 8, 8), voxel.CarveOptions{DepthScale: 1000}))
		for _, nothing := range []float64{math.NaN(), math.Inf(1), -1} {
			expect(column())(grid.CarveSilhouette(ctx, camera, flat(nothing), plain))
		}
		for _, hole := range []geom.Array{flat(0), flat(math.NaN()), flat(-1), flat(math.Inf(-1)), geom.NewArray(slices.Repeat([]uint16{65535}, 64), 8, 8)} {
			expect(column(3, 4, 5, 6))(grid.CarveDepth(ctx, camera, hole, plain))
			expect(column())(grid.CarveDepth(ctx, camera, hole, voxel.CarveOptions{CarveHoles: true}))
		}
		expect(column())(grid.CarveDepth(ctx, camera, flat(math.Inf(1)), plain))
		// In stripes, every corner falls between a surface and the other value.
		stripes := func(other float64) geom.Array { return geom.NewArray(slices.Repeat([]float64{5, other}, 32), 8, 8) }
		expect(column(5, 6))(grid.CarveDepth(ctx, camera, stripes(math.Inf(1)), plain))
		expect(column(3, 4, 5, 6))(grid.CarveDepth(ctx, camera, stripes(0), plain))
		expect(column())(gridHolding(t, device, column()).CarveDepth(ctx, camera, flat(5), plain))

		_, wrongShape := grid.CarveSilhouette(ctx, camera, geom.NewArray(make([]uint8, 64), 4, 16), plain)
		_, wrongScale := grid.CarveDepth(ctx, camera, flat(5), voxel.CarveOptions{DepthScale: -1})
		for want, err := range map[string]error{"needs [8 8]": wrongShape, "depth scale": wrongScale} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
