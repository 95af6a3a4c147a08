package reduce

import (
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const (
	// A core gathers at most so many rows, and words, at a time.
	mostStretch, mostStretchWords = 1 << 18, 1 << 20
	// fewestStretches leaves work for many cores.
	fewestStretches = 32
	regionBits      = 8
)

// gatherer copies rows of a column into memory that it reuses.
type gatherer[T gpu.Word] struct {
	gathered []T
	// moves holds a row in each high half, and its place in the low one.
	moves []uint64
}

// stretch returns how many rows to gather at a time.
func (c Column[T]) stretch() int {
	width := max(1, c.Width)
	return max(blockSize, min(mostStretch, mostStretchWords/(width*wordsIn[T]()), c.Len/width/fewestStretches))
}

// gather returns the values of rows, which last until the next call. In a large column, finding a row's page takes
// longer than reading it, so a long list is read region by region.
func (g *gatherer[T]) gather(c Column[T], rows []uint32) []T {
	g.gathered = slices.Grow(g.gathered[:0], len(rows)*c.Width)[:len(rows)*c.Width]
	if len(rows) <= 2*blockSize || c.Width == 0 || slices.IsSorted(rows) {
		gatherRows(g.gathered, c.Host, rows, c.Width)
		return g.gathered
	}
	g.moves = slices.Grow(g.moves[:0], len(rows))[:len(rows)]
	listByRegion(g.moves, rows, uint(max(0, bits.Len(uint(c.Len/c.Width))-regionBits)))
	moveRows(g.gathered, c.Host, g.moves, c.Width)
	return g.gathered
}

func gatherRows[T gpu.Word](gathered, values []T, rows []uint32, width int) {
	switch width {
	case 1:
		for i, row := range rows {
			gathered[i] = values[row]
		}
	case 3:
		for i, row := range rows {
			from, to := (*[3]T)(values[3*int(row):]), (*[3]T)(gathered[3*i:])
			to[0], to[1], to[2] = from[0], from[1], from[2]
		}
	default:
		for i, row := range rows {
			copy(gathered[i*width:][:width], values[int(row)*width:])
		}
	}
}

func listByRegion(moves []uint64, rows []uint32, shift uint) {
	var places [1 << regionBits]uint32
	for _, row := range rows {
		places[uint8(row>>(shift&31))]++
	}
	next := uint32(0)
	for region, count := range &places {
		places[region], next = next, next+count
	}
	for i, row := range rows {
		place := &places[uint8(row>>(shift&31))]
		moves[*place] = uint64(row)<<32 | uint64(i)
		*place++
	}
}

func moveRows[T gpu.Word](gathered, values []T, moves []uint64, width int) {
	switch width {
	case 1:
		for _, move := range moves {
			gathered[uint32(move)] = values[move>>32]
		}
	case 3:
		for _, move := range moves {
			row, place := 3*int(move>>32), 3*int(uint32(move))
			from, to := (*[3]T)(values[row:row+3]), (*[3]T)(gathered[place:place+3])
			to[0], to[1], to[2] = from[0], from[1], from[2]
		}
	default:
		for _, move := range moves {
			copy(gathered[int(uint32(move))*width:][:width], values[int(move>>32)*width:])
		}
	}
}
