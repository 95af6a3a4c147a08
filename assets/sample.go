package assets

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// sampleSurfaces covers every triangle with rows of painted points about spacing apart.
func sampleSurfaces(surfaces []surface, spacing float64) *geom.Cloud {
	var xyz, colors []float32
	for _, s := range surfaces {
		for _, t := range s.triangles {
			t.cover(spacing, func(p geom.Vec3) {
				c := s.paint(p)
				xyz = append(xyz, float32(p[0]), float32(p[1]), float32(p[2]))
				colors = append(colors, float32(min(c[0], 1)), float32(min(c[1], 1)), float32(min(c[2], 1)))
			})
		}
	}
	cloud := geom.NewCloud(xyz)
	cloud.Colors = colors
	return cloud
}

// cover visits rows that run parallel to the edge opposite t's first corner.
func (t triangle) cover(spacing float64, visit func(geom.Vec3)) {
	left, right := t[1].Sub(t[0]), t[2].Sub(t[0])
	rows := math.Ceil(min(left.Length(), right.Length()) / spacing)
	for row := 0.5; row < rows; row++ {
		start, across := t[0].Add(left.Scale(row/rows)), right.Sub(left).Scale(row/rows)
		steps := math.Ceil(across.Length() / spacing)
		for step := 0.5; step < steps; step++ {
			visit(start.Add(across.Scale(step / steps)))
		}
	}
}
