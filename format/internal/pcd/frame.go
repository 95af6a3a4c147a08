package pcd

import (
	"context"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// frameSample is how many pairs of neighbours are enough to recognise a depth image.
const frameSample = 100_000

// neighbours counts evidence from pairs of points that are adjacent along the rows (0) or the columns (1).
type neighbours struct {
	pairs, widening [2]int
	// A height map varies in z while x and y keep to straight lines.
	uneven, offLattice bool
}

func (n *neighbours) add(axis int, before, p geom.Vec3) {
	if before[2] == 0 || p[2] == 0 {
		return
	}
	n.pairs[axis]++
	if p[axis]/p[2] > before[axis]/before[2] {
		n.widening[axis]++
	}
	n.uneven = n.uneven || p[2] != before[2]
	n.offLattice = n.offLattice || p[1-axis] != before[1-axis]
}

// suggestCamera allows for a fifth of the pairs to be upset by rounding.
func (n *neighbours) suggestCamera() bool {
	return 5*n.widening[0] > 4*n.pairs[0] && 5*n.widening[1] > 4*n.pairs[1] && (n.offLattice || !n.uneven)
}

// findFrame tells a depth camera's image from other organised clouds, such as a spinning LiDAR's sweep or a height
// map: its points lie at positive z, and x/z grows along its rows and y/z down its columns.
func findFrame(cloud *table.Table, width int) (geom.Frame, error) {
	var seen neighbours
	row := make([]geom.Vec3, min(width, cloud.Rows))
	column := 0
	for piece, err := range cloud.PiecesBelow(context.Background(), record.Colors) {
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
			if column > 0 {
				seen.add(0, row[column-1], p)
			}
			seen.add(1, row[column], p)
			row[column], column = p, (column+1)%width
		}
		if min(seen.pairs[0], seen.pairs[1]) >= frameSample {
			break
		}
	}
	if seen.suggestCamera() {
		return geom.CameraFrame, nil
	}
	return geom.WorldFrame, nil
}
