package rasterize

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// mostStrays is how many points on each side of a cloud may count as strays, if they are under a tenth of all.
const mostStrays = 100

// outline is the outermost of the points that are used. It is for explaining a refusal.
type outline struct {
	points, used int
	// pages is allPages if they were too many to count.
	pages int
	// sides are west, east, south and north. Each lists its points from the outside in.
	sides [4][]outerPoint
	// innermost is how far out a further point must be to count.
	innermost [4]float64
}

type outerPoint struct {
	row int
	at  [2]float64
}

func (p outerPoint) outwards(side int) float64 { return float64(side%2*2-1) * p.at[side/2] }

func findOutline(ctx context.Context, c *outofcore.Cloud, s *selection, l Lattice, mostPages int) (*outline, error) {
	needed := s.narrow(c)
	defer needed.Close()
	o, table := new(outline), new(pageTable)
	var t task
	var coordinates [3][]float64
	err := needed.Each(ctx, 0, func(block *device.Cloud) error {
		host, err := block.View(ctx)
		if err != nil {
			return err
		}
		arrays := record.Arrays(host)
		for start := 0; start < block.Len; start += taskRows {
			rows := min(taskRows, block.Len-start)
			t.selectRows(s, arrays, start, rows)
			t.values = s.value.read(arrays, t.values, start, rows)
			for axis := range coordinates {
				coordinates[axis] = field{record.Points, axis, 3}.read(arrays, coordinates[axis], start, rows)
			}
			for n := range taskRows {
				i := n * 2531 % taskRows // In the order of a sorted file, each point would be a new outermost one.
				if i >= rows || !t.isUsed[i] {
					continue
				}
				x, y, value := coordinates[0][i], coordinates[1][i], t.values[i]
				if isMarked(value, s.noData) || !isFinite(value) || !isFinite(x) || !isFinite(y) || !isFinite(coordinates[2][i]) {
					continue
				}
				o.add(outerPoint{o.points + start + i, [2]float64{x, y}})
				if len(table.pages) <= mostPages && l.reaches(x, y) {
					if page := image.Pt(int(l.steps(x)>>(offsetBits+pageBits)), int(l.steps(y)>>(offsetBits+pageBits))); table.find(page) == noPage {
						table.add(page)
					}
				}
			}
		}
		o.points += block.Len
		return nil
	})
	if o.pages = len(table.pages); o.pages > mostPages {
		o.pages = allPages
	}
	for side := range o.sides {
		o.trim(side)
	}
	return o, err
}

func (o *outline) add(p outerPoint) {
	for side, outwards := range [4]float64{-p.at[0], p.at[0], -p.at[1], p.at[1]} {
		if o.used <= mostStrays || outwards > o.innermost[side] {
			if o.sides[side] = append(o.sides[side], p); o.used == mostStrays || len(o.sides[side]) > 2*mostStrays {
				o.trim(side)
			}
		}
	}
	o.used++
}

func (o *outline) trim(side int) {
	held := o.sides[side]
	slices.SortFunc(held, func(a, b outerPoint) int { return cmp.Compare(b.outwards(side), a.outwards(side)) })
	if len(held) > mostStrays {
		o.sides[side], o.innermost[side] = held[:mostStrays+1], held[mostStrays].outwards(side)
	}
}

// bounds is west, east, south and north.
type bounds [4]float64

// bounds returns those without so many points on each side.
func (o *outline) bounds(without int) (b bounds) {
	for side, held := range o.sides {
		b[side] = held[without].at[side/2]
	}
	return b
}

func (b bounds) span() float64 { return max(b[1]-b[0], b[3]-b[2]) }

func (b bounds) cells(size float64) (image.Rectangle, bool) {
	l := NewLattice(size)
	first, _, isFirstNear := l.Locate(b[0], b[2])
	last, _, isLastNear := l.Locate(b[1], b[3])
	return image.Rectangle{first, last.Add(image.Pt(1, 1))}, isFirstNear && isLastNear
}

// withoutStrays finds the few points that are further from the rest than those are wide, and bounds that leave them out.
func (o *outline) withoutStrays() (rest bounds, strays int, example [2]float64) {
	rest = o.bounds(min(mostStrays, o.used/10))
	margin := rest.span()
	if margin == 0 {
		return rest, 0, example
	}
	round := math.Pow(10, math.Floor(math.Log10(margin)))
	var rows []int
	for side, held := range o.sides {
		sign := float64(side%2*2 - 1)
		edge := round * math.Ceil((sign*rest[side]+margin)/round)
		rest[side] = sign*edge + 0 // The sum turns -0 into 0.
		for _, p := range held {
			if p.outwards(side) >= edge && !slices.Contains(rows, p.row) {
				if rows = append(rows, p.row); len(rows) == 1 {
					example = p.at
				}
			}
		}
	}
	const fewestTimesWider = 5
	if o.bounds(0).span() < fewestTimesWider*margin {
		return rest, 0, example
	}
	return rest, len(rows), example
}

// condition is the bounds as filter takes them.
func (b bounds) condition() string {
	return fmt.Sprintf("x > %.10g && x < %.10g && y > %.10g && y < %.10g", b[0], b[1], b[2], b[3])
}
