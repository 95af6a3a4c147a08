package device

import (
	"cmp"
	"context"
	"io"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// A core reads so many bytes of records at a time, and decodes them while they are in its cache.
	readBytes = 256 << 10
	// A GPU holds at most so many bytes of records beside the columns, and at most this share of its budget.
	recordBytes, recordShare = 64 << 20, 16
)

// addRecords adds so many records, from the first given. They reach a GPU as they are, and are split into columns there.
func (b *Builder) addRecords(ctx context.Context, layout *record.Layout, records io.ReaderAt, first, rows int) error {
	c, stride := b.cloud, layout.Stride
	layout = layout.Only(len(c.Columns))
	layout.Slots = slices.DeleteFunc(layout.Slots, func(s record.Slot) bool { return c.Columns[s.Array].Width == 0 })
	records = io.NewSectionReader(records, int64(first)*int64(stride), int64(rows)*int64(stride))
	if c.Device.GPU != nil && !c.eachSlot(layout, decodesOnGPU) {
		return b.addDecoded(ctx, layout, records, rows)
	}
	at, err := b.take(rows)
	if err != nil {
		return err
	}
	if c.Device.GPU == nil {
		host := record.WithArrays(c.Schema, b.room, func(i int, _ geom.Array) any { return c.Columns[i].Data() })
		return decodeOnHost(ctx, record.Arrays(host), at, layout, records, rows)
	}
	return c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("decode")
		most := recordsAtOnce(c.Device.GPU, stride)
		stored := j.Alloc(min(most, 1<<bits.Len(uint(rows))) * stride)
		for done := 0; done < rows; done += most {
			count := min(most, rows-done)
			j.Write(stored, 0, count*stride, func(offset int, staged []byte) error {
				return ReadRecords(ctx, io.NewSectionReader(records, int64(done*stride+offset), int64(len(staged))), staged)
			})
			for _, s := range layout.Slots {
				column := c.Columns[s.Array]
				move{from: side{stored, 0, stride, s.Offset}, to: column.sideOf(s, at+done), rows: count}.decode(j, s, column.Type)
			}
		}
		return nil
	})
}

// addDecoded is for the rare records that the kernels cannot split, such as big-endian ones.
func (b *Builder) addDecoded(ctx context.Context, layout *record.Layout, records io.ReaderAt, rows int) error {
	most := recordsAtOnce(b.cloud.Device.GPU, layout.Stride)
	host := record.Make(b.cloud.Schema, min(most, rows))
	for done := 0; done < rows; done += most {
		count := min(most, rows-done)
		part := io.NewSectionReader(records, int64(done*layout.Stride), int64(count*layout.Stride))
		if err := decodeOnHost(ctx, record.Arrays(host), 0, layout, part, count); err != nil {
			return err
		}
		if err := b.AddHost(ctx, host, 0, count); err != nil {
			return err
		}
	}
	return nil
}

func decodeOnHost(ctx context.Context, arrays []geom.Array, at int, layout *record.Layout, records io.ReaderAt, rows int) error {
	return inStretches(ctx, rows, max(1, readBytes/layout.Stride), func(start, end int) error {
		stored, spare := takeSpare((end - start) * layout.Stride)
		defer putSpare(spare)
		if err := readFull(records, stored, start*layout.Stride); err != nil {
			return err
		}
		layout.Decode(arrays, at+start, stored)
		return nil
	})
}

func recordsAtOnce(d *gpu.Device, stride int) int {
	return max(1, int(min(recordBytes, d.Budget()/recordShare, d.Limits.BindingBytes))/stride)
}

func (c *Cloud) eachSlot(layout *record.Layout, holds func(s record.Slot, column record.Type) bool) bool {
	return !slices.ContainsFunc(layout.Slots, func(s record.Slot) bool { return !holds(s, c.Columns[s.Array].Type) })
}

// ReadRecords fills to from the start of records, on all cores.
func ReadRecords(ctx context.Context, records io.ReaderAt, to []byte) error {
	return inStretches(ctx, len(to), readBytes, func(start, end int) error { return readFull(records, to[start:end], start) })
}

func readFull(records io.ReaderAt, to []byte, offset int) error {
	if n, err := records.ReadAt(to, int64(offset)); n < len(to) {
		return err
	}
	return nil
}

// inStretches is parallel.For for work that can fail.
func inStretches(ctx context.Context, n, size int, work func(start, end int) error) error {
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if parallel.For(working, n, size, func(_, start, end int) {
		if err := work(start, end); err != nil {
			stop(err)
		}
	}) != nil {
		return cmp.Or(ctx.Err(), context.Cause(working))
	}
	return nil
}
