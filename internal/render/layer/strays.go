package layer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// strayReach is how many times the width of a cloud's bulk a point may lie from it. A grid that wide can still be cast
// at with the finest default size.
const strayReach = 100

// LoadWithoutStrays is Load, but reads a cloud again without its few far points if they would force coarse voxels on
// all the others, unless size, the user's or 0, is that coarse already. Info counts them, and the caller must tell the user.
func LoadWithoutStrays(ctx context.Context, dev *engine.Device, in Input, size float64) (*Layer, error) {
	whole, err := Load(ctx, dev, in)
	if err != nil || whole.info.Kind != KindCloud {
		return whole, err
	}
	near, hasStrays := whole.surroundings()
	if !hasStrays {
		return whole, nil
	}
	survey := NewSurvey([]*Layer{whole}, geom.Vec3{})
	if !survey.IsCoarsened() || size >= survey.VoxelSize() {
		return whole, nil
	}
	if err := whole.Close(); err != nil {
		return nil, err
	}
	c := newContent(in)
	c.near = &near
	l, err := c.load(ctx, dev)
	if err == nil {
		l.info.Strays, l.info.sizeWithStrays = whole.info.FinitePoints-l.info.FinitePoints, survey.VoxelSize()
	}
	return l, err
}

// StrayWarning tells the user of a layer's strays. It is empty if there are none.
func (i Info) StrayWarning() string {
	if i.Strays == 0 {
		return ""
	}
	return fmt.Sprintf("%s: left out %d of %d points, which lie far from the rest and would force coarse voxels (a --size of %g or more keeps them)",
		i.Name, i.Strays, i.Points, i.sizeWithStrays)
}

// surroundings returns the box past which a point is a stray, and whether any is.
func (c *content) surroundings() (near geom.Box, hasStrays bool) {
	for axis := range 3 {
		bulk := bulkOf(len(c.sample), func(row int) float64 { return c.sample[row][axis] })
		near.Min[axis], near.Max[axis] = bulk.low, bulk.high
	}
	sides := near.Size()
	reach := strayReach * slices.Max(sides[:])
	margin := geom.Vec3{reach, reach, reach}
	near = geom.Box{Min: near.Min.Sub(margin), Max: near.Max.Add(margin)}
	return near, reach > 0 && near.Union(c.info.Bounds) != near
}

// voidOutside returns a block in which the points outside a box are NaN, so that the others keep their rows.
func voidOutside(ctx context.Context, block *device.Cloud, box geom.Box) (*device.Cloud, error) {
	points := block.Columns[record.Points]
	bytes, err := points.Read(ctx)
	if err != nil {
		return nil, err
	}
	switch xyz := points.Type.Slice(bytes).(type) {
	case []float32:
		err = voidRows(ctx, xyz, box)
	case []float64:
		err = voidRows(ctx, xyz, box)
	}
	if err != nil {
		return nil, err
	}
	voided, err := device.LendColumn(ctx, block.Device, points.Type, points.Width, bytes)
	if err != nil {
		return nil, err
	}
	return block.With(block.Schema, map[int]*device.Column{record.Points: voided}), nil
}

func voidRows[T float32 | float64](ctx context.Context, xyz []T, box geom.Box) error {
	return parallel.For(ctx, len(xyz), blockSize, func(_, start, end int) {
		for i := start; i < end; i++ {
			if value := float64(xyz[i]); value < box.Min[i%3] || value > box.Max[i%3] {
				xyz[i] = T(math.NaN())
			}
		}
	})
}
