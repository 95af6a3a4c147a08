package delimited

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// trailingRemark matches a comment after a row's values. A spreadsheet's #N/A is none.
var trailingRemark = regexp.MustCompile(`\s+#(\s.*|[a-z].*)?$`)

// A Row is a line of a table whose caller knows what the columns mean. It is valid until the next row.
type Row struct {
	// Headers holds the lines above the table that have a name for each column, the nearest first. A name is in
	// lower case, without its unit and without punctuation.
	Headers [][]string

	cells    [][]byte
	notation notation
}

// Len returns the number of cells.
func (r Row) Len() int { return len(r.cells) }

// Numbers returns the values in some columns, or in all if none is named.
func (r Row) Numbers(columns ...int) (values []float64, err error) {
	if columns == nil {
		for column := range r.cells {
			columns = append(columns, column)
		}
	}
	for _, column := range columns {
		value, err := r.notation.parse(r.cells[column])
		if err != nil {
			return nil, fmt.Errorf("%.40q in column %d %w", r.cells[column], column+1, err)
		}
		values = append(values, value)
	}
	return values, nil
}

// ParseRow takes a line by itself.
func ParseRow(line []byte) Row {
	l := &layout{sample: []textRecord{withoutRemark(textRecord{text: line})}}
	l.chooseSeparator(l.sample)
	return Row{cells: l.separator.filledCells(l.sample[0]), notation: l.sampleNotation()}
}

// EachRow gives take the rows of a table that is at least three numbers wide. They must all be equally wide.
func EachRow(file *io.SectionReader, take func(Row) error) error {
	sample, err := readSample(file)
	if err != nil {
		return err
	}
	for i, r := range sample {
		sample[i] = withoutRemark(r)
	}
	l, err := findLayout(sample)
	if errors.Is(err, errNoRows) || (err == nil && len(l.sample) == 0) {
		return firstWord(sample)
	} else if err != nil {
		return err
	}
	width := len(l.cellsOf(l.sample[0]))
	row := Row{Headers: l.headersOf(width, sample), notation: l.sampleNotation()}
	for rows := l.newRows(file); ; {
		next, err := rows.nextPoint()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if row.cells = l.cellsOf(next); row.Len() != width {
			return next.errorf("the first row has %d values, but this one has %d; give every row the same columns", width, row.Len())
		}
		if err := take(row); err != nil {
			return next.errorf("%w", err)
		}
	}
}

// cellsOf lets a line that lacks the table's separator have its own, as one that was pasted in may.
func (l *layout) cellsOf(r textRecord) [][]byte {
	if cells := l.separator.filledCells(withoutRemark(r)); len(cells) > 1 {
		return cells
	}
	return ParseRow(r.text).cells
}

func withoutRemark(r textRecord) textRecord {
	if at := trailingRemark.FindIndex(r.text); at != nil && len(trimPadding(r.text[:at[0]])) > 0 {
		r.text = r.text[:at[0]]
	}
	return r
}

// firstWord says what a file holds in place of rows, or returns nil if that is only comments and stray numbers.
func firstWord(sample []textRecord) error {
	for _, r := range sample {
		if cell := blanks.split(r.text)[0]; !r.isComment() && !isNumber(cell) {
			return r.errorf("%.40q is not a number, and no row of numbers follows; check that this is the right file", cell)
		}
	}
	return nil
}

func (l *layout) sampleNotation() notation {
	var numbers []number
	for _, c := range l.surveyColumns() {
		numbers = append(numbers, c.numbers...)
	}
	return findNotation(numbers, l.separator)
}

func (l *layout) headersOf(width int, sample []textRecord) (headers [][]string) {
	for _, r := range slices.Backward(sample) {
		if r.line >= l.firstLine {
			continue
		}
		for _, s := range nameSeparators {
			names := newHeader(r, s).names
			if len(names) >= width && !slices.ContainsFunc(names[width:], func(name string) bool { return name != "" }) {
				headers = append(headers, names[:width])
				break
			}
		}
	}
	return headers
}
