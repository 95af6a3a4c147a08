package gpu

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// errOutOfMemory is a failed allocation, which the pool answers by shrinking.
var errOutOfMemory = fmt.Errorf("%w: the device is out of memory", ErrTooLarge)

// runtimeError keeps the runtime's lines, in which a compiler points at a place.
type runtimeError string

func (e runtimeError) Error() string {
	return "GPU runtime: " + strings.Join(strings.Fields(string(e)), " ")
}

// faults are what has befallen a device. The turn cannot guard them, since the runtime may report one inside a wait
// that its job has given up.
type faults struct {
	first  atomic.Pointer[error] // since takeFault
	loss   atomic.Pointer[error]
	closed atomic.Bool
}

// Lost reports whether a job has found the device lost. It stays true after Close.
func (d *Device) Lost() bool { return d.faults.loss.Load() != nil }

// unusable is an error for good once the device is lost or closed.
func (d *Device) unusable() error {
	if d.faults.closed.Load() {
		return errDeviceClosed
	}
	if loss := d.faults.loss.Load(); loss != nil {
		return *loss
	}
	return nil
}

// noteFault runs inside the native call that failed, so it only records.
func (d *Device) noteFault(fault wgpu.Fault) {
	switch {
	case d.unusable() != nil:
	case fault.Lost:
		d.noteLoss(strings.Join(strings.Fields(fault.Message), " "))
	case fault.OutOfMemory:
		d.faults.first.CompareAndSwap(nil, &errOutOfMemory)
	default:
		d.faults.first.CompareAndSwap(nil, new(error(runtimeError(fault.Message))))
	}
}

func (d *Device) noteLoss(cause string) {
	d.faults.loss.CompareAndSwap(nil, new(fmt.Errorf("%w (%s); open it again", ErrDeviceLost, cause)))
}

// takeFault returns what went wrong in the native calls since it was last called.
func (d *Device) takeFault() error {
	fault := d.faults.first.Swap(nil)
	if err := d.unusable(); err != nil || fault == nil {
		return err
	}
	return *fault
}
