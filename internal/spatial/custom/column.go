package custom

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// CheckFunction reports a program that does not just give a value for each point.
func CheckFunction(p *shader.Program) error {
	if !p.HasResult {
		return p.Errorf(p.Entry, "a value for each point needs fn compute(i: u32) -> f32, and no @compute entry point")
	}
	for _, buffer := range p.Buffers {
		if buffer.Writable {
			return p.Errorf(buffer.At, "%s is read_write, but a function of a point can only return its value", buffer.Name)
		}
	}
	return nil
}

// Schema returns the columns that AddColumn gives without Args, or its refusal. It needs no device.
func Schema(p *shader.Program, in *geom.Cloud, name string) (*geom.Cloud, error) {
	_, out, err := (&Kernel{Program: p}).bindFunction(nil, in, name)
	return out, err
}

func (k *Kernel) bindFunction(args Args, in *geom.Cloud, name string) (*call, *geom.Cloud, error) {
	if err := errors.Join(CheckName(name), CheckFunction(k.Program)); err != nil {
		return nil, nil, err
	}
	c, err := k.bind(args, in)
	out := *in
	out.Attributes = slices.DeleteFunc(slices.Clone(in.Attributes), func(a geom.NamedArray) bool { return attribute.Same(a.Name, name) })
	out.Attributes = append(out.Attributes, geom.NamedArray{Name: name, Array: geom.NewArray([]float32{}, 0)})
	return c, &out, err
}

// NeedsAll reports whether a program's value for one point may depend on others, beyond the cloud's corner.
func NeedsAll(p *shader.Program, args Args) bool {
	return p.ReadsOthers || slices.ContainsFunc(p.Buffers, func(b shader.Buffer) bool { return args[b.Name] == nil })
}

// AddColumn returns the points with the attribute that compute gives, in place of one of that name in any spelling.
// Unless the kernel NeedsAll, each pass works it out anew, block by block.
func (k *Kernel) AddColumn(ctx context.Context, points *outofcore.Cloud, name string, args Args) (*outofcore.Cloud, error) {
	c, schema, err := k.bindFunction(args, points.Schema, name)
	if err != nil {
		return nil, err
	}
	step := func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		result, _, err := c.run(ctx, block, first, block.Len)
		if err != nil {
			return nil, err
		}
		var columns []*device.Column
		for i, column := range block.Columns {
			if i < record.FirstAttribute || !attribute.Same(block.Schema.Attributes[i-record.FirstAttribute].Name, name) {
				columns = append(columns, column.Share())
			}
		}
		return device.NewCloud(schema, block.Len, append(columns, result)), nil
	}
	if NeedsAll(k.Program, args) {
		return c.atOnce(ctx, points, step)
	}
	if UsesCorner(k.Program) {
		if points, err = points.Resident(ctx); err != nil {
			return nil, err
		}
		defer points.Close()
		if err := c.findCorner(ctx, points); err != nil {
			return nil, err
		}
	}
	return points.Map(schema, step).Counted(points.Len()), nil
}

func (c *call) atOnce(ctx context.Context, points *outofcore.Cloud, step outofcore.Step) (*outofcore.Cloud, error) {
	whole, err := c.holdAll(ctx, points)
	if err == nil {
		defer whole.Close()
		whole, err = step(ctx, whole, 0)
	}
	if errors.Is(err, gpu.ErrTooLarge) {
		return nil, fmt.Errorf("%s may read other points than point i, so all must be on the device at once: %w", c.File, err)
	}
	if err != nil {
		return nil, err
	}
	return outofcore.Hold(whole), nil
}
