// Package delimited reads tables that are saved as text, as programs, spreadsheets and people write them: clouds (XYZ, CSV,
// PTS and their kin), a LiDAR's beams, and plain rows of numbers.
package delimited

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
)

// Extensions are those of the files that Open reads.
var Extensions = []string{".xyz", ".txt", ".csv", ".tsv", ".asc", ".pts", ".xyzn", ".xyzrgb"}

var errChanged = errors.New("the file changed while it was read; try again when it is complete")

// Open finds the layout from the first lines, and counts the points.
func Open(input table.Input) (*table.Table, error) {
	sample, err := readSample(input.SectionReader)
	if err != nil {
		return nil, err
	}
	l, err := findLayout(sample)
	if err != nil {
		return nil, err
	}
	columns, err := l.findColumns(strings.ToLower(filepath.Ext(input.Path)))
	if err != nil {
		return nil, err
	}
	parser, fields := newRowParser(l, columns, input.SkipAttributes)
	cloud := &table.Table{Strides: []int{parser.stride}}
	if cloud.Rows, err = l.countPoints(input.SectionReader, parser); err != nil {
		return nil, err
	}
	cloud.Start = func(context.Context) (table.Pass, error) {
		rows := l.newRows(input.SectionReader)
		next := func() ([]byte, int, error) {
			point, err := rows.nextPoint()
			if errors.Is(err, io.EOF) {
				err = errChanged
			}
			return point.text, point.line, err
		}
		return table.Pass{Parts: []table.Fill{text.ParseRows(next, parser.stride, parser.parse)}}, nil
	}
	return cloud, cloud.AssignByName(fields)
}

func (l *layout) findColumns(extension string) ([]*column, error) {
	if l.header != nil {
		columns := l.surveyColumns()
		return columns, l.nameFromHeader(columns)
	}
	l.width = max(l.width, len(axisNames))
	columns := l.surveyColumns()
	if len(l.sample) == 0 {
		name(columns, axisNames)
		return columns, nil
	}
	return columns, l.nameFromValues(columns, extension)
}

// countPoints parses only lines that are too short to be points, so the count never claims more than the file can hold.
func (l *layout) countPoints(file *io.SectionReader, parser *rowParser) (int, error) {
	rows, scratch := l.newRows(file), make([]byte, parser.stride)
	for count := 0; ; count++ {
		point, err := rows.nextPoint()
		if errors.Is(err, io.EOF) {
			return count, nil
		}
		if err != nil {
			return 0, err
		}
		if len(point.text) < len(parser.cells) {
			if err := parser.parse(scratch, point.text); err != nil {
				return 0, point.errorf("%w", err)
			}
		}
	}
}

func isAxis(name string) bool { return slices.Contains(axisNames, name) }
