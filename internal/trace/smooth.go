package trace

import (
	"context"
	"math"
	"slices"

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

// face is a triangle's unit normal, and its area. Weighing by that keeps a large flat face flat beside a rounded edge.
// Go keeps such a struct in registers, and copies a vector through memory.
type face struct{ x, y, z, area float64 }

func faceOf(vertices []float32, corners []uint32) face {
	a, b, c := vertices[3*corners[0]:][:3], vertices[3*corners[1]:][:3], vertices[3*corners[2]:][:3]
	bx, by, bz := float64(b[0])-float64(a[0]), float64(b[1])-float64(a[1]), float64(b[2])-float64(a[2])
	cx, cy, cz := float64(c[0])-float64(a[0]), float64(c[1])-float64(a[1]), float64(c[2])-float64(a[2])
	return faceAlong(by*cz-bz*cy, bz*cx-bx*cz, bx*cy-by*cx)
}

// faceAlong has a normal of NaN if it has no area.
func faceAlong(x, y, z float64) face {
	length := math.Sqrt(x*x + y*y + z*z)
	inverse := 1 / length
	return face{x * inverse, y * inverse, z * inverse, length}
}

func cornerNormals(ctx context.Context, vertices []float32, triangles []uint32) ([]float32, error) {
	faces := make([]face, len(triangles)/3)
	if err := parallel.For(ctx, len(faces), 1<<12, func(_, first, end int) {
		for i := first; i < end; i++ {
			faces[i] = faceOf(vertices, triangles[3*i:])
		}
	}); err != nil {
		return nil, err
	}
	corners, starts, err := fans(ctx, vertices, triangles)
	if err != nil {
		return nil, err
	}
	normals, crease := make([]float32, 3*len(triangles)), math.Cos(creaseDegrees*math.Pi/180)
	return normals, parallel.For(ctx, len(starts)-1, 1<<10, func(_, first, end int) {
		var room [mostInFan]face
		for place := first; place < end; place++ {
			fan := corners[starts[place]:starts[place+1]]
			if len(fan) > mostInFan {
				continue
			}
			around := room[:len(fan)]
			for i, corner := range fan {
				around[i] = faces[corner/3]
			}
			for i, own := range around {
				var x, y, z float64
				for _, other := range around {
					if other.x*own.x+other.y*own.y+other.z*own.z > crease {
						x, y, z = x+other.x*other.area, y+other.y*other.area, z+other.z*other.area
					}
				}
				if mean, normal := faceAlong(x, y, z), normals[3*fan[i]:][:3]; mean.area > 0 {
					normal[0], normal[1], normal[2] = float32(mean.x), float32(mean.y), float32(mean.z)
				}
			}
		}
	})
}

// fans groups the triangles' corners by position, since many files repeat a vertex for each triangle.
// Group i is corners[starts[i]:starts[i+1]].
func fans(ctx context.Context, vertices []float32, triangles []uint32) (corners, starts []int32, err error) {
	lowest, highest := slices.Min(triangles), slices.Max(triangles)
	places, placeOf := make(map[[3]uint32]int32, min(int(highest-lowest), len(triangles)/6)), make([]int32, len(triangles))
	ofVertex := slices.Repeat([]int32{-1}, int(highest-lowest)+1)
	for corner, vertex := range triangles {
		if err := bvh.Interrupted(ctx, corner); err != nil {
			return nil, nil, err
		}
		place := &ofVertex[vertex-lowest]
		if *place < 0 {
			v := vertices[3*vertex:][:3]
			p, known := [3]uint32{math.Float32bits(v[0] + 0), math.Float32bits(v[1] + 0), math.Float32bits(v[2] + 0)}, false // no sum is -0
			if *place, known = places[p]; !known {
				*place = int32(len(starts))
				places[p], starts = *place, append(starts, 0)
			}
		}
		placeOf[corner] = *place
		starts[*place]++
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

// normal returns the one at uv on a triangle that has its own, as wgsl/trace/smooth_normals.wgsl does.
func (s *smoothing) normal(geometry, triangle uint32, uv [2]float32, own [3]float32) [3]float32 {
	if s.starts[geometry] == flat {
		return own
	}
	var x, y, z float64
	corners := (*[9]float32)(s.corners[9*int(s.starts[geometry]+triangle):])
	for k, weight := range [3]float64{float64(1 - uv[0] - uv[1]), float64(uv[0]), float64(uv[1])} {
		cx, cy, cz := corners[3*k], corners[3*k+1], corners[3*k+2]
		if cx == 0 && cy == 0 && cz == 0 {
			cx, cy, cz = own[0], own[1], own[2]
		}
		x, y, z = x+float64(cx)*weight, y+float64(cy)*weight, z+float64(cz)*weight
	}
	mean := faceAlong(x, y, z)
	return [3]float32{float32(mean.x), float32(mean.y), float32(mean.z)}
}

// Widen returns v in float64.
func Widen(v [3]float32) geom.Vec3 { return geom.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

// Narrow returns v in float32.
func Narrow(v geom.Vec3) [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }
