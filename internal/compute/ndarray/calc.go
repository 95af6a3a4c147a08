// Package ndarray does the work of package tensor, on arrays whose type is a value.
package ndarray

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// blockSize is about how many values a core takes at a time.
const blockSize = 1 << 14

// Array is an operand or a result within a Calc.
type Array struct {
	Type   Type
	Shape  []int
	host   []byte
	buffer *gpu.Buffer
}

// Len returns the number of values.
func (a Array) Len() int { return product(a.Shape) }

// As returns the same values in another shape.
func (a Array) As(shape ...int) Array {
	a.Shape = shape
	return a
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func values[T any](a Array) []T { return device.Reinterpret[T](a.host) }

// Calc is a sequence of operations on one device. After the first error, they do nothing and return empty arrays.
type Calc struct {
	ctx    context.Context
	device *device.Device
	job    *gpu.Job // nil on cpu
	err    error
}

// Run calls work and waits for what it did. Arrays that work does not Keep are freed.
func Run(ctx context.Context, dev *device.Device, work func(*Calc)) error {
	if err := errors.Join(dev.Check(), ctx.Err()); err != nil {
		return err
	}
	run := func(j *gpu.Job) error {
		c := &Calc{ctx: ctx, device: dev, job: j}
		work(c)
		return c.err
	}
	if dev.GPU == nil {
		return run(nil)
	}
	return dev.GPU.Run(ctx, run)
}

// Failf ends the work with an error, unless it has one.
func (c *Calc) Failf(format string, args ...any) { c.fail(fmt.Errorf(format, args...)) }

func (c *Calc) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Use makes an array of the same device an operand.
func Use[T device.Value](c *Calc, a *device.Array[T]) Array {
	if c.fail(a.Check()); c.err == nil && a.Device != c.device {
		c.Failf("the arrays are on different devices; read one and copy it to the other's")
	}
	if c.err != nil {
		return Array{}
	}
	return Array{TypeOf[T](), a.Shape, device.Reinterpret[byte](a.Host), a.Buffer}
}

// Keep lets an array that c made outlive it, provided that Run succeeds.
func Keep[T device.Value](c *Calc, a Array) (kept *device.Array[T]) {
	switch {
	case c.err != nil:
		return nil
	case c.job == nil:
		kept = device.OnCPU(c.device, values[T](a))
	default:
		kept = device.Keep[T](c.job, c.device, a.buffer, a.Len())
	}
	kept.Shape = slices.Clone(a.Shape)
	return kept
}

// Constant makes a few values an operand with one axis.
func Constant[T device.Value](c *Calc, data ...T) Array {
	a := Array{Type: TypeOf[T](), Shape: []int{len(data)}, host: device.Reinterpret[byte](data)}
	if c.job != nil {
		a.buffer = device.Upload(c.job, data)
	}
	return a
}

// Read returns the values of a, or nil after an error.
func Read[T gpu.Word](c *Calc, a Array) []T {
	if c.err != nil {
		return nil
	}
	if c.job == nil {
		return values[T](a)
	}
	data := make([]T, a.Len())
	if c.fail(gpu.Download(c.job, data, a.buffer)); c.err != nil {
		return nil
	}
	return data
}

// Free gives back early the memory of arrays that c made.
func (c *Calc) Free(arrays ...Array) {
	for _, a := range arrays {
		if a.buffer != nil {
			c.job.Free(a.buffer)
		}
	}
}

// fits reports whether the work can go on with an array of this shape. An empty one is held to the same limit on
// its other axes, so that no product of lengths overflows.
func (c *Calc) fits(shape []int) bool {
	n := 1
	for _, length := range shape {
		if length < 0 {
			c.Failf("shape %v has a negative length", shape)
		} else if length > device.MaxElements/n {
			c.Failf("shape %v is %w: an array holds at most %d values", shape, gpu.ErrTooLarge, device.MaxElements)
		}
		if c.err != nil {
			break
		}
		n *= max(length, 1)
	}
	return c.err == nil
}

// alloc returns an array for a result, and whether there is anything to compute for it.
func (c *Calc) alloc(t Type, shape ...int) (Array, bool) {
	if !c.fits(shape) {
		return Array{}, false
	}
	a := Array{Type: t, Shape: shape}
	if c.job != nil {
		a.buffer = c.job.Alloc(a.Len() * 4 * types[t].words)
	} else {
		size := a.Len() * types[t].bytes
		if c.fail(memory.Need{Count: a.Len(), Each: types[t].bytes, What: "values"}.Check(c.device.HostMemory)); c.err != nil {
			return Array{}, false
		}
		a.host = device.Reinterpret[byte](make([]uint64, parallel.Blocks(size, 8)))[:size]
	}
	return a, a.Len() > 0
}

// spread runs body over n items on all cores, where each item takes about cost steps.
func (c *Calc) spread(n, cost int, body func(start, end int)) {
	c.fail(parallel.For(c.ctx, n, max(1, blockSize/max(cost, 1)), func(_, start, end int) { body(start, end) }))
}

// launch runs a kernel with a thread for each of n items.
func (c *Calc) launch(kernel gpu.Kernel, n int, params any, arrays gpu.Arrays) {
	c.job.Launch(kernel, gpu.Groups(n, gpu.Threads), params, arrays)
}

// axis resolves an axis of a, of which -1 is the last.
func (c *Calc) axis(a Array, axis int) (int, bool) {
	rank := len(a.Shape)
	if axis < -rank || axis >= rank {
		c.Failf("an array of shape %v has no axis %d", a.Shape, axis)
	}
	if axis < 0 {
		axis += rank
	}
	return axis, c.err == nil
}
