// Package matrix reads an affine transform, from rows of text or from JSON.
package matrix

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/delimited"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

const (
	maxBytes = 1 << 20
	remedy   = `give 4 rows of 4 numbers, as text or as "transformation" in JSON`
)

// Read reads one transform. Text may leave out the last row, or have all rows on one line.
func Read(file *io.SectionReader) (geom.Affine, error) {
	if file.Size() > maxBytes {
		return geom.Affine{}, fmt.Errorf("%d bytes are too many for a matrix; %s", file.Size(), remedy)
	}
	data, err := io.ReadAll(text.Decode(io.NewSectionReader(file, 0, file.Size())))
	if err != nil {
		return geom.Affine{}, err
	}
	var rows [][]float64
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		rows, err = readJSON(data)
	} else {
		err = delimited.EachRow(file, func(row delimited.Row) error {
			numbers, err := row.Numbers()
			rows = append(rows, numbers)
			return err
		})
	}
	if err != nil {
		return geom.Affine{}, err
	}
	return fromRows(rows)
}

func readJSON(data []byte) ([][]float64, error) {
	var object struct {
		Rows [][]*float64 `json:"transformation"`
	}
	if err := json.Unmarshal(data, &object); err != nil {
		return nil, fmt.Errorf("%s; %s", text.DescribeJSON(err, data), remedy)
	}
	rows := make([][]float64, len(object.Rows))
	for i, row := range object.Rows {
		if slices.Contains(row, nil) {
			return nil, fmt.Errorf("row %d holds a null; %s", i+1, remedy)
		}
		for _, number := range row {
			rows[i] = append(rows[i], *number)
		}
	}
	return rows, nil
}

func fromRows(rows [][]float64) (a geom.Affine, err error) {
	if len(rows) == 1 && (len(rows[0]) == 12 || len(rows[0]) == 16) {
		rows = slices.Collect(slices.Chunk(rows[0], 4))
	}
	if len(rows) == 0 {
		return a, errors.New("there is no matrix; " + remedy)
	}
	for i, row := range rows {
		if len(row) != 4 {
			return a, fmt.Errorf("row %d has %d numbers; %s", i+1, len(row), remedy)
		}
	}
	if len(rows) != 3 && len(rows) != 4 {
		return a, fmt.Errorf("the number of rows is %d; %s", len(rows), remedy)
	}
	if last := rows[len(rows)-1]; len(rows) == 4 && !(math.Abs(last[0])+math.Abs(last[1])+math.Abs(last[2])+math.Abs(last[3]-1) <= 1e-9) {
		return a, fmt.Errorf("the last row is %g, not 0 0 0 1, so the matrix is not affine; give it row by row, with the translation in the last column", last)
	}
	for axis := range 3 {
		a.Linear[axis], a.Translation[axis] = geom.Vec3(rows[axis]), rows[axis][3]
	}
	return a, a.Validate()
}

// FromArray takes the rows of an array.
func FromArray(array geom.Array) (geom.Affine, error) {
	if shape := array.Shape; len(shape) != 2 || shape[1] != 4 || (shape[0] != 3 && shape[0] != 4) {
		return geom.Affine{}, fmt.Errorf("the matrix has shape %v; it must be [4,4] or [3,4]", shape)
	}
	return fromRows(slices.Collect(slices.Chunk(table.Floats(array.Data), 4)))
}
