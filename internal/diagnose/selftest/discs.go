package selftest

import (
	"math"
	"slices"

	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// checkScan fuses rings on a coloured floor at map coordinates, whose mesh must span the gaps between them.
func checkScan(t *trial) {
	const rings, columns, size, first, apart, below = 4, 500, 0.1, 2.0, 0.5, 1.53
	var xyz []float64
	for i := range rings * columns {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i%columns) + t.random.Float64()) / columns)
		radius := first + apart*float64(i/columns)
		xyz = append(xyz, radius*cos, radius*sin, -below)
	}
	points, sensor := geom.NewCloud(xyz), geom.Vec3{surveyBias, -10, 40}
	points.Colors = slices.Repeat([]float32{0.2, 0.4, 0.6}, points.Len())
	volume := hold(t, must(fusion.NewVolume(t.ctx, t.device, fusion.Options{Size: size, Color: true})))
	must(volume.IntegrateScan(t.ctx, voxel.Scan{Points: points, Pose: geom.Pose{Rotation: geom.Identity(), Position: sensor}}, fusion.ScanOptions{}))
	vertices := must(volume.Mesh(t.ctx, fusion.MeshOptions{})).Vertices

	const last = first + apart*(rings-1)
	heights, between := make([]float32, vertices.Len()), 0
	for i := range heights {
		p := vertices.Point(i).Sub(sensor)
		heights[i] = float32(p[2] + below)
		if radius := math.Hypot(p[0], p[1]); radius > first && radius < last {
			between++
		}
	}
	requireNear("heights above the floor", heights, make([]float64, len(heights)), size/100)
	requireNear("the floor's colours", vertices.Colors, slices.Repeat([]float64{0.2, 0.4, 0.6}, len(heights)), 1e-4)
	requireNear("the share of the floor that is covered", []float32{float32(float64(between) * size * size / (math.Pi * (last*last - first*first)))}, []float64{1}, 0.02)
}
