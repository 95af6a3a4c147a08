package input

import (
	"reflect"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// span is the rows from first up to end.
type span struct{ first, end int }

// rowsWhere copies the rows that keep accepts, which it asks in order. The copy is one item, whatever the row splits.
func rowsWhere(cloud *geom.Cloud, keep func(row int) bool) *geom.Cloud {
	var spans []span
	rows := 0
	for row := range cloud.Len() {
		if !keep(row) {
			continue
		}
		if rows++; len(spans) == 0 || spans[len(spans)-1].end != row {
			spans = append(spans, span{first: row})
		}
		spans[len(spans)-1].end = row + 1
	}
	take := func(array geom.Array) geom.Array {
		width := 1
		for _, length := range array.Shape[1:] {
			width *= length
		}
		from := reflect.ValueOf(array.Data)
		to, at := reflect.MakeSlice(from.Type(), rows*width, rows*width), 0
		for _, span := range spans {
			at += reflect.Copy(to.Slice(at, rows*width), from.Slice(span.first*width, span.end*width))
		}
		return geom.Array{Shape: slices.Concat([]int{rows}, array.Shape[1:]), Data: to.Interface()}
	}
	part := *cloud
	part.Width, part.Height = 0, 0
	part.Points, part.Colors, part.RowSplits, part.Attributes = take(cloud.Points), nil, nil, slices.Clone(cloud.Attributes)
	if cloud.HasColor() {
		part.Colors = take(geom.NewArray(cloud.Colors, cloud.Len(), 3)).Data.([]float32)
	}
	for i := range part.Attributes {
		part.Attributes[i].Array = take(part.Attributes[i].Array)
	}
	return &part
}
