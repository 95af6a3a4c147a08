package flat

import (
	"encoding/binary"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Text is a kind of text file with a point on each line.
type Text struct {
	Rules
	separator rune
	// comment, if set, starts the header, which a file of coordinates alone then goes without.
	comment string
}

// The kinds of text file.
var (
	CSV = Text{Rules: textRules(cell), separator: ','}
	TXT = Text{Rules: textRules(spacedCell), separator: ' '}
	XYZ = Text{Rules: textRules(spacedCell), separator: ' ', comment: "# "}
)

func textRules(spell func(string) string) Rules {
	return Rules{Normals: [3]string{"nx", "ny", "nz"}, WideIntegers: true, Spell: spell}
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

// Write writes the header and the points.
func (t Text) Write(w io.Writer, cloud *geom.Cloud) error {
	rows, err := t.Lay(cloud)
	if err != nil {
		return err
	}
	if t.comment == "" || len(rows.Fields) > 3 || rows.Len == 0 {
		if err := t.writeHeader(w, rows.Fields); err != nil {
			return err
		}
	}
	return WriteBlocks(w, rows.Len, func(line []byte, row int) []byte {
		for i := range rows.Fields {
			line = append(appendNumber(line, rows.Fields[i].Type, rows.Fields[i].Bytes(row)), byte(t.separator))
		}
		line[len(line)-1] = '\n'
		return line
	})
}

func (t Text) writeHeader(w io.Writer, fields []Field) error {
	if _, err := io.WriteString(w, t.comment); err != nil {
		return err
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	header := csv.NewWriter(w)
	header.Comma = t.separator
	return header.WriteAll([][]string{names})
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
