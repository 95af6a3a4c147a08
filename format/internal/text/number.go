package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// CutWord returns the first word of line, which is empty if there is none, and what follows it.
func CutWord(line []byte) (word, rest []byte) {
	start := 0
	for start < len(line) && line[start] <= ' ' {
		start++
	}
	end := start
	for end < len(line) && line[end] > ' ' {
		end++
	}
	return line[start:end], line[end:]
}

// Parse stores the number in word at the start of to, as a little-endian t.
func Parse(to []byte, t record.Type, word []byte) error {
	var bits uint64
	var ok bool
	switch t {
	case record.Float32, record.Float64:
		bits, ok = floatBits(word, t)
	case record.PackedColor:
		// PCL has written both the integer and the float that shares its bits.
		var err error
		if bits, err = strconv.ParseUint(string(word), 10, 32); err == nil {
			ok = true
		} else {
			bits, ok = floatBits(word, record.Float32)
		}
	case record.Bool:
		var truth bool
		if truth, ok = boolean(word); truth {
			bits = 1
		}
	default:
		bits, ok = integerBits(word, t)
	}
	switch {
	case !ok && bytes.ContainsAny(word, ",;"):
		return fmt.Errorf("%.40q is not a number; write decimal points, and spaces between values", word)
	case !ok:
		return fmt.Errorf("%.40q is not a number of type %v, which the header declares", word, t)
	}
	switch t.Size() {
	case 1:
		to[0] = uint8(bits)
	case 2:
		binary.LittleEndian.PutUint16(to, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(to, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(to, bits)
	}
	return nil
}

// These match what C libraries print for NaN and infinity and strconv does not read. Microsoft's rounds its words as if
// they were digits, so 1.#INF with two decimals is 1.#J.
var (
	notANumber = regexp.MustCompile(`(?i)^[+-]?(nan([qs]|\(\w*\))?|1\.#(qnan|snan|qnb|snb|qo|so|r|t|ind)0*(e[+-]0+)?)$`)
	infinity   = regexp.MustCompile(`(?i)^[+-]?(∞|1\.#(inf|io|j)0*(e[+-]0+)?)$`)
)

// floatBits reaches a float32 by way of float64, as NumPy does. Parsing it directly is many times slower for some values.
func floatBits(word []byte, t record.Type) (uint64, bool) {
	value, ok := Float(word)
	if t == record.Float32 {
		return uint64(math.Float32bits(float32(value))), ok
	}
	return math.Float64bits(value), ok
}

// Float reads a number that is written with a decimal point.
func Float(word []byte) (float64, bool) {
	if value, ok := ShortDecimal(word, '.'); ok {
		return value, true
	}
	value, err := strconv.ParseFloat(string(word), 64)
	switch {
	case err == nil || errors.Is(err, strconv.ErrRange):
		return value, true
	case !infinity.Match(word):
		return math.NaN(), notANumber.Match(word)
	case word[0] == '-':
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

// ShortDecimal reads the usual form of a coordinate quickly. Up to 15 digits and their power of ten are both exact
// in a float64, so their quotient is correctly rounded.
func ShortDecimal(word []byte, mark byte) (float64, bool) {
	sign := 1.0
	if len(word) > 0 && word[0] == '-' {
		sign, word = -1, word[1:]
	}
	var digits int64
	count, decimals := len(word), 0
	for i, c := range word {
		switch {
		case c-'0' <= 9:
			digits = 10*digits + int64(c-'0')
		case c == mark && count == len(word):
			count, decimals = count-1, count-1-i
		default:
			return 0, false
		}
	}
	return sign * float64(digits) / math.Pow10(decimals), count > 0 && count <= 15
}

func integerBits(word []byte, t record.Type) (uint64, bool) {
	width := 8 * t.Size()
	if bytes.IndexByte(word, '.') >= 0 { // numpy.savetxt writes whole numbers as 2.55e+02.
		value, err := strconv.ParseFloat(string(word), 64)
		if err != nil {
			return 0, false
		}
		word = strconv.AppendFloat(make([]byte, 0, 32), value, 'f', -1, 64)
	}
	if t.Kind() == 'i' {
		value, err := strconv.ParseInt(string(word), 10, width)
		return uint64(value), err == nil
	}
	value, err := strconv.ParseUint(string(bytes.TrimPrefix(word, []byte("+"))), 10, width)
	return value, err == nil
}

func boolean(word []byte) (truth, ok bool) {
	if value, ok := Float(word); ok {
		return value != 0, true
	}
	truth, err := strconv.ParseBool(string(word))
	return truth, err == nil
}

// CutComment returns what comes before a line's comment. The # in a number such as -1.#IND starts none.
func CutComment(line []byte) (content []byte, found bool) {
	for at := 0; ; at++ {
		next := bytes.IndexByte(line[at:], '#')
		if next < 0 {
			return line, false
		}
		if at += next; !bytes.HasSuffix(line[:at], []byte("1.")) {
			return line[:at], true
		}
		word, _ := CutWord(line[at-len("1."):])
		if _, isNumber := Float(word); !isNumber {
			return line[:at], true
		}
	}
}
