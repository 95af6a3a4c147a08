package device

import (
	"context"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Column is a row of values for each point of a cloud, packed in their stored type. It never changes once it is
// filled, so clouds share it.
type Column struct {
	Device     *Device
	Type       record.Type
	Len, Width int
	Bytes      []byte      // on cpu
	Buffer     *gpu.Buffer // on a GPU

	// owners counts those beyond the first.
	owners atomic.Int32
	// spare, if set, is the memory of Bytes, which serves another column once this one is closed.
	spare *[]uint64
	// whole, if set, is the column of whose Bytes these are a part.
	whole *Column
	// isLent says that Bytes are a caller's, who may change them later.
	isLent bool
}

// RowBytes returns the size of a row.
func (c *Column) RowBytes() int { return c.Width * c.Type.Size() }

// Data returns the values of a column on cpu, as a slice of their type.
func (c *Column) Data() any { return c.Type.Slice(c.Bytes[:c.Len*c.RowBytes()]) }

// Share returns the column for a further owner, who closes it too.
func (c *Column) Share() *Column {
	c.owners.Add(1)
	return c
}

// Close frees the column once all its owners have. A nil one is left alone.
func (c *Column) Close() {
	if c != nil && c.owners.Add(-1) == -1 {
		c.Buffer.Free()
		c.whole.Close()
		putSpare(c.spare)
	}
}

// NewHostColumn returns a column on cpu whose values may be anything, for a caller that sets them all.
func NewHostColumn(dev *Device, t record.Type, rows, width int) *Column {
	c := &Column{Device: dev, Type: t, Len: rows, Width: width}
	c.Bytes, c.spare = takeSpare(rows * c.RowBytes())
	return c
}

// EmptyColumn returns a column of rows without values, such as the colours of a cloud that has none.
func EmptyColumn(dev *Device, t record.Type, rows int) *Column {
	return &Column{Device: dev, Type: t, Len: rows}
}

// KeepColumn makes a job's buffer a column that outlives the job.
func KeepColumn(j *gpu.Job, dev *Device, buffer *gpu.Buffer, t record.Type, rows, width int) *Column {
	j.Keep(buffer)
	return &Column{Device: dev, Type: t, Len: rows, Width: width, Buffer: buffer}
}

// ColumnOf takes over an array of rows of some width.
func ColumnOf[T gpu.Word](a *Array[T], width int) *Column {
	return &Column{
		Device: a.Device, Type: record.ElementType([]T(nil)), Len: a.Len / width, Width: width,
		Bytes: Reinterpret[byte](a.Host), Buffer: a.Buffer,
	}
}

// Values returns a column's values as an array, or nil if they are of another type. Closing that array frees nothing,
// and it may be used for as long as the column.
func Values[T gpu.Word](c *Column) *Array[T] {
	if c.Type != record.ElementType([]T(nil)) {
		return nil
	}
	a := &Array[T]{Device: c.Device, Len: c.Len * c.Width, Buffer: c.Buffer, column: c}
	if c.Device.GPU == nil {
		a.Host = Reinterpret[T](c.Bytes)[:a.Len]
	}
	return a
}

// LendColumn puts packed rows on a device. The cpu device shares their memory.
func LendColumn(ctx context.Context, dev *Device, t record.Type, width int, rows []byte) (c *Column, err error) {
	count := len(rows) / (width * t.Size())
	if dev.GPU == nil {
		return &Column{Device: dev, Type: t, Len: count, Width: width, Bytes: rows, isLent: true}, ctx.Err()
	}
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		c = KeepColumn(j, dev, j.Alloc(len(rows)), t, count, width)
		j.WriteBytes(c.Buffer, 0, rows)
		return nil
	}); err != nil {
		return nil, err
	}
	return c, nil
}

// Read returns a copy of the column's memory.
func (c *Column) Read(ctx context.Context) ([]byte, error) {
	rows := record.Bytes(c.Type.Make(c.Len * c.Width))
	if c.Device.GPU == nil {
		parallel.Copy(rows, c.Bytes[:len(rows)])
		return rows, ctx.Err()
	}
	return rows, c.Device.GPU.Run(ctx, func(j *gpu.Job) error { return j.Read(gpu.BytesInto(rows, c.Buffer)) })
}

// Select returns the given rows of a column.
func (c *Column) Select(ctx context.Context, rows *Array[uint32]) (*Column, error) {
	selected, err := selectRows(ctx, []*Column{c}, rows)
	if err != nil {
		return nil, err
	}
	return selected[0], nil
}

// Widened returns a column of integers that are smaller than a GPU's word as int32.
func (c *Column) Widened(ctx context.Context) (*Column, error) { return c.as(ctx, record.Int32) }

// Narrowed undoes Widened.
func (c *Column) Narrowed(ctx context.Context, t record.Type) (*Column, error) { return c.as(ctx, t) }

func (c *Column) as(ctx context.Context, t record.Type) (made *Column, err error) {
	values := c.Len * c.Width
	if c.Device.GPU == nil {
		made = NewHostColumn(c.Device, t, c.Len, c.Width)
		data, size := made.Data(), c.Type.Size()
		return made, parallel.For(ctx, values, hostRows, func(_, start, end int) {
			record.Column{Type: c.Type}.Decode(data, start, 1, c.Bytes[start*size:], size, end-start)
		})
	}
	if err := c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		made = KeepColumn(j, c.Device, j.Zeros(values*t.Size()), t, c.Len, c.Width)
		m := move{from: side{buffer: c.Buffer, stride: c.Type.Size()}, to: side{buffer: made.Buffer, stride: t.Size()}, rows: values}
		m.bits(j, bitsParams{Bytes: uint32(min(t.Size(), c.Type.Size())), Signed: OneIf(c.Type.Kind() == 'i' && t == record.Int32)})
		return nil
	}); err != nil {
		return nil, err
	}
	return made, nil
}

func closeAll(columns []*Column) {
	for _, c := range columns {
		c.Close()
	}
}
