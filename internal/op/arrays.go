package op

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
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

// countInvalidRays counts the rows of a [...,6] array that miss whatever the scene.
func countInvalidRays(ctx context.Context, rays geom.Array) (int, error) {
	switch values := rays.Data.(type) {
	case []float32:
		return countInvalidRows(ctx, values)
	case []float64:
		return countInvalidRows(ctx, values)
	}
	return 0, nil
}

func countInvalidRows[T float32 | float64](ctx context.Context, values []T) (int, error) {
	var invalid atomic.Int64
	err := parallel.For(ctx, len(values)/6, 1<<15, func(_, first, end int) {
		for row := range slices.Chunk(values[6*first:6*end], 6) {
			origin := geom.Vec3{float64(row[0]), float64(row[1]), float64(row[2])}
			direction := geom.Vec3{float64(row[3]), float64(row[4]), float64(row[5])}
			if !bvh.ValidRay(&origin, &direction) {
				invalid.Add(1)
			}
		}
	})
	return int(invalid.Load()), err
}

func named[T geom.Element](name string, data []T, shape ...int) geom.NamedArray {
	return geom.NamedArray{Name: name, Array: geom.NewArray(data, shape...)}
}

// joinPoints returns the clouds' points as one array: float64 if any of them is, so that no digit is lost.
func joinPoints(clouds []*geom.Cloud) geom.Array {
	if len(clouds) == 1 {
		return clouds[0].Points
	}
	for _, cloud := range clouds {
		if isFloat64(cloud.Points) {
			return joinAs[float64](clouds)
		}
	}
	return joinAs[float32](clouds)
}

func joinAs[T float32 | float64](clouds []*geom.Cloud) geom.Array {
	rows, dims := 0, clouds[0].Dims()
	for _, cloud := range clouds {
		rows += cloud.Len()
	}
	joined := make([]T, 0, rows*dims)
	for _, cloud := range clouds {
		switch values := cloud.Points.Data.(type) {
		case []T:
			joined = append(joined, values...)
		case []float32:
			for _, value := range values {
				joined = append(joined, T(value))
			}
		}
	}
	return geom.NewArray(joined, rows, dims)
}

func attributeNames(cloud *geom.Cloud) []string {
	names := []string{}
	for _, attribute := range cloud.Attributes {
		names = append(names, attribute.Name)
	}
	return names
}
