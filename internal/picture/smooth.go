package picture

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/parallel"
)

const (
	// creaseDegrees is the angle between faces from which their edge is drawn sharp.
	creaseDegrees = 40
	// Triangles of a mesh with more than mostSmoothed are about as small as pixels, so smoothing would not show.
	mostSmoothed = 1_000_000
	// mostInFan bounds the work at one vertex, which grows with the square of its triangles.
	mostInFan = 128
)

// cornerNormals returns three values for each corner of each triangle of a valid mesh: the mean normal of the faces
// that meet there without a crease, or zeros. It returns nil for a mesh that is better left flat.
func cornerNormals(mesh *geom.Mesh) []float32 {
	if mesh.Len() > mostSmoothed {
		return nil
	}
	// Weighing by area keeps a large flat face flat beside a rounded edge.
	faces, areas := make([]geom.Vec3, mesh.Len()), make([]float64, mesh.Len())
	for i := range faces {
		corner := func(k int) geom.Vec3 { return mesh.Vertices.Point(int(mesh.Triangles[3*i+k])) }
		normal := corner(1).Sub(corner(0)).Cross(corner(2).Sub(corner(0)))
		faces[i], areas[i] = normal.Unit(), normal.Length()
	}
	corners, starts := fans(mesh)
	normals, crease := make([]float32, 3*len(mesh.Triangles)), math.Cos(creaseDegrees*math.Pi/180)
	const fansPerBlock = 1 << 10
	parallel.Do(parallel.Blocks(len(starts)-1, fansPerBlock), func(block int) {
		for place := block * fansPerBlock; place < min((block+1)*fansPerBlock, len(starts)-1); place++ {
			fan := corners[starts[place]:starts[place+1]]
			if len(fan) > mostInFan {
				continue
			}
			for _, corner := range fan {
				var sum geom.Vec3
				for _, other := range fan {
					if faces[other/3].Dot(faces[corner/3]) > crease {
						sum = sum.Add(faces[other/3].Scale(areas[other/3]))
					}
				}
				if sum = sum.Unit(); sum.IsFinite() {
					accumulate((*[3]float32)(normals[3*corner:]), sum)
				}
			}
		}
	})
	return normals
}

// fans groups the triangles' corners by position, since many files repeat a vertex for each triangle.
// Group i is corners[starts[i]:starts[i+1]].
func fans(mesh *geom.Mesh) (corners, starts []int32) {
	places, placeOf := map[geom.Vec3]int32{}, make([]int32, len(mesh.Triangles))
	for corner, vertex := range mesh.Triangles {
		p := mesh.Vertices.Point(int(vertex))
		place, known := places[p]
		if !known {
			place = int32(len(starts))
			places[p], starts = place, append(starts, 0)
		}
		placeOf[corner] = place
		starts[place]++
	}
	starts = append(starts, 0)
	for place := 1; place < len(starts); place++ {
		starts[place] += starts[place-1]
	}
	corners = make([]int32, len(placeOf))
	for corner, place := range placeOf {
		starts[place]--
		corners[starts[place]] = int32(corner)
	}
	return corners, starts
}

// interpolateNormal returns the normal at a hit's uv on a triangle whose own normal is face.
func interpolateNormal(corners []float32, triangle uint32, uv []float32, face geom.Vec3) geom.Vec3 {
	var normal geom.Vec3
	for k, weight := range [3]float32{1 - uv[0] - uv[1], uv[0], uv[1]} {
		corner := triple(corners, 3*int(triangle)+k)
		if corner == (geom.Vec3{}) {
			corner = face
		}
		normal = normal.Add(corner.Scale(float64(weight)))
	}
	return normal.Unit()
}
