package cli

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestARealMeshComesBackFromItsPoints(t *testing.T) {
	original := readSolid(t, sharedtest.Path(t, "data/obj/spot_low_resolution.obj"))
	inFolder(t)
	const perArea = 4000
	random := rand.New(rand.NewPCG(1, 2))
	var xyz []float64
	for i := range original.Len() {
		a, b, c := meshtest.Corners(original, i)
		for range int(perArea*b.Sub(a).Cross(c.Sub(a)).Length()/2 + random.Float64()) {
			u, v := math.Sqrt(random.Float64()), random.Float64()
			p := a.Scale(1 - u).Add(b.Scale(u * v)).Add(c.Scale(u * (1 - v)))
			xyz = append(xyz, p[:]...)
		}
	}
	check(format.Write(t.Context(), "points.ply", geom.NewCloud(xyz)))

	size := voxcast(t, "mesh points.ply --device cpu --json -o back.npz").succeeded(t)["voxel_size"].(float64)
	if math.Abs(size*math.Sqrt(perArea)-1) > 0.15 {
		t.Errorf("the size is %g", size)
	}
	requireVolume(t, readSolid(t, "back.npz"), meshtest.Volume(original), 0.02)
	voxcast(t, "normals points.ply --device cpu --json then mesh --size 0.012 -o fine.npz").succeeded(t)
	requireVolume(t, readSolid(t, "fine.npz"), meshtest.Volume(original), 0.02)
}
