package polygon

import (
	"fmt"
	"math"
	"strconv"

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
// A float32 is widened first, so that a reader of either precision gets the very same value.
func AppendNumbers(line []byte, values ...float64) []byte {
	for _, value := range values {
		notation := byte('g')
		if size := math.Abs(value); size >= 1e-4 && size < 1e15 {
			notation = 'f' // Map coordinates stay legible.
		}
		line = strconv.AppendFloat(append(line, ' '), value, notation, -1, 64)
	}
	return line
}
