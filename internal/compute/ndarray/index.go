package ndarray

import "slices"

// Marked returns the position, as uint32, of each true value of a mask.
func (c *Calc) Marked(mask Array) Array {
	switch {
	case c.err != nil || mask.Len() == 0:
		return c.positions(0)
	case c.job != nil:
		return c.markedGPU(mask)
	}
	return c.markedCPU(mask)
}

// NonZero returns the indices of the values that are not zero, with a row for each axis.
func (c *Calc) NonZero(a Array) Array {
	if len(a.Shape) == 0 {
		a = a.As(1)
	}
	flat, rank := c.Marked(c.Cast(a, Bool)), len(a.Shape)
	if rank == 1 {
		return c.Cast(flat.As(1, flat.Len()), Int64)
	}
	steps, lengths := make([]uint32, rank), make([]uint32, rank)
	for axis, length := range a.Shape {
		steps[axis], lengths[axis] = uint32(product(a.Shape[axis+1:])), uint32(length)
	}
	passed, period := c.Binary(Div, flat, Constant(c, steps...).As(rank, 1)), Constant(c, lengths...).As(rank, 1)
	return c.Cast(c.Binary(Sub, passed, c.Binary(Mul, c.Binary(Div, passed, period), period)), Int64)
}

// Rows copies the entries of a's first axis that rows, which are uint32 and in range, name.
func (c *Calc) Rows(a, rows Array) Array {
	if c.err != nil {
		return Array{}
	}
	out, needed := c.alloc(a.Type, slices.Concat(rows.Shape, a.Shape[1:])...)
	if needed && c.job != nil {
		c.rowsGPU(a, rows, out)
	} else if needed {
		c.rowsCPU(a, rows, out)
	}
	return out
}

// checked returns int64 indices as rows of a.
func (c *Calc) checked(a, indices Array) Array {
	if _, ok := c.axis(a, 0); ok && indices.Len() > 0 {
		for _, op := range []Op{Min, Max} {
			if index := Read[int64](c, c.Reduce(op, indices)); index != nil && (index[0] < 0 || index[0] >= int64(a.Shape[0])) {
				c.Failf("index %d is outside an axis of length %d", index[0], a.Shape[0])
			}
		}
	}
	return c.Cast(indices, Uint32)
}

// Gather is Rows for int64 indices, which it checks.
func (c *Calc) Gather(a, indices Array) Array { return c.Rows(a, c.checked(a, indices)) }

// Scatter copies a, with the rows that indices name replaced by those of updates. The last of equal indices wins.
func (c *Calc) Scatter(a, indices, updates Array) Array {
	rows := c.checked(a, indices)
	if c.err != nil {
		return Array{}
	}
	if want := slices.Concat(indices.Shape, a.Shape[1:]); !slices.Equal(updates.Shape, want) {
		c.Failf("Scatter: the updates have shape %v, but the array and the indices need %v", updates.Shape, want)
	}
	out, needed := c.alloc(a.Type, a.Shape...)
	if needed && c.job != nil {
		c.scatterGPU(a, rows, updates, out)
	} else if needed {
		c.scatterCPU(a, rows, updates, out)
	}
	return out
}

// Select keeps the entries of a at which a mask over its first axes is true.
func (c *Calc) Select(a, mask Array) Array {
	rank := len(mask.Shape)
	if rank > len(a.Shape) || !slices.Equal(mask.Shape, a.Shape[:rank]) {
		c.Failf("a mask of shape %v does not match the first axes of shape %v", mask.Shape, a.Shape)
		return Array{}
	}
	return c.Rows(a.As(append([]int{mask.Len()}, a.Shape[rank:]...)...), c.Marked(mask))
}
