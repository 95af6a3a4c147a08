// Package ply reads and writes PLY clouds and meshes, and Open3D's voxel grids.
package ply

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Signature matches the start of a PLY file.
var Signature = regexp.MustCompile(`(?i)^\s*ply\s`)

type reader struct {
	*header
	file *io.SectionReader
}

// Open reads the header.
func Open(file *io.SectionReader) (*table.Table, error) {
	lines := text.NewLines(file)
	h, err := readHeader(lines)
	if err != nil {
		return nil, err
	}
	vertices := h.find("vertex")
	if vertices == nil {
		return nil, errors.New("the PLY file has no element named vertex, so it holds no points")
	}
	var data *io.SectionReader
	room := file.Size()
	if h.encoding != ascii {
		if data, err = lines.Binary(); err != nil {
			return nil, err
		}
		room = data.Size()
	}
	if err := h.checkRoom(room); err != nil {
		return nil, err
	}
	r := &reader{header: h, file: file}
	if err := r.widenFloats(vertices); err != nil {
		return nil, err
	}
	cloud := &table.Table{
		Rows:    vertices.rows,
		Strides: []int{vertices.stride()},
		Start:   func(ctx context.Context) (table.Pass, error) { return r.start(ctx, vertices) },
	}
	if data != nil {
		r.locateRecords(cloud, vertices, data)
	}
	if cloud.Triangles, err = r.findFaces(cloud); err != nil {
		return nil, err
	}
	err = cloud.AssignByName(r.fields(vertices))
	cloud.Attributes = flat.Regroup(cloud.Attributes)
	if err == nil && h.find("origin") != nil && h.find("voxel_size") != nil {
		return cloud, r.placeGrid(cloud)
	}
	cloud.Omitted = append(cloud.Omitted, h.omitted(vertices)...)
	return cloud, err
}

// omitted names the properties that no cloud or mesh has a place for.
func (h *header) omitted(vertices *element) (things []string) {
	for _, e := range h.elements {
		var names []string
		for i, p := range e.properties {
			if isKept := (e == vertices && !p.isList()) || ((e == h.find("face") || e == h.find("tristrips")) && i == e.corners()); !isKept {
				names = append(names, p.name)
			}
		}
		if names != nil && e.rows > 0 {
			things = append(things, fmt.Sprintf("the properties %.100q of the PLY element %.60q", strings.Join(names, " "), e.name))
		}
	}
	return things
}

// locateRecords finds the vertices in a binary body, unless lists make their place or their size vary.
func (r *reader) locateRecords(cloud *table.Table, vertices *element, data *io.SectionReader) {
	var start, end int64
	after := slices.Index(r.elements, vertices) + 1
	for _, e := range r.elements[:after] {
		if e.hasLists() {
			if !slices.ContainsFunc(r.elements[after:], (*element).hasData) { // Rows of zeros have empty lists.
				stride := vertices.shortestRow()
				size := int64(vertices.rows) * int64(stride)
				cloud.WarnOfZeroTail(io.NewSectionReader(data, data.Size()-size, size), vertices.rows, stride, "point")
			}
			return
		}
		start, end = end, end+int64(e.rows)*int64(e.stride())
	}
	cloud.Records = io.NewSectionReader(data, start, end-start)
	if rest := r.elements[after:]; !slices.ContainsFunc(rest, func(e *element) bool { return e.hasData() && e.hasLists() }) {
		last := end
		for _, e := range rest {
			last += int64(e.rows) * int64(e.stride())
		}
		cloud.WarnOfUncounted(data, last, vertices.stride(), "point")
	}
	cloud.CheckRest = func(ctx context.Context) error {
		return skip(ctx, newBinaryBody(io.NewSectionReader(data, end, data.Size()-end), r.encoding), r.elements[after:])
	}
}

func (r *reader) fields(e *element) (fields []table.Field) {
	column := record.Column{BigEndian: r.encoding == bigEndian}
	for _, p := range e.properties {
		if !p.isList() {
			column.Type = p.value
			fields = append(fields, table.Scalar(p.name, column))
			column.Offset += p.value.Size()
		}
	}
	return fields
}

// widenFloats declares floats to be doubles if their text holds more than a float can.
func (r *reader) widenFloats(vertices *element) error {
	if r.encoding != ascii {
		return nil
	}
	values := make([]text.Value, len(vertices.properties))
	for i, p := range vertices.properties {
		if !p.isList() {
			values[i] = text.Value{Name: p.name, Type: &vertices.properties[i].value}
		}
	}
	lines, _, err := r.seek(context.Background(), vertices)
	if err == nil {
		lines.Widen(vertices.rows, values)
	}
	return err
}

// seek returns a body at the first row of e, and the lines that it reads if the file is text.
func (r *reader) seek(ctx context.Context, e *element) (*text.Lines, body, error) {
	lines := text.NewLines(r.file)
	if _, err := readHeader(lines); err != nil {
		return nil, nil, err
	}
	var b body = &textBody{lines: lines}
	if r.encoding != ascii {
		data, err := lines.Binary()
		if err != nil {
			return nil, nil, err
		}
		b = newBinaryBody(data, r.encoding)
	}
	return lines, b, skip(ctx, b, r.elements[:slices.Index(r.elements, e)])
}

func (r *reader) start(ctx context.Context, vertices *element) (table.Pass, error) {
	_, b, err := r.seek(ctx, vertices)
	if err != nil {
		return table.Pass{}, err
	}
	finish := func() error {
		if err := skip(ctx, b, r.elements[slices.Index(r.elements, vertices)+1:]); err != nil {
			return err
		}
		return b.checkEnd()
	}
	return table.Pass{Parts: []table.Fill{rowsOf(b, vertices)}, Finish: finish}, nil
}
