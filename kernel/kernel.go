// Package kernel runs your own WGSL on the tensors and clouds that the other packages use, where they lie on the device.
//
// A kernel is either a function that is called for each item,
//
//	var<storage, read> a: array<f32>;
//	var<storage, read_write> b: array<f32>;
//	var<uniform> scale: f32;
//
//	fn compute(i: u32) { b[i] = scale * a[i]; }
//
// or an ordinary @compute entry point. Variables are bound by their names. Of a cloud, a kernel reads position(i),
// local(i) and get_NAME(i). docs/reference/kernels.md has the details.
//
// Long runs are cut into short submissions, and stop between two of them once the context is done. But nothing can stop
// one item: an endless loop hangs the GPU until its driver resets it, if it ever does.
package kernel

import (
	"context"
	"errors"
	"time"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/spatial/custom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Error is a fault in a kernel, or in what is bound to one of its names. It has the fields File, Line, Column and Message,
// and reads FILE:LINE:COLUMN: MESSAGE. The device goes on working after one.
type Error = shader.Error

type handle = opaque.Handle[custom.Kernel]

// Kernel is compiled for one device, and is safe for concurrent use. It needs no closing: a device keeps the code of the
// kernels that it ran last, and compiles any other again.
type Kernel struct {
	handle
}

// Compile checks and compiles source. File is what an [Error] calls it. The device cpu gives engine.ErrUnsupported.
func Compile(ctx context.Context, dev *engine.Device, file, source string) (*Kernel, error) {
	program, err := shader.NewProgram(file, source)
	if err != nil {
		return nil, err
	}
	compiled, err := custom.Compile(ctx, opaque.Unwrap(dev), program)
	if err != nil {
		return nil, err
	}
	return &Kernel{opaque.Wrap(compiled)}, nil
}

var errNotCompiled = errors.New("the kernel is nil, or was not made by kernel.Compile")

// Run runs the kernel for the items 0 to n-1, sets its outputs, and returns how long the device took for those items.
// An entry point gets whole workgroups, and so may see further items.
func (k *Kernel) Run(ctx context.Context, n int, args Args) (time.Duration, error) {
	inside := opaque.Unwrap(k)
	if inside == nil {
		return 0, errNotCompiled
	}
	bound, err := args.inside(inside.Device)
	if err != nil {
		return 0, err
	}
	var points *outofcore.Cloud
	if source, isCloud := args[Cloud].(geom.Source); isCloud {
		if points, err = outofcore.Open3D(ctx, inside.Device, source); err != nil {
			return 0, err
		}
		defer points.Close()
		delete(bound, Cloud)
	}
	took, err := inside.Run(ctx, n, bound, points)
	if err != nil {
		return 0, err
	}
	for name, value := range args {
		if output, isOutput := value.(Output); isOutput {
			output.deliver(inside.Device, bound[name].(*custom.Array))
		}
	}
	return took, nil
}

// AddColumn returns the points with a float32 attribute of that name, in place of any that they have. The kernel is
// fn compute(i: u32) -> f32, and has no output. Args may be nil.
//
// If the kernel reads only point i, the cloud may have any size. Each use of the result then runs the kernel anew, so
// tensors in args must stay open until then; cloud.Load keeps the result. Otherwise all points must fit on the device.
func (k *Kernel) AddColumn(ctx context.Context, points geom.Source, name string, args Args) (*cloud.Cloud, error) {
	inside := opaque.Unwrap(k)
	if inside == nil {
		return nil, errNotCompiled
	}
	bound, err := args.inside(inside.Device)
	if err != nil {
		return nil, err
	}
	opened, err := outofcore.Open3D(ctx, inside.Device, points)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	added, err := inside.AddColumn(ctx, opened, name, bound)
	if err != nil {
		return nil, err
	}
	return opaque.Fill(new(cloud.Cloud), added), nil
}
