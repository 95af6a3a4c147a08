// Package table turns rows of fixed-size binary records into the pieces of a cloud.
// A format only says where its columns lie and supplies the rows, from a file, a decompressor or parsed text.
package table

import (
	"context"
	"io"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// MaxRowBytes limits the stored size of one point with its attributes.
	MaxRowBytes = 1 << 20
	// pieceBytes of stored rows make a piece, which then stays in the processor's cache while it is decoded.
	pieceBytes = 1 << 20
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

// Table is a cloud in a file. Its columns lie in one or more parts, each a sequence of rows of one size.
type Table struct {
	Rows int
	// Strides holds the bytes in a row of each part.
	Strides []int
	// Start begins a pass. Several passes may run at once.
	Start func(context.Context) (Pass, error)

	Points []record.Column
	// Colors is red, green and blue, or nothing.
	Colors       []record.Column
	Attributes   []Field
	RowSplits    []int64
	Frame        geom.Frame
	Georeference *geom.Georeference

	// Triangles is nil if the file has no faces. It is given the table's points.
	Triangles func(ctx context.Context, vertices *geom.Cloud) ([]uint32, error)
	// IsMesh marks a file that stays a mesh even if it has no faces.
	IsMesh bool
	// Grid is nil unless the file is a saved voxel grid.
	Grid *Grid

	white atomic.Uint32 // the stored value of full brightness; 0 until it is known
}

// Len returns the number of points.
func (t *Table) Len() int { return t.Rows }

// Pieces makes a Table a geom.Source.
func (t *Table) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		white, err := t.findWhite(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		decode := t.newDecoder(white)
		for rows, err := range t.blocks(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(decode(rows), nil) {
				return
			}
		}
	}
}

// PointsOnly returns a table of t's coordinates alone.
func (t *Table) PointsOnly() *Table {
	return &Table{Rows: t.Rows, Strides: t.Strides, Start: t.Start, Points: t.Points, Grid: t.Grid}
}

// newDecoder returns a function that decodes each block into the same storage.
func (t *Table) newDecoder(white float32) func(block) *geom.Cloud {
	capacity := t.pieceRows()
	points := Field{Shape: []int{len(t.Points)}, Columns: t.Points}
	pointType := record.Float64
	if stored := points.decodedType(); stored == record.Float32 || stored == record.Float16 {
		pointType = record.Float32
	}
	pointStorage := pointType.Make(capacity * len(t.Points))
	colorStorage := make([]float32, capacity*len(t.Colors))
	attributeStorage := make([]any, len(t.Attributes))
	for i, field := range t.Attributes {
		attributeStorage[i] = field.decodedType().Make(capacity * len(field.Columns))
	}
	rowSplits := t.RowSplits
	return func(rows block) *geom.Cloud {
		piece := &geom.Cloud{Points: rows.array(points, pointStorage), RowSplits: slices.Clone(rowSplits), Frame: t.Frame, Georeference: t.Georeference}
		rowSplits = nil
		if len(t.Colors) > 0 {
			piece.Colors = colorStorage[:3*rows.rows]
			rows.decode(piece.Colors, t.Colors)
			normalizeColors(piece.Colors, white)
		}
		for i, field := range t.Attributes {
			piece.Attributes = append(piece.Attributes, geom.NamedArray{Name: field.Name, Array: rows.array(field, attributeStorage[i])})
		}
		return piece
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

// blocks makes one pass. It yields at least one block, and the last only if the rest of the file is sound.
func (t *Table) blocks(ctx context.Context) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		pass, err := t.Start(ctx)
		if err != nil {
			yield(block{}, err)
			return
		}
		rows := block{rows: t.pieceRows(), strides: t.Strides}
		for _, stride := range t.Strides {
			storage := blockStorage.Get().(*[]byte)
			defer blockStorage.Put(storage)
			*storage = append((*storage)[:0], make([]byte, rows.rows*stride)...)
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
