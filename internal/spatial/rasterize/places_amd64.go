package rasterize

import "golang.org/x/sys/cpu"

// placesFast returns how many of the first places it has set.
func (l *Lattice) placesFast(places []Place, points []float64) int {
	if pairs := len(places) / 2; pairs > 0 && cpu.X86.HasAVX2 && placesAVX2(l, &places[0], &points[0], pairs) {
		return 2 * pairs
	}
	return 0
}

//go:noescape
func placesAVX2(l *Lattice, places *Place, points *float64, pairs int) (areNear bool)
