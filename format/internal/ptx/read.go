// Package ptx reads Leica's PTX, in which each scan is a grid of beams with a matrix that registers it.
package ptx

import (
	"context"
	"encoding/binary"
	"errors"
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

// The values on a point's line are x y z, then the intensity, then r g b.
const bareWidth, plainWidth, coloredWidth = 3, 4, 7

// A row is those values as float64, and the scan's index.
const (
	scanAt   = coloredWidth * polygon.NumberBytes
	rowBytes = scanAt + 4
)

// Signature matches two counts, four lines of three numbers, and four lines of four that end as a matrix's do.
var Signature = regexp.MustCompile(`^\s*(\d+[ \t]*[\r\n]\s*){2}(([-+.\deE]+[ \t]+){2}[-+.\deE]+[ \t]*[\r\n]\s*){4}(([-+.\deE]+[ \t]+){3}[-+.0eE]+[ \t]*[\r\n]\s*){3}`)

// Open counts the beams that have a return.
func Open(input table.Input) (*table.Table, error) {
	cloud, survey, width := &table.Table{Strides: []int{rowBytes}}, newReturns(input.SectionReader), 0
	for {
		line, err := survey.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		cloud.Rows++
		if survey.isFirstOfScan {
			width = max(width, polygon.CountWords(line))
		}
	}
	values := record.Column{Type: record.Float64}.Repeat(coloredWidth)
	cloud.Points = values[:bareWidth]
	if width >= plainWidth {
		cloud.Attributes = append(cloud.Attributes, table.Scalar("intensity", values[bareWidth]))
	}
	if width >= coloredWidth {
		cloud.Colors = values[plainWidth:]
	}
	if survey.scans > 1 {
		cloud.Attributes = append(cloud.Attributes, table.Scalar("scan_index", record.Column{Type: record.Uint32, Offset: scanAt}))
	}
	cloud.Start = func(context.Context) (table.Pass, error) {
		return table.Pass{Parts: []table.Fill{newReturns(input.SectionReader).fill()}}, nil
	}
	return cloud, nil
}

// returns reads the lines of the beams that met something.
type returns struct {
	lines *text.Lines
	// scan is the latest of so many headers, and left the number of its beams that are still to come.
	scan          *header
	scans         int
	left          int64
	isFirstOfScan bool
}

func newReturns(file *io.SectionReader) *returns { return &returns{lines: text.NewLines(file)} }

// next returns io.EOF only at the end of a sound file.
func (r *returns) next() ([]byte, error) {
	for r.isFirstOfScan = false; ; {
		line, err := r.lines.NextData()
		switch atEnd := errors.Is(err, table.ErrTruncated); {
		case atEnd && r.left > 0:
			return nil, fmt.Errorf("scan %d promises %d more beams, but %w", r.scans, r.left, err)
		case atEnd && r.scans > 0:
			return nil, io.EOF
		case err != nil:
			return nil, err
		case r.left == 0:
			scan, err := readHeader(line, r.lines)
			if err != nil {
				return nil, err
			}
			r.scan, r.scans, r.left, r.isFirstOfScan = &scan, r.scans+1, scan.beams, true
			continue
		}
		if r.left--; !isMiss(line) {
			return line, nil
		}
	}
}

// isMiss reports whether a line starts with 0 0 0.
func isMiss(line []byte) bool {
	for range bareWidth {
		var word []byte
		word, line = text.CutWord(line)
		if value, _ := text.Float(word); value != 0 {
			return false
		}
	}
	return true
}

// fill parses on all cores, and then places each point by its scan.
func (r *returns) fill() table.Fill {
	type owner struct {
		*header
		index int
	}
	var owners []owner
	parse := text.ParseRows(func() ([]byte, int, error) {
		line, err := r.next()
		if errors.Is(err, io.EOF) {
			err = table.ErrTruncated
		}
		owners = append(owners, owner{header: r.scan, index: r.scans - 1})
		_, number := r.lines.Untrimmed()
		return line, number, err
	}, rowBytes, parsePoint)
	return func(rows []byte) error {
		owners = owners[:0]
		if err := parse(rows); err != nil {
			return err
		}
		for i, scan := range owners {
			row := rows[i*rowBytes:]
			var point geom.Vec3
			for axis := range point {
				point[axis] = math.Float64frombits(binary.LittleEndian.Uint64(row[axis*polygon.NumberBytes:]))
			}
			point = scan.place(point)
			store(row, point[:])
			binary.LittleEndian.PutUint32(row[scanAt:], uint32(scan.index))
		}
		return nil
	}
}

func parsePoint(row, line []byte) error {
	var values [coloredWidth]float64
	width, err := parseNumbers(values[:], line)
	if err == nil && width != bareWidth && width != plainWidth && width != coloredWidth {
		return fmt.Errorf("a point is x y z, its intensity and perhaps r g b, but this has %d values; the line is damaged or the file cut short", width)
	}
	store(row, values[:])
	return err
}

func store(row []byte, values []float64) {
	for i, value := range values {
		binary.LittleEndian.PutUint64(row[i*polygon.NumberBytes:], math.Float64bits(value))
	}
}
