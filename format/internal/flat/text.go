package flat

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"math"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Text is a kind of text file with a point on each line.
type Text struct {
	rules     Rules
	separator rune
	// comment, if set, starts the header, which a file of coordinates alone then goes without.
	comment string
}

// The kinds of text file.
var (
	CSV = Text{rules: textRules(cell, true), separator: ','}
	TXT = Text{rules: textRules(spacedCell, true), separator: ' '}
	XYZ = Text{rules: textRules(spacedCell, false), separator: ' ', comment: "# "}
)

func textRules(spell func(string) string, hasText bool) Rules {
	return Rules{Normals: [3]string{"nx", "ny", "nz"}, WideIntegers: true, Spell: spell, Text: hasText}
}

// cell keeps the header on one line, and keeps a spreadsheet from taking a name for a formula. Some split cells at
// semicolons whatever the quotes say.
func cell(name string) string {
	name = strings.TrimSpace(Replace(name, func(r rune) bool { return r == ';' }))
	if strings.ContainsAny(name[:1], "=+-@") {
		return "'" + name
	}
	return name
}

func spacedCell(name string) string { return cell(strings.ReplaceAll(Word(name), ",", "_")) }

// Plan plans the header and the points.
func (t Text) Plan(in output.Input) (*output.Plan, error) {
	rows, err := t.rules.Lay(in)
	if err != nil {
		return nil, err
	}
	header, err := t.header(rows.Fields)
	if err != nil {
		return nil, err
	}
	if t.comment == "" || len(rows.Fields) > 3 {
		rows.Head = func(int) []byte { return header }
	} else {
		rows.Finish = func(f *output.File, count int) error {
			if count > 0 {
				return nil
			}
			return f.Append(header) // An empty file would look like a failure.
		}
	}
	rows.Append = output.Lines(rows.Layout.Stride, func(line, stored []byte) []byte {
		for _, field := range rows.Fields {
			if field.TextBytes > 0 {
				line = t.appendText(line, stored[field.Offset:][:field.TextBytes])
			} else {
				line = appendNumber(line, field.Type, stored[field.Offset:][:field.Type.Size()])
			}
			line = append(line, byte(t.separator))
		}
		line[len(line)-1] = '\n'
		return line
	})
	return &rows.Plan, nil
}

func (t Text) header(fields []Field) ([]byte, error) {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	line := bytes.NewBufferString(t.comment)
	cells := csv.NewWriter(line)
	cells.Comma = t.separator
	err := cells.WriteAll([][]string{names})
	return line.Bytes(), err
}

// appendText keeps words in one cell on one line, and keeps a spreadsheet from taking them for a formula.
func (t Text) appendText(line, padded []byte) []byte {
	words := bytes.TrimRight(padded, "\x00")
	start := bytes.TrimLeftFunc(words, func(r rune) bool { return r <= ' ' })
	isFormula := len(start) > 1 && bytes.ContainsAny(start[:1], "=+-@")
	if _, err := strconv.ParseFloat(string(start), 64); isFormula && err == nil {
		isFormula = false
	}
	isQuoted := bytes.ContainsAny(words, `",;|#%/`) || (t.separator == ' ' && (len(words) == 0 || bytes.ContainsFunc(words, func(r rune) bool { return r <= ' ' })))
	if isQuoted {
		line = append(line, '"')
	}
	if isFormula {
		line = append(line, '\'')
	}
	for _, b := range words {
		if b == '"' {
			line = append(line, b)
		}
		line = append(line, max(b, ' '))
	}
	if isQuoted {
		line = append(line, '"')
	}
	return line
}

// appendNumber gives a float32 the digits of the equal float64, since text does not say which a reader should use.
func appendNumber(line []byte, t record.Type, stored []byte) []byte {
	var word [8]byte
	copy(word[:], stored)
	bits := binary.LittleEndian.Uint64(word[:])
	value := math.Float64frombits(bits)
	switch unused := 64 - 8*len(stored); {
	case t.Kind() == 'u':
		return strconv.AppendUint(line, bits, 10)
	case t.Kind() == 'i':
		return strconv.AppendInt(line, int64(bits)<<unused>>unused, 10)
	case t == record.Float32:
		value = float64(math.Float32frombits(uint32(bits)))
	}
	return AppendFloat(line, value)
}

// AppendFloat appends the fewest digits that give the same float64. Map coordinates and times get no exponent.
func AppendFloat(line []byte, value float64) []byte {
	if size := math.Abs(value); size >= 1e-4 && size < 1e16 {
		return strconv.AppendFloat(line, value, 'f', -1, 64)
	}
	return strconv.AppendFloat(line, value, 'g', -1, 64)
}
