package text

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// precisionSample is how many rows decide whether coordinates need float64.
	precisionSample = 1000
	// coarseFloat32 is the magnitude from which a float32 cannot resolve a thousandth.
	coarseFloat32 = 1 << 14
)

// IsCoordinate reports whether a field's name is x, y or z.
func IsCoordinate(name string) bool {
	return slices.Contains([]string{"x", "y", "z"}, strings.ToLower(name))
}

// ExceedsFloat32 reads the first of the next rows, and reports whether any of the given words of one is a large
// number with digits that a float32 would lose. People write map coordinates under a header that says "float".
// Faults in the rows are left for the real pass to report.
func (l *Lines) ExceedsFloat32(rows int, words []int) bool {
	for range min(rows, precisionSample) {
		line, err := l.NextData()
		if err != nil {
			return false
		}
		values := bytes.Fields(line)
		if slices.ContainsFunc(words, func(i int) bool { return i < len(values) && losesDigits(string(values[i])) }) {
			return true
		}
	}
	return false
}

func losesDigits(word string) bool {
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || !(math.Abs(value) >= coarseFloat32) {
		return false
	}
	// A float32 that was printed to any number of digits lies within half of the last digit of its text.
	_, decimals, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return math.Abs(float64(float32(value))-value) > 0.51*math.Pow10(-len(decimals)) && math.Abs(value) < 1e8
}
