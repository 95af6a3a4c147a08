package ptx

import (
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

// header starts each scan.
type header struct {
	beams int64
	// axes and origin are the rows of the matrix that takes the scanner's coordinates to the survey's.
	axes   geom.Mat3
	origin geom.Vec3
}

func (h *header) place(point geom.Vec3) geom.Vec3 {
	return h.axes.Transpose().Apply(point).Add(h.origin)
}

// readHeader reads the counts of columns and rows, of which first is the line, then the scanner's place and axes, and then
// the matrix, which holds those again.
func readHeader(first []byte, lines *text.Lines) (h header, err error) {
	columns, err := count(first)
	if err != nil {
		return h, lines.Locate(err)
	}
	line, err := lines.NextData()
	if err != nil {
		return h, err
	}
	rows, err := count(line)
	if err != nil {
		return h, lines.Locate(err)
	}
	var values [8][4]float64
	for i := range values {
		if line, err = lines.NextData(); err != nil {
			return h, err
		}
		if got, err := parseNumbers(values[i][:], line); err != nil {
			return h, lines.Locate(err)
		} else if want := 3 + i/4; got != want {
			return h, lines.Locate(fmt.Errorf("a scan's header has %d numbers here, not %d; export the file again", want, got))
		}
	}
	m := values[4:]
	h = header{beams: columns * rows, axes: geom.Mat3{geom.Vec3(m[0][:]), geom.Vec3(m[1][:]), geom.Vec3(m[2][:])}, origin: geom.Vec3(m[3][:])}
	if m[0][3] != 0 || m[1][3] != 0 || m[2][3] != 0 || h.axes == (geom.Mat3{}) || !h.place(geom.Vec3{1, 1, 1}).IsFinite() {
		return h, lines.Locate(errors.New("the scan's matrix must be finite, with its three axes as rows that end in 0 and then its translation; export the file again"))
	}
	return h, nil
}

func count(line []byte) (int64, error) {
	word, _ := polygon.CutWord(line)
	value, err := polygon.ParseWhole(word)
	if err != nil || value < 0 || value >= 1<<31 || polygon.CountWords(line) > 1 {
		return 0, fmt.Errorf("a scan's count of columns or rows should be here, not %.40q; check the counts of any scan before it", line)
	}
	return value, nil
}

// parseNumbers stores a line's numbers in values, and returns how many there are.
func parseNumbers(values []float64, line []byte) (count int, err error) {
	for word, rest := polygon.CutWord(line); len(word) > 0; word, rest = polygon.CutWord(rest) {
		value, ok := text.Float(word)
		if !ok {
			return 0, fmt.Errorf("%.40q is not a number; write decimal points, and spaces between values", word)
		}
		if count < len(values) {
			values[count] = value
		}
		count++
	}
	return count, nil
}
