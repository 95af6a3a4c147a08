// Package poses reads the trajectory of a sensor: KITTI's, TUM's and Redwood's text, or an array of the same rows.
package poses

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/quaternion"
	"github.com/voxcast/voxcast/geom"
)

// The numbers in a row of each layout.
const tumWidth, kittiWidth, squareWidth = 8, 12, 16

const layouts = "12 numbers (KITTI: a 3x4 matrix, row by row), 16 (a 4x4 one), either with an index or time, or 8 (TUM: time x y z qx qy qz qw)"

// Error is the fault of one pose, whose Index counts from 0.
type Error struct {
	Index int
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// FromArray takes a pose from each row of an array, such as [N,4,4].
func FromArray(array geom.Array) (geom.Trajectory, error) {
	var list geom.Trajectory
	values, ok := array.Data.([]float64)
	if narrow, is := array.Data.([]float32); is {
		for _, value := range narrow {
			values = append(values, float64(value))
		}
	} else if !ok {
		return list, errors.New("the poses are not floats; save them as float32 or float64")
	}
	if len(array.Shape) < 2 || len(values) == 0 {
		return list, fmt.Errorf("the poses have shape %v; it must be [N,4,4], [N,3,4] or [N,8], with a row for each frame", array.Shape)
	}
	for row := range slices.Chunk(values, len(values)/array.Rows()) {
		pose, err := fromRow(row)
		if err != nil {
			return list, &Error{len(list.Poses), fmt.Errorf("pose %d: %w", len(list.Poses)+1, err)}
		}
		list.Poses, list.Times = append(list.Poses, pose), append(list.Times, timeOf(row))
	}
	return withSoundTimes(list), nil
}

// timeOf returns the number that a sound row has beside its pose, or NaN.
func timeOf(row []float64) float64 {
	switch len(row) {
	case kittiWidth, squareWidth:
		return math.NaN()
	case kittiWidth + 1, squareWidth + 1:
		if _, err := fromRow(row[1:]); err != nil {
			return row[len(row)-1]
		}
	}
	return row[0]
}

// withSoundTimes marks each time that is missing as NaN, and drops them if all are.
func withSoundTimes(list geom.Trajectory) geom.Trajectory {
	for i, time := range list.Times {
		if math.IsInf(time, 0) {
			list.Times[i] = math.NaN()
		}
	}
	if !slices.ContainsFunc(list.Times, func(time float64) bool { return !math.IsNaN(time) }) {
		list.Times = nil
	}
	return list
}

func fromRow(row []float64) (pose geom.Pose, err error) {
	switch len(row) {
	case tumWidth:
		return fromQuaternion(row[1:])
	case kittiWidth + 1, squareWidth + 1:
		return besideStamp(row)
	case squareWidth:
		if math.Abs(row[12])+math.Abs(row[13])+math.Abs(row[14])+math.Abs(row[15]-1) > 1e-4 {
			return pose, errors.New("the matrix does not end in 0 0 0 1; give it row by row")
		}
	case kittiWidth:
	default:
		return pose, fmt.Errorf("there are %d numbers; give a whole pose in each row: %s", len(row), layouts)
	}
	for axis := range 3 {
		pose.Rotation[axis], pose.Position[axis] = geom.Vec3(row[4*axis:]), row[4*axis+3]
	}
	return pose, pose.Validate()
}

// besideStamp takes a matrix with a frame's index or time, which is first unless only the other order gives a rotation.
func besideStamp(row []float64) (geom.Pose, error) {
	pose, err := fromRow(row[1:])
	if err == nil {
		return pose, nil
	}
	if pose, err := fromRow(row[:len(row)-1]); err == nil {
		return pose, nil
	}
	return pose, fmt.Errorf("there are %d numbers, and after the first, which would be an index or a time, %w", len(row), err)
}

// fromQuaternion takes x y z qx qy qz qw.
func fromQuaternion(values []float64) (geom.Pose, error) {
	x, y, z, w := values[3], values[4], values[5], values[6]
	if squared := x*x + y*y + z*z + w*w; !(math.Abs(squared-1) < 0.05) {
		return geom.Pose{}, fmt.Errorf("the quaternion has length %.3g, not 1; the order is time x y z qx qy qz qw", math.Sqrt(squared))
	}
	pose := geom.Pose{Rotation: quaternion.Rotation(x, y, z, w), Position: geom.Vec3(values)}
	return pose, pose.Validate()
}
