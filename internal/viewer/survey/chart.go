package survey

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// Dot is a real point in a chart.
type Dot struct {
	Station, Height float64
	Color           [4]uint8
}

func compareDots(a, b Dot) int {
	return cmp.Or(cmp.Compare(a.Height, b.Height), cmp.Compare(a.Station, b.Station), bytes.Compare(a.Color[:], b.Color[:]))
}

// Chart is a corridor's points as seen from the side. If they are too many, it keeps the lowest in each cell of a
// grid that is as fine as it can be, so that a wire is left as visible as the ground.
type Chart struct {
	corridor *Corridor
	most     int
	// cell is its length along the line, or 0 while all points are kept.
	cell float64
	dots []Dot
	// Points counts all of them, and Low and High are their least and greatest heights.
	Points    int
	Low, High float64
}

// NewChart returns an empty one, which will have no more than most dots. That must be 4 or more.
func (c *Corridor) NewChart(most int) *Chart {
	return &Chart{corridor: c, most: most, Low: math.Inf(1), High: math.Inf(-1)}
}

// Add reads a cloud's points in the corridor. Their heights are multiplied by scale. Colors gives four bytes for each point of a piece.
func (c *Chart) Add(ctx context.Context, points Points, scale float64, colors func(piece *geom.Cloud) ([]uint8, error)) error {
	for piece, err := range points(c.corridor.between(0, math.Inf(1))).Pieces(ctx) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		painted, err := colors(piece)
		if err != nil {
			return err
		}
		for row := range piece.Len() {
			point := piece.Point(row)
			station, _, _ := c.corridor.locate(point)
			dot := Dot{station, scale * c.corridor.plan.Mat3[2].Dot(point), [4]uint8(painted[4*row:])}
			c.Points, c.Low, c.High = c.Points+1, min(c.Low, dot.Height), max(c.High, dot.Height)
			if c.dots = append(c.dots, dot); len(c.dots) == 4*c.most {
				c.thin()
			}
		}
	}
	return nil
}

// Dots returns those that are kept, from the lowest to the highest.
func (c *Chart) Dots() []Dot {
	c.thin()
	slices.SortFunc(c.dots, compareDots)
	return c.dots
}

// thin doubles the cells, which nest, so the order in which the points came plays no part.
func (c *Chart) thin() {
	// Charts stretch heights, so the cells are flat.
	const finest, flatness = 1 << 14, 4
	if c.cell == 0 && len(c.dots) <= c.most {
		return
	}
	for c.cell = cmp.Or(c.cell, c.corridor.length()/finest); ; c.cell *= 2 {
		places, kept := make(map[[2]float64]int, c.most), c.dots[:0]
		for _, dot := range c.dots {
			cell := [2]float64{math.Floor(dot.Station / c.cell), math.Floor(dot.Height / c.cell * flatness)}
			if at, isTaken := places[cell]; !isTaken {
				places[cell], kept = len(kept), append(kept, dot)
			} else if compareDots(dot, kept[at]) < 0 {
				kept[at] = dot
			}
		}
		if c.dots = kept; len(kept) <= c.most {
			return
		}
	}
}
