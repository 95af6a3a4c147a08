package reduce

import (
	"cmp"
	"context"
	"math"
	"slices"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// blockSize is how many points a core takes at a time.
const blockSize = 1 << 14

func (g Groups) rows(voxel int) []uint32 {
	return g.Order.Host[g.Splits.Host[voxel]:g.Splits.Host[voxel+1]]
}

// fold returns a value for each channel of each voxel. Part reduces a block of a voxel's rows, and finish gets the
// parts in order.
func fold[T gpu.Word, Part any](ctx context.Context, g Groups, channels int,
	part func(voxel, channel int, rows []uint32) Part, finish func(voxel, channel int, parts []Part) T,
) (*device.Array[T], error) {
	reduced, starts := make([]T, g.Len()*channels), g.Splits.Host[:g.Len()]
	err := parallel.For(ctx, g.Order.Len, blockSize, func(_, start, end int) {
		lone := make([]Part, 1)
		for voxel, _ := slices.BinarySearch(starts, uint32(start)); voxel < len(starts) && int(starts[voxel]) < end; voxel++ {
			rows := g.rows(voxel)
			for channel := range channels {
				parts := lone
				if len(rows) <= blockSize {
					parts[0] = part(voxel, channel, rows)
				} else {
					var err error
					if parts, err = inBlocks(ctx, voxel, channel, rows, part); err != nil {
						return
					}
				}
				reduced[voxel*channels+channel] = finish(voxel, channel, parts)
			}
		}
	})
	return device.OnCPU(g.Order.Device, reduced), err
}

func inBlocks[Part any](ctx context.Context, voxel, channel int, rows []uint32, part func(voxel, channel int, rows []uint32) Part) ([]Part, error) {
	parts := make([]Part, parallel.Blocks(len(rows), blockSize))
	return parts, parallel.For(ctx, len(rows), blockSize, func(block, start, end int) { parts[block] = part(voxel, channel, rows[start:end]) })
}

func maxCPU[T gpu.Word](ctx context.Context, g Groups, c Column[T]) (*device.Array[T], error) {
	return fold(ctx, g, c.Width, func(_, channel int, rows []uint32) T {
		best := c.Host[int(rows[0])*c.Width+channel]
		for _, row := range rows[1:] {
			if value := c.Host[int(row)*c.Width+channel]; Exceeds(value, best) {
				best = value
			}
		}
		return best
	}, func(_, _ int, parts []T) T {
		best := parts[0]
		for _, value := range parts[1:] {
			if Exceeds(value, best) {
				best = value
			}
		}
		return best
	})
}

// candidate is a point that may stand for its voxel.
type candidate struct {
	row   uint32
	score float64
}

func winner(candidates []candidate) uint32 {
	return slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(b.row, a.row)) }).row
}

func nearestCPU[T prim.Float](ctx context.Context, g Groups, points, centers []T) (*device.Array[uint32], error) {
	return fold(ctx, g, 1, func(voxel, _ int, rows []uint32) candidate {
		best := candidate{rows[0], math.Inf(-1)}
		for _, row := range rows {
			if score := Nearness(points[3*int(row):], centers[3*voxel:]); score > best.score {
				best = candidate{row, score}
			}
		}
		return best
	}, func(_, _ int, parts []candidate) uint32 { return winner(parts) })
}

func majorityCPU[T gpu.Word](ctx context.Context, g Groups, labels Column[T]) (*device.Array[uint32], error) {
	words := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(labels.Host))), labels.Len*wordsIn[T]())
	width := labels.Width * wordsIn[T]()
	byLabel := func(a, b candidate) int {
		return slices.Compare(words[int(a.row)*width:][:width], words[int(b.row)*width:][:width])
	}
	vote := func(tally []candidate, next candidate) []candidate {
		if last := len(tally) - 1; last >= 0 && byLabel(tally[last], next) == 0 {
			tally[last] = candidate{min(tally[last].row, next.row), tally[last].score + next.score}
			return tally
		}
		return append(tally, next)
	}
	count := func(votes []candidate) []candidate {
		slices.SortFunc(votes, byLabel)
		tally := votes[:0]
		for _, next := range votes {
			tally = vote(tally, next)
		}
		return tally
	}
	return fold(ctx, g, 1, func(_, _ int, rows []uint32) (votes []candidate) {
		for _, row := range rows {
			votes = vote(votes, candidate{row, 1})
		}
		return count(votes)
	}, func(_, _ int, parts [][]candidate) uint32 {
		if len(parts) == 1 {
			return winner(parts[0])
		}
		tally, best := map[string]candidate{}, candidate{}
		for i := 0; i < len(parts) && ctx.Err() == nil; i++ {
			for _, next := range parts[i] {
				label := device.Reinterpret[byte](words[int(next.row)*width:][:width])
				if earlier, met := tally[string(label)]; met {
					next = candidate{earlier.row, earlier.score + next.score}
				}
				if tally[string(label)] = next; next.score > best.score || (next.score == best.score && next.row < best.row) {
					best = next
				}
			}
		}
		return best.row
	})
}

func centersCPU[T gpu.Word, Precision prim.Float](ctx context.Context, l cells.Lattice, cells *device.Array[int32]) (*device.Array[T], error) {
	centers, size := memory.Large[T](cells.Len), Precision(l.Axes[0].Size)
	return device.OnCPU(cells.Device, centers), parallel.For(ctx, len(centers), blockSize, func(_, start, end int) {
		for i := start; i < end; i++ {
			centers[i] = T(l.Axes[i%3].Origin + float64(Precision(Precision(cells.Host[i])*size)+size/2))
		}
	})
}

func takeCPU[T gpu.Word](ctx context.Context, c Column[T], rows []uint32) (*device.Array[T], error) {
	taken := memory.Large[T](len(rows) * c.Width)
	return device.OnCPU(c.Device, taken), parallel.For(ctx, len(rows), blockSize, func(_, start, end int) {
		gatherRows(taken[start*c.Width:], c.Host, rows[start:end], c.Width)
	})
}

// eachPoint visits every point that lies in a voxel, with its place among that voxel's points.
func (g Groups) eachPoint(ctx context.Context, visit func(voxel, place, row int)) error {
	splits := g.Splits.Host
	return parallel.For(ctx, g.Order.Len, blockSize, func(_, start, end int) {
		next, _ := slices.BinarySearch(splits, uint32(start))
		for position := start; position < end; position++ {
			for int(splits[next]) <= position {
				next++
			}
			visit(next-1, position-int(splits[next-1]), int(g.Order.Host[position]))
		}
	})
}

func pointVoxelsCPU(ctx context.Context, g Groups) (*device.Array[int32], error) {
	voxels := slices.Repeat([]int32{-1}, g.Points)
	return device.OnCPU(g.Order.Device, voxels), g.eachPoint(ctx, func(voxel, _, row int) { voxels[row] = int32(voxel) })
}

func padCPU[T gpu.Word](ctx context.Context, g Groups, c Column[T], slots int) (*device.Array[T], *device.Array[int32], error) {
	padded, counts := make([]T, g.Len()*slots*c.Width), make([]int32, g.Len())
	return device.OnCPU(c.Device, padded), device.OnCPU(c.Device, counts), g.eachPoint(ctx, func(voxel, place, row int) {
		if place == 0 {
			counts[voxel] = int32(min(len(g.rows(voxel)), slots))
		}
		if place < slots {
			copy(padded[(voxel*slots+place)*c.Width:][:c.Width], c.Host[row*c.Width:])
		}
	})
}
