package outofcore

import (
	"context"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const blockSize = 1 << 13

// rows is a list of rows of one width. It lies in pages, so that growing neither copies it nor leaves garbage.
type rows[T any] struct {
	pages [][]T
	width int
	shift uint
}

func newRows[T any](width int) rows[T] {
	const pageBits = 16
	return rows[T]{width: width, shift: uint(max(0, pageBits-bits.Len(uint(width))))}
}

// grow makes room for n rows. New ones are zeros.
func (r *rows[T]) grow(n int) {
	for len(r.pages)<<r.shift < n {
		r.pages = append(r.pages, make([]T, r.width<<r.shift))
	}
}

func (r *rows[T]) at(row uint32) []T {
	return r.pages[row>>r.shift][int(row&(1<<r.shift-1))*r.width:][:r.width]
}

// inOrder returns the given rows, and frees all.
func (r *rows[T]) inOrder(ctx context.Context, order []uint32) ([]T, error) {
	values := make([]T, len(order)*r.width)
	err := each(ctx, order, func(i int, row uint32) { copy(values[i*r.width:], r.at(row)) })
	r.pages = nil
	return values, err
}

// each visits a list of slots on all cores.
func each(ctx context.Context, slots []uint32, visit func(i int, slot uint32)) error {
	return parallel.For(ctx, len(slots), blockSize, func(_, start, end int) {
		for i := start; i < end; i++ {
			visit(i, slots[i])
		}
	})
}

// inTurn visits the numbers below n in order, until ctx ends.
func inTurn(ctx context.Context, n int, visit func(i int)) error {
	for start := 0; start < n && ctx.Err() == nil; start += blockSize {
		for i := start; i < min(n, start+blockSize); i++ {
			visit(i)
		}
	}
	return ctx.Err()
}
