package format

import (
	"iter"
	"math"

	"github.com/voxcast/voxcast/format/internal/cast"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// conformed gives a file's pieces the union's types and attributes.
func (u *union) conformed(pieces iter.Seq2[*geom.Cloud, error]) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range pieces {
			if err == nil {
				piece = u.conform(piece)
			}
			if !yield(piece, err) {
				return
			}
		}
	}
}

func (u *union) conform(piece *geom.Cloud) *geom.Cloud {
	made := *u.like
	made.Points, made.Colors, made.Attributes = arrayLike(u.like.Points, piece.Len(), piece.Points.Data), piece.Colors, nil
	if u.like.Colors != nil && len(piece.Colors) == 0 {
		made.Colors = make([]float32, 3*piece.Len())
	}
	for _, wanted := range u.like.Attributes {
		var values any
		if own, ok := piece.Attribute(wanted.Name); ok {
			values = own.Data
		} else if coarse, ok := piece.Attribute(coarseAngle); ok && wanted.Name == fineAngle && u.refinesAngles {
			values = refinedAngles(coarse.Data.([]int8))
		}
		made.Attributes = append(made.Attributes, geom.NamedArray{Name: wanted.Name, Array: arrayLike(wanted.Array, piece.Len(), values)})
	}
	return &made
}

func refinedAngles(degrees []int8) []int16 {
	steps := make([]int16, len(degrees))
	for i, angle := range degrees {
		steps[i] = int16(math.Round(float64(angle) / fineAngleDegrees))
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
