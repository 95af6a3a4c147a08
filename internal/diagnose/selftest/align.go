package selftest

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/register"
)

// checkAlignment takes a moved copy of some hills back to their points, and to their triangles.
func checkAlignment(t *trial) {
	hills := new(geom.Mesh)
	addSheet(hills, 24, 24, func(u, v float64) geom.Vec3 { return geom.Vec3{10 * u, 10 * v, 1 + math.Sin(7*u)*math.Cos(5*v+u)} })
	turn, shift := geom.Rotation(geom.Vec3{1, -2, 3}), geom.Vec3{0.3, -0.2, 0.1}
	var xyz []float64
	for row := range hills.Vertices.Len() {
		moved := turn.Transpose().Apply(hills.Vertices.Point(row).Sub(shift))
		xyz = append(xyz, moved[:]...)
	}
	for _, fit := range []register.Result{
		must(register.Align(t.ctx, t.device, geom.NewCloud(xyz), &hills.Vertices, register.Options{Method: register.Generalized})),
		must(register.AlignToMesh(t.ctx, t.device, geom.NewCloud(xyz), hills, register.Options{})),
	} {
		for axis := range turn {
			requireNear("a row of the rotation", fit.Transformation.Linear[axis][:], turn[axis][:], 1e-4)
		}
		requireNear("the translation", fit.Transformation.Translation[:], shift[:], 1e-3)
		requireNear("the fitness", []float64{fit.Fitness}, []float64{1}, 0)
		requireEqual("the verdict", []bool{fit.Converged}, []bool{true})
	}
}
