package outofcore

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
)

// Width returns the number of values in a row of an array.
func Width(shape []int) int {
	width := 1
	for _, length := range shape[1:] {
		width *= length
	}
	return width
}

func rowBytes(a geom.Array) int { return Width(a.Shape) * int(reflect.TypeOf(a.Data).Elem().Size()) }

// arraysOf lists a cloud's points, colours and attributes. Colours that it lacks have a width of 0.
func arraysOf(c *geom.Cloud) []geom.Array {
	arrays := []geom.Array{c.Points, geom.NewArray(c.Colors, c.Len(), min(3, len(c.Colors)))}
	for _, attribute := range c.Attributes {
		arrays = append(arrays, attribute.Array)
	}
	return arrays
}

// withArrays returns a cloud like c that holds so many rows of other data.
func withArrays(c *geom.Cloud, rows int, data func(own geom.Array) reflect.Value) *geom.Cloud {
	arrays := arraysOf(c)
	for i, own := range arrays {
		arrays[i] = geom.Array{Shape: append([]int{rows}, own.Shape[1:]...), Data: data(own).Interface()}
	}
	made := *c
	made.Points, made.Colors, made.Attributes = arrays[0], arrays[1].Data.([]float32), slices.Clone(c.Attributes)
	for i, array := range arrays[2:] {
		made.Attributes[i].Array = array
	}
	return &made
}

func pointBytes(c *geom.Cloud) (bytes int) {
	for _, array := range arraysOf(c) {
		bytes += rowBytes(array)
	}
	return bytes
}

func checkPiece(piece *geom.Cloud) error {
	if err := piece.Validate(); err != nil {
		return err
	}
	return device.Check3D(piece)
}

// pieces yields the source's own pieces, checked.
func (p *Plan) pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range p.Source.Pieces(ctx) {
			if err == nil {
				err = errors.Join(ctx.Err(), checkPiece(piece))
			}
			if err == nil && p.Bare {
				piece = &geom.Cloud{Points: piece.Points, Colors: piece.Colors, Frame: piece.Frame}
			}
			if !yield(piece, err) || err != nil {
				return
			}
		}
	}
}

var errLarge = errors.New("the source is too large to read whole")

// smallSource is a plan's source, but fails with errLarge as soon as it proves to be large.
type smallSource struct{ *Plan }

// Len returns 0 if the source does not tell.
func (s smallSource) Len() int {
	if counted, ok := s.Source.(interface{ Len() int }); ok {
		return counted.Len()
	}
	return 0
}

func (s smallSource) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		rows := 0
		for piece, err := range s.pieces(ctx) {
			if err == nil {
				if rows += piece.Len(); max(rows, s.Len()) > limitsOf(ctx).WholeBytes/pointBytes(piece) {
					err = errLarge
				}
			}
			if !yield(piece, err) || err != nil {
				return
			}
		}
	}
}

// recut yields the source in pieces of one size, but for the last. They share one buffer, and all carry what the
// source's first piece says of the whole.
func (p *Plan) recut(ctx context.Context, rowsOf func(first *geom.Cloud) int) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		var header, buffer *geom.Cloud
		filled := 0
		for piece, err := range p.pieces(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			if header == nil {
				header = &geom.Cloud{RowSplits: slices.Clone(piece.RowSplits), Frame: piece.Frame, Georeference: piece.Georeference}
			}
			for done := 0; done < piece.Len(); {
				if buffer == nil {
					buffer = newBuffer(piece, header, rowsOf(piece))
				}
				copied, err := copyRows(buffer, filled, piece, done)
				if filled, done = filled+copied, done+copied; err != nil || filled == buffer.Len() {
					if filled = 0; !yield(buffer, err) || err != nil {
						return
					}
				}
			}
		}
		if filled > 0 {
			yield(withArrays(buffer, filled, func(own geom.Array) reflect.Value {
				return reflect.ValueOf(own.Data).Slice(0, filled*Width(own.Shape))
			}), nil)
		}
	}
}

func newBuffer(like, header *geom.Cloud, rows int) *geom.Cloud {
	buffer := withArrays(like, rows, func(own geom.Array) reflect.Value {
		return reflect.MakeSlice(reflect.TypeOf(own.Data), rows*Width(own.Shape), rows*Width(own.Shape))
	})
	buffer.RowSplits, buffer.Frame, buffer.Georeference = header.RowSplits, header.Frame, header.Georeference
	return buffer
}

// copyRows copies as many rows as there are and as fit, and returns their number.
func copyRows(dst *geom.Cloud, to int, src *geom.Cloud, from int) (int, error) {
	targets, sources := arraysOf(dst), arraysOf(src)
	if !slices.EqualFunc(targets, sources, func(a, b geom.Array) bool {
		return reflect.TypeOf(a.Data) == reflect.TypeOf(b.Data) && slices.Equal(a.Shape[1:], b.Shape[1:])
	}) {
		return 0, errors.New("the pieces of a cloud differ in their types, colours or attributes")
	}
	rows := min(dst.Len()-to, src.Len()-from)
	for i, source := range sources {
		width := Width(source.Shape)
		reflect.Copy(reflect.ValueOf(targets[i].Data).Slice(to*width, (to+rows)*width), reflect.ValueOf(source.Data).Slice(from*width, (from+rows)*width))
	}
	return rows, nil
}
