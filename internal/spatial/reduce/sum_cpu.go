package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

func meanCPU[T gpu.Word](ctx context.Context, g Groups, c Column[T]) (*device.Array[T], error) {
	width, means := c.Width, memory.Large[T](g.Len()*c.Width)
	return device.OnCPU(c.Device, means), eachVoxel(ctx, g, c, func(first int, splits []uint32, values []T) {
		if singles, ok := any(values).([]float32); ok && width == 3 {
			meansOfTriples(any(means[first*3:]).([]float32), splits, singles)
			return
		}
		if doubles, ok := any(values).([]float64); ok && width == 3 {
			meansOfPositions(any(means[first*3:]).([]float64), splits, doubles)
			return
		}
		for i, start := range splits[:len(splits)-1] {
			count := splits[i+1] - start
			for channel := range width {
				means[(first+i)*width+channel] = meanOfValues(values[channel:int(count)*width], width, count)
			}
			values = values[int(count)*width:]
		}
	}, func(voxel, channel int, sum Sum) {
		means[voxel*width+channel] = MeanOf[T](&sum, uint32(len(g.rows(voxel))))
	})
}

// meanOfValues returns the mean of every stride-th value, of which there are count.
func meanOfValues[T gpu.Word](values []T, stride int, count uint32) T {
	if value := values[0]; count == 1 && value*0 == 0 { // a lone finite value
		return value + 0 // no sum is -0
	}
	sum := sumOf(values, stride)
	return MeanOf[T](&sum, count)
}

// meansOfTriples is a short cut to the means of positions and colours, for voxels of up to mostStretch points.
//
// If magnitudes lie within a factor of 256, a Sum drops none of their bits, and nor does a float64, as the total has at
// most 50. Its quotient is then either on a float32's rounding boundary or too far from one for the division to matter.
func meansOfTriples(means []float32, splits []uint32, values []float32) {
	for voxel, start := range splits[:len(splits)-1] {
		count := splits[voxel+1] - start
		own, mean := values[:3*count], (*[3]float32)(means[3*voxel:])
		values = values[3*count:]
		first := (*[3]float32)(own)
		x, y, z := float64(first[0])+0, float64(first[1])+0, float64(first[2])+0
		var apart uint32
		for at := 3; at+3 <= len(own); at += 3 {
			p := (*[3]float32)(own[at : at+3])
			x, y, z = x+float64(p[0]), y+float64(p[1]), z+float64(p[2])
			apart |= magnitudesApart(p[0], first[0]) | magnitudesApart(p[1], first[1]) | magnitudesApart(p[2], first[2])
		}
		if apart == 0 && (x+y+z)*0 == 0 {
			n := float64(count)
			mean[0], mean[1], mean[2] = float32(x/n), float32(y/n), float32(z/n)
			continue
		}
		for channel := range mean {
			mean[channel] = meanOfValues(own[channel:], 3, count)
		}
	}
}

// meansOfPositions is a short cut to the means of a few float64 that lie close together, for their size.
//
// Their differences from the first are then exact, and so is the sum of those. Dividing it errs by less than a mean of
// so few values can lie from a rounding boundary, so the mean is correctly rounded, as a Sum's is.
func meansOfPositions(means []float64, splits []uint32, values []float64) {
	const few, tiny = 32, 1e-280
	for voxel, start := range splits[:len(splits)-1] {
		count := splits[voxel+1] - start
		own, mean := values[:3*count], (*[3]float64)(means[3*voxel:])
		values = values[3*count:]
		x0, y0, z0 := own[0], own[1], own[2]
		var x, y, z, xSpread, ySpread, zSpread float64
		for at := 3; at+3 <= len(own) && count <= few; at += 3 {
			p := (*[3]float64)(own[at : at+3])
			dx, dy, dz := p[0]-x0, p[1]-y0, p[2]-z0
			x, y, z = x+dx, y+dy, z+dz
			xSpread, ySpread, zSpread = xSpread+math.Abs(dx), ySpread+math.Abs(dy), zSpread+math.Abs(dz)
		}
		n := float64(count)
		if mean[0] = x0 + x/n; count > few || !(4*xSpread+tiny < math.Abs(x0)) {
			mean[0] = meanOfValues(own, 3, count)
		}
		if mean[1] = y0 + y/n; count > few || !(4*ySpread+tiny < math.Abs(y0)) {
			mean[1] = meanOfValues(own[1:], 3, count)
		}
		if mean[2] = z0 + z/n; count > few || !(4*zSpread+tiny < math.Abs(z0)) {
			mean[2] = meanOfValues(own[2:], 3, count)
		}
	}
}

// magnitudesApart is 0 only if a's magnitude is within a factor of 16 of b's.
func magnitudesApart(a, b float32) uint32 {
	const magnitude, timesSixteen = math.MaxInt32, 4 << 23
	return (math.Float32bits(a)&magnitude - math.Float32bits(b)&magnitude + timesSixteen) / (2 * timesSixteen)
}

func sumsCPU[T gpu.Word](ctx context.Context, g Groups, c Column[T]) ([]Sum, error) {
	width, sums := c.Width, make([]Sum, g.Len()*c.Width)
	return sums, eachVoxel(ctx, g, c, func(first int, splits []uint32, values []T) {
		for i, start := range splits[:len(splits)-1] {
			length := int(splits[i+1]-start) * width
			for channel := range width {
				sums[(first+i)*width+channel] = sumOf(values[channel:length], width)
			}
			values = values[length:]
		}
	}, func(voxel, channel int, sum Sum) { sums[voxel*width+channel] = sum })
}

// eachVoxel lends small the splits and values of a stretch of voxels, from first on, except that all cores share a full
// voxel, whose sums go to full. Values are first gathered into the order of their voxels, in a loop so plain that the
// processor waits for many at once.
func eachVoxel[T gpu.Word](ctx context.Context, g Groups, c Column[T],
	small func(first int, splits []uint32, values []T), full func(voxel, channel int, sum Sum),
) error {
	splits, width, stretch := g.Splits.Host, c.Width, c.stretch()
	var gatherers prim.Spares[gatherer[T]]
	withGathered := func(rows []uint32, work func(values []T)) {
		gatherers.With(func(own *gatherer[T]) {
			values := own.gather(c, rows)
			if c.ZeroNaNs {
				zeroRowsWithNaN(values, width)
			}
			work(values)
		})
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
	visit := func(start, end int) {
		first, last := g.startingIn(start, end)
		if last > first && len(g.rows(last-1)) > stretch {
			last--
			sumFullVoxel(last)
		}
		withGathered(g.Order.Host[splits[first]:splits[last]], func(values []T) { small(first, splits[first:last+1], values) })
	}
	if order := g.Order.Host[:g.Order.Len]; parallel.AreNearby(order, c.Len/max(1, width)) {
		return parallel.ForNearby(ctx, order, visit)
	}
	return parallel.For(ctx, g.Order.Len, stretch, func(_, start, end int) { visit(start, end) })
}

func zeroRowsWithNaN[T gpu.Word](values []T, width int) {
	for row := range slices.Chunk(values, width) {
		if slices.ContainsFunc(row, func(value T) bool { return math.IsNaN(float64(value)) }) {
			clear(row)
		}
	}
}
