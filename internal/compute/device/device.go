// Package device holds data that lives on a device, of either kind: in a GPU's buffer, or in a slice for cpu.
package device

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// MaxElements is the most values in one array. It keeps every index that a kernel forms within 32 bits.
const MaxElements = 1 << 31

// Device is the inside of an engine.Device.
type Device struct {
	// GPU is nil for the cpu device.
	GPU *gpu.Device
	// Software is set for a GPU that runs on the processor's cores.
	Software bool
	// Members are set if this is several devices. Its data then lives on the first, whose GPU is the one above.
	Members []*Device
	// Spec, Memory, HostMemory and Minimal are the engine.Options that the device was opened with. A member's Spec is its ID.
	Spec       string
	Memory     int64
	HostMemory int64
	Minimal    bool
	// Answered counts the rays and points that the device has answered as a member.
	Answered atomic.Int64
	failure  atomic.Pointer[error]
	closed   atomic.Bool
}

// HostBudget returns how many bytes of the host's memory a job's data may take.
func (d *Device) HostBudget() int64 { return memory.Budget(d.HostMemory) }

// Host returns a cpu device with the same budget.
func (d *Device) Host() *Device { return &Device{HostMemory: d.HostMemory} }

// NoteFailure records why a member handed its work to the others, the first time that it does.
func (d *Device) NoteFailure(err error) { d.failure.CompareAndSwap(nil, &err) }

// Failure returns what NoteFailure recorded, or nil.
func (d *Device) Failure() error {
	if err := d.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Shares returns the fraction of all rays and points so far that each of Members has answered.
// It is nil for a single device, and before the first query.
func (d *Device) Shares() []float64 {
	shares, total := make([]float64, len(d.Members)), 0.0
	for i, member := range d.Members {
		shares[i] = float64(member.Answered.Load())
		total += shares[i]
	}
	if total == 0 {
		return nil
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// Close frees the device, which may be nil.
func (d *Device) Close() {
	if d == nil {
		return
	}
	if !d.closed.Swap(true) && d.GPU != nil {
		d.GPU.Close()
	}
	for _, member := range d.Members {
		member.Close()
	}
}

// Check reports a device that has been closed, or was never opened.
func (d *Device) Check() error {
	switch {
	case d == nil:
		return errors.New("the device is nil, or was not opened with engine.Open")
	case d.closed.Load():
		return fmt.Errorf("the device is %w", gpu.ErrClosed)
	}
	return nil
}

// Array is an immutable run of values on a device.
type Array[T Value] struct {
	Device *Device
	Len    int
	Shape  []int       // set for those that a tensor.Array carries
	Host   []T         // on cpu
	Buffer *gpu.Buffer // on a GPU; it may be longer than Len
	closed atomic.Bool
	// column is set if the values are a column's, which then owns them.
	column *Column
}

// OnCPU takes over data as an array of the cpu device.
func OnCPU[T Value](device *Device, data []T) *Array[T] {
	return &Array[T]{Device: device, Len: len(data), Host: data}
}

// Keep makes the first n values of a job's buffer an array that outlives the job.
func Keep[T Value](j *gpu.Job, device *Device, buffer *gpu.Buffer, n int) *Array[T] {
	j.Keep(buffer)
	return &Array[T]{Device: device, Len: n, Buffer: buffer}
}

// Lend puts data on a device. The cpu device shares it instead, so it must not change while the array is in use.
func Lend[T Value](ctx context.Context, device *Device, data []T) (array *Array[T], err error) {
	if err := errors.Join(device.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	if len(data) > MaxElements {
		return nil, fmt.Errorf("%w: %d values, but an array holds at most %d; split the input", gpu.ErrTooLarge, len(data), MaxElements)
	}
	if device.GPU == nil {
		return OnCPU(device, data), nil
	}
	if err := device.GPU.Run(ctx, func(j *gpu.Job) error {
		array = Keep[T](j, device, Upload(j, data), len(data))
		return nil
	}); err != nil {
		return nil, err
	}
	return array, nil
}

// Copy puts a copy of data on a device.
func Copy[T Value](ctx context.Context, device *Device, data []T) (*Array[T], error) {
	array, err := Lend(ctx, device, data)
	if err == nil && device.GPU == nil {
		array.Host = make([]T, len(data))
		parallel.Copy(array.Host, data)
	}
	return array, err
}

// Check reports an array that can no longer be used.
func (a *Array[T]) Check() error {
	switch {
	case a == nil:
		return errors.New("the array or grid is nil, or was not put on a device")
	case a.closed.Load(), a.column != nil && a.column.owners.Load() < 0:
		return fmt.Errorf("the data is %w", gpu.ErrClosed)
	}
	return a.Device.Check()
}

// Read returns a copy of the values.
func (a *Array[T]) Read(ctx context.Context) ([]T, error) { return a.ReadInto(ctx, nil) }

// ReadInto is Read into the memory of previous, if that has the room.
func (a *Array[T]) ReadInto(ctx context.Context, previous []T) ([]T, error) {
	if err := errors.Join(a.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	if cap(previous) < a.Len {
		if err := (memory.Need{Count: a.Len, Each: int(unsafe.Sizeof(*new(T))), What: "values"}).Check(a.Device.HostMemory); err != nil {
			return nil, err
		}
	}
	data := parallel.Reuse(previous, a.Len)
	if a.Device.GPU == nil {
		parallel.Copy(data, a.Host)
	} else if err := a.Device.GPU.Run(ctx, func(j *gpu.Job) error { return download(j, data, a.Buffer) }); err != nil {
		return nil, err
	}
	return data, nil
}

// Take returns the values and closes the array. On cpu they are the array's own, which saves a copy.
func (a *Array[T]) Take(ctx context.Context) ([]T, error) {
	defer a.Close()
	if a.Device.GPU == nil && a.column == nil {
		return a.Host, ctx.Err()
	}
	return a.Read(ctx)
}

// Close frees the array. A nil or closed one is left alone.
func (a *Array[T]) Close() {
	if a != nil && !a.closed.Swap(true) && a.column == nil {
		a.Buffer.Free()
	}
}
