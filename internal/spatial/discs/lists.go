package discs

import (
	"context"

	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// lists are the discs that reach each block. Those of block i are rows[starts[i]:starts[i+1]], in ascending order.
type lists struct {
	tsdf.Directory
	starts []int
	rows   []uint32
}

// list counts the discs of each block, adds the blocks to the volume, and only then lists the discs.
func (c *cover) list(ctx context.Context, v *tsdf.Volume) (l *lists, slots []uint32, err error) {
	l = &lists{starts: []int{0, 0}}
	truncation := float32(v.Truncation / v.Size)
	each := func(visit func(row int, b tsdf.Block)) error {
		for row, d := range c.discs {
			if row%(1<<16) == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			if d.radius > 0 {
				d.eachBlock(c.place(row), truncation, func(b tsdf.Block) { visit(row, b) })
			}
		}
		return nil
	}
	if err := each(func(_ int, b tsdf.Block) {
		at := l.Insert(b) + 2
		if at == len(l.starts) {
			l.starts = append(l.starts, 0)
		}
		l.starts[at]++
	}); err != nil {
		return nil, nil, err
	}
	if slots, err = v.Add(ctx, l.Blocks); err != nil {
		return nil, nil, err
	}
	for i := 1; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	l.rows = make([]uint32, l.starts[len(l.starts)-1])
	return l, slots, each(func(row int, b tsdf.Block) {
		next := &l.starts[l.Find(b)+1]
		l.rows[*next] = uint32(row)
		*next++
	})
}
