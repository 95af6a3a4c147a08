package polygon

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// NumberBytes is the size of each number that ParseNumbers stores.
const NumberBytes = 8

// CutWord is text.CutWord, except that a comment ends the line.
func CutWord(line []byte) (word, rest []byte) {
	if word, rest = text.CutWord(line); len(word) > 0 && word[0] == '#' {
		return nil, nil
	}
	return word, rest
}

// CountWords counts the words of line that come before any comment.
func CountWords(line []byte) (count int) {
	for word, rest := CutWord(line); len(word) > 0; word, rest = CutWord(rest) {
		count++
	}
	return count
}

// ParseNumbers fills row with the first words of line, as float64, and returns the rest of the line.
func ParseNumbers(row, line []byte) ([]byte, error) {
	for at := 0; at < len(row); at += NumberBytes {
		var word []byte
		if word, line = CutWord(line); len(word) == 0 {
			return nil, fmt.Errorf("it has %d of %d numbers; the line is damaged or the file cut short", at/NumberBytes, len(row)/NumberBytes)
		}
		value, ok := text.Float(word)
		if !ok {
			return nil, fmt.Errorf("%.40q is not a number; write decimal points, and spaces between values", word)
		}
		binary.LittleEndian.PutUint64(row[at:], math.Float64bits(value))
	}
	return line, nil
}

// ParseWhole reads an index or a count.
func ParseWhole(word []byte) (int64, error) {
	if value, err := strconv.ParseInt(string(word), 10, 64); err == nil {
		return value, nil
	}
	stored := make([]byte, record.Int64.Size()) // numpy.savetxt writes whole numbers as 3.0e+00.
	if bytes.IndexByte(word, '.') < 0 || text.Parse(stored, record.Int64, word) != nil {
		return 0, fmt.Errorf("%.40q is not a whole number; the line is damaged or the file cut short", word)
	}
	return int64(binary.LittleEndian.Uint64(stored)), nil
}

// EachRow returns a Fill that calls next for one row of stride bytes at a time.
func EachRow(stride int, next func(row []byte) error) table.Fill {
	return func(rows []byte) error {
		for ; len(rows) > 0; rows = rows[stride:] {
			if err := next(rows[:stride]); err != nil {
				return err
			}
		}
		return nil
	}
}
