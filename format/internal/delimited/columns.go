package delimited

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	axisNames   = []string{"x", "y", "z"}
	colorNames  = []string{"red", "green", "blue"}
	normalNames = []string{"nx", "ny", "nz"}
)

// A column is what the sample shows of one cell in every row.
type column struct {
	index int
	// name is empty for a column that is left out.
	name           string
	numbers        []number
	words, missing int
	// long is set for whole numbers that a float64 cannot hold, which any row of the file may show.
	long record.Type
}

func (l *layout) surveyColumns() []*column {
	columns := make([]*column, l.width)
	for i := range columns {
		columns[i] = &column{index: i}
	}
	for _, r := range l.sample {
		cells := l.separator.split(r.text)
		for i, cell := range cells[:min(len(cells), l.width)] {
			if n, ok := readNumber(cell); ok || dressedNumber.Match(cell) {
				columns[i].numbers = append(columns[i].numbers, n)
			} else if isMissing(cell) {
				columns[i].missing++
			} else {
				columns[i].words++
			}
		}
	}
	return columns
}

func (c *column) isText() bool { return c.words > 0 && c.words >= len(c.numbers) }

func (c *column) all(holds func(value float64) bool) bool {
	return !slices.ContainsFunc(c.numbers, func(n number) bool { return !holds(n.value) })
}

func (c *column) isWhole(least, most float64) bool {
	return c.all(func(value float64) bool { return value == math.Trunc(value) && value >= least && value <= most })
}

func (c *column) hasDecimals() bool {
	return slices.ContainsFunc(c.numbers, func(n number) bool { return n.decimal != 0 })
}

func (c *column) storedType() record.Type {
	switch {
	case c.long != 0:
		return c.long
	case slices.Contains(colorNames, c.name):
		return record.Float32
	case slices.Contains([]string{"classification", "labels", "instances"}, c.name) && c.missing+c.words == 0 && c.isWhole(math.MinInt32, math.MaxInt32):
		return record.Int32
	}
	return record.Float64
}

func (l *layout) nameFromHeader(columns []*column) error {
	coordinates, err := l.header.coordinates()
	if err != nil {
		return err
	}
	taken := map[string]bool{"x": true, "y": true, "z": true, "normals": true}
	for i, c := range columns {
		name := l.header.sharedName(i)
		if axis := slices.Index(coordinates, i); axis >= 0 {
			c.name = axisNames[axis]
		} else if !c.isText() && (name != "" || len(c.numbers) > 0) {
			c.name = cmp.Or(name, table.ColumnName(i))
			for taken[strings.ToLower(c.name)] {
				c.name += "_" + table.ColumnName(i)
			}
			taken[strings.ToLower(c.name)] = true
		}
	}
	return nil
}

// nameFromValues names the columns of a file without a header. The first three that hold numbers are the coordinates.
func (l *layout) nameFromValues(columns []*column, extension string) error {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return len(c.numbers)+c.words == 0 })
	for len(columns) > 3 && len(columns[0].numbers) == 0 {
		columns = columns[1:]
	}
	if len(columns) < 3 {
		return l.sample[0].errorf("a point needs three numbers, x, y and z")
	}
	name(columns, axisNames)
	rest := slices.DeleteFunc(slices.Clone(columns[3:]), (*column).isText)
	for _, c := range rest {
		c.name = table.ColumnName(c.index)
	}
	switch {
	case extension == ".xyzn" && len(rest) >= 3:
		name(rest, normalNames)
	case extension == ".xyzrgb" && len(rest) >= 3:
		name(rest, colorNames)
	case extension == ".pts" && len(rest) == 4 && (areWhole(rest[1:], math.MaxUint8) || !areWhole(rest[:3], math.MaxUint8)):
		name(rest, append([]string{"intensity"}, colorNames...))
	case len(rest) > 0 && !l.counted && isPointNumber(columns):
		return l.sample[0].errorf(`the first column may number the points; name the columns in a line above, such as "id x y z"`)
	case l.separator == ',' && len(rest) == 3 && !slices.ContainsFunc(columns, (*column).hasDecimals) && !areWhole(rest, math.MaxUint8):
		return l.sample[0].errorf("commas may both mark decimals and part the values; save the file with decimal points, or name its six columns in a line above")
	default:
		l.guess = nameExtras(rest)
	}
	return nil
}

func name(columns []*column, names []string) {
	for i, name := range names {
		columns[i].name = name
	}
}

// isPointNumber reports whether the first column looks like a surveyor's point number or a table's index.
func isPointNumber(columns []*column) bool {
	const convincingRun = 10
	first := columns[0].numbers
	if len(first) < 2 || !columns[0].isWhole(0, math.MaxInt64) {
		return false
	}
	counts := true
	for i, n := range first {
		counts = counts && n.value == first[0].value+float64(i)
	}
	return (counts && len(first) >= convincingRun) || (!columns[0].hasDecimals() && columns[1].hasDecimals() && columns[2].hasDecimals())
}
