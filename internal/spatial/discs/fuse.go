package discs

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// A placed disc lies relative to a block's first sample. It is laid out as wgsl/discs/fuse.wgsl reads it.
type placed struct {
	place [3]float32
	depth float32
	disc
	color [3]float32
	// hasColor is 1 or 0.
	hasColor float32
}

func (c *cover) placeAll(b tsdf.Block, rows []uint32, truncation float32, into []placed) {
	corner := geom.Vec3{float64(b[0]), float64(b[1]), float64(b[2])}.Scale(tsdf.Side)
	for i, row := range rows {
		p, d := c.place(int(row)).Sub(corner), c.discs[row]
		into[i] = placed{place: [3]float32{float32(p[0]), float32(p[1]), float32(p[2])}, depth: d.depth(truncation), disc: d}
		if c.points.HasColor() && !(c.points.PartlyColored && math.Signbit(float64(c.points.Colors[3*int(row)]))) {
			into[i].color, into[i].hasColor = [3]float32(c.points.Colors[3*int(row):]), 1
		}
	}
}

// blend is how the discs become samples. It is the struct Params of wgsl/discs/fuse.wgsl.
type blend struct {
	Size, Truncation float32
	Overhang         overhang
}

// fuse gives each sample that the discs know their weighted mean distance, as one observation. A sample sums its discs
// in their order, so the result does not depend on that of the threads.
func (c *cover) fuse(ctx context.Context, v *tsdf.Volume) error {
	if err := v.Flush(ctx); err != nil {
		return err
	}
	l, slots, err := c.list(ctx, v)
	if err != nil {
		return err
	}
	how := blend{float32(v.Size), float32(v.Truncation / v.Size), c.overhang}
	if v.Device.GPU != nil {
		return c.fuseGPU(ctx, v, how, l, slots)
	}
	return parallel.For(ctx, len(slots), 16, func(_, first, end int) {
		var room []placed
		for i := first; i < end; i++ {
			rows := l.rows[l.starts[i]:l.starts[i+1]]
			room = parallel.Reuse(room, len(rows))
			c.placeAll(l.Blocks[i], rows, how.Truncation, room)
			how.fuseBlock(v, int(slots[i]), room)
		}
	})
}
