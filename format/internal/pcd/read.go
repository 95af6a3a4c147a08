// Package pcd reads and writes the Point Cloud Library's files.
package pcd

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Signature matches the start of a PCD file, which has no magic number: comments, then two keyword lines.
// One alone could be the title of a text file.
var Signature = regexp.MustCompile(`(?i)^(\s|#[^\r\n]*[\r\n])*(#\s*\.PCD|(VERSION|FIELDS|COLUMNS)\s(?s:.*)[\r\n]\s*(FIELDS|COLUMNS|SIZE|TYPE|POINTS|DATA)\s)`)

// commentBytes at the start of a file hold the comments that we write.
const commentBytes = 256

// Open reads the header, and unpacks a compressed file.
func Open(file *io.SectionReader) (*table.Table, error) {
	lines := text.NewLines(file)
	h, err := readHeader(lines)
	if err != nil {
		return nil, err
	}
	var cloud *table.Table
	switch h.encoding {
	case "ascii":
		cloud, err = h.openText(file, lines)
	case "binary":
		cloud, err = h.openBinary(lines)
	case "binary_compressed":
		cloud, err = h.openCompressed(lines)
	default:
		err = fmt.Errorf("DATA is %.40q; it must be ascii, binary or binary_compressed", h.encoding)
	}
	if err != nil {
		return nil, err
	}
	if h.width > 0 && h.height > 1 {
		cloud.Width, cloud.Height = h.width, h.height
	}
	head := make([]byte, commentBytes)
	length, _ := file.ReadAt(head, 0) // It has been read before, and may be shorter.
	if cloud.Viewpoint, err = parseViewpoint(h.viewpoint, string(head[:length])); err != nil {
		cloud.Warnf("%v", err)
	}
	if cloud.Width <= 1 {
		return cloud, nil
	}
	cloud.Frame, err = findFrame(cloud, h.width)
	return cloud, err
}

// newTable describes the fields, which lie either side by side in one part or each in a part of its own.
func (h *header) newTable(planar bool) (*table.Table, error) {
	cloud := &table.Table{Rows: h.points}
	if !planar {
		cloud.Strides = []int{rowBytes(h.fields)}
	}
	var fields []table.Field
	var column record.Column
	for _, f := range h.fields {
		column.Type = f.value
		if !f.isPadding() {
			described := table.Field{Name: f.name, Columns: column.Repeat(f.count)}
			if f.count > 1 {
				described.Shape = []int{f.count}
			}
			fields = append(fields, described)
		}
		if planar {
			cloud.Strides = append(cloud.Strides, f.bytes())
			column.Part++
		} else {
			column.Offset += f.bytes()
		}
	}
	err := cloud.AssignByName(fields)
	cloud.Attributes = flat.Regroup(cloud.Attributes)
	if cloud.Colors != nil { // A packed colour beside separate channels is their copy for programs that know only rgb.
		cloud.Attributes = slices.DeleteFunc(cloud.Attributes, func(f table.Field) bool { return f.Columns[0].Type == record.PackedColor })
	}
	return cloud, err
}

func (h *header) openBinary(lines *text.Lines) (*table.Table, error) {
	data, err := lines.Binary()
	if err != nil {
		return nil, err
	}
	if err := table.CheckRoom(uint64(h.points), "points", rowBytes(h.fields), data.Size()); err != nil {
		return nil, err
	}
	cloud, err := h.newTable(false)
	cloud.Start, cloud.Records = table.StartAt(data), data
	cloud.WarnOfUncounted(data, int64(h.points)*int64(rowBytes(h.fields)), rowBytes(h.fields), "point")
	return cloud, err
}

func (h *header) openText(file *io.SectionReader, lines *text.Lines) (*table.Table, error) {
	h.widenFloats(lines)
	var types []record.Type
	for _, f := range h.fields {
		types = append(types, slices.Repeat([]record.Type{f.value}, f.count)...)
	}
	if err := table.CheckRoom(uint64(h.points), "points", 2*len(types), file.Size()); err != nil {
		return nil, err
	}
	cloud, err := h.newTable(false)
	cloud.Start = func(context.Context) (table.Pass, error) {
		lines := text.NewLines(file)
		_, err := readHeader(lines)
		return table.Pass{Parts: []table.Fill{lines.Rows(types)}, Finish: lines.CheckEnd}, err
	}
	return cloud, err
}

// widenFloats declares float32 fields to be float64 if their text holds more than a float32 can.
func (h *header) widenFloats(lines *text.Lines) {
	var values []text.Value
	for i, f := range h.fields {
		values = append(values, slices.Repeat([]text.Value{{Name: f.name, Type: &h.fields[i].value}}, f.count)...)
	}
	lines.Widen(h.points, values)
}
