// Package table turns rows of fixed-size binary records into the pieces of a cloud.
// A format only says where its columns lie and supplies the rows, from a file, a decompressor or parsed text.
package table

import (
	"context"
	"fmt"
	"io"
	"iter"
	"math"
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

// Table is a cloud in a file. Its columns lie in one or more parts, each a sequence of rows of one size.
type Table struct {
	Rows int
	// Strides holds the bytes in a row of each part.
	Strides []int
	// Start begins a pass. Several passes may run at once.
	Start func(context.Context) (Pass, error)
	// Records, if set, is the first part, whose rows lie in the file as they are.
	// CheckRest, if set, then checks what follows them, as a pass's Finish does.
	Records   io.ReaderAt
	CheckRest func(context.Context) error
	// Parts is set for a table in memory. It returns all rows of each part, which must not be changed.
	Parts func() ([][]byte, error)
	// Compressed marks a table of one part whose rows cost more to decode again than to keep.
	Compressed bool
	// StartIn begins a Compressed table's pass over some spans. ChunkStarts returns up to so many rows at which that is cheap.
	StartIn     func([]record.Span) Pass
	ChunkStarts func(most int) []int
	// Claim and Octree, if set, say where the points lie. Octree fails if it does not describe them; they may still be read.
	Claim  *Claim
	Octree func() (*record.Octree, error)

	Points []record.Column
	// Colors is red, green and blue, or nothing.
	Colors []record.Column
	// Uncolored, if only some rows have colours, is a byte that is 1 in the others. Such a table has no Records.
	Uncolored    []record.Column
	Attributes   []Field
	RowSplits    []int64
	Frame        geom.Frame
	Georeference *geom.Georeference
	Viewpoint    *geom.Viewpoint
	// Width and Height are those of an organised cloud.
	Width, Height int
	// ColorBits, Averaged and Omitted are as in a geom.Cloud. Without ColorBits, the colours' values decide.
	ColorBits int
	Averaged  bool
	Omitted   []string
	// FindsColorDepth says that the colours' values decide the Georeference's EightBitColor.
	FindsColorDepth bool

	// Triangles is nil if the file has no faces. It is given the table's points.
	Triangles func(ctx context.Context, vertices *geom.Cloud) ([]uint32, error)
	// Loose, if set, lists the vertices that the file shows as points beside its faces.
	Loose func(ctx context.Context) ([]uint32, error)
	// IsMesh marks a file that stays a mesh even if it has no faces.
	IsMesh bool
	// Grid is nil unless the file is a saved voxel grid.
	Grid *Grid
	// Warnings are what opening, or reading the triangles, found amiss. Each follows the file's name in a sentence.
	Warnings []string

	// harmonic says that the colours are the constant terms of spherical harmonics, as those of Gaussian splats are.
	harmonic bool
	warning  sync.Mutex           // guards Warnings
	white    atomic.Uint32        // the stored value of full brightness; 0 until it is known
	kept     atomic.Pointer[Pass] // a pass from the first row, which the search for white has left
}

// Warnf adds a warning, such as "holds 6 more points than its header counts", unless the table has it.
func (t *Table) Warnf(format string, args ...any) {
	t.warning.Lock()
	defer t.warning.Unlock()
	if words := fmt.Sprintf(format, args...); !slices.Contains(t.Warnings, words) {
		t.Warnings = append(t.Warnings, words)
	}
}

// WarningsSoFar may be called while triangles are read.
func (t *Table) WarningsSoFar() []string {
	t.warning.Lock()
	defer t.warning.Unlock()
	return slices.Clone(t.Warnings)
}

// Len returns the number of points.
func (t *Table) Len() int { return t.Rows }

// AllArrays is an end that leaves out none of a cloud's arrays.
const AllArrays = math.MaxInt

// Pieces makes a Table a geom.Source.
func (t *Table) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return t.PiecesBelow(ctx, AllArrays)
}

// PiecesBelow yields the points, and those of the other arrays that are numbered below end.
func (t *Table) PiecesBelow(ctx context.Context, end int) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		white, err := float32(1), error(nil)
		if end > record.Colors {
			white, err = t.findWhite(ctx)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		decode := t.newDecoder(end, t.pieceRows(), white)
		for rows, err := range t.blocks(ctx, t.pieceRows()) {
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

// Schema returns a cloud without points that is described like the first piece, but for the depth of its colours.
func (t *Table) Schema() *geom.Cloud { return t.newDecoder(AllArrays, 0, 1)(block{}) }

// SchemaWithColorDepth is described just like the first piece, which may take a pass over the colours.
func (t *Table) SchemaWithColorDepth(ctx context.Context) (*geom.Cloud, error) {
	white, err := t.findWhite(ctx)
	return t.newDecoder(AllArrays, 0, white)(block{}), err
}

// fields lists the points, and the other arrays that are numbered below end, by those numbers.
func (t *Table) fields(end int) []Field {
	all := append([]Field{{Shape: []int{len(t.Points)}, Columns: t.Points}, {Columns: t.Colors}}, t.Attributes...)
	return all[:min(max(end, record.Colors), len(all))]
}

// newDecoder returns a function that decodes each block, of up to capacity rows, into the same storage.
func (t *Table) newDecoder(end, capacity int, white float32) func(block) *geom.Cloud {
	fields := t.fields(end)
	storage := make([]any, len(fields))
	for i, field := range fields {
		element := record.Float32
		if i != record.Colors {
			element = field.decodedType()
		}
		if i == record.Points && element != record.Float32 && element != record.Float16 {
			element = record.Float64
		}
		storage[i] = element.Make(capacity * len(field.Columns))
	}
	uncolored := make([]uint8, capacity*len(t.Uncolored))
	rowSplits, reference := t.RowSplits, t.Georeference
	if t.FindsColorDepth && t.Rows > 0 && t.colorBits(white) == 8 {
		reference = new(*reference)
		reference.EightBitColor = true
	}
	return func(rows block) *geom.Cloud {
		piece := &geom.Cloud{
			RowSplits: slices.Clone(rowSplits), Frame: t.Frame, Georeference: reference, Viewpoint: t.Viewpoint, Width: t.Width, Height: t.Height,
			ColorBits: t.colorBits(white), PartlyColored: t.Uncolored != nil, Averaged: t.Averaged, Omitted: t.Omitted,
		}
		rowSplits = nil
		for i, field := range fields {
			switch {
			case i == record.Points:
				piece.Points = rows.array(field, storage[i])
			case i != record.Colors:
				piece.Attributes = append(piece.Attributes, geom.NamedArray{
					Name: field.Name, Array: rows.array(field, storage[i]),
					Role: field.Role, NoData: field.NoData, Description: field.Description, Packing: field.Packing,
				})
			case len(field.Columns) > 0:
				piece.Colors = rows.array(field, storage[i]).Data.([]float32)
				if t.harmonic {
					evaluateHarmonics(piece.Colors)
				}
				normalizeColors(piece.Colors, white, t.Grid != nil)
				if t.Uncolored != nil {
					markUncolored(piece.Colors, rows.array(Field{Columns: t.Uncolored}, uncolored).Data.([]uint8))
				}
			}
		}
		return piece
	}
}
