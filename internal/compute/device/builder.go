package device

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Builder fills a cloud's columns in order, from records, from the host, or from clouds on its own device.
// What it is given may have further arrays than it wants.
type Builder struct {
	cloud *Cloud
	room  int
}

// Build returns a cloud of the rows that fill adds, which are at most so many.
func Build(ctx context.Context, dev *Device, schema *geom.Cloud, rows int, fill func(*Builder) error) (*Cloud, error) {
	b, err := NewBuilder(ctx, dev, schema, rows)
	if err != nil {
		return nil, err
	}
	if err := fill(b); err != nil {
		b.Close()
		return nil, err
	}
	return b.Finish(), nil
}

// NewBuilder makes room for so many rows. Its caller calls Finish or Close.
func NewBuilder(ctx context.Context, dev *Device, schema *geom.Cloud, rows int) (*Builder, error) {
	if err := errors.Join(dev.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	c, arrays := &Cloud{Device: dev, Schema: schema}, record.Arrays(schema)
	for _, array := range arrays {
		if values := rows * record.Width(array.Shape); values > MaxElements {
			return nil, fmt.Errorf("%w: %d values, but an array holds at most %d; split the input", gpu.ErrTooLarge, values, MaxElements)
		}
	}
	if dev.GPU == nil {
		if err := record.Need(schema, rows).Check(dev.HostMemory); err != nil {
			return nil, err
		}
		for _, array := range arrays {
			c.Columns = append(c.Columns, NewHostColumn(dev, record.ElementType(array.Data), rows, record.Width(array.Shape)))
		}
	} else if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		for _, array := range arrays {
			t, width := record.ElementType(array.Data), record.Width(array.Shape)
			c.Columns = append(c.Columns, KeepColumn(j, dev, j.Zeros(rows*width*t.Size()), t, rows, width))
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return &Builder{c, rows}, nil
}

// Room returns how many more rows fit.
func (b *Builder) Room() int { return b.room - b.cloud.Len }

// Finish returns the cloud of the rows so far.
func (b *Builder) Finish() *Cloud {
	for _, column := range b.cloud.Columns {
		column.Len = b.cloud.Len
	}
	return b.cloud
}

// Close gives up the cloud. A nil builder is left alone.
func (b *Builder) Close() {
	if b != nil {
		b.cloud.Close()
	}
}

// take reserves rows, and returns the first of them.
func (b *Builder) take(rows int) (int, error) {
	if rows > b.Room() {
		return 0, errors.New("the source has more points than it counted")
	}
	b.cloud.Len += rows
	return b.cloud.Len - rows, nil
}

// AddRun adds so many rows of a run, from the first given.
func (b *Builder) AddRun(ctx context.Context, run record.Run, first, rows int) error {
	if run.Piece != nil {
		return b.AddHost(ctx, run.Piece, first, rows)
	}
	return b.addRecords(ctx, run.Layout, run.Records, first, rows)
}

// AddHost adds so many rows of a valid cloud on the host, from the first given.
func (b *Builder) AddHost(ctx context.Context, host *geom.Cloud, first, rows int) error {
	arrays := record.Arrays(host)
	parts := make([][]byte, len(b.cloud.Columns))
	for i, c := range b.cloud.Columns {
		if c.Width == 0 {
			continue
		}
		if i >= len(arrays) || record.ElementType(arrays[i].Data) != c.Type || record.Width(arrays[i].Shape) != c.Width {
			return errors.New("the pieces of a cloud differ in their types, colours or attributes")
		}
		parts[i] = record.Bytes(arrays[i].Data)[first*c.RowBytes():][:rows*c.RowBytes()]
	}
	at, err := b.take(rows)
	if err != nil {
		return err
	}
	if b.cloud.Device.GPU == nil {
		for i, c := range b.cloud.Columns {
			parallel.Copy(c.Bytes[at*c.RowBytes():], parts[i])
		}
		return ctx.Err()
	}
	return b.cloud.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		for i, c := range b.cloud.Columns {
			size := c.RowBytes()
			if at*size%4 == 0 {
				j.WriteBytes(c.Buffer, at*size, parts[i])
				continue
			}
			uploaded := j.Alloc(len(parts[i]))
			j.WriteBytes(uploaded, 0, parts[i])
			move{from: side{buffer: uploaded, stride: size}, to: side{c.Buffer, at, size, 0}, rows: rows}.bits(j, bitsParams{Bytes: uint32(size)})
			j.Free(uploaded)
		}
		return nil
	})
}

// AddCloud adds so many rows of a cloud on the builder's device, from the first given.
func (b *Builder) AddCloud(ctx context.Context, from *Cloud, first, rows int) error {
	if from.Device.GPU == nil {
		host, err := from.View(ctx)
		if err != nil {
			return err
		}
		return b.AddHost(ctx, host, first, rows)
	}
	at, err := b.take(rows)
	if err != nil {
		return err
	}
	return b.cloud.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		for i, c := range b.cloud.Columns {
			if c.Width == 0 {
				continue
			}
			size := c.RowBytes()
			move{from: side{from.Columns[i].Buffer, first, size, 0}, to: side{c.Buffer, at, size, 0}, rows: rows}.bits(j, bitsParams{Bytes: uint32(size)})
		}
		return nil
	})
}
