package workload

import (
	"math"
	"math/rand/v2"

	"github.com/voxcast/voxcast/geom"
)

// A cable is a tube of straight segments, whose triangles are 100 times as long as wide.
const (
	cableSegments, cableSides  = 100, 20
	segmentLength, cableRadius = 0.16, 0.005
)

// Tangle returns cables that wander through the torus's box and cross each other in all directions.
// Quad j of segment i, counted through all cables, is triangles 2(i*cableSides+j) and the next.
func Tangle(cables int) *geom.Mesh {
	random := rand.New(rand.NewPCG(5, 0))
	anyWay := func() geom.Vec3 { return geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()} }
	var xyz []float32
	var triangles []uint32
	for range cables {
		center := inTorusBox(geom.Vec3{random.Float64(), random.Float64(), random.Float64()})
		heading, side := anyWay().Unit(), anyWay()
		for ring := range cableSegments + 1 {
			next := heading.Add(anyWay().Scale(0.25)).Add(backIntoBox(center.Add(heading.Scale(segmentLength)))).Unit()
			axis := heading.Add(next).Unit()
			side = side.Sub(axis.Scale(side.Dot(axis))).Unit() // so that the tube does not twist
			first := uint32(len(xyz) / 3)
			for j := range uint32(cableSides) {
				sin, cos := math.Sincos(2 * math.Pi * float64(j) / cableSides)
				xyz = appendSingle(xyz, center.Add(side.Scale(cableRadius*cos)).Add(axis.Cross(side).Scale(cableRadius*sin)))
				if a, b := first+j, first+(j+1)%cableSides; ring < cableSegments {
					triangles = append(triangles, a, b, b+cableSides, a, b+cableSides, a+cableSides)
				}
			}
			center, heading = center.Add(next.Scale(segmentLength)), next
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: triangles}
}

// backIntoBox bends a cable that is about to leave the torus's box.
func backIntoBox(p geom.Vec3) (pull geom.Vec3) {
	for axis, x := range p {
		pull[axis] = 0.6 * max(-1, min((max(torusBox.Min[axis], min(x, torusBox.Max[axis]))-x)/segmentLength, 1))
	}
	return pull
}
