package voxel

import (
	"context"
	"math"
	"reflect"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// column pools the colours or one attribute of a cloud: all at once, or piece by piece and then finish. Its values go
// to the device and back by themselves, so that a cloud's attributes need not fit there together.
type column interface {
	pool(ctx context.Context, p *pooling, values any) (any, error)
	merge(ctx context.Context, p *pooledPiece, values any) error
	finish(ctx context.Context, t *outofcore.Table) (any, error)
}

func columnFor(attribute geom.NamedArray, mode PoolMode) column {
	if reduce.IsID(attribute) && mode != PoolNearest {
		mode = PoolMajority
	}
	width, areMeanNormals := outofcore.Width(attribute.Shape), attribute.Name == "normals" && mode == PoolMean
	switch attribute.Data.(type) {
	case []float32:
		return floatColumn[float32](width, mode, areMeanNormals)
	case []float64:
		return floatColumn[float64](width, mode, areMeanNormals)
	case []bool:
		return newColumn(width, mode, 1, eachBy(oneIf), eachBy(func(value int32) bool { return value != 0 }))
	case []int8:
		return narrowColumn[int8](width, mode)
	case []uint8:
		return narrowColumn[uint8](width, mode)
	case []int16:
		return narrowColumn[int16](width, mode)
	case []uint16:
		return narrowColumn[uint16](width, mode)
	case []int32:
		return wordColumn[int32](width, mode)
	case []uint32:
		return wordColumn[uint32](width, mode)
	case []int64:
		return wordColumn[int64](width, mode)
	}
	return wordColumn[uint64](width, mode)
}

func wordColumn[T gpu.Word](width int, mode PoolMode) *typedColumn[T, T] {
	same := func(values []T) []T { return values }
	return newColumn(width, mode, 32, same, same)
}

// floatColumn can count a row that has a NaN as zeros, which Open3D does for normals that could not be estimated.
func floatColumn[T prim.Float](width int, mode PoolMode, zeroNaNs bool) column {
	c, isNaN := wordColumn[T](width, mode), func(value T) bool { return math.IsNaN(float64(value)) }
	c.toWords = func(values []T) []T {
		if zeroNaNs && slices.ContainsFunc(values, isNaN) {
			values = slices.Clone(values)
			for row := range slices.Chunk(values, width) {
				if slices.ContainsFunc(row, isNaN) {
					clear(row)
				}
			}
		}
		return values
	}
	return c
}

// narrowColumn is for integers that are smaller than a device's word.
func narrowColumn[S int8 | uint8 | int16 | uint16](width int, mode PoolMode) column {
	return newColumn(width, mode, reflect.TypeFor[S]().Bits(), eachBy(func(value S) int32 { return int32(value) }), eachBy(func(value int32) S { return S(value) }))
}

func eachBy[From, To any](convert func(From) To) func([]From) []To {
	return func(values []From) []To {
		converted := make([]To, len(values))
		for i, value := range values {
			converted[i] = convert(value)
		}
		return converted
	}
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// typedColumn holds values that are stored as S, and that a device takes as T, with so many low bits that differ.
type typedColumn[S any, T gpu.Word] struct {
	width, bits int
	mode        PoolMode
	toWords     func([]S) []T
	fromWords   func([]T) []S

	// The mode says which of these gathers the pieces.
	means  *outofcore.Means[T]
	tally  *outofcore.Tally[S]
	chosen *outofcore.Column[T]
}

func newColumn[S any, T gpu.Word](width int, mode PoolMode, bits int, toWords func([]S) []T, fromWords func([]T) []S) *typedColumn[S, T] {
	return &typedColumn[S, T]{width, bits, mode, toWords, fromWords, outofcore.NewMeans[T](width), outofcore.NewTally[S](width), outofcore.NewColumn[T](width)}
}

func (c *typedColumn[S, T]) lend(ctx context.Context, p *pooling, values any) (reduce.Column[T], error) {
	array, err := device.Lend(ctx, p.coords.Device, c.toWords(values.([]S)))
	return reduce.Column[T]{Array: array, Width: c.width}, err
}

func (c *typedColumn[S, T]) pool(ctx context.Context, p *pooling, values any) (any, error) {
	words, err := c.lend(ctx, p, values)
	if err != nil {
		return nil, err
	}
	defer words.Close()
	pooled, err := c.reduce(ctx, p, words)
	return c.fromWords(pooled), err
}

func (c *typedColumn[S, T]) reduce(ctx context.Context, p *pooling, words reduce.Column[T]) ([]T, error) {
	pooled, err := poolColumn(ctx, p, words, c.mode, c.bits)
	if err != nil {
		return nil, err
	}
	return pooled.Take(ctx)
}

func (c *typedColumn[S, T]) merge(ctx context.Context, p *pooledPiece, values any) error {
	words, err := c.lend(ctx, p.pooling, values)
	if err != nil {
		return err
	}
	defer words.Close()
	if c.mode != PoolMajority {
		return c.mergeWords(ctx, p, words)
	}
	votes, err := reduce.Votes(ctx, p.groups(), words, c.bits)
	if err != nil {
		return err
	}
	voxels, err := p.pointVoxels()
	if err != nil {
		return err
	}
	return c.tally.Merge(ctx, p.piece, values.([]S), voxels, votes)
}

func (c *typedColumn[S, T]) mergeWords(ctx context.Context, p *pooledPiece, words reduce.Column[T]) error {
	if c.mode == PoolMean {
		sums, err := reduce.Sums(ctx, p.groups(), words)
		if err != nil {
			return err
		}
		return c.means.Merge(ctx, p.piece, sums)
	}
	pooled, err := c.reduce(ctx, p.pooling, words)
	if err != nil {
		return err
	}
	return c.chosen.Merge(ctx, p.piece, pooled, func(voxel int, kept, next []T) {
		for channel, value := range next {
			if (c.mode == PoolMax && reduce.Exceeds(value, kept[channel])) || (c.mode == PoolNearest && p.nearer[voxel]) {
				kept[channel] = value
			}
		}
	})
}

func (c *typedColumn[S, T]) finish(ctx context.Context, t *outofcore.Table) (any, error) {
	finish := c.chosen.Finish
	switch c.mode {
	case PoolMajority:
		return c.tally.Finish(ctx, t)
	case PoolMean:
		finish = c.means.Finish
	default:
	}
	words, err := finish(ctx, t)
	return c.fromWords(words), err
}
