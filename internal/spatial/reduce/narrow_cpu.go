package reduce

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// The small integers of a survey's records are reduced where they lie, without being widened first.

// eachStretch visits the voxels that start in each block of sorted points, on all cores.
func (g Groups) eachStretch(ctx context.Context, visit func(first int, splits []uint32)) error {
	splits := g.Splits.Host
	return parallel.ForNearby(ctx, g.Order.Host[:g.Order.Len], func(start, end int) {
		first, last := g.startingIn(start, end)
		visit(first, splits[first:last+1])
	})
}

// startingIn returns the range of the voxels that start in a range of sorted points.
func (g Groups) startingIn(start, end int) (first, last int) {
	splits := g.Splits.Host
	first, _ = slices.BinarySearch(splits, uint32(start))
	count, _ := slices.BinarySearch(splits[first:min(len(splits), first+end-start)], uint32(end))
	return first, first + count
}

func narrowMeansCPU(ctx context.Context, g Groups, c *device.Column) (*device.Column, error) {
	means := device.NewHostColumn(c.Device, c.Type, g.Len(), c.Width)
	switch c.Type {
	case record.Int8:
		return means, narrowMeans[int8](ctx, g, means, c)
	case record.Int16:
		return means, narrowMeans[int16](ctx, g, means, c)
	case record.Uint16:
		return means, narrowMeans[uint16](ctx, g, means, c)
	}
	return means, narrowMeans[uint8](ctx, g, means, c)
}

// narrowMeans takes each voxel's sum from running totals, since a loop over its few points would be mispredicted.
func narrowMeans[T int8 | uint8 | int16 | uint16](ctx context.Context, g Groups, to, from *device.Column) error {
	means, values, width := device.Reinterpret[T](to.Bytes), device.Reinterpret[T](from.Bytes), from.Width
	var spares prim.Spares[[parallel.NearbyRows + 1]int64]
	return g.eachStretch(ctx, func(first int, splits []uint32) {
		if len(splits) < 2 {
			return
		}
		// All but the last voxel lie within the block.
		last := len(splits) - 2
		spares.With(func(totals *[parallel.NearbyRows + 1]int64) {
			for channel := range width {
				total := int64(0)
				for i, row := range g.Order.Host[splits[0]:splits[last]] {
					total += int64(values[int(row)*width+channel])
					totals[i+1] = total
				}
				for i, start := range splits[:last] {
					sum := totals[splits[i+1]-splits[0]] - totals[start-splits[0]]
					means[(first+i)*width+channel] = T(int32(sum) / int32(splits[i+1]-start))
				}
				total = 0
				for _, row := range g.rows(first + last) {
					total += int64(values[int(row)*width+channel])
				}
				means[(first+last)*width+channel] = T(total / int64(splits[last+1]-splits[last]))
			}
		})
	})
}

func byteMajorityCPU(ctx context.Context, g Groups, labels []byte) (*device.Array[uint32], error) {
	winners, order := memory.Large[uint32](g.Len()), g.Order.Host
	return device.OnCPU(g.Order.Device, winners), g.eachStretch(ctx, func(first int, splits []uint32) {
		stretch, differing := order[splits[0]:splits[len(splits)-1]], byte(0)
		for _, row := range stretch {
			differing |= labels[row] ^ labels[stretch[0]]
		}
		var votes [256]uint32
		for i, start := range splits[:len(splits)-1] {
			winners[first+i] = order[start]
			if rows := order[start:splits[i+1]]; differing != 0 && len(rows) > 2 {
				winners[first+i] = mostCommon(&votes, rows, labels)
			}
		}
	})
}

// mostCommon returns the first row of the most common label. Votes are zero before and after.
func mostCommon(votes *[256]uint32, rows []uint32, labels []byte) (winner uint32) {
	for _, row := range rows {
		votes[labels[row]]++
	}
	most := uint32(0)
	for _, row := range rows {
		own := &votes[labels[row]]
		if *own > most {
			winner, most = row, *own
		}
		*own = 0
	}
	return winner
}
