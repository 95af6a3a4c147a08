package octree

import "slices"

const (
	// mostGridBits suit a surface, which has a point in some 20,000 cells of such a grid.
	mostGridBits = 7
	// A sample of probePoints shows how full a grid of probeBits is.
	probePoints, probeBits = 1 << 15, 4
	probeCells             = 1 << (3 * probeBits)
)

// cellSet has a bit for each cell of a grid.
type cellSet []uint64

// add reports whether the cell is new.
func (s cellSet) add(cell uint32) bool {
	word, bit := &s[cell/64], uint64(1)<<(cell%64)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}

// chooseGrid returns the bits of the nodes' grids. Points that fill a volume get fewer, or a node would take millions of them.
func (t *tree) chooseGrid() (int32, error) {
	if t.store.count <= t.mostLeaf {
		return mostGridBits, nil
	}
	sample, record := make([]place, min(probePoints, t.store.count)), make([]byte, t.format.Stride)
	for i := range sample {
		// A prime stride falls in with no pattern in the points' order.
		const prime = 2654435761
		if err := t.store.read(record, []run{{i * prime % t.store.count, 1}}); err != nil {
			return 0, err
		}
		sample[i] = t.placeOf(record)
	}
	return gridFor(sample), nil
}

func gridFor(sample []place) int32 {
	switch occupied := mostOccupied(sample); {
	case occupied > probeCells*5/8:
		return mostGridBits - 2
	case occupied > probeCells/4:
		return mostGridBits - 1
	}
	return mostGridBits
}

// mostOccupied goes down through the fullest children, and returns the most cells that the sample occupies in one of them.
func mostOccupied(sample []place) (most int) {
	for level := int32(0); level < deepestLevel && len(sample) > most; level++ {
		seen := make(cellSet, probeCells/64)
		var children [8]int
		occupied := 0
		for _, p := range sample {
			if seen.add(p.within(level, probeBits)) {
				occupied++
			}
			children[p.within(level, 1)]++
		}
		most = max(most, occupied)
		fullest := uint32(slices.Index(children[:], slices.Max(children[:])))
		sample = slices.DeleteFunc(sample, func(p place) bool { return p.within(level, 1) != fullest })
	}
	return most
}
