// Package obj reads and writes Wavefront OBJ.
package obj

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const tripleBytes = 3 * polygon.NumberBytes

// reader holds what one pass learns of a file, which has no header to say it.
type reader struct {
	file                           *io.SectionReader
	vertices, normals, triangles   int
	hasColor, hasPoints            bool
	hasAlpha, hasTexture, hasLines bool
	// cornerNormals says that some corner's normal is not numbered as its vertex is.
	cornerNormals bool
}

// Open counts the vertices and faces.
func Open(input table.Input) (*table.Table, error) {
	r := &reader{file: input.SectionReader}
	if err := r.survey(); err != nil {
		return nil, err
	}
	hasNormals := !input.SkipAttributes && r.normals > 0 && r.normals == r.vertices && !r.cornerNormals
	mesh := &table.Table{Rows: r.vertices, Strides: []int{tripleBytes}, Points: record.Column{Type: record.Float64}.Repeat(3)}
	if r.hasColor {
		mesh.Strides[0] += tripleBytes
		mesh.Colors = record.Column{Type: record.Float64, Offset: tripleBytes}.Repeat(3)
	}
	if hasNormals {
		mesh.Strides = append(mesh.Strides, tripleBytes)
		mesh.Attributes = []table.Field{{Name: "normals", Shape: []int{3}, Columns: record.Column{Type: record.Float64, Part: 1}.Repeat(3)}}
	}
	mesh.Start = func(context.Context) (table.Pass, error) {
		parts := []table.Fill{r.rowsOf(vertex, mesh.Strides[0], parseVertex)}
		if hasNormals {
			parts = append(parts, r.rowsOf(normal, tripleBytes, parseNormal))
		}
		return table.Pass{Parts: parts}, nil
	}
	if r.triangles > 0 {
		mesh.Triangles = r.readFaces
	}
	if r.hasPoints {
		mesh.Loose = r.readPoints
	}
	if r.hasAlpha {
		mesh.Omitted = append(mesh.Omitted, table.OmittedAlpha)
	}
	if r.hasTexture {
		mesh.Omitted = append(mesh.Omitted, polygon.Materials)
	}
	if r.hasLines {
		mesh.Omitted = append(mesh.Omitted, polygon.Lines)
	}
	return mesh, nil
}

func (r *reader) survey() error {
	lines := newStatements(r.file)
	for isEmpty, endsMidFace := true, false; ; isEmpty = false {
		kind, rest, err := lines.next()
		if err != nil {
			return err
		}
		corners := 0
		switch kind {
		case vertex:
			err = r.countVertex(rest)
		case normal:
			r.normals++
		case face:
			corners = r.countFace(rest)
		case points:
			r.hasPoints = true
		case texture:
			r.hasTexture = true
		case polyline:
			r.hasLines = true
		case surface:
			err = errors.New("free-form surfaces (surf) are not read; export the model as polygons")
		case bareNumbers:
			err = errors.New("the numbers have no keyword such as v or f; if this is a list of points, name it .xyz")
		case endOfFile:
			if endsMidFace {
				return lines.Locate(fmt.Errorf("the last face lacks corners: %w", table.ErrTruncated))
			}
			if r.vertices == 0 && !isEmpty {
				return errors.New(`no line is a vertex, "v x y z" with spaces between; export the model as Wavefront OBJ`)
			}
			return nil
		}
		if err != nil {
			return lines.Locate(err)
		}
		endsMidFace = kind == face && corners < 3
	}
}

func (r *reader) countVertex(numbers []byte) error {
	r.vertices++
	switch count := polygon.CountWords(numbers); {
	case count == 6 || count == 7:
		r.hasColor, r.hasAlpha = true, r.hasAlpha || count == 7
	case count != 3 && count != 4:
		return fmt.Errorf("a vertex is x y z, and perhaps r g b, with spaces between, but this has %d values; the line is damaged or the file cut short", count)
	}
	return nil
}

