package device

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Cloud is points with all their colours and attributes on a device. An operation names only the columns that it
// reads. Select and With, and reduce.Cloud, carry the others.
type Cloud struct {
	Device *Device
	Len    int
	// Schema describes the columns and the cloud, and has no points.
	Schema *geom.Cloud
	// Columns are numbered as record.Arrays numbers them.
	Columns []*Column

	closed atomic.Bool
}

// Check3D reports points that do not lie in space.
func Check3D(cloud *geom.Cloud) error {
	if cloud.Dims() != 3 {
		return fmt.Errorf("the points have shape %v; it must be [N,3]", cloud.Points.Shape)
	}
	return nil
}

// CheckSource reports a source that is nil, or a nil pointer.
func CheckSource(src geom.Source) error {
	if value := reflect.ValueOf(src); src == nil || (value.Kind() == reflect.Pointer && value.IsNil()) {
		return errors.New("the source of points is nil")
	}
	return nil
}

// LendCloud puts a valid cloud on a device. The cpu device shares its memory, which must not change while that is in use.
func LendCloud(ctx context.Context, dev *Device, host *geom.Cloud) (*Cloud, error) {
	if err := errors.Join(dev.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	if dev.GPU != nil {
		return Build(ctx, dev, record.Make(host, 0), host.Len(), func(b *Builder) error { return b.AddHost(ctx, host, 0, host.Len()) })
	}
	return OnHost(dev, host), nil
}

// OnHost is LendCloud for the cpu device.
func OnHost(dev *Device, host *geom.Cloud) *Cloud {
	c := &Cloud{Device: dev, Len: host.Len(), Schema: record.Make(host, 0)}
	for _, array := range record.Arrays(host) {
		c.Columns = append(c.Columns, &Column{
			Device: dev, Type: record.ElementType(array.Data), Len: c.Len, Width: record.Width(array.Shape), Bytes: record.Bytes(array.Data),
			isLent: true,
		})
	}
	return c
}

// NewCloud takes over columns of so many rows as a cloud.
func NewCloud(schema *geom.Cloud, rows int, columns []*Column) *Cloud {
	return &Cloud{Device: columns[record.Points].Device, Len: rows, Schema: schema, Columns: columns}
}

// Check reports a cloud that can no longer be used.
func (c *Cloud) Check() error {
	switch {
	case c == nil:
		return errors.New("the cloud is nil, or was not put on a device")
	case c.closed.Load():
		return fmt.Errorf("the cloud is %w", gpu.ErrClosed)
	}
	return c.Device.Check()
}

// Single returns the coordinates if they are float32, and else nil.
func (c *Cloud) Single() *Array[float32] { return Values[float32](c.Columns[record.Points]) }

// Double returns the coordinates if they are float64, and else nil.
func (c *Cloud) Double() *Array[float64] { return Values[float64](c.Columns[record.Points]) }

// Colors returns nil if there are none.
func (c *Cloud) Colors() *Array[float32] {
	if !c.Schema.HasColor() {
		return nil
	}
	return Values[float32](c.Columns[record.Colors])
}

// Bounds returns, for each axis, the interval of the finite points; nil if there are none.
func (c *Cloud) Bounds(ctx context.Context) ([]prim.Interval, error) {
	if single := c.Single(); single != nil {
		return Bounds(ctx, single, c.Schema.Dims())
	}
	return Bounds(ctx, c.Double(), c.Schema.Dims())
}

// Select returns the given rows of every column.
func (c *Cloud) Select(ctx context.Context, rows *Array[uint32]) (*Cloud, error) {
	columns, err := selectRows(ctx, c.Columns, rows)
	if err != nil {
		return nil, err
	}
	return NewCloud(c.Schema, rows.Len, columns), nil
}

// With returns a cloud of another schema that shares c's columns, except for those that are given by their number.
// It takes these over; they replace c's or follow them. Columns that the schema lacks are left out.
func (c *Cloud) With(schema *geom.Cloud, given map[int]*Column) *Cloud {
	var columns []*Column
	for i, array := range record.Arrays(schema) {
		switch column := given[i]; {
		case column != nil:
			columns = append(columns, column)
		case record.Width(array.Shape) == 0:
			columns = append(columns, EmptyColumn(c.Device, record.ElementType(array.Data), c.Len))
		default:
			columns = append(columns, c.Columns[i].Share())
		}
	}
	return NewCloud(schema, c.Len, columns)
}

// Share returns the same cloud for a further owner.
func (c *Cloud) Share() *Cloud { return c.With(c.Schema, nil) }

// Slice returns so many rows, from the first given.
func (c *Cloud) Slice(ctx context.Context, first, rows int) (*Cloud, error) {
	if rows == c.Len {
		return c.Share(), nil
	}
	if c.Device.GPU != nil {
		return Build(ctx, c.Device, c.Schema, rows, func(b *Builder) error { return b.AddCloud(ctx, c, first, rows) })
	}
	var columns []*Column
	for _, whole := range c.Columns {
		bytes := whole.Bytes[first*whole.RowBytes():][:rows*whole.RowBytes()]
		columns = append(columns, &Column{Device: c.Device, Type: whole.Type, Len: rows, Width: whole.Width, Bytes: bytes, whole: whole.Share(), isLent: whole.isLent})
	}
	return NewCloud(c.Schema, rows, columns), nil
}

// Own returns the cloud for a further owner, with a copy of the memory that OnHost has only lent it, or that is a
// Slice of a larger cloud's.
func (c *Cloud) Own() *Cloud {
	copies := map[int]*Column{}
	for i, lent := range c.Columns {
		if lent.isLent || lent.whole != nil {
			copies[i] = NewHostColumn(c.Device, lent.Type, lent.Len, lent.Width)
			parallel.Copy(copies[i].Bytes, lent.Bytes)
		}
	}
	return c.With(c.Schema, copies)
}

// Read returns a copy of the cloud on the host.
func (c *Cloud) Read(ctx context.Context) (*geom.Cloud, error) {
	if err := errors.Join(c.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	host := record.Make(c.Schema, c.Len)
	if err := c.ReadInto(ctx, host, 0); err != nil {
		return nil, err
	}
	return host, nil
}

// ReadRows copies the given rows to those of a cloud on the host, from the row at on.
func (c *Cloud) ReadRows(ctx context.Context, rows []uint32, host *geom.Cloud, at int) error {
	if len(rows) == 0 {
		return nil
	}
	listed, err := Lend(ctx, c.Device, rows)
	if err != nil {
		return err
	}
	defer listed.Close()
	selected, err := c.Select(ctx, listed)
	if err != nil {
		return err
	}
	defer selected.Close()
	return selected.ReadInto(ctx, host, at)
}

// ReadInto copies the cloud to the rows of one on the host, from the given row on.
func (c *Cloud) ReadInto(ctx context.Context, host *geom.Cloud, row int) error {
	var readbacks []gpu.Readback
	for i, array := range record.Arrays(host) {
		column := c.Columns[i]
		to := record.Bytes(array.Data)[row*column.RowBytes():][:c.Len*column.RowBytes()]
		if c.Device.GPU == nil {
			parallel.Copy(to, column.Bytes[:len(to)])
		} else if len(to) > 0 {
			readbacks = append(readbacks, gpu.BytesInto(to, column.Buffer))
		}
	}
	if c.Device.GPU == nil {
		return ctx.Err()
	}
	return c.Device.GPU.Run(ctx, func(j *gpu.Job) error { return j.Read(readbacks...) })
}

// View is Read, except that on cpu the result is the cloud's own memory, to read until the cloud is closed.
func (c *Cloud) View(ctx context.Context) (*geom.Cloud, error) {
	if c.Device.GPU != nil {
		return c.Read(ctx)
	}
	return record.WithArrays(c.Schema, c.Len, func(i int, _ geom.Array) any { return c.Columns[i].Data() }), ctx.Err()
}

// Close frees the columns that no other cloud shares. A nil or closed cloud is left alone.
func (c *Cloud) Close() {
	if c != nil && !c.closed.Swap(true) {
		closeAll(c.Columns)
	}
}
