package binvox

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	maxHeaderBytes = 4096
	rowBytes       = 12
	maxVoxels      = math.MaxInt32 / 3
)

// Matches reports whether a file's first bytes are those of binvox.
func Matches(start []byte) bool { return bytes.HasPrefix(start, []byte("#binvox")) }

type header struct {
	// sides are the cells along x, z and y, of which the last varies fastest.
	sides  [3]int64
	corner geom.Vec3
	// scale is the length of the longest side.
	scale float64
	bytes int64
}

// Open counts the voxels of a file, and returns the table of their indices.
func Open(input table.Input) (*table.Table, error) {
	h, err := readHeader(input.SectionReader)
	if err != nil {
		return nil, err
	}
	fromStart := func() *runs {
		return &runs{header: h, data: bufio.NewReader(io.NewSectionReader(input, h.bytes, input.Size()-h.bytes))}
	}
	t := &table.Table{Strides: []int{rowBytes}, Points: record.Column{Type: record.Int32}.Repeat(3)}
	for all := fromStart(); all.end < h.cells(); t.Rows += int(all.end - all.next) {
		if err := all.advance(); err != nil {
			return nil, err
		}
	}
	if t.Rows > maxVoxels {
		return nil, fmt.Errorf("it has %d voxels, and a grid holds at most %d; make it again with larger ones", t.Rows, maxVoxels)
	}
	t.Start = func(context.Context) (table.Pass, error) {
		return table.Pass{Parts: []table.Fill{fromStart().fill}}, nil
	}
	return t, t.SetGrid(table.Grid{Origin: h.corner, Size: h.voxelSize()})
}

func readHeader(file *io.SectionReader) (h header, err error) {
	h.scale = 1
	for lines := bufio.NewReader(io.NewSectionReader(file, 0, maxHeaderBytes)); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return h, fmt.Errorf("the header has no line \"data\", or %w", table.ErrTruncated)
		}
		h.bytes += int64(len(line))
		switch key, values, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "dim":
			_, err = fmt.Sscan(values, &h.sides[0], &h.sides[1], &h.sides[2])
		case "translate":
			_, err = fmt.Sscan(values, &h.corner[0], &h.corner[1], &h.corner[2])
		case "scale":
			_, err = fmt.Sscan(values, &h.scale)
		case "data":
			if slices.Min(h.sides[:]) < 1 || slices.Max(h.sides[:]) > 1<<20 {
				return h, fmt.Errorf("the header's dim is %v; it needs three numbers from 1 to %d", h.sides, 1<<20)
			}
			return h, nil
		}
		if err != nil {
			return h, fmt.Errorf("the header's line %.80q lacks a number; save the grid again", strings.TrimSpace(line))
		}
	}
}

func (h header) cells() int64 { return h.sides[0] * h.sides[1] * h.sides[2] }

// voxelSize prefers the short decimal that gave the scale, from which the quotient may differ in its last bit.
func (h header) voxelSize() float64 {
	side := float64(slices.Max(h.sides[:]))
	if short, err := strconv.ParseFloat(strconv.FormatFloat(h.scale/side, 'g', 15, 64), 64); err == nil && short*side == h.scale {
		return short
	}
	return h.scale / side
}

// runs is a pass over the data. The cells from next up to end are set, and not yet listed.
type runs struct {
	header
	data      *bufio.Reader
	next, end int64
}

// advance reads one run.
func (r *runs) advance() error {
	pair, err := r.data.Peek(2)
	if err != nil {
		return table.EndIsTruncation(err)
	}
	if r.next, r.end = r.end, r.end+int64(pair[1]); pair[0] == 0 {
		r.next = r.end
	}
	if r.end > r.cells() {
		return errors.New("the data has more cells than the header's dim; copy or save the grid again")
	}
	_, err = r.data.Discard(2)
	return err
}

func (r *runs) fill(rows []byte) error {
	for row := range slices.Chunk(rows, rowBytes) {
		for r.next == r.end {
			if err := r.advance(); err != nil {
				return err
			}
		}
		column := r.next / r.sides[2]
		for axis, index := range [3]int64{column / r.sides[1], r.next % r.sides[2], column % r.sides[1]} {
			binary.LittleEndian.PutUint32(row[4*axis:], uint32(index))
		}
		r.next++
	}
	return nil
}
