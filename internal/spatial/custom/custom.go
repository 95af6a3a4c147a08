// Package custom runs a user's own kernel on arrays and on the points of a cloud.
//
// What the kernel reads of the points is first converted to one array of float32. So its pipeline does not depend on
// how a file stores them, and any number of attributes takes one binding.
package custom

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Kernel is a program that a device has accepted. The device owns its pipelines, so there is nothing to close.
type Kernel struct {
	*shader.Program
	Device *device.Device
}

// Compile returns a *shader.Error for a fault of the program.
func Compile(ctx context.Context, dev *device.Device, p *shader.Program) (*Kernel, error) {
	if err := dev.Check(); err != nil {
		return nil, err
	}
	if dev.GPU == nil {
		return nil, fmt.Errorf("%w: WGSL needs a WebGPU device, and cpu is none; choose the device gpu, which may be a software one", gpu.ErrUnsupported)
	}
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Compile(p)
		return nil
	}); err != nil {
		return nil, err
	}
	return &Kernel{p, dev}, nil
}

// Run runs so many items on all points at once, which may be nil. It sets the Buffer of each output.
func (k *Kernel) Run(ctx context.Context, items int, args Args, points *outofcore.Cloud) (time.Duration, error) {
	if items < 0 || items > device.MaxElements {
		return 0, fmt.Errorf("there are %d items; a kernel takes from 0 to %d", items, device.MaxElements)
	}
	if k.HasResult {
		return 0, k.Errorf(k.Entry, "compute returns a value, which only AddColumn takes; for Run, store it in a var<storage, read_write>")
	}
	c, err := k.newCall(args, points)
	if err != nil {
		return 0, err
	}
	var whole *device.Cloud
	if c.readsPoints() {
		if whole, err = c.holdAll(ctx, points); err != nil {
			return 0, err
		}
		defer whole.Close()
	}
	_, took, err := c.run(ctx, whole, 0, items)
	return took, err
}

// call is a kernel with its arguments.
type call struct {
	*Kernel
	parameters []uint32
	// arrays go by Buffers. Where one is nil, the buffer is the column of that number in columns.
	arrays  []*Array
	columns map[int]int
	values  []value
	corner  [3]float64
}

func (c *call) readsPoints() bool { return len(c.values)+len(c.columns) > 0 }

// holdAll also finds the corner.
func (c *call) holdAll(ctx context.Context, points *outofcore.Cloud) (*device.Cloud, error) {
	whole, err := points.Whole(ctx)
	if err != nil {
		return nil, err
	}
	held := outofcore.Hold(whole.Share())
	defer held.Close()
	if err := c.findCorner(ctx, held); err != nil {
		whole.Close()
		return nil, err
	}
	return whole, nil
}

func (c *call) findCorner(ctx context.Context, points *outofcore.Cloud) error {
	if !UsesCorner(c.Program) {
		return nil
	}
	bounds, err := points.Intervals(ctx)
	for axis, interval := range bounds {
		c.corner[axis] = interval.Low
	}
	return err
}

// UsesCorner reports whether a program's result depends on the bounds of the whole cloud.
func UsesCorner(p *shader.Program) bool {
	return slices.ContainsFunc(p.Columns, func(c shader.Column) bool { return c.Function == shader.Local })
}

// run takes a block whose first row is given, or nil. Result is what compute returns, if anything.
func (c *call) run(ctx context.Context, block *device.Cloud, first, items int) (result *device.Column, took time.Duration, err error) {
	inputs, release, err := c.inputs(ctx, block)
	defer release()
	if err != nil {
		return nil, 0, err
	}
	launch, arrays := shader.Launch{First: first, Items: items}, gpu.Arrays{}
	err = c.Device.GPU.Run(ctx, func(j *gpu.Job) (err error) {
		j.Stage("user's kernel")
		for i, buffer := range c.Buffers {
			arrays[buffer.Name] = inputs[i].bind(j)
			launch.Lengths = append(launch.Lengths, inputs[i].Len/buffer.Width)
		}
		if len(c.values) > 0 {
			launch.Rows = block.Len
			arrays[shader.ValuesArray], err = c.convert(j, block)
		}
		if c.HasResult {
			result = device.KeepColumn(j, c.Device, j.Alloc(4*items), record.Float32, items, 1)
			arrays[shader.ResultArray] = result.Buffer
		}
		if err == nil {
			took = j.RunProgram(c.Program, launch, c.parameters, arrays)
		}
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	return result, took, nil
}

// inputs returns an array for each buffer.
func (c *call) inputs(ctx context.Context, block *device.Cloud) (inputs []*Array, release func(), err error) {
	var widened []*device.Column
	release = func() {
		for _, column := range widened {
			column.Close()
		}
	}
	inputs = slices.Clone(c.arrays)
	for i, number := range c.columns {
		column := block.Columns[number]
		if column.Type.Size() < 4 {
			if column, err = column.Widened(ctx); err != nil {
				return nil, release, err
			}
			widened = append(widened, column)
		}
		inputs[i] = &Array{Len: column.Len * column.Width, Type: column.Type, Buffer: column.Buffer, Check: block.Check}
	}
	for _, input := range inputs {
		if input.Check != nil {
			err = cmp.Or(err, input.Check())
		}
	}
	return inputs, release, err
}
