package device

import (
	"context"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Encode fills records with the cloud's rows from the first given, or returns record.ErrMisfit. A GPU puts them together
// itself, so that they leave it as a file stores them.
func (c *Cloud) Encode(ctx context.Context, layout *record.Layout, records []byte, first int) error {
	stride, rows := layout.Stride, len(records)/layout.Stride
	if c.Device.GPU == nil {
		return c.encodeOnHost(ctx, layout, records, first)
	}
	if !c.eachSlot(layout, encodesOnGPU) {
		part, err := c.Slice(ctx, first, rows)
		if err != nil {
			return err
		}
		defer part.Close()
		return part.encodeOnHost(ctx, layout, records, 0)
	}
	return c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("encode")
		most, misfit := recordsAtOnce(c.Device.GPU, stride), j.Zeros(4)
		blank := j.Alloc(len(layout.Blank))
		j.WriteBytes(blank, 0, layout.Blank)
		for done := 0; done < rows; done += most {
			count := min(most, rows-done)
			stored := j.Zeros(min(most, 1<<bits.Len(uint(count))) * stride)
			if slices.ContainsFunc(layout.Blank, func(b byte) bool { return b != 0 }) {
				move{from: side{buffer: blank}, to: side{buffer: stored, stride: stride}, rows: count}.bits(j, bitsParams{Bytes: uint32(stride)})
			}
			for _, s := range layout.Slots {
				column := c.Columns[s.Array]
				move{from: column.sideOf(s, first+done), to: side{stored, 0, stride, s.Offset}, rows: count, misfit: misfit}.encode(j, s, column.Type)
			}
			var flag [1]uint32
			if err := j.Read(gpu.Into(flag[:], misfit), gpu.BytesInto(records[done*stride:][:count*stride], stored)); err != nil {
				return err
			}
			if j.Free(stored); flag[0] != 0 {
				return record.ErrMisfit
			}
		}
		return nil
	})
}

func (c *Cloud) encodeOnHost(ctx context.Context, layout *record.Layout, records []byte, first int) error {
	host, err := c.View(ctx)
	if err != nil {
		return err
	}
	arrays, stride := record.Arrays(host), layout.Stride
	return inStretches(ctx, len(records)/stride, max(1, readBytes/stride), func(start, end int) error {
		return layout.Encode(records[start*stride:end*stride], arrays, first+start)
	})
}
