package delimited

import (
	"errors"
	"slices"
	"strconv"

	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Whole numbers from longDigits on, such as ids and times in nanoseconds, may pass exactInFloat64.
const (
	longDigits     = 16
	exactInFloat64 = 1 << 53
)

var errNotLong = errors.New("is not a 64-bit whole number, as the column's other values are; correct it")

// mayBeLong reports whether the sample shows an attribute of nothing but whole numbers.
func (c *column) mayBeLong() bool {
	return c.name != "" && !isAxis(c.name) && !slices.Contains(colorNames, c.name) && c.missing+c.words == 0 && !c.hasDecimals()
}

// markLong gives an integer type to the columns whose number in a row would lose digits in a float64. It returns those
// that a later row may still change.
func (l *layout) markLong(columns []*column, r textRecord) []*column {
	if len(columns) == 0 || !hasLongNumber(r.text) {
		return columns
	}
	cells := l.separator.split(r.text)
	return slices.DeleteFunc(columns, func(c *column) bool {
		if c.index >= len(cells) || len(cells[c.index]) < longDigits {
			return false
		}
		digits := string(cells[c.index])
		if value, err := strconv.ParseInt(digits, 10, 64); err == nil && (value > exactInFloat64 || value < -exactInFloat64) {
			c.long = record.Int64
		} else if value, err := strconv.ParseUint(digits, 10, 64); err == nil && value > exactInFloat64 {
			c.long = record.Uint64
		}
		return c.long == record.Uint64
	})
}

// hasLongNumber looks at few bytes of a line whose numbers are short, and passes over decimals.
func hasLongNumber(line []byte) bool {
	for start := 0; start+longDigits <= len(line); {
		at := start + longDigits - 1
		for at >= start && isDigit(line[at]) {
			at--
		}
		if at >= start {
			start = at + 1
		} else if start == 0 || line[start-1] != '.' {
			return true
		} else {
			for start < len(line) && isDigit(line[start]) {
				start++
			}
		}
	}
	return false
}

func storeLong(to, cell []byte, t record.Type) error {
	if text.Parse(to, t, cell) != nil {
		return errNotLong
	}
	return nil
}
