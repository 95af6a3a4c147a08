package op

import (
	"context"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// Matrix is the value of a Data option that is an affine transform.
type Matrix struct{ geom.Affine }

// Load reads 4×4 text, or JSON.
func (m *Matrix) Load(_ context.Context, _ *input.Reader, path string) (err error) {
	m.Affine, err = format.ReadAffine(path)
	return err
}
