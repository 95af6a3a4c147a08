package assets

import (
	"github.com/voxcast/voxcast/geom"
)

// demoSpacing is the edge, in metres, of the cells that each keep one point.
const demoSpacing = 0.11

// A merger joins scans, and evens out their density by keeping the first return in each cell.
type merger struct {
	origin geom.Vec3
	cells  [3]int
	// taken has a bit for each cell.
	taken       []uint64
	xyz, colors []float32
	intensities []uint16
	classes     []uint8
}

func newMerger(bounds geom.Box) *merger {
	margin := geom.Vec3{1, 1, 1}
	m := &merger{origin: bounds.Min.Sub(margin)}
	m.cells = m.cellOf(bounds.Max.Add(margin))
	m.taken = make([]uint64, m.cells[0]*m.cells[1]*m.cells[2]/64+1)
	return m
}

func (m *merger) cellOf(p geom.Vec3) [3]int {
	cell := p.Sub(m.origin).Scale(1 / demoSpacing)
	return [3]int{int(cell[0]), int(cell[1]), int(cell[2])}
}

// add gives each return that it keeps the finish of the triangle that it came from.
func (m *merger) add(scan *geom.Cloud, finishes []finish) {
	ids, _ := scan.Attribute("primitive_ids")
	for i, triangle := range ids.Data.([]uint32) {
		p := scan.Point(i)
		cell := m.cellOf(p)
		index := (cell[2]*m.cells[1]+cell[1])*m.cells[0] + cell[0]
		if word, bit := &m.taken[index/64], uint64(1)<<(index%64); *word&bit == 0 {
			*word |= bit
			c, class := finishes[triangle].paint(p), finishes[triangle].class(p)
			m.intensities, m.classes = append(m.intensities, intensity(c, class)), append(m.classes, class)
			m.xyz = append(m.xyz, float32(p[0]), float32(p[1]), float32(p[2]))
			m.colors = append(m.colors, float32(min(c[0], 1)), float32(min(c[1], 1)), float32(min(c[2], 1)))
		}
	}
}
