package polygon

import (
	"fmt"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/geom"
)

// CheckDims refuses vertices that are not x, y and z.
func CheckDims(vertices *geom.Cloud) error {
	if vertices.Dims() != 3 {
		return fmt.Errorf("this format holds x, y and z, but the points have %d coordinates; write .npz", vertices.Dims())
	}
	return nil
}

// AppendNumbers appends each value after a space, with the fewest digits that give the same float64.
func AppendNumbers(line []byte, values ...float64) []byte {
	for _, value := range values {
		line = flat.AppendFloat(append(line, ' '), value)
	}
	return line
}
