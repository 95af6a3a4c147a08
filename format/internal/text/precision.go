package text

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// coarseFloat32 is the magnitude from which a float32 cannot resolve a thousandth.
	coarseFloat32 = 1 << 14
	// surveyBytes of findings, one for each value, are gathered at a time.
	surveyBytes = 1 << 18
)

// IsCoordinate reports whether a field's name is x, y or z.
func IsCoordinate(name string) bool {
	return slices.Contains([]string{"x", "y", "z"}, strings.ToLower(name))
}

// A Value is what a header declares of one word in each row.
type Value struct {
	Name string
	// Type is nil for a list, which is a count and so many words. The words of one field share theirs.
	Type *record.Type
}

// Widen reads the next rows, and turns a float32 into a float64 if any of its values is large and has digits that it would
// lose. People write map coordinates and GPS times under a header that says "float". The coordinates widen together.
// Faults in the rows are left for the real pass to report.
func (l *Lines) Widen(rows int, values []Value) {
	for len(values) > 0 && !values[len(values)-1].isNarrow() {
		values = values[:len(values)-1]
	}
	if len(values) == 0 {
		return
	}
	survey := l.ParsedRows(len(values), func(loses, line []byte) error { return markLosses(loses, line, values) })
	findings := make([]byte, len(values)*min(rows, 1+surveyBytes/len(values)))
	for err := error(nil); rows > 0 && err == nil && slices.ContainsFunc(values, Value.isNarrow); rows -= len(findings) / len(values) {
		findings = findings[:min(len(findings), rows*len(values))]
		clear(findings)
		err = survey(findings)
		for at, loses := range findings {
			if loses != 0 && values[at%len(values)].isNarrow() {
				values[at%len(values)].widen(values)
			}
		}
	}
}

func (v Value) isNarrow() bool { return v.Type != nil && *v.Type == record.Float32 }

func (v Value) widen(all []Value) {
	*v.Type = record.Float64
	if !IsCoordinate(v.Name) {
		return
	}
	for _, other := range all {
		if other.isNarrow() && IsCoordinate(other.Name) {
			*other.Type = record.Float64
		}
	}
}

func markLosses(loses, line []byte, values []Value) error {
	var word []byte
	for i, value := range values {
		word, line = CutWord(line)
		if value.Type == nil {
			for length, _ := Float(word); length > 0 && len(line) > 0; length-- {
				_, line = CutWord(line)
			}
		} else if value.isNarrow() && losesDigits(word) {
			loses[i] = 1
		}
	}
	return nil
}

// isSmall tells quickly that a word is a number with at most four digits before its point, as most are.
func isSmall(word []byte) bool {
	point := len(word)
	for at, c := range word {
		if c > '9' {
			return false
		} else if c == '.' {
			point = at
		}
	}
	return point <= 4
}

func losesDigits(word []byte) bool {
	if isSmall(word) {
		return false
	}
	value, _ := Float(word)
	narrow := float64(float32(value))
	if !(math.Abs(value) >= coarseFloat32) || narrow == value {
		return false
	}
	// A float32 that was printed to any number of digits lies within half of the last digit of its text.
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(make([]byte, 0, 32), math.Abs(value), 'e', -1, 64), []byte("e"))
	power, _ := strconv.Atoi(string(exponent))
	lastDigit := math.Pow10(power - max(0, len(digits)-len("0.")))
	return math.Abs(narrow-value) > 0.51*lastDigit
}
