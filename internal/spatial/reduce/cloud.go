package reduce

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Reducer turns a column into one that has a row for each group.
type Reducer func(ctx context.Context, g Groups, c *device.Column) (*device.Column, error)

// Cloud returns a row for each group, with every column. ReducerOf says how, by the column's number.
// A reducer must make of equal integers that integer, since on cpu it is not asked about a column of those.
func Cloud(ctx context.Context, g Groups, c *device.Cloud, reducerOf func(array int) Reducer) (*device.Cloud, error) {
	var columns []*device.Column
	for i, column := range c.Columns {
		reduced, err := device.EmptyColumn(c.Device, column.Type, g.Len()), error(nil)
		if isUniform(column) {
			reduced = repeated(column, g.Len())
		} else if column.Width > 0 {
			reduced, err = reducerOf(i)(ctx, g, column)
		}
		if err != nil {
			for _, done := range columns {
				done.Close()
			}
			return nil, err
		}
		columns = append(columns, reduced)
	}
	return device.NewCloud(c.Schema, g.Len(), columns), nil
}

// From takes each group's values from the given row.
func From(rows *device.Array[uint32]) Reducer {
	return func(ctx context.Context, _ Groups, c *device.Column) (*device.Column, error) {
		return c.Select(ctx, rows)
	}
}

// Means takes the Mean. Column says what zeroNaNs means.
func Means(zeroNaNs bool) Reducer {
	return func(ctx context.Context, g Groups, c *device.Column) (*device.Column, error) {
		if g.onCPU() && c.Type.Size() < 4 {
			return narrowMeansCPU(ctx, g, c)
		}
		return inWords(ctx, c, func(w words) (*device.Column, error) { return w.mean(ctx, g, zeroNaNs) })
	}
}

// Maxima takes the Max.
func Maxima(ctx context.Context, g Groups, c *device.Column) (*device.Column, error) {
	return inWords(ctx, c, func(w words) (*device.Column, error) { return w.max(ctx, g) })
}

// MajorityRows is Majority for a column of any type.
func MajorityRows(ctx context.Context, g Groups, c *device.Column) (*device.Array[uint32], error) {
	if isUniform(c) {
		return g.FirstRows(ctx)
	}
	if g.onCPU() && c.RowBytes() == 1 {
		return byteMajorityCPU(ctx, g, c.Bytes)
	}
	return withWords(ctx, c, func(w words) (*device.Array[uint32], error) { return w.majority(ctx, g, labelBits(c)) })
}

// Majorities takes the most common row.
func Majorities(ctx context.Context, g Groups, c *device.Column) (*device.Column, error) {
	rows, err := MajorityRows(ctx, g, c)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return c.Select(ctx, rows)
}

// labelBits returns how many low bits of a column's words can differ.
func labelBits(c *device.Column) int { return min(32, 8*c.Type.Size()) }

// SumsOf is Sums for a column of any type.
func SumsOf(ctx context.Context, g Groups, c *device.Column, zeroNaNs bool) ([]Sum, error) {
	return withWords(ctx, c, func(w words) ([]Sum, error) { return w.sums(ctx, g, zeroNaNs) })
}

// MeansOf returns the means of the sums of count values each, as a slice of the type t.
func MeansOf(sums []Sum, count uint32, t record.Type) any {
	wide := t
	if t.Size() < 4 {
		wide = record.Int32
	}
	means := t.Make(len(sums))
	record.Column{Type: wide}.Decode(means, 0, 1, wordsOf(device.EmptyColumn(new(device.Device), wide, 0)).meansOf(sums, count), wide.Size(), len(sums))
	return means
}

// words is a Column of any type.
type words interface {
	mean(ctx context.Context, g Groups, zeroNaNs bool) (*device.Column, error)
	max(ctx context.Context, g Groups) (*device.Column, error)
	majority(ctx context.Context, g Groups, bits int) (*device.Array[uint32], error)
	sums(ctx context.Context, g Groups, zeroNaNs bool) ([]Sum, error)
	votes(ctx context.Context, g Groups, bits int) ([]uint32, error)
	present(ctx context.Context, g Groups, mark *float64) (Groups, int, error)
	meansOf(sums []Sum, count uint32) []byte
}

func wordsOf(c *device.Column) words {
	switch c.Type {
	case record.Float32:
		return columnOf[float32](c)
	case record.Float64:
		return columnOf[float64](c)
	case record.Int32:
		return columnOf[int32](c)
	case record.Uint32:
		return columnOf[uint32](c)
	case record.Int64:
		return columnOf[int64](c)
	}
	return columnOf[uint64](c)
}

func columnOf[T gpu.Word](c *device.Column) Column[T] {
	return Column[T]{Array: device.Values[T](c), Width: c.Width}
}

// withWords lends work a column, widened if its values are smaller than a GPU's word.
func withWords[Result any](ctx context.Context, c *device.Column, work func(words) (Result, error)) (result Result, err error) {
	if c.Type.Size() < 4 {
		if c, err = c.Widened(ctx); err != nil {
			return result, err
		}
		defer c.Close()
	}
	return work(wordsOf(c))
}

// inWords is withWords for a result of the column's own type.
func inWords(ctx context.Context, c *device.Column, work func(words) (*device.Column, error)) (*device.Column, error) {
	wide, err := withWords(ctx, c, work)
	if err != nil || wide.Type == c.Type {
		return wide, err
	}
	defer wide.Close()
	return wide.Narrowed(ctx, c.Type)
}

func (c Column[T]) asColumn(reduced *device.Array[T], err error) (*device.Column, error) {
	if err != nil {
		return nil, err
	}
	return device.ColumnOf(reduced, c.Width), nil
}

func (c Column[T]) mean(ctx context.Context, g Groups, zeroNaNs bool) (*device.Column, error) {
	c.ZeroNaNs = zeroNaNs
	return c.asColumn(Mean(ctx, g, c))
}

func (c Column[T]) max(ctx context.Context, g Groups) (*device.Column, error) {
	return c.asColumn(Max(ctx, g, c))
}

func (c Column[T]) majority(ctx context.Context, g Groups, bits int) (*device.Array[uint32], error) {
	return Majority(ctx, g, c, bits)
}

func (c Column[T]) sums(ctx context.Context, g Groups, zeroNaNs bool) ([]Sum, error) {
	c.ZeroNaNs = zeroNaNs
	return Sums(ctx, g, c)
}

func (c Column[T]) votes(ctx context.Context, g Groups, bits int) ([]uint32, error) {
	return Votes(ctx, g, c, bits)
}

func (Column[T]) meansOf(sums []Sum, count uint32) []byte {
	means := make([]T, len(sums))
	for i := range sums {
		means[i] = MeanOf[T](&sums[i], count)
	}
	return device.Reinterpret[byte](means)
}
