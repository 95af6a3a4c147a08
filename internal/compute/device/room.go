package device

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Budget returns a budget that holds so many bytes of buffers. Beside them a device holds uniforms and small tables,
// and staging buffers of up to an eighth of its budget.
func Budget(bufferBytes int64) int64 {
	const small, mostStaging = 320 << 10, 64 << 20
	return bufferBytes + small + min((bufferBytes+small)/7, mostStaging)
}

// Explain returns err, unless that is a job's failure for want of memory, which knows only of the buffer that it stopped
// at. That is replaced by one that names a budget in which all of the job's buffers, of the given sizes, fit.
func (d *Device) Explain(ctx context.Context, err error, job string, sizes ...int) error {
	if d.GPU == nil || !errors.Is(err, gpu.ErrTooLarge) {
		return err
	}
	budget, kept, failed := d.GPU.Room(ctx)
	need := Budget(kept + d.GPU.Footprint(sizes...))
	if failed != nil || need <= budget {
		return err
	}
	return fmt.Errorf("%w: %s needs %d MiB of device memory, but the budget is %.1f MiB; raise it (--memory) or use the cpu device",
		gpu.ErrTooLarge, job, (need-1)>>20+1, float64(budget)/(1<<20))
}
