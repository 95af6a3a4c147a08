package octree

import "github.com/voxcast/voxcast/internal/compute/parallel"

const (
	// A leaf may have as many points to an occupied cell as a surface has at the next level.
	mostPerCell = 4
	// One with under a leastCrowd-th of the most points may have more, since its children would be too small.
	leastCrowd = 8
)

// markCrowded finds the parts that are small enough for a leaf, but too dense for their level, as where a cube takes in only
// the edge of a cloud. They would be dense patches in a coarse sample.
func (t *tree) markCrowded(parts []part) error {
	stride := t.format.Stride
	return t.onWorkers(len(parts), func(i int, own *splitBuffers) error {
		p := &parts[i]
		if p.count > t.mostLeaf || p.count < t.mostLeaf/leastCrowd {
			return nil
		}
		own.occupied = parallel.Reuse(own.occupied, 1<<(3*t.gridBits)/64)
		clear(own.occupied)
		wanted := p.count / mostPerCell
		for r := 0; r < len(p.runs) && wanted > 0; r++ {
			own.records = parallel.Reuse(own.records, p.runs[r].count*stride)
			if err := t.store.read(own.records, p.runs[r:r+1]); err != nil {
				return err
			}
			for at := 0; at < len(own.records) && wanted > 0; at += stride {
				if own.occupied.add(t.placeOf(own.records[at:]).within(p.key.Level, t.gridBits)) {
					wanted--
				}
			}
		}
		p.isCrowded = wanted > 0
		return nil
	})
}
