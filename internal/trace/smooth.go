package trace

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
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

// smoothing holds the normals that make a scene's meshes look round.
type smoothing struct {
	// starts holds the place of each geometry's first triangle in corners, or all ones if it is left flat.
	starts []uint32
	// corners holds three values for each corner of each triangle: the mean normal of the faces that meet there
	// without a crease, or zeros.
	corners []float32
	// These hold them on a GPU.
	startsBuffer, cornersBuffer *gpu.Buffer
}

func (s *Scene) smoothing(ctx context.Context) (*smoothing, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.check(); err != nil || s.smooth != nil {
		return s.smooth, err
	}
	if err := s.checkSmoothed(smoothedTriangles(s.meshes.Soup)); err != nil {
		return nil, err
	}
	if err := s.meshes.Fetch(ctx); err != nil {
		return nil, err
	}
	smooth, err := newSmoothing(ctx, s.meshes.Soup)
	if err != nil {
		return nil, err
	}
	if s.device.GPU != nil {
		if err := s.device.GPU.Run(ctx, func(j *gpu.Job) error {
			smooth.startsBuffer, smooth.cornersBuffer = gpu.Upload(j, smooth.starts), gpu.Upload(j, smooth.corners)
			j.Keep(smooth.startsBuffer, smooth.cornersBuffer)
			return nil
		}); err != nil {
			return nil, err
		}
	}
	s.smooth = smooth
	return smooth, nil
}

func smoothedTriangles(soup *bvh.Soup) (count int) {
	for id, end := range soup.Splits[1:] {
		if own := int(end - soup.Splits[id]); own <= mostSmoothed {
			count += own
		}
	}
	return count
}

func newSmoothing(ctx context.Context, soup *bvh.Soup) (*smoothing, error) {
	s := new(smoothing)
	for id, end := range soup.Splits[1:] {
		first := soup.Splits[id]
		if first == end || end-first > mostSmoothed {
			s.starts = append(s.starts, flat)
			continue
		}
		s.starts = append(s.starts, uint32(len(s.corners)/9))
		normals, err := cornerNormals(ctx, soup.Vertices, soup.Corners[3*first:3*end])
		if err != nil {
			return nil, err
		}
		s.corners = append(s.corners, normals...)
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

// normal returns the one at uv on a triangle whose own normal is face, as wgsl/trace/smooth_normals.wgsl does.
func (s *smoothing) normal(geometry, triangle uint32, uv [2]float32, face [3]float32) [3]float32 {
	if s.starts[geometry] == flat {
		return face
	}
	var normal geom.Vec3
	corners := s.corners[9*int(s.starts[geometry]+triangle):]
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
