package cells

import "slices"

// Join returns the batch of l's items and then next's one item, whose cells stay its own. Both are from OverRange, and
// have the same number of axes. It reports false if the keys would be too long.
func (l Lattice) Join(next Lattice) (Lattice, bool) {
	joined := Lattice{
		Axes:    slices.Clone(l.Axes),
		Splits:  append(slices.Clone(l.Splits), uint32(l.Points()+next.Points())),
		ownAxes: append(slices.Clone(l.axesByLaunch()), next.Axes),
	}
	for i, axis := range next.Axes {
		joined.Axes[i].Cells = max(joined.Axes[i].Cells, axis.Cells)
	}
	return joined, joined.KeyBits() <= 63
}

// axesByLaunch returns the axes of each item of a joined lattice, and else the ones that all items share.
func (l Lattice) axesByLaunch() [][]Axis {
	if l.ownAxes != nil {
		return l.ownAxes
	}
	return [][]Axis{l.Axes}
}