func (r *reader) countFace(line []byte) (corners int) {
	for corner, rest := text.CutWord(line); len(corner) > 0; corner, rest = text.CutWord(rest) {
		corners++
		if r.cornerNormals {
			continue
		}
		// A corner is v, v/vt, v//vn or v/vt/vn.
		if first, last := bytes.IndexByte(corner, '/'), bytes.LastIndexByte(corner, '/'); first != last {
			r.cornerNormals = !bytes.Equal(corner[:first], corner[last+1:]) || (corner[0] == '-' && r.normals != r.vertices)
		}
	}
	r.triangles += max(0, corners-2)
	return corners
}

func (r *reader) rowsOf(want kind, stride int, parse func(row, numbers []byte) error) table.Fill {
	lines := newStatements(r.file)
	return polygon.EachRow(stride, func(row []byte) error {
		numbers, err := lines.nextOf(want)
		if err != nil {
			return err
		}
		return lines.Locate(parse(row, numbers))
	})
}

func parseVertex(row, numbers []byte) error {
	rest, err := polygon.ParseNumbers(row[:tripleBytes], numbers)
	color := row[tripleBytes:]
	if err != nil || len(color) == 0 {
		return err
	}
	if polygon.CountWords(rest) >= 3 {
		_, err = polygon.ParseNumbers(color, rest)
		return err
	}
	for at := 0; at < len(color); at += polygon.NumberBytes {
		// Infinity is white on whatever scale the other vertices use.
		binary.LittleEndian.PutUint64(color[at:], math.Float64bits(math.Inf(1)))
	}
	return nil
}

func parseNormal(row, numbers []byte) error {
	_, err := polygon.ParseNumbers(row, numbers)
	return err
}

func (r *reader) readFaces(ctx context.Context, vertices *geom.Cloud) ([]uint32, error) {
	mesh := polygon.NewBuilder(vertices, r.triangles)
	err := r.eachElement(ctx, face, mesh.AddPolygon)
	return mesh.Triangles, err
}

func (r *reader) readPoints(ctx context.Context) (loose []uint32, err error) {
	err = r.eachElement(ctx, points, func(vertices []int64) error {
		for _, vertex := range vertices {
			loose = append(loose, uint32(vertex))
		}
		return nil
	})
	return loose, err
}

// eachElement gives take the vertices of each statement of one kind.
func (r *reader) eachElement(ctx context.Context, want kind, take func(vertices []int64) error) error {
	lines := newStatements(r.file)
	var corners []int64
	for seen := int64(0); ctx.Err() == nil; {
		kind, rest, err := lines.next()
		switch {
		case err != nil || kind == endOfFile:
			return err
		case kind == vertex:
			seen++
		case kind == want:
			if corners, err = r.appendCorners(corners[:0], rest, seen); err == nil {
				err = take(corners)
			}
			if err != nil {
				return lines.Locate(err)
			}
		}
	}
	return ctx.Err()
}

// appendCorners counts a face's vertices from 0. Negative numbers count back from the last of those seen so far.
func (r *reader) appendCorners(corners []int64, line []byte, seen int64) ([]int64, error) {
	for corner, rest := text.CutWord(line); len(corner) > 0; corner, rest = text.CutWord(rest) {
		word, _, _ := bytes.Cut(corner, []byte("/"))
		switch number, err := polygon.ParseWhole(word); {
		case err != nil:
			return nil, err
		case number > 0 && number <= int64(r.vertices):
			corners = append(corners, number-1)
		case number >= 0:
			return nil, fmt.Errorf("the face uses vertex %d, but there are %d, counted from 1", number, r.vertices)
		case number >= -seen:
			corners = append(corners, seen+number)
		default:
			return nil, fmt.Errorf("the face uses vertex %d, but only %d come before it", number, seen)
		}
	}
	return corners, nil
}
