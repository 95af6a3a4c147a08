package ground

import (
	"image"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// The states of a cell.
const (
	barred uint8 = iota
	candidate
	isGround
)

// tileSide is that of the squares in which growth is followed, so that a round looks only where the last one has been.
const tileSide = 4

// growth is the ground as it spreads. wgsl/ground/join.wgsl is the twin of its tests.
type growth struct {
	*solver
	clean  []spot
	states []uint8
	// gradients are those that the ground's cells had when they joined.
	gradients []gradient
}

func (g *growth) isGround(cell int) bool { return g.states[cell] == isGround }

func (s *solver) grow(clean, seeds []spot) *growth {
	g := &growth{s, clean, make([]uint8, len(clean)), memory.Large[gradient](len(clean))}
	s.eachBand(func(start, end int) {
		for cell := start; cell < end; cell++ {
			if seeds[cell] != noSpot {
				g.states[cell] = isGround
			} else if clean[cell] != noSpot {
				g.states[cell] = candidate
			}
		}
	})
	s.eachBand(func(start, end int) {
		for cell := start; cell < end; cell++ {
			if g.isGround(cell) {
				g.gradients[cell] = g.fitGround(cell)
			}
		}
	})
	across := s.columns / tileSide
	isActive := make([]bool, across*s.rows/tileSide)
	fill(isActive, true)
	for range s.rounds {
		joined := g.round(isActive)
		if len(joined) == 0 {
			break
		}
		clear(isActive)
		for _, cell := range joined {
			x, y := cell%s.columns, cell/s.columns
			for row := (y - nearby) / tileSide; row <= (y+nearby)/tileSide; row++ {
				fill(isActive[row*across+(x-nearby)/tileSide:row*across+(x+nearby)/tileSide+1], true)
			}
		}
		s.each(len(joined), 1024, func(start, end int) {
			for _, cell := range joined[start:end] {
				g.gradients[cell] = g.fitGround(cell)
			}
		})
	}
	return g
}

// round returns the cells that have joined.
func (g *growth) round(isActive []bool) []int {
	across := g.columns / tileSide
	size := across * bandRows / tileSide
	joined, refused := make([][]int, parallel.Blocks(len(isActive), size)), make([][]int, parallel.Blocks(len(isActive), size))
	g.each(len(isActive), size, func(start, end int) {
		band := start / size
		for tile := start; tile < end; tile++ {
			if !isActive[tile] {
				continue
			}
			corner := tileSide * (tile/across*g.columns + tile%across)
			for i := range tileSide * tileSide {
				switch cell := corner + i/tileSide*g.columns + i%tileSide; {
				case g.states[cell] != candidate || !g.continuesGround(cell):
				case g.isBridge(cell):
					refused[band] = append(refused[band], cell)
				default:
					joined[band] = append(joined[band], cell)
				}
			}
		}
	})
	for band := range joined {
		for _, cell := range joined[band] {
			g.states[cell] = isGround
		}
		for _, cell := range refused[band] {
			g.states[cell] = barred
		}
	}
	return slices.Concat(joined...)
}

// neighbour returns that of a cell in one sector, and its place there. It is 0 if there is none, which is a barred cell.
func (g *growth) neighbour(cell, sector int) (other, place int) {
	for i, stride := range &g.strides[sector] {
		if g.clean[cell+stride] != noSpot {
			return cell + stride, i
		}
	}
	return 0, 0
}

func (g *growth) link(cell, other int, by image.Point) link {
	return newLink(g.clean[cell], g.clean[other], by.X, by.Y)
}

func (g *growth) fitGround(cell int) gradient {
	var f fit
	for k := range sectors {
		if other, i := g.neighbour(cell, k); g.isGround(other) {
			f.add(g.link(cell, other, sectors[k][i]))
		}
	}
	return f.gradient()
}

// continuesGround holds for a cell that lies on the planes of two neighbours in the ground. It also does for a smooth
// one with two such neighbours, by which the ground climbs from the foot of a bank.
func (g *growth) continuesGround(cell int) bool {
	beside, continued := 0, 0
	for k := range sectors {
		if other, i := g.neighbour(cell, k); g.isGround(other) {
			l, slope := g.link(cell, other, sectors[k][i]), g.gradients[other]
			allowance := int(g.JoinHeight) + (int(g.JoinSlope)+int(g.JoinShare)*slope.steepness()>>4)*length(l.east, l.north)>>8
			beside++
			if above := -l.above(slope); above <= allowance && above >= -allowance-int(g.JoinDepth) {
				continued++
			}
		}
	}
	return continued >= 2 || beside >= 2 && g.isSmooth(cell)
}

func (g *growth) isSmooth(cell int) bool {
	const fewest = 5
	var f fit
	links := make([]link, 0, len(sectors))
	for k := range sectors {
		if other, i := g.neighbour(cell, k); other != 0 {
			links = append(links, g.link(cell, other, sectors[k][i]))
			f.add(links[len(links)-1])
		}
	}
	slope := f.gradient()
	return len(links) >= fewest && !slices.ContainsFunc(links, func(l link) bool { return abs(l.above(slope)) > int(g.Roughness)*length(l.east, l.north)>>8 })
}

// isBridge holds for a cell with a drop on two opposite sides that is much steeper than the ground beside it.
func (g *growth) isBridge(cell int) bool {
	sheer := int(g.DropSlope) + 16*g.fitGround(cell).steepness()
	return slices.ContainsFunc(directions[:4], func(d image.Point) bool { return g.drops(cell, d, sheer) && g.drops(cell, d.Mul(-1), sheer) })
}

func (g *growth) drops(cell int, direction image.Point, sheer int) bool {
	at, start, drop := image.Pt(cell%g.columns, cell/g.columns), heightOf(g.clean[cell]), int(g.DropHeight)
	last, gap := start, 0
	for range g.BridgeCells {
		if at = at.Add(direction); at.X < 0 || at.Y < 0 || at.X >= g.columns || at.Y >= g.rows {
			break
		}
		gap++
		other := g.clean[at.Y*g.columns+at.X]
		if other == noSpot {
			continue
		}
		height := heightOf(other)
		if start-height > drop {
			return last-height > drop+sheer*gap>>4
		}
		if gap = 0; height < start+drop {
			last = height
		}
	}
	return false
}
