package selftest

import (
	"math"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

// checkNormals orients a torus at map coordinates, outward and then towards its centre. Copies of that get no normal.
func checkNormals(t *trial) {
	const around, across, copies = 120, 40, 300
	centre := geom.Vec3{surveyBias, -10, 40}
	var xyz, outward, inward []float64
	for i := range around * across {
		sinA, cosA := math.Sincos(2 * math.Pi * (float64(i/across) + t.random.Float64()) / around)
		sinB, cosB := math.Sincos(2 * math.Pi * (float64(i%across) + t.random.Float64()) / across)
		normal := geom.Vec3{cosA * cosB, sinA * cosB, sinB}
		place := geom.Vec3{3 * cosA, 3 * sinA, 0}.Add(normal).Add(centre)
		xyz, outward = append(xyz, place[:]...), append(outward, normal[:]...)
	}
	for range copies {
		xyz, outward = append(xyz, centre[:]...), append(outward, 0, 0, 0)
	}
	host := geom.NewCloud(xyz)
	points := hold(t, must(cloud.Stream(t.ctx, t.device, host)))
	find := func(toward *geom.Vec3) []float32 {
		with, counts, err := cloud.Normals(t.ctx, points, cloud.NormalsOptions{Toward: toward})
		succeed(err)
		requireEqual("points without a normal", []int{counts.Undefined}, []int{copies})
		return must(hold(t, with).Read(t.ctx)).Attributes[0].Data.([]float32)
	}
	found := find(nil)
	requireNear("outward normals", found, outward, 0.2)
	for row := range host.Len() {
		normal := geom.Vec3{float64(found[3*row]), float64(found[3*row+1]), float64(found[3*row+2])}
		normal = normal.Scale(math.Copysign(1, normal.Dot(centre.Sub(host.Point(row)))))
		inward = append(inward, normal[:]...)
	}
	requireNear("normals towards a place", find(&centre), inward, 1e-6)
}
