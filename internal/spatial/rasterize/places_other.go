//go:build !amd64

package rasterize

func (*Lattice) placesFast([]Place, []float64) int { return 0 }
