// Package off reads Geomview's Object File Format.
package off

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// maxValues is x y z, a normal, r g b a, and s t.
	maxValues = 12
	// The shortest lines are "0 0 0" and "0", with their ends.
	minVertexBytes, minFaceBytes = 6, 2
)

type reader struct {
	header
	file *io.SectionReader
}

// Open reads the header, and the first vertex to learn how many values each has.
func Open(input table.Input) (*table.Table, error) {
	lines := text.NewLines(input.SectionReader)
	h, err := readHeader(lines)
	if err != nil {
		return nil, err
	}
	if err := table.CheckRoom(uint64(h.vertices), "vertices", minVertexBytes, input.Size()); err != nil {
		return nil, err
	}
	if err := table.CheckRoom(uint64(h.faces), "faces", minFaceBytes, input.Size()); err != nil {
		return nil, err
	}
	width := maxValues
	if h.vertices > 0 {
		first, err := lines.NextData()
		if err != nil {
			return nil, err
		}
		width = polygon.CountWords(first)
	}
	mesh, err := h.layOut(width)
	if err != nil {
		return nil, lines.Locate(err)
	}
	r := &reader{header: h, file: input.SectionReader}
	mesh.Start = func(ctx context.Context) (table.Pass, error) {
		lines, err := r.seek(ctx, 0)
		finish := func() error { return r.eachFace(ctx, lines, func([]int64) error { return nil }) }
		return table.Pass{Parts: []table.Fill{lines.Rows(slices.Repeat([]record.Type{record.Float64}, width))}, Finish: finish}, err
	}
	if h.faces > 0 {
		mesh.Triangles = r.readFaces
	}
	return mesh, nil
}

// layOut finds the columns of a vertex of width values: x y z, then any normal, colour and texture coordinates.
func (h header) layOut(width int) (*table.Table, error) {
	taken := 0
	triple := func() []record.Column {
		taken += 3
		return record.Column{Type: record.Float64, Offset: (taken - 3) * polygon.NumberBytes}.Repeat(3)
	}
	mesh := &table.Table{Rows: h.vertices, Strides: []int{width * polygon.NumberBytes}, Points: triple()}
	if h.hasNormals {
		mesh.Attributes = []table.Field{{Name: "normals", Shape: []int{3}, Columns: triple()}}
	}
	if width < taken || width > maxValues {
		return nil, fmt.Errorf("a vertex needs %d to %d values, with spaces between, but this has %d", taken, maxValues, width)
	}
	colorValues := width - taken
	if h.hasTexture {
		colorValues -= 2
	}
	if h.hasColor && colorValues >= 3 { // A lone value indexes a colour map, which is not in the file.
		mesh.Colors = triple()
		if colorValues > 3 {
			mesh.Omitted = append(mesh.Omitted, table.OmittedAlpha)
		}
	}
	return mesh, nil
}

// seek returns the lines that follow the header and so many vertices.
func (r *reader) seek(ctx context.Context, vertices int) (*text.Lines, error) {
	lines := text.NewLines(r.file)
	_, err := readHeader(lines)
	for ; err == nil && vertices > 0; vertices-- {
		if _, err = lines.NextData(); err == nil {
			err = ctx.Err()
		}
	}
	return lines, err
}

func (r *reader) readFaces(ctx context.Context, vertices *geom.Cloud) ([]uint32, error) {
	lines, err := r.seek(ctx, r.vertices)
	if err != nil {
		return nil, err
	}
	mesh := polygon.NewBuilder(vertices, r.faces)
	err = r.eachFace(ctx, lines, mesh.AddPolygon)
	return mesh.Triangles, err
}

// eachFace reads the rest of the file.
func (r *reader) eachFace(ctx context.Context, lines *text.Lines, take func(corners []int64) error) error {
	var corners []int64
	for range r.faces {
		line, err := lines.NextData()
		if err != nil {
			return fmt.Errorf("the header promises more faces, but %w", err)
		}
		if corners, err = appendCorners(corners[:0], line, lines); err == nil {
			err = take(corners)
		}
		if err != nil {
			return lines.Locate(err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return lines.CheckEnd()
}

// appendCorners reads a count and so many indices, which may run on over further lines. The face's colour may follow them.
func appendCorners(corners []int64, line []byte, more *text.Lines) ([]int64, error) {
	word, line := polygon.CutWord(line)
	count, err := polygon.ParseWhole(word)
	if err != nil || count < 0 {
		return nil, fmt.Errorf("a face starts with its number of corners, not %.40q; check the header's count of vertices", word)
	}
	for range count {
		for word, line = polygon.CutWord(line); len(word) == 0; word, line = polygon.CutWord(line) {
			if line, err = more.NextData(); errors.Is(err, table.ErrTruncated) {
				return nil, errors.New("the face has fewer corners than it counts; the line is damaged or the file cut short")
			} else if err != nil {
				return nil, err
			}
		}
		index, err := polygon.ParseWhole(word)
		if err != nil {
			return nil, err
		}
		corners = append(corners, index)
	}
	return corners, nil
}
