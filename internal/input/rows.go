package input

import (
	"reflect"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// Span is the rows from First up to End.
type Span struct{ First, End int }

// Rows copies some of a cloud's rows, with all their columns. The copy is one item, whatever the cloud's row splits.
func Rows(cloud *geom.Cloud, spans []Span) *geom.Cloud {
	rows := 0
	for _, span := range spans {
		rows += span.End - span.First
	}
	take := func(array geom.Array) geom.Array {
		width := 1
		for _, length := range array.Shape[1:] {
			width *= length
		}
		from := reflect.ValueOf(array.Data)
		to, at := reflect.MakeSlice(from.Type(), rows*width, rows*width), 0
		for _, span := range spans {
			at += reflect.Copy(to.Slice(at, rows*width), from.Slice(span.First*width, span.End*width))
		}
		return geom.Array{Shape: slices.Concat([]int{rows}, array.Shape[1:]), Data: to.Interface()}
	}
	part := *cloud
	part.Points, part.Colors, part.RowSplits, part.Attributes = take(cloud.Points), nil, nil, slices.Clone(cloud.Attributes)
	if cloud.HasColor() {
		part.Colors = take(geom.NewArray(cloud.Colors, cloud.Len(), 3)).Data.([]float32)
	}
	for i := range part.Attributes {
		part.Attributes[i].Array = take(part.Attributes[i].Array)
	}
	return &part
}
