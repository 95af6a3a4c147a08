package pool

import (
	"context"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/internal/resident"
)

func meanCPU[T gpu.Word](ctx context.Context, g Groups, c Column[T]) (*resident.Array[T], error) {
	width, means := c.Width, make([]T, g.Len()*c.Width)
	return resident.OnCPU(c.Device, means), eachVoxel(ctx, g, c, func(voxel int, values []T) {
		count := g.Splits.Host[voxel+1] - g.Splits.Host[voxel]
		for channel := range width {
			if value := values[channel]; count == 1 && value*0 == 0 { // a lone finite value
				means[voxel*width+channel] = value + 0 // no sum is -0
			} else {
				sum := sumOf(values[channel:], width)
				means[voxel*width+channel] = MeanOf[T](&sum, count)
			}
		}
	}, func(voxel, channel int, sum Sum) {
		means[voxel*width+channel] = MeanOf[T](&sum, uint32(len(g.rows(voxel))))
	})
}

func sumsCPU[T gpu.Word](ctx context.Context, g Groups, c Column[T]) ([]Sum, error) {
	width, sums := c.Width, make([]Sum, g.Len()*c.Width)
	return sums, eachVoxel(ctx, g, c, func(voxel int, values []T) {
		for channel := range width {
			sums[voxel*width+channel] = sumOf(values[channel:], width)
		}
	}, func(voxel, channel int, sum Sum) { sums[voxel*width+channel] = sum })
}

// eachVoxel lends small the values of each voxel, except that all cores share a full one, whose sums go to full. Values
// are first gathered into the order of their voxels, in a loop so plain that the processor waits for many at once.
func eachVoxel[T gpu.Word](ctx context.Context, g Groups, c Column[T], small func(voxel int, values []T), full func(voxel, channel int, sum Sum)) error {
	splits, width := g.Splits.Host, c.Width
	buffers := sync.Pool{New: func() any { return new([]T) }}
	withGathered := func(rows []uint32, work func(values []T)) {
		buffer := buffers.Get().(*[]T)
		*buffer = slices.Grow((*buffer)[:0], len(rows)*width)[:len(rows)*width]
		gatherRows(*buffer, c.Host, rows, width)
		work(*buffer)
		buffers.Put(buffer)
	}
	sumFullVoxel := func(voxel int) {
		rows := g.rows(voxel)
		parts := make([]Sum, parallel.Blocks(len(rows), blockSize)*width)
		if parallel.For(ctx, len(rows), blockSize, func(block, start, end int) {
			withGathered(rows[start:end], func(values []T) {
				for channel := range width {
					parts[block*width+channel] = sumOf(values[channel:], width)
				}
			})
		}) != nil {
			return
		}
		for channel := range width {
			var total Sum
			for at := channel; at < len(parts); at += width {
				total = total.Plus(parts[at])
			}
			full(voxel, channel, total)
		}
	}
	return parallel.For(ctx, g.Order.Len, blockSize, func(_, start, end int) {
		first, _ := slices.BinarySearch(splits, uint32(start))
		last, _ := slices.BinarySearch(splits, uint32(end))
		if last > first && len(g.rows(last-1)) > blockSize {
			last--
			sumFullVoxel(last)
		}
		withGathered(g.Order.Host[splits[first]:splits[last]], func(values []T) {
			for voxel := first; voxel < last; voxel++ {
				length := int(splits[voxel+1]-splits[voxel]) * width
				small(voxel, values[:length])
				values = values[length:]
			}
		})
	})
}
