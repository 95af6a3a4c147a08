package gaps

import (
	"context"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

const (
	stripColumns = 128
	bandRows     = 16
	// far is the distance to a cell that does not exist. Steps may be added to it.
	far = 1 << 29
)

// offset leads from an empty cell to a measured one, in the directions of its quadrant.
type offset struct{ across, along int32 }

func (o offset) steps() int32 { return o.across + o.along }

// sides are the offsets to the west and to the east.
type sides [2]offset

func isFinite[T prim.Float](v T) bool { return v-v == 0 }

// eachGap calls visit for each empty cell with the nearest measured ones in its quadrants, on all cores.
// Of two that are as many steps away, that in the nearer row counts.
func eachGap[T prim.Float](ctx context.Context, cells []T, columns int, visit func(cell int, north, south sides)) error {
	beyond, err := beyondStrips(ctx, cells, columns)
	if err != nil {
		return err
	}
	rows, strips := len(cells)/columns, parallel.Blocks(columns, stripColumns)
	stacks := sync.Pool{New: func() any { return new([]sides) }}
	return parallel.For(ctx, columns, stripColumns, func(strip, start, end int) {
		stack := stacks.Get().(*[]sides)
		defer stacks.Put(stack)
		norths := (*stack)[:0]
		s := newSweep()
		for row := range rows {
			for _, x := range advance(s, cells[row*columns+start:row*columns+end], beyond[row*strips+strip], int32(row)) {
				norths = append(norths, s.at(x, int32(row)))
			}
		}
		*stack, s = norths, newSweep()
		for line := range int32(rows) {
			row := rows - 1 - int(line)
			empty := advance(s, cells[row*columns+start:row*columns+end], beyond[row*strips+strip], line)
			rest := len(norths) - len(empty)
			for i, north := range norths[rest:] {
				visit(row*columns+start+int(empty[i]), north, s.at(empty[i], line))
			}
			norths = norths[:rest]
		}
	})
}

// beyondStrips returns, for each strip of each row, the nearest measured columns to its west and east, counted from its own first.
func beyondStrips[T prim.Float](ctx context.Context, cells []T, columns int) ([][2]int32, error) {
	rows, strips := len(cells)/columns, parallel.Blocks(columns, stripColumns)
	beyond := make([][2]int32, rows*strips)
	return beyond, parallel.For(ctx, rows, bandRows, func(_, start, end int) {
		for row := start; row < end; row++ {
			values, ends := cells[row*columns:][:columns], beyond[row*strips:][:strips]
			west, east := -far, far+MaxSide
			for strip := range ends {
				first := strip * stripColumns
				ends[strip][0] = int32(west - first)
				for x := min(first+stripColumns, columns) - 1; x >= first && west < first; x-- {
					if isFinite(values[x]) {
						west = x
					}
				}
			}
			for strip := strips - 1; strip >= 0; strip-- {
				first := strip * stripColumns
				ends[strip][1] = int32(east - first)
				for x := first; x < min(first+stripColumns, columns, east); x++ {
					if isFinite(values[x]) {
						east = x
					}
				}
			}
		}
	})
}

// sweep goes through the rows of a strip from one end, which it counts as lines.
type sweep struct {
	// nearest has the best so far of each column. Its along is minus the line in which it lies, so it needs no update from line to line.
	nearest [stripColumns]sides
	empty   [stripColumns]uint8
}

func newSweep() *sweep {
	s := new(sweep)
	for x := range s.nearest {
		s.nearest[x] = sides{{across: far}, {across: far}}
	}
	return s
}

func (s *sweep) at(x uint8, line int32) sides {
	found := s.nearest[x]
	found[0].along += line
	found[1].along += line
	return found
}

// advance takes in a line, and returns its empty columns.
func advance[T prim.Float](s *sweep, values []T, beyond [2]int32, line int32) []uint8 {
	count, west, east := 0, beyond[0], beyond[1]
	for x, v := range values {
		s.empty[count] = uint8(x)
		next := count + 1
		if isFinite(v) {
			west, next = int32(x), count
		}
		count = next
		s.nearest[x][0] = nearer(offset{int32(x) - west, -line}, s.nearest[x][0])
	}
	for x := len(values) - 1; x >= 0; x-- {
		if isFinite(values[x]) {
			east = int32(x)
		}
		s.nearest[x][1] = nearer(offset{east - int32(x), -line}, s.nearest[x][1])
	}
	return s.empty[:count]
}

// nearer prefers a.
func nearer(a, b offset) offset {
	if b.steps() < a.steps() {
		return b
	}
	return a
}
