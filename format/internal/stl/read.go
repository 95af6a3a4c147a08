// Package stl reads and writes STL, both binary and text.
package stl

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// A binary file is a title, a count, and for each triangle a normal, three corners and two spare bytes.
const (
	titleBytes  = 80
	headerBytes = titleBytes + 4
	vectorBytes = 12
	facetBytes  = 4*vectorBytes + 2
)

var textSignature = regexp.MustCompile(`(?is)^\s*solid\b.*\b(facet\s+normal|endsolid)\b`)

// Matches reports whether a file starts as text STL does. Binary STL has no signature.
func Matches(start []byte) bool { return textSignature.Match(start) }

// Open counts the triangles. Each has three vertices of its own.
func Open(input table.Input) (*table.Table, error) {
	mesh, err := openEitherForm(input.SectionReader)
	if err != nil {
		return nil, err
	}
	if int64(mesh.Rows) > math.MaxUint32 {
		return nil, fmt.Errorf("there are more triangles than the limit of %d; split the model", math.MaxUint32/3)
	}
	mesh.IsMesh = true
	if mesh.Rows > 0 {
		mesh.Triangles = func(context.Context, *geom.Cloud) ([]uint32, error) {
			corners := make([]uint32, mesh.Rows)
			for i := range corners {
				corners[i] = uint32(i)
			}
			return corners, nil
		}
	}
	return mesh, nil
}

// openEitherForm pays no heed to the word "solid", with which many binary titles open too.
func openEitherForm(file *io.SectionReader) (*table.Table, error) {
	header, err := io.ReadAll(io.NewSectionReader(file, 0, headerBytes))
	if err != nil {
		return nil, err
	}
	var count int64
	if len(header) == headerBytes {
		count = int64(binary.LittleEndian.Uint32(header[titleBytes:]))
	}
	if file.Size() == headerBytes+count*facetBytes {
		return openBinary(file, count)
	}
	start, err := io.ReadAll(text.Decode(io.NewSectionReader(file, 0, 1<<10)))
	if err != nil {
		return nil, err
	}
	if Matches(start) || bytes.IndexByte(start, 0) < 0 {
		return openText(file)
	}
	return openBinary(file, count)
}

func openBinary(file *io.SectionReader, count int64) (*table.Table, error) {
	room := file.Size() - headerBytes
	if err := table.CheckRoom(uint64(count), "triangles", facetBytes, room); err != nil {
		return nil, err
	}
	// Some programs pad the file or add notes, but whole further facets mean a wrong count.
	if spare := room - count*facetBytes; spare > 0 && (spare%facetBytes == 0 || count == 0) {
		return nil, fmt.Errorf("the header counts %d triangles, but the file has room for %d; export it again", count, room/facetBytes)
	}
	start := func(context.Context) (table.Pass, error) {
		facets := table.FillFrom(bufio.NewReaderSize(io.NewSectionReader(file, headerBytes, count*facetBytes), 64<<10))
		var facet [facetBytes]byte
		var corners []byte
		return table.Pass{Parts: []table.Fill{polygon.EachRow(vectorBytes, func(row []byte) (err error) {
			if len(corners) == 0 {
				corners, err = facet[vectorBytes:4*vectorBytes], facets(facet[:])
			}
			corners = corners[copy(row, corners):]
			return err
		})}}, nil
	}
	mesh := &table.Table{Rows: int(3 * count), Strides: []int{vectorBytes}, Points: record.Column{Type: record.Float32}.Repeat(3), Start: start}
	mesh.WarnOfZeroTail(io.NewSectionReader(file, headerBytes, room), int(count), facetBytes, "triangle")
	mesh.WarnOfUncounted(file, headerBytes+count*facetBytes, facetBytes, "triangle")
	return mesh, nil
}
