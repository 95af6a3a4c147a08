package isosurface

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// beyond is the value past a lattice's rim. It is so large that the surface closes on the rim itself.
const beyond = math.MaxFloat32

// OfLattice returns the surface of a dense field at a level. Only the blocks near it go to the device.
func OfLattice(ctx context.Context, dev *device.Device, field *geom.Field, level float64) (*geom.Mesh, error) {
	if err := cmp.Or(dev.Check(), field.Validate()); err != nil {
		return nil, err
	}
	if math.IsNaN(level) || math.IsInf(level, 0) {
		return nil, fmt.Errorf("the level is %g; it must be finite", level)
	}
	l := lattice{field, float32(level), 1}
	if field.Kind == geom.OccupancyField {
		l.sign = -1
	}
	h := hostField{Field: Field{Device: dev, Origin: field.Origin, Spacing: field.Spacing}}
	var err error
	if h.Blocks, err = l.blocksNearSurface(ctx); err != nil {
		return nil, err
	}
	if err := h.allot(false); err != nil {
		return nil, err
	}
	if err := parallel.For(ctx, len(h.Blocks), 1, func(i, _, _ int) {
		samples := h.values[i*tsdf.Samples:][:tsdf.Samples]
		for sample := range samples {
			samples[sample] = beyond
		}
		l.eachColumn(h.Blocks[i], func(sample int, values []float32) {
			for z, value := range values {
				samples[sample+z*tsdf.Side*tsdf.Side] = min(max(l.relative(value), -beyond), beyond)
			}
		})
	}); err != nil {
		return nil, err
	}
	return h.extract(ctx)
}

type lattice struct {
	*geom.Field
	level, sign float32
}

// relative is negative inside.
func (l lattice) relative(value float32) float32 { return l.sign * (value - l.level) }

// eachColumn gives the values that a block has along z, with the sample at which they start.
func (l lattice) eachColumn(block tsdf.Block, visit func(sample int, values []float32)) {
	var first, length [3]int
	for axis, count := range l.Counts {
		first[axis] = tsdf.Side * int(block[axis])
		if length[axis] = min(tsdf.Side, count-first[axis]); first[axis] < 0 || length[axis] <= 0 {
			return
		}
	}
	for x := range length[0] {
		for y := range length[1] {
			visit(x+tsdf.Side*y, l.Values[((first[0]+x)*l.Counts[1]+first[1]+y)*l.Counts[2]+first[2]:][:length[2]])
		}
	}
}

// blocksNearSurface returns those that have samples both inside and outside in or beside them. There are none if the
// field itself is all on one side, since its rim alone is no surface.
func (l lattice) blocksNearSurface(ctx context.Context) (near []tsdf.Block, err error) {
	const inside, outside, pastRim = 1, 2, 4
	var counts [3]int // with a layer of samples past the rim on each side
	for axis, count := range l.Counts {
		counts[axis] = count/tsdf.Side + 2
	}
	strides := [3]int{counts[1] * counts[2], counts[2], 1}
	blockAt := func(i int) tsdf.Block {
		return tsdf.Block{int32(i/strides[0] - 1), int32(i/strides[1]%counts[1] - 1), int32(i%counts[2] - 1)}
	}
	sides := make([]uint8, counts[0]*strides[0])
	if err := parallel.For(ctx, len(sides), counts[2], func(_, first, end int) {
		for i := first; i < end; i++ {
			var found uint16
			samples := 0
			l.eachColumn(blockAt(i), func(_ int, values []float32) {
				for _, value := range values {
					found |= inside*bit(l.relative(value) < 0) | outside*bit(l.relative(value) >= 0)
				}
				samples += len(values)
			})
			sides[i] = uint8(found | pastRim*bit(samples < tsdf.Samples))
		}
	}); err != nil {
		return nil, err
	}
	var all uint8
	for _, found := range sides {
		all |= found
	}
	if all&inside == 0 || all&outside == 0 {
		return nil, nil
	}
	for axis, stride := range strides {
		own := slices.Clone(sides)
		for i := range sides {
			if i/stride%counts[axis] > 0 {
				sides[i] |= own[i-stride]
				sides[i-stride] |= own[i]
			}
		}
	}
	for i, found := range sides {
		if found&inside != 0 && found != inside {
			near = append(near, blockAt(i))
		}
	}
	return near, nil
}
