package normals

import (
	"github.com/voxcast/voxcast/format"
	"math"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func surfaceOf(m *geom.Mesh) shape {
	corner := func(triangle, i int) vec { return vecOf(m.Vertices.Point(int(m.Triangles[3*triangle+i]))) }
	normal := func(t int) vec { return corner(t, 1).minus(corner(t, 0)).cross(corner(t, 2).minus(corner(t, 0))) }
	ends, total := make([]float64, len(m.Triangles)/3), 0.0
	for t := range ends {
		total += math.Sqrt(normal(t).dot(normal(t)))
		ends[t] = total
	}
	return func(r *rand.Rand) oriented {
		t, u, v := sort.SearchFloat64s(ends, total*r.Float64()), math.Sqrt(r.Float64()), r.Float64()
		return oriented{corner(t, 0).times(1 - u).plus(corner(t, 1).times(u * v)).plus(corner(t, 2).times(u - u*v)), normal(t).unit()}
	}
}

func readMesh(t *testing.T, path string) *geom.Mesh {
	file := must(format.Open(t.Context(), path, format.Options{}))
	defer func() { _ = file.Close() }()
	return must(file.Mesh(t.Context()))
}

func TestSamplesOfRealMeshesFaceOutward(t *testing.T) {
	dev := openCPU(t)
	// The skull has teeth and plates that are thinner than the points' spacing.
	for name, allowed := range map[string]float64{"obj/skull.obj": 0.01, "obj/spot_low_resolution.obj": 0, "ply/horse.ply": 0.002, "stl/featuretype.STL": 0.02} {
		places, want := surfaceOf(readMesh(t, sharedtest.Path(t, "data/"+name))).draw(30000, 1)
		volume := 0.0
		for i, place := range places {
			volume += place.minus(places[0]).dot(want[i])
		}
		for i := range want {
			want[i] = want[i].times(math.Copysign(1, volume)) // the horse is wound inside out
		}
		if share := wrongShare(t, normalsOf(t.Context(), dev, cloudOf(places, false), Options{}), want); share > allowed {
			t.Errorf("%s: %.2f%% of the normals face inward", name, 100*share)
		}
	}
}
