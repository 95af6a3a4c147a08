package pcd

import (
	"context"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// frameSample is how many pairs of neighbours are enough to recognise a depth image.
const frameSample = 100_000

// findFrame tells a depth camera's image from other organised clouds, such as a spinning LiDAR's sweep or a height
// map: its points lie at positive z, and x/z grows along its rows and y/z down its columns.
func findFrame(cloud *table.Table, width int) (geom.Frame, error) {
	var pairs, agree [2]int
	above := make([]geom.Vec3, min(width, cloud.Rows))
	var left geom.Vec3
	column := 0
	for piece, err := range cloud.PointsOnly().Pieces(context.Background()) {
		if err != nil {
			return geom.WorldFrame, err
		}
		for i := range piece.Len() {
			p := piece.Point(i)
			if !p.IsFinite() {
				p = geom.Vec3{}
			}
			if p[2] < 0 {
				return geom.WorldFrame, nil
			}
			for axis, before := range [2]geom.Vec3{left, above[column]} {
				if p[2] > 0 && before[2] > 0 {
					pairs[axis]++
					if p[axis]/p[2] > before[axis]/before[2] {
						agree[axis]++
					}
				}
			}
			left, above[column] = p, p
			if column++; column == width {
				column, left = 0, geom.Vec3{}
			}
		}
		if min(pairs[0], pairs[1]) >= frameSample {
			break
		}
	}
	if 100*agree[0] > 98*pairs[0] && 100*agree[1] > 98*pairs[1] {
		return geom.CameraFrame, nil
	}
	return geom.WorldFrame, nil
}
