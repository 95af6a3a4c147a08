package outofcore

import "context"

// Column holds a row of values for each voxel of a table.
type Column[T any] struct{ rows rows[T] }

// NewColumn returns an empty column.
func NewColumn[T any](width int) *Column[T] { return &Column[T]{newRows[T](width)} }

// Merge takes a row for each voxel of a piece. That of a new voxel is kept, and any other is given to merge, which is
// called from many goroutines.
func (c *Column[T]) Merge(ctx context.Context, p *Piece, values []T, merge func(voxel int, kept, next []T)) error {
	c.rows.grow(p.table.Len())
	return each(ctx, p.slots, func(voxel int, slot uint32) {
		if kept, next := c.rows.at(slot), values[voxel*c.rows.width:][:c.rows.width]; slot < p.known {
			merge(voxel, kept, next)
		} else {
			copy(kept, next)
		}
	})
}

// Finish returns the rows, and frees the column.
func (c *Column[T]) Finish(ctx context.Context, t *Table) ([]T, error) {
	return c.rows.inOrder(ctx, t.order)
}
