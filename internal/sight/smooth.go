package sight

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

const (
	// creaseDegrees is the angle between faces from which their edge is drawn sharp.
	creaseDegrees = 40
	// Triangles of a mesh with more than mostSmoothed are about as small as pixels, so smoothing would not show.
	mostSmoothed = 1_000_000
	// mostInFan bounds the work at one vertex, which grows with the square of its triangles.
	mostInFan = 128
	// flat is the start of a geometry that is not smoothed.
	flat = math.MaxUint32
)

// Smoothing holds the normals that make a scene's meshes look round.
type Smoothing struct {
	// Starts holds the place of each geometry's first triangle in Corners, or all ones if it is left flat.
	Starts []uint32
	// Corners holds three values for each corner of each triangle: the mean normal of the faces that meet there
	// without a crease, or zeros.
	Corners []float32
}

// Smooth finds the normals of a soup's meshes.
func Smooth(ctx context.Context, soup *bvh.Soup) (*Smoothing, error) {
	s := new(Smoothing)
	for id, end := range soup.Splits[1:] {
		first := soup.Splits[id]
		if first == end || end-first > mostSmoothed {
			s.Starts = append(s.Starts, flat)
			continue
		}
		s.Starts = append(s.Starts, uint32(len(s.Corners)/9))
		normals, err := cornerNormals(ctx, soup.Vertices, soup.Corners[3*first:3*end])
		if err != nil {
			return nil, err
		}
		s.Corners = append(s.Corners, normals...)
	}
	return s, nil
}

func cornerNormals(ctx context.Context, vertices []float32, triangles []uint32) ([]float32, error) {
	// Weighing by area keeps a large flat face flat beside a rounded edge.
	faces, areas := make([]geom.Vec3, len(triangles)/3), make([]float64, len(triangles)/3)
	for i := range faces {
		corner := func(k int) geom.Vec3 { return Widen([3]float32(vertices[3*triangles[3*i+k]:])) }
		normal := corner(1).Sub(corner(0)).Cross(corner(2).Sub(corner(0)))
		faces[i], areas[i] = normal.Unit(), normal.Length()
	}
	corners, starts, err := fans(ctx, vertices, triangles)
	if err != nil {
		return nil, err
	}
	normals, crease := make([]float32, 3*len(triangles)), math.Cos(creaseDegrees*math.Pi/180)
	return normals, parallel.For(ctx, len(starts)-1, 1<<10, func(_, first, end int) {
		for place := first; place < end; place++ {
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
					*(*[3]float32)(normals[3*corner:]) = Narrow(sum)
				}
			}
		}
	})
}

// fans groups the triangles' corners by position, since many files repeat a vertex for each triangle.
// Group i is corners[starts[i]:starts[i+1]].
func fans(ctx context.Context, vertices []float32, triangles []uint32) (corners, starts []int32, err error) {
	places, placeOf := map[[3]float32]int32{}, make([]int32, len(triangles))
	for corner, vertex := range triangles {
		if err := bvh.Interrupted(ctx, corner); err != nil {
			return nil, nil, err
		}
		p := [3]float32(vertices[3*vertex:])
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
	return corners, starts, nil
}

// Normal returns the one at uv on a triangle whose own normal is face, as wgsl/trace/smooth_normals.wgsl does.
func (s *Smoothing) Normal(geometry, triangle uint32, uv [2]float32, face [3]float32) [3]float32 {
	if s.Starts[geometry] == flat {
		return face
	}
	var normal geom.Vec3
	corners := s.Corners[9*int(s.Starts[geometry]+triangle):]
	for k, weight := range [3]float32{1 - uv[0] - uv[1], uv[0], uv[1]} {
		corner := [3]float32(corners[3*k:])
		if corner == ([3]float32{}) {
			corner = face
		}
		normal = normal.Add(Widen(corner).Scale(float64(weight)))
	}
	return Narrow(normal.Unit())
}

// Widen returns v in float64.
func Widen(v [3]float32) geom.Vec3 { return geom.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

// Narrow returns v in float32.
func Narrow(v geom.Vec3) [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }
