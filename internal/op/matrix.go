package op

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// Matrix is the value of a Data option that is an affine transform.
type Matrix struct{ geom.Affine }

// Load reads 4×4 text, or JSON.
func (m *Matrix) Load(_ context.Context, reader *input.Reader, path string) (err error) {
	m.Affine, err = reader.Given.ReadAffine(path)
	return err
}

// rowsOf gives a transform as a result's "transformation".
func rowsOf(affine geom.Affine) (rows [4][4]float64) {
	for axis, row := range affine.Linear {
		rows[axis] = [4]float64{row[0], row[1], row[2], affine.Translation[axis]}
	}
	rows[3][3] = 1
	return rows
}
