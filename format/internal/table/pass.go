package table

import (
	"context"
	"io"
	"iter"
	"slices"
	"sync"
)

// Fill fills all of its argument with the next whole rows.
type Fill func(rows []byte) error

// FillFrom returns a Fill that reads r, and takes an early end for truncation.
func FillFrom(r io.Reader) Fill {
	return func(rows []byte) error {
		_, err := io.ReadFull(r, rows)
		return EndIsTruncation(err)
	}
}

// Pass is one reading of a table, from its first row.
type Pass struct {
	Parts []Fill
	// Batch is set for a Compressed table. It hands over the next rows without a copy, until they are released.
	Batch func() (rows []byte, release func(), err error)
	// Finish, if set, checks whatever follows the last row.
	Finish func() error
}

// StartAt returns a Table.Start for parts whose rows are stored as they are.
func StartAt(parts ...*io.SectionReader) func(context.Context) (Pass, error) {
	return func(context.Context) (pass Pass, err error) {
		for _, part := range parts {
			pass.Parts = append(pass.Parts, FillFrom(io.NewSectionReader(part, 0, part.Size())))
		}
		return pass, nil
	}
}

func (t *Table) pieceRows() int {
	rowBytes := 0
	for _, stride := range t.Strides {
		rowBytes += stride
	}
	return min(t.Rows, max(1, pieceBytes/rowBytes))
}

// blockStorage serves one pass after another, since a batch makes thousands.
var blockStorage = sync.Pool{New: func() any { return new([]byte) }}

// borrow returns so many bytes of blockStorage, which may hold anything.
func borrow(size int) *[]byte {
	storage := blockStorage.Get().(*[]byte)
	*storage = slices.Grow((*storage)[:0], size)[:size]
	return storage
}

// begin takes the pass that is kept, or else starts one.
func (t *Table) begin(ctx context.Context) (Pass, error) {
	if kept := t.kept.Swap(nil); kept != nil {
		return *kept, nil
	}
	return t.Start(ctx)
}

// blocks makes one pass, so many rows at a time.
func (t *Table) blocks(ctx context.Context, size int) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		if pass, err := t.begin(ctx); err != nil {
			yield(block{}, err)
		} else {
			t.blocksOf(ctx, pass, size)(yield)
		}
	}
}

// blocksOf yields at least one block, and the last only if the rest of the file is sound.
func (t *Table) blocksOf(ctx context.Context, pass Pass, size int) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		rows := block{rows: size, strides: t.Strides}
		for _, stride := range t.Strides {
			storage := borrow(size * stride)
			defer blockStorage.Put(storage)
			clear(*storage)
			rows.parts = append(rows.parts, *storage)
		}
		for left := t.Rows; ; {
			rows.rows = min(rows.rows, left)
			left -= rows.rows
			err := rows.fill(ctx, pass)
			if err == nil && left == 0 && pass.Finish != nil {
				err = pass.Finish()
			}
			if !yield(rows, err) || err != nil || left == 0 {
				return
			}
		}
	}
}

func (b block) fill(ctx context.Context, pass Pass) error {
	for i, fill := range pass.Parts {
		b.parts[i] = b.parts[i][:b.rows*b.strides[i]]
		if err := fill(b.parts[i]); err != nil {
			return err
		}
	}
	return ctx.Err()
}
