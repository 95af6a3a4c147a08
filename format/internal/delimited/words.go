package delimited

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Every point has room for a column's longest text. So that may have up to maxTextBytes, and past freeTextBytes all of
// them together may be no more than maxTextGrowth times the file.
const maxTextBytes, freeTextBytes, maxTextGrowth = 1024, 64 << 20, 8

// textColumns are the columns of words, which make the second part of a table.
type textColumns struct {
	*layout
	columns []textColumn
	stride  int
}

type textColumn struct {
	name  string
	index int
	// takesRest is for words at the end of a line that blanks part.
	takesRest     bool
	offset, bytes int
}

func (l *layout) findTextColumns(columns []*column) *textColumns {
	t := &textColumns{layout: l}
	for i, c := range columns {
		if c.name != "" || !c.isText() {
			continue
		}
		found := textColumn{name: table.ColumnName(i), index: i, bytes: 1}
		if l.header != nil {
			found.name = cmp.Or(l.header.written[i], found.name)
		}
		isLast := l.header == nil || i == len(columns)-1
		found.takesRest = l.separator == blanks && isLast && !slices.ContainsFunc(columns[i:], func(c *column) bool { return c.name != "" })
		if t.columns = append(t.columns, found); found.takesRest {
			break
		}
	}
	return t
}

// each shows the text of each column in a line, which may end before some.
func (t *textColumns) each(line []byte, use func(c *textColumn, text []byte)) {
	for index, next, more := 0, 0, true; more && next < len(t.columns) && (index == 0 || !t.separator.isRemark(line)); index++ {
		cell, rest, hasRest := t.separator.cut(line)
		if c := &t.columns[next]; c.index == index {
			if c.takesRest && hasRest && !t.separator.isRemark(rest) {
				cell = trimBlanks(line)
			}
			if bytes.Contains(cell, []byte(`""`)) {
				cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
			}
			use(c, cell)
			next++
		}
		line, more = rest, hasRest
	}
}

// measure makes room for the text of a line.
func (t *textColumns) measure(line []byte) {
	t.each(line, func(c *textColumn, text []byte) { c.bytes = max(c.bytes, len(text)) })
}

// addTo gives a table the columns, once all lines are measured, and has it name those that are too long.
func (t *textColumns) addTo(cloud *table.Table, fileBytes int64) {
	t.columns = slices.DeleteFunc(t.columns, func(c textColumn) bool {
		isLong := c.bytes > maxTextBytes || t.stride+c.bytes > table.MaxRowBytes/2 ||
			int64(t.stride+c.bytes)*int64(cloud.Rows) > max(freeTextBytes, maxTextGrowth*fileBytes)
		if isLong {
			cloud.Omitted = append(cloud.Omitted, fmt.Sprintf("the text column %.60q, which has a cell of %d bytes", c.name, c.bytes))
		} else {
			t.stride += c.bytes
		}
		return isLong
	})
	offset := 0
	for i, c := range t.columns {
		t.columns[i].offset, offset = offset, offset+c.bytes
		columns := record.Column{Type: record.Uint8, Part: len(cloud.Strides), Offset: t.columns[i].offset}.Repeat(c.bytes)
		cloud.Attributes = append(cloud.Attributes, table.Field{Name: c.name, Shape: []int{c.bytes}, Columns: columns, Role: geom.TextRole})
	}
	if t.stride > 0 {
		cloud.Strides = append(cloud.Strides, t.stride)
	}
}

func (t *textColumns) parse(row, line []byte) error {
	clear(row[:t.stride])
	t.each(line, func(c *textColumn, text []byte) { copy(row[c.offset:][:c.bytes], text) })
	return nil
}
