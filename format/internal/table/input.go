package table

import (
	"bytes"
	"io"

	"github.com/voxcast/voxcast/geom"
)

// Input is an open file, and what its user asked for.
type Input struct {
	*io.SectionReader
	// Path locates companion files. It is empty for a file in memory, which has none.
	Path string
	// Columns is the number of values in a point, for formats that do not record it; 0 means the usual number.
	Columns int
	// SkipAttributes says that Table.Attributes will be dropped, so a reader need not work for them.
	SkipAttributes bool
}

// FromCloud returns the table of a cloud that a reader had to parse whole. It shares the cloud's memory.
// Colours may be on any of the usual scales, as in a file.
func FromCloud(cloud *geom.Cloud) *Table {
	t := &Table{Rows: cloud.Len(), RowSplits: cloud.RowSplits, Frame: cloud.Frame, Georeference: cloud.Georeference}
	var parts []*io.SectionReader
	add := func(array geom.Array) []Column {
		count := 1
		for _, length := range array.Shape[1:] {
			count *= length
		}
		first, content := Column{Type: ElementType(array.Data), Part: len(parts)}, Bytes(array.Data)
		parts = append(parts, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
		t.Strides = append(t.Strides, count*first.Type.Size())
		return first.Repeat(count)
	}
	t.Points = add(cloud.Points)
	if len(cloud.Colors) > 0 {
		t.Colors = add(geom.NewArray(cloud.Colors, t.Rows, 3))
	}
	for _, attribute := range cloud.Attributes {
		t.Attributes = append(t.Attributes, Field{Name: attribute.Name, Shape: attribute.Shape[1:], Columns: add(attribute.Array)})
	}
	t.Start = StartAt(parts...)
	return t
}
