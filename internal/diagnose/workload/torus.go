package workload

import (
	"math"
	"math/rand/v2"

	"github.com/voxcast/voxcast/geom"
)

// torusSize is the size of each part of the torus workload.
type torusSize struct {
	around, across int  // quads
	width, height  int  // rays
	lattice        int  // points along an axis
	isTangle       bool // the quads are those of Tangle, and around counts its segments
}

var (
	fullTorus = torusSize{around: 1000, across: 500, width: 1920, height: 1080, lattice: 128}
	// torusBox holds the random rays' origins and the lattice.
	torusBox = geom.Box{Min: geom.Vec3{-1.5, -1.5, -0.5}, Max: geom.Vec3{1.5, 1.5, 0.5}}
)

func tubeRadius(u, v float64) float64 { return 0.4 + 0.05*math.Sin(17*u)*math.Cos(11*v) }

// Torus returns a closed, bumpy ring around z, of radius 1, facing outwards. Quad (i,j) is triangles 2(i*across+j) and the next.
func Torus(around, across int) *geom.Mesh {
	xyz, triangles := make([]float32, 0, 3*around*across), make([]uint32, 0, 6*around*across)
	vertex := func(i, j int) uint32 { return uint32(i%around*across + j%across) }
	for i := range around {
		for j := range across {
			u, v := 2*math.Pi*float64(i)/float64(around), 2*math.Pi*float64(j)/float64(across)
			radius := tubeRadius(u, v)
			fromAxis := 1 + radius*math.Cos(v)
			xyz = appendSingle(xyz, geom.Vec3{fromAxis * math.Cos(u), fromAxis * math.Sin(u), radius * math.Sin(v)})
			triangles = append(triangles, vertex(i, j), vertex(i+1, j), vertex(i+1, j+1), vertex(i, j), vertex(i+1, j+1), vertex(i, j+1))
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: triangles}
}

func appendSingle(values []float32, v geom.Vec3) []float32 {
	return append(values, float32(v[0]), float32(v[1]), float32(v[2]))
}

func (s torusSize) primaryRays() geom.Array {
	rays, focal := make([]float32, 0, 6*s.width*s.height), float64(s.width)/1.6
	for y := range s.height {
		for x := range s.width {
			a, b := (float64(x)+0.5-float64(s.width)/2)/focal, (float64(y)+0.5-float64(s.height)/2)/focal
			rays = appendSingle(append(rays, 0, -1.6, 1.6), geom.Vec3{a, 0.7071 * (1 - b), -0.7071 * (1 + b)})
		}
	}
	return geom.NewArray(rays, s.height, s.width, 6)
}

func (s torusSize) randomRays() geom.Array {
	random, count := rand.New(rand.NewPCG(3, 0)), s.width*s.height
	rays := make([]float32, 0, 6*count)
	for range count {
		rays = appendSingle(rays, inTorusBox(geom.Vec3{random.Float64(), random.Float64(), random.Float64()}))
		rays = appendSingle(rays, geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.Unit())
	}
	return geom.NewArray(rays, count, 6)
}

// latticePoints restates raycast.PointLattice, for the check and for peers.
func (s torusSize) latticePoints() geom.Array {
	n := s.lattice
	xyz := make([]float32, 0, 3*n*n*n)
	for i := range n * n * n {
		xyz = appendSingle(xyz, inTorusBox(geom.Vec3{float64(i / n / n), float64(i / n % n), float64(i % n)}.Scale(1/float64(n-1))))
	}
	return geom.NewArray(xyz, n, n, n, 3)
}

func inTorusBox(share geom.Vec3) (p geom.Vec3) {
	for axis, size := range torusBox.Size() {
		p[axis] = torusBox.Min[axis] + size*share[axis]
	}
	return p
}
