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
	cloud, words := &table.Table{}, &textColumns{}
	if !input.SkipAttributes {
		words = l.findTextColumns(columns)
	}
	if l.header != nil {
		cloud.Georeference = l.header.units()
	}
	if err = l.survey(input, columns, words, cloud); err != nil {
		return nil, err
	}
	parser, fields := newRowParser(l, columns, input.SkipAttributes)
	cloud.Strides = []int{parser.stride}
	cloud.Start = func(context.Context) (table.Pass, error) {
		parts := []table.Fill{text.ParseRows(l.pointLines(input.SectionReader), parser.stride, parser.parse)}
		if words.stride > 0 {
			parts = append(parts, text.ParseRows(l.pointLines(input.SectionReader), words.stride, words.parse))
		}
		return table.Pass{Parts: parts}, nil
	}
	err = cloud.AssignByName(fields)
	words.addTo(cloud, input.Size())
	return cloud, err
}

// pointLines returns a function that gives the text and the number of each point's line in turn.
func (l *layout) pointLines(file *io.SectionReader) func() ([]byte, int, error) {
	rows := l.newRows(file)
	return func() ([]byte, int, error) {
		point, err := rows.nextPoint()
		if errors.Is(err, io.EOF) {
			err = errChanged
		}
		return point.text, point.line, err
	}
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

// survey counts the points, measures their text and finds the columns of long whole numbers. It parses only lines that are too short to be
// points, so the count never claims more than the file can hold.
func (l *layout) survey(input table.Input, columns []*column, words *textColumns, cloud *table.Table) error {
	parser, _ := newRowParser(l, columns, input.SkipAttributes)
	rows, scratch := l.newRows(input.SectionReader), make([]byte, parser.stride)
	wholes := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return input.SkipAttributes || !c.mayBeLong() })
	for ; ; cloud.Rows++ {
		point, err := rows.nextPoint()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if len(point.text) < len(parser.cells) {
			if err := parser.parse(scratch, point.text); err != nil {
				return point.errorf("%w", err)
			}
		}
		words.measure(point.text)
		wholes = l.markLong(wholes, point)
	}
	if rows.warn(cloud); l.guess != "" {
		cloud.Warnf("%s", l.guess)
	}
	return nil
}

func isAxis(name string) bool { return slices.Contains(axisNames, name) }
