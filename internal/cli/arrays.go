package cli

import (
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// checkRows refuses an array that is not floats of shape [...,width]. Rows and meaning are words for the user.
func checkRows(path string, array geom.Array, rows string, width int, meaning string) error {
	if axes := len(array.Shape); axes == 0 || array.Shape[axes-1] != width {
		return fmt.Errorf("%s: the %s have shape %v; it must be [...,%d], %s", path, rows, array.Shape, width, meaning)
	}
	switch array.Data.(type) {
	case []float32, []float64:
		return nil
	}
	return fmt.Errorf("%s: the %s are not floats; save them as float32 or float64", path, rows)
}

func withWidth(shape []int, width int) []int { return slices.Concat(shape, []int{width}) }

func product(shape []int) int {
	size := 1
	for _, length := range shape {
		size *= length
	}
	return size
}

func countOf[T any](values []T, matches func(T) bool) (count int) {
	for _, value := range values {
		if matches(value) {
			count++
		}
	}
	return count
}

func isTrue(value bool) bool { return value }

func isFloat64(array geom.Array) bool {
	_, wide := array.Data.([]float64)
	return wide
}
