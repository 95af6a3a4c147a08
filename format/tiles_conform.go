package format

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/cast"
	"github.com/voxcast/voxcast/format/internal/las"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// conformed yields a file's runs with the types and the numbers that the union's arrays below end have.
func (u *union) conformed(ctx context.Context, file *File, end int, asPieces bool) iter.Seq2[record.Run, error] {
	return func(yield func(record.Run, error) bool) {
		ownEnd := end
		if end > record.FirstAttribute { // The file's attributes may lie in another order.
			ownEnd = table.AllArrays
		}
		own := file.shown(file.table.Schema())
		numbers := u.numbersOf(own, end)
		if asPieces || numbers == nil {
			for piece, err := range file.table.PiecesBelow(ctx, ownEnd) {
				if err != nil {
					yield(record.Run{}, inFile(file.name, err))
					return
				}
				if !yield(record.Run{Rows: piece.Len(), Piece: u.conform(file.shown(piece), end)}, nil) {
					return
				}
			}
			return
		}
		for run, err := range file.runs(ctx, ownEnd) {
			if run.Piece != nil {
				run.Piece = u.conform(run.Piece, end)
			} else if run.Layout != nil {
				run.Layout = renumbered(run.Layout, numbers).Only(end)
			}
			if !yield(run, err) {
				return
			}
		}
	}
}

// numbersOf returns the union's number for each of a file's arrays. It returns nil if a layout cannot give all those
// below end: if the file lacks one or has another no-data mark, or if its type changes from a byte, which may be some bits of one.
func (u *union) numbersOf(own *geom.Cloud, end int) []int {
	if end > record.Colors && u.like.HasColor() != own.HasColor() {
		return nil
	}
	numbers := append([]int{record.Points, record.Colors}, slices.Repeat([]int{end}, len(own.Attributes))...)
	for i, wanted := range u.attributesBelow(end) {
		at := indexOf(own, wanted.Name)
		if at < 0 || attribute.IsText(wanted) || hasOtherMark(own.Attributes[at], wanted) {
			return nil
		}
		if stored := record.ElementType(own.Attributes[at].Data); stored.Size() == 1 && stored != record.ElementType(wanted.Data) {
			return nil
		}
		numbers[record.FirstAttribute+at] = record.FirstAttribute + i
	}
	return numbers
}

func (u *union) attributesBelow(end int) []geom.NamedArray {
	return u.like.Attributes[:min(max(0, end-record.FirstAttribute), len(u.like.Attributes))]
}

func renumbered(layout *record.Layout, numbers []int) *record.Layout {
	made := &record.Layout{Stride: layout.Stride, Slots: slices.Clone(layout.Slots)}
	for i, slot := range made.Slots {
		made.Slots[i].Array = numbers[slot.Array]
	}
	return made
}

// conform gives a piece the union's types, and its arrays below end.
func (u *union) conform(piece *geom.Cloud, end int) *geom.Cloud {
	made := *u.like
	made.Points, made.Colors, made.Attributes = arrayLike(u.like.Points, piece.Len(), piece.Points.Data), piece.Colors, nil
	if u.like.Colors != nil && len(piece.Colors) == 0 && end > record.Colors {
		made.Colors = slices.Repeat([]float32{table.NoColor}, 3*piece.Len())
	}
	for _, wanted := range u.attributesBelow(end) {
		var values any
		at := indexOf(piece, wanted.Name)
		if at >= 0 {
			if values = piece.Attributes[at].Data; attribute.IsText(wanted) {
				values = widened(piece.Attributes[at].Array, record.Width(wanted.Shape))
			}
		} else if coarse, ok := piece.Attribute(coarseAngle); ok && wanted.Name == fineAngle && u.refinesAngles {
			values = refinedAngles(coarse.Data.([]int8))
		} else if len(rowShape(wanted.Array)) == 0 {
			values = flagsFromOtherForm(piece, wanted.Name)
		}
		wanted.Array = arrayLike(wanted.Array, piece.Len(), values)
		if values == nil && wanted.NoData != nil {
			wanted.Data = withMark(wanted, 0, *wanted.NoData)
		} else if values == nil && takesNaN(wanted) {
			wanted.Data = withMark(wanted, 0, math.NaN())
		} else if at >= 0 && hasOtherMark(piece.Attributes[at], wanted) {
			wanted.Data = withMark(wanted, *piece.Attributes[at].NoData, *wanted.NoData)
		}
		made.Attributes = append(made.Attributes, wanted)
	}
	return &made
}

func hasOtherMark(own, wanted geom.NamedArray) bool {
	return own.NoData != nil && !table.SameMark(own.NoData, wanted.NoData)
}

// takesNaN reports whether NaN stands for an attribute's missing value, and so enters no mean.
func takesNaN(a geom.NamedArray) bool {
	return record.ElementType(a.Data).Kind() == 'f' && record.Width(a.Shape) == 1 && attribute.RoleOf(a) == geom.MeasurementRole
}

// withMark returns a copy of an attribute's values in which missing stands for each that was old.
func withMark(a geom.NamedArray, old, missing float64) any {
	t := record.ElementType(a.Data)
	marked, mark := record.DecodeAll(t, record.Bytes(a.Data)), t.Store(missing)
	stored := record.Bytes(marked)
	for i, value := range table.Floats(a.Data) {
		if cmp.Compare(value, old) == 0 {
			copy(stored[i*t.Size():], mark)
		}
	}
	return marked
}

// widened returns text with so many bytes a row.
func widened(text geom.Array, width int) []uint8 {
	all, from, own := make([]uint8, text.Rows()*width), record.Bytes(text.Data), record.Width(text.Shape)
	for row := range text.Rows() {
		copy(all[row*width:][:width], from[row*own:][:own])
	}
	return all
}

func refinedAngles(degrees []int8) []int16 {
	steps := make([]int16, len(degrees))
	for i, angle := range degrees {
		steps[i] = int16(math.Round(float64(angle) / las.AngleStep))
	}
	return steps
}

// arrayLike returns so many rows of values in the type and width of like. Without values they are zeros.
func arrayLike(like geom.Array, rows int, values any) geom.Array {
	made, wanted := geom.Array{Shape: append([]int{rows}, like.Shape[1:]...), Data: values}, record.ElementType(like.Data)
	if values == nil {
		for _, length := range like.Shape[1:] {
			rows *= length
		}
		made.Data = wanted.Make(rows)
	} else if record.ElementType(values) != wanted {
		made.Data = cast.To(wanted, values)
	}
	return made
}
