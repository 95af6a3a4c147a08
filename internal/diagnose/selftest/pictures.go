package selftest

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

const planSide = 40

var zenith = geom.Vec3{0, 0, 1}

// plan looks straight down from a height, on a square around the z axis.
func plan(height, width float64) picture.View {
	return picture.OrthographicView(geom.Orthographic{
		Width: planSide, Height: planSide, PixelSize: width / planSide, Eye: zenith.Scale(height), Rotation: geom.Mat3{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
	})
}

func planX(view picture.View, pixel int) float64 {
	origin, _ := view.Ray(float64(pixel%planSide)+0.5, 0.5)
	return origin[0]
}

// darkGrey paints a mesh so that no light on it is bright enough to be rolled off.
func darkGrey(mesh *geom.Mesh) *geom.Mesh {
	mesh.Vertices.Colors = slices.Repeat([]float32{0.4}, 3*mesh.Vertices.Len())
	return mesh
}

// photograph has the sun straight above.
func (t *trial) photograph(scene *raycast.Scene, survey picture.Survey, view picture.View, mode picture.Mode, quality picture.Quality) (frame picture.Frame) {
	studio := must(picture.NewStudio(t.ctx, scene, survey, picture.Style{Mode: mode, Sun: zenith}, []picture.View{view}))
	succeed(studio.Frame(t.ctx, view, quality, &frame))
	return frame
}

// checkShadows looks at a floor whose half with x > 0 lies 1 below a roof. The share of the sky that a point sees is
// (1 - sin a) / 2, where a is the angle from its zenith to the roof's edge.
func checkShadows(t *trial) {
	const far, penumbra = 100, 0.5
	mesh := new(geom.Mesh)
	addSheet(mesh, 1, 1, func(u, v float64) geom.Vec3 { return geom.Vec3{far * (2*u - 1), far * (2*v - 1), 0} })
	addSheet(mesh, 1, 1, func(u, v float64) geom.Vec3 { return geom.Vec3{far * u, far * (2*v - 1), 1} })
	scene, view := t.sceneOf(darkGrey(mesh)), plan(0.5, 4)

	hits := must(scene.Cast(t.ctx, view.Rays(), raycast.CastOptions{Light: &raycast.Light{Sun: zenith, Samples: 64}}))
	sky := make([]float32, planSide)
	for i, share := range hits.Sky {
		sky[i%planSide] += share / planSide
	}
	requireNear("the sky in each column", sky, tabulate(planSide, func(i int) float64 { return (1 - math.Sin(math.Atan(planX(view, i)))) / 2 }), 0.04)
	requireNear("the sun", hits.Sun, tabulate(planSide*planSide, func(i int) float64 { return 0.5 - math.Copysign(0.5, planX(view, i)) }), 1e-6)

	frame := t.photograph(scene, picture.NewSceneSurvey([]*geom.Mesh{mesh}, zenith), view, picture.Shaded, picture.Fine)
	for i := range planSide * planSide {
		x, share := planX(view, i), float64(frame.Color[4*i+1])/float64(frame.Color[1])
		if (x < -penumbra && !isNear(share, 1, 0.1)) || (x > penumbra && !isNear(share, 0.5, 0.25)) {
			failf("pixel %d, at x = %.2f from a shadow's edge, has %.2f of the brightness of full light", i, x, share)
		}
	}
}

// checkPictures looks down on half a cylinder of six faces. Smoothed, its normal points away from the axis, and with
// the sun behind the camera its light is linear in that normal's z. A pixel is the square root of light.
func checkPictures(t *trial) {
	const faces = 6
	mesh := new(geom.Mesh)
	addSheet(mesh, faces, 1, func(u, v float64) geom.Vec3 { return geom.Vec3{-math.Cos(math.Pi * u), 2*v - 1, math.Sin(math.Pi * u)} })
	scene, survey, view := t.sceneOf(darkGrey(mesh)), picture.NewSceneSurvey([]*geom.Mesh{mesh}, zenith), plan(2, 1.7)
	var depths, normals, slopes []float64
	for i := range planSide * planSide {
		p := geom.Vec3{planX(view, i), 0, 0}
		face := oracle.TriangleOf(mesh, 2*int(math.Acos(-p[0])/math.Pi*faces))
		p[2], _ = face.Meet(p, zenith)
		color := face.Normal().Add(geom.Vec3{1, 1, 1}).Scale(255.0 / 2)
		depths, normals, slopes = append(depths, 2-p[2]), append(normals, color[0], color[1], color[2], 255), append(slopes, p.Unit()[2])
	}
	frame := t.photograph(scene, survey, view, picture.Normal, picture.Draft)
	requireNear("depths", frame.Depth, depths, slack)
	requireLevels("the colours of normals", frame.Color, normals, 1)

	for _, quality := range []picture.Quality{picture.Draft, picture.Fine, picture.Final} {
		frame := t.photograph(scene, survey, view, picture.Shaded, quality)
		greens := tabulate(len(slopes), func(i int) uint8 { return frame.Color[4*i+1] })
		const side, top = 0, planSide / 2
		dim, bright := math.Pow(float64(greens[side]), 2), math.Pow(float64(greens[top]), 2)
		if !(bright > 1.3*dim) {
			failf("in a %s picture a cylinder's top has level %d, and its side %d", quality, greens[top], greens[side])
		}
		requireLevels(fmt.Sprintf("the shades of a %s picture", quality), greens, tabulate(len(slopes), func(i int) float64 {
			return math.Sqrt(dim + (bright-dim)*(slopes[i]-slopes[side])/(slopes[top]-slopes[side]))
		}), 3)
	}
}

// checkSlopes looks down on the voxels of a plane that rises at 45 degrees. They are lit as that plane is, although
// only their tops are seen.
func checkSlopes(t *trial) {
	const side, size = 64, 0.25
	plane := new(geom.Mesh)
	addSheet(plane, side-1, side-1, func(u, v float64) geom.Vec3 {
		return geom.Vec3{u - 0.5, v - 0.5, u - 0.5}.Scale((side - 1) * size)
	})
	grid := hold(t, must(voxel.NewGrid(t.ctx, t.device, &darkGrey(plane).Vertices, voxel.GridOptions{Size: size})))
	survey, view := picture.NewSceneSurvey([]*geom.Mesh{plane}, zenith), plan(20, 4)
	want := t.photograph(t.sceneOf(plane), survey, view, picture.Shaded, picture.Fine).Color
	got := t.photograph(t.sceneOf(grid), survey, view, picture.Shaded, picture.Fine).Color
	requireLevels("the shades of a slope's voxels", got, tabulate(len(want), func(i int) float64 { return float64(want[i]) }), 3)
}

// checkLevels colours a cloud by an attribute. A voxel shows its points' mean place on the legend's ramp, and a coarse
// cell the mean of its voxels'.
func checkLevels(t *trial) {
	const tileSide = 64
	cloud := geom.NewCloud(t.evenPoints([3]int{100, 70, 3}))
	values := tabulate(manyPoints, func(int) float32 { return t.random.Float32() })
	cloud.Attributes = []geom.NamedArray{{Name: "intensity", Array: geom.NewArray(values, manyPoints)}}
	model := t.modelOf(layer.Input{Cloud: cloud}, layer.Look{Size: 1, Color: "intensity"})

	legend, origin := model.Legend(), geom.Vec3{-0.5, -0.5, -0.5}
	voxels := groupRows(0, manyPoints, func(row int) (cell, bool) { return cellAt(cloud.Point(row), origin, 1), true })
	place := func(voxel int) float64 {
		return voxels[voxel].mean(func(row int) float64 {
			return min(max((float64(values[row])-legend.Min)/(legend.Max-legend.Min), 0), 1)
		})
	}
	for _, key := range []string{layer.RootKey, layer.RootKey + "0", layer.RootKey + "3"} {
		tile := must(model.Tile(t.ctx, 0, key))
		want := groupRows(0, len(voxels), func(voxel int) (cell, bool) {
			c := cellAt(origin.Add(voxels[voxel].center()), tile.Corner, tile.CellSize)
			return c, slices.Min(c[:]) >= 0 && slices.Max(c[:]) < tileSide
		})
		got := groupRows(0, len(tile.Cells)/4, func(i int) (cell, bool) {
			return cell{int32(tile.Cells[4*i]), int32(tile.Cells[4*i+1]), int32(tile.Cells[4*i+2])}, true
		})
		requireAlike("the cells of tile "+key, got, want, func(a, b group) bool { return a.cell == b.cell && len(a.rows) == 1 })
		for i, g := range want {
			requireLevels(fmt.Sprintf("the colour of cell %v of tile %s", g.cell, key), tile.Colors[4*got[i].rows[0]:][:3], onRamp(legend.Ramp, g.mean(place)), 3)
		}
	}
}

func (t *trial) modelOf(input layer.Input, look layer.Look) *layer.Model {
	layers := []*layer.Layer{hold(t, must(layer.Load(t.ctx, t.device, input)))}
	return hold(t, must(layer.Build(t.ctx, t.device, layers, look, nil)))
}

// onRamp returns red, green and blue at a place from 0 to 1 among evenly spaced colours of the form #rrggbb.
func onRamp(ramp []string, place float64) []float64 {
	return tabulate(3, func(channel int) (level float64) {
		for stop, color := range ramp {
			weight := max(0, 1-math.Abs(place*float64(len(ramp)-1)-float64(stop)))
			level += weight * float64(must(strconv.ParseUint(color[1+2*channel:][:2], 16, 8)))
		}
		return level
	})
}

func requireLevels(what string, got []uint8, want []float64, tolerance float64) {
	requireAlike(what, got, want, func(a uint8, b float64) bool { return isNear(float64(a), b, tolerance) })
}
