package ground

import (
	"image"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// seeds returns the spots that no opening lowers by more than its allowance. Empty cells play no part in an erosion.
// Only octagons whose centre is next to a spot count, so that what stands at the data's edge does not rest on nothing.
func (s *solver) seeds(clean []spot) []spot {
	seeds, before, eroded, opened, spare := s.newSpots(), s.newSpots(), s.newSpots(), s.newSpots(), s.newSpots()
	erode := func(spots *[]spot, by opening) {
		for _, shift := range by.shifts() {
			s.leastOfThree(spare, *spots, shift)
			*spots, spare = spare, *spots
		}
	}
	parallel.Copy(seeds, clean)
	parallel.Copy(before, clean)
	far := make([]bool, len(clean))
	for i, o := range s.openings {
		rest, ok := o.after(s.openings[max(i-1, 0)])
		if i == 0 || !ok {
			parallel.Copy(eroded, clean)
			rest = o
		}
		erode(&eroded, rest)
		s.eachBand(func(start, end int) {
			for cell := start; cell < end; cell++ {
				if i == 0 {
					far[cell] = eroded[cell] == noSpot
				}
				if opened[cell] = ^eroded[cell]; far[cell] { // A dilation is the erosion of the complement.
					opened[cell] = noSpot
				}
			}
		})
		erode(&opened, o)
		s.eachBand(func(start, end int) {
			for cell := start; cell < end; cell++ {
				if heightOf(before[cell])-heightOf(^opened[cell]) > int(o.allowance) {
					seeds[cell] = noSpot
				}
				before[cell] = ^opened[cell]
			}
		})
	}
	return seeds
}

func (s *solver) leastOfThree(to, from []spot, shift image.Point) {
	stride, side := shift.Y*s.columns+shift.X, abs(shift.X)
	at := func(x, y int) spot {
		if x < 0 || y < 0 || x >= s.columns || y >= s.rows {
			return noSpot
		}
		return from[y*s.columns+x]
	}
	s.each(s.rows, bandRows, func(start, end int) {
		for y := start; y < end; y++ {
			for x := 0; x < s.columns; x++ {
				cell := y*s.columns + x
				if inner := s.columns - 2*side; x == side && inner > 0 && y >= shift.Y && y+shift.Y < s.rows {
					leastOf(to[cell:][:inner], from[cell-stride:], from[cell:], from[cell+stride:])
					x += inner - 1
					continue
				}
				to[cell] = min(at(x-shift.X, y-shift.Y), from[cell], at(x+shift.X, y+shift.Y))
			}
		}
	})
}

func leastOf(to, a, b, c []spot) {
	a, b, c = a[:len(to)], b[:len(to)], c[:len(to)]
	for i := leastOfFast(to, a, b, c); i < len(to); i++ {
		to[i] = min(a[i], b[i], c[i])
	}
}
