package normals

import (
	"math"
	"math/rand/v2"
	"sort"
"testing"
"github.com/voxcast/voxcast/format"

	"github.com/voxcast/voxcast/geom"
)

func surfaceOf(m *geom.Mesh) shape {
	corner := func(triangle, i int) vec { return vecOf(m.Vertices.Point(int(m.Triangles[3*triangle+i]))) }
	normal := func(t int) vec { return corner(t, 1).minus(corner(t, 0)).cross(corner(t, 2).minus(corner(t, 0))) }
	ends, total := make([]float64, len(m.Triangles)/3), 0.0
	for t := range ends {
		total += math.Sqrt(normal(t).dot(normal(t)))
		ends[t] = total
	}
	return func(r *rand.Rand) sample {
		t, u, v := sort.SearchFloat64s(ends, total*r.Float64()), math.Sqrt(r.Float64()), r.Float64()
		return sample{corner(t, 0).times(1 - u).plus(corner(t, 1).times(u * v)).plus(corner(t, 2).times(u - u*v)), normal(t).unit()}
	}
}

func readMesh(t *testing.T, path string) *geom.Mesh {
	file := must(format.Open(t.Context(), path, format.Options{}))
	defer file.Close()
	return must(file.Mesh(t.Context()))
}
