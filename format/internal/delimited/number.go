package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/voxcast/voxcast/format/internal/text"
)

const maxNumberBytes = 400

var errNotNumber = errors.New("is not a number; correct it, or start the line with # to leave it out")

// groupings match numbers whose thousands are set apart in a way that cannot be taken for decimals.
var groupings = []struct {
	pattern *regexp.Regexp
	decimal byte
}{
	{regexp.MustCompile(`^[+-]?[1-9]\d{0,2}((,\d{2,3})*,\d{3}|([ '’\x{a0}\x{202f}]\d{3})+)(\.\d*)?$`), '.'},
	{regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([. '’\x{a0}\x{202f}]\d{3})+(,\d+)?$`), ','},
}

// dressedNumber matches (1.5), 1.5- and 1.5 m. They are refused: taking them for text would drop or shift a column.
var dressedNumber = regexp.MustCompile(`^(\([\d.,]+\)|[\d.,]+-|[+-]?\d+[.,]\d+ ?(m|mm|cm|ft))$`)

// A number is what a cell says when it is taken alone.
type number struct {
	value float64
	// decimal is the decimal mark that the cell shows or implies, or 0.
	decimal byte
	// doubtful is set for 1,234 and 1.234, whose mark might set thousands apart.
	doubtful bool
	// grouped is set if a point or a comma surely sets thousands apart.
	grouped bool
}

func readNumber(cell []byte) (n number, ok bool) {
	if len(cell) == 0 || len(cell) > maxNumberBytes {
		return n, false
	}
	plain := make([]byte, 0, 64)
	if rest, negative := bytes.CutPrefix(cell, []byte("−")); negative {
		n, ok = readNumber(rest)
		n.value = -n.value
		return n, ok
	}
	marks, at := 0, 0
	for i, c := range cell {
		if c == '.' || c == ',' {
			marks, at, n.decimal, c = marks+1, i, c, '.'
		}
		plain = append(plain, c)
	}
	// A comma at either end is a separator.
	if marks <= 1 && cell[0] != ',' && cell[len(cell)-1] != ',' && !bytes.ContainsAny(cell, "_xX") {
		if n.value, ok = text.Float(plain); ok {
			whole := bytes.TrimLeft(cell[:at], "+-")
			n.doubtful = len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' && len(cell)-at == 4 && isDigits(cell[at+1:])
			return n, true
		}
	}
	return readGrouped(cell)
}

func readGrouped(cell []byte) (n number, ok bool) {
	for _, grouping := range groupings {
		if !grouping.pattern.Match(cell) {
			continue
		}
		plain := make([]byte, 0, 64)
		for _, c := range cell {
			switch {
			case c == grouping.decimal:
				plain, n.decimal = append(plain, '.'), c
			case c == '.' || c == ',':
				n.grouped, n.decimal = true, grouping.decimal
			case c == '-' || isDigit(c):
				plain = append(plain, c)
			}
		}
		n.value, ok = text.Float(plain)
		break
	}
	return n, ok
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isDigits(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(c byte) bool { return !isDigit(c) })
}

func isNumber(cell []byte) bool {
	_, ok := readNumber(cell)
	return ok
}

var missingMarks = []string{"", "-", "?", "NA", "N/A", "#N/A", "null", "none"}

func isMissing(cell []byte) bool {
	return slices.ContainsFunc(missingMarks, func(mark string) bool { return bytes.EqualFold(cell, []byte(mark)) })
}

// A notation is what a file's other numbers say about its doubtful ones.
type notation struct {
	// decimal is 0 if they show both marks.
	decimal byte
	grouped bool
}

func findNotation(numbers []number, s separator) notation {
	var sure, doubtful [256]bool
	var found notation
	for _, n := range numbers {
		sure[n.decimal] = sure[n.decimal] || !n.doubtful
		doubtful[n.decimal] = doubtful[n.decimal] || n.doubtful
		found.grouped = found.grouped || n.grouped
	}
	switch {
	case sure['.'] && sure[',']:
		return notation{}
	case sure[','], s == ';' && !sure['.'] && doubtful[','] && !doubtful['.']: // Semicolons are chosen to free the comma.
		found.decimal = ','
	default:
		found.decimal = '.'
	}
	return found
}

func (n notation) parse(cell []byte) (float64, error) {
	if value, ok := text.ShortDecimal(cell, n.decimal); ok && n.decimal != 0 {
		return value, nil
	}
	read, ok := readNumber(cell)
	switch {
	case !ok:
		return 0, errNotNumber
	case !read.doubtful || read.decimal == n.decimal:
		return read.value, nil
	case n.grouped:
		read, _ = readGrouped(cell)
		return read.value, nil
	}
	return 0, fmt.Errorf("is ambiguous: its %q may mark decimals or thousands; save the file with decimal points and no thousands separators", read.decimal)
}
