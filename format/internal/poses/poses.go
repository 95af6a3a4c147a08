// Package poses reads the trajectory of a sensor: KITTI's and TUM's text, or an array of the same rows.
package poses

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

// Read reads a pose from each line that is not a comment.
func Read(file *io.SectionReader) (poses []geom.Pose, err error) {
	lines, width := text.NewLines(file), 0
	for {
		line, err := lines.NextData()
		switch {
		case errors.Is(err, table.ErrTruncated) && len(poses) == 0:
			return nil, errors.New("there are no poses; give a line for each frame")
		case errors.Is(err, table.ErrTruncated):
			return poses, nil
		case err != nil:
			return nil, err
		}
		row, err := numbers(string(line))
		if err != nil {
			return nil, lines.Locate(err)
		}
		if len(poses) > 0 && len(row) != width {
			return nil, lines.Locate(fmt.Errorf("there are %d numbers, but the lines above have %d; use one layout", len(row), width))
		}
		pose, err := fromRow(row)
		if err != nil {
			return nil, lines.Locate(err)
		}
		poses, width = append(poses, pose), len(row)
	}
}

// ReadCalibration reads the line Tr of KITTI's calib.txt.
func ReadCalibration(file *io.SectionReader) (pose geom.Pose, err error) {
	for lines := text.NewLines(file); ; {
		line, err := lines.NextData()
		if errors.Is(err, table.ErrTruncated) {
			return pose, errors.New("no line starts with Tr:; give the calib.txt of a KITTI odometry sequence")
		} else if err != nil {
			return pose, err
		}
		if rest, found := strings.CutPrefix(string(line), "Tr:"); found {
			row, err := numbers(rest)
			if err == nil {
				pose, err = fromRow(row)
			}
			if err != nil {
				return pose, lines.Locate(err)
			}
			return pose, nil
		}
	}
}

func numbers(line string) (row []float64, err error) {
	line, _, _ = strings.Cut(line, "#")
	for word := range strings.FieldsSeq(strings.ReplaceAll(line, ",", " ")) {
		value, ok := text.Float([]byte(word))
		if !ok {
			return nil, fmt.Errorf("%.20q is not a number; put # before a header", word)
		}
		row = append(row, value)
	}
	return row, nil
}

// FromArray takes a pose from each row of an array, such as [N,4,4].
func FromArray(array geom.Array) ([]geom.Pose, error) {
	values, ok := array.Data.([]float64)
	if narrow, is := array.Data.([]float32); is {
		for _, value := range narrow {
			values = append(values, float64(value))
		}
	} else if !ok {
		return nil, errors.New("the poses are not floats; save them as float32 or float64")
	}
	if len(array.Shape) < 2 || len(values) == 0 {
		return nil, fmt.Errorf("the poses have shape %v; it must be [N,4,4], [N,3,4] or [N,8], with a row for each frame", array.Shape)
	}
	var poses []geom.Pose
	for row := range slices.Chunk(values, len(values)/array.Rows()) {
		pose, err := fromRow(row)
		if err != nil {
			return nil, fmt.Errorf("pose %d: %w", len(poses)+1, err)
		}
		poses = append(poses, pose)
	}
	return poses, nil
}

func fromRow(row []float64) (pose geom.Pose, err error) {
	switch len(row) {
	case 16:
		if math.Abs(row[12])+math.Abs(row[13])+math.Abs(row[14])+math.Abs(row[15]-1) > 1e-4 {
			return pose, errors.New("the matrix does not end in 0 0 0 1; give it row by row")
		}
		fallthrough
	case 12:
		for axis := range 3 {
			pose.Rotation[axis], pose.Position[axis] = geom.Vec3(row[4*axis:]), row[4*axis+3]
		}
	case 8:
		x, y, z, w := row[4], row[5], row[6], row[7]
		squared := x*x + y*y + z*z + w*w
		if !(math.Abs(squared-1) < 0.05) {
			return pose, fmt.Errorf("the quaternion has length %.3g, not 1; the order is time x y z qx qy qz qw", math.Sqrt(squared))
		}
		s := 2 / squared
		pose.Position, pose.Rotation = geom.Vec3(row[1:]), geom.Mat3{
			{1 - s*(y*y+z*z), s * (x*y - z*w), s * (x*z + y*w)},
			{s * (x*y + z*w), 1 - s*(x*x+z*z), s * (y*z - x*w)},
			{s * (x*z - y*w), s * (y*z + x*w), 1 - s*(x*x+y*y)},
		}
	default:
		return pose, fmt.Errorf("there are %d numbers; give 12 (KITTI: a 3x4 matrix, row by row) or 8 (TUM: time x y z qx qy qz qw)", len(row))
	}
	return pose, pose.Validate()
}
