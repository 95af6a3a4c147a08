package delimited

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// A rowParser turns lines into packed rows. It is safe for concurrent use.
type rowParser struct {
	*layout
	notation notation
	// cells runs to the last column of numbers, so text after that may be left off.
	cells  []cellParser
	stride int
	// freeText is set if a row may end in any number of words.
	freeText bool
}

type cellParser struct {
	// Column has no type if the cell is not kept.
	record.Column
	name                  string
	isCoordinate, isColor bool
}

func newRowParser(l *layout, columns []*column, skipAttributes bool) (*rowParser, []table.Field) {
	for columns[len(columns)-1].name == "" {
		columns = columns[:len(columns)-1]
	}
	// Blanks inside text that precedes a number would shift it, and then only the count of cells can tell.
	hasText := slices.ContainsFunc(columns, func(c *column) bool { return c.name == "" })
	p := &rowParser{layout: l, freeText: l.separator == blanks && !hasText && len(columns) < l.width}
	var fields []table.Field
	var numbers []number
	for _, c := range columns {
		cell := cellParser{name: c.name, isCoordinate: isAxis(c.name), isColor: slices.Contains(colorNames, c.name)}
		if c.name != "" {
			numbers = append(numbers, c.numbers...)
		}
		if cell.isCoordinate || cell.isColor || (c.name != "" && !skipAttributes) || attribute.MarksWithheld(c.name) {
			cell.Column = record.Column{Type: c.storedType(), Offset: p.stride}
			p.stride += cell.Type.Size()
			fields = append(fields, table.Scalar(c.name, cell.Column))
		}
		p.cells = append(p.cells, cell)
	}
	p.notation = findNotation(numbers, l.separator)
	return p, fields
}

func (p *rowParser) parse(row, line []byte) error {
	rest, more := line, true
	var cell []byte
	for i := range p.cells {
		if !more {
			return p.wrongWidth(line)
		}
		cell, rest, more = p.separator.cut(rest)
		if to := &p.cells[i]; to.Type != 0 {
			if err := to.store(row[to.Offset:], cell, p.notation); err != nil {
				return fmt.Errorf("%.40q in column %d (%.40q) %w", cell, i+1, to.name, err)
			}
		}
	}
	for i := len(p.cells); more && !p.freeText && !p.separator.isRemark(rest); i++ {
		if cell, rest, more = p.separator.cut(rest); i >= p.width && len(cell) > 0 {
			return p.wrongWidth(line)
		}
	}
	return nil
}

func (p *rowParser) wrongWidth(line []byte) error {
	count, expected := len(p.separator.split(line)), fmt.Sprint("other rows have ", p.width)
	if p.header != nil {
		expected = fmt.Sprintf("line %d names %d columns", p.header.line, p.width)
	}
	remedy := "correct the line, or start it with # to leave it out"
	if count < p.width {
		remedy = "the line is damaged or the file cut short"
	} else if p.separator == ',' {
		remedy = "if commas also mark decimals or thousands, save the file with semicolons between values"
	}
	return fmt.Errorf("there are %d values, but %s; %s", count, expected, remedy)
}

var (
	errNoCoordinate = errors.New("is not a coordinate; fill it in, or write nan")
	errNotClass     = errors.New("is not a whole number, as the column's other values are; correct it")
)

// looksNumeric tells a number in a form that is not understood, such as (15), from a word.
func looksNumeric(cell []byte) bool {
	return (slices.ContainsFunc(cell, isDigit) && !bytes.ContainsFunc(cell, unicode.IsLetter)) || dressedNumber.Match(cell)
}

func (c *cellParser) store(to, cell []byte, n notation) error {
	if c.Type == record.Int64 || c.Type == record.Uint64 {
		return storeLong(to, cell, c.Type)
	}
	value, err := n.parse(cell)
	if err != nil {
		switch missing := isMissing(cell); {
		case missing && c.isCoordinate:
			return errNoCoordinate
		case !missing && (c.isCoordinate || c.isColor || looksNumeric(cell)):
			return err
		}
		value = math.NaN()
	}
	switch c.Type {
	case record.Float32:
		binary.LittleEndian.PutUint32(to, math.Float32bits(float32(value)))
	case record.Int32:
		if !(math.Abs(value) <= math.MaxInt32) || value != math.Trunc(value) {
			return errNotClass
		}
		binary.LittleEndian.PutUint32(to, uint32(int32(value)))
	default:
		binary.LittleEndian.PutUint64(to, math.Float64bits(value))
	}
	return nil
}
