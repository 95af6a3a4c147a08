package poses

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/delimited"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

const (
	positionPrefix   = `^(t|p|trans|translation|prsr|(field)?(pose)*)`
	quaternionPrefix = `^(q|qrs|quat|quaternion|rot|rotation|\w*orientation)`
)

var (
	// columnNames match the names of x y z qx qy qz qw. The odd ones are EuRoC's and those of ROS messages.
	columnNames = []*regexp.Regexp{
		regexp.MustCompile(positionPrefix + `x$`), regexp.MustCompile(positionPrefix + `y$`), regexp.MustCompile(positionPrefix + `z$`),
		regexp.MustCompile(quaternionPrefix + `x$`), regexp.MustCompile(quaternionPrefix + `y$`), regexp.MustCompile(quaternionPrefix + `z$`),
		regexp.MustCompile(quaternionPrefix + `?w$`),
	}
	timeName = regexp.MustCompile(`^(t|time|(time)?stamp)$`)
	// calibrationLabel allows for what a spreadsheet puts around it.
	calibrationLabel = regexp.MustCompile(`^"?Tr\s*:"?\s*[,;|]?`)
)

// Read reads Redwood's .log, or a pose from each row of a table.
func Read(file *io.SectionReader) (list geom.Trajectory, err error) {
	if isLog(file) {
		return readLog(file)
	}
	var columns []int
	timeColumn := -1
	err = delimited.EachRow(file, func(row delimited.Row) (err error) {
		if list.Poses == nil {
			if columns, err = quaternionColumns(row); err != nil {
				return err
			}
			timeColumn = findTimeColumn(row, columns)
		}
		pose, err := fromCells(row, columns)
		if err != nil {
			return &Error{len(list.Poses), err}
		}
		list.Poses, list.Times = append(list.Poses, pose), append(list.Times, timeInCells(row, columns, timeColumn))
		return nil
	})
	if err == nil && list.Poses == nil {
		err = errors.New("there are no poses; give a line for each frame, of " + layouts)
	}
	return withSoundTimes(list), err
}

// findTimeColumn returns the column beside a position and a quaternion that holds their time, or -1.
func findTimeColumn(row delimited.Row, quaternionColumns []int) int {
	for _, names := range row.Headers {
		if at := slices.IndexFunc(names, timeName.MatchString); at >= 0 && !slices.Contains(quaternionColumns, at) {
			return at
		}
	}
	if slices.Contains(quaternionColumns, 0) {
		return -1
	}
	return 0
}

// timeInCells returns NaN for a row that has no time, or has it in other words than a number.
func timeInCells(row delimited.Row, quaternionColumns []int, timeColumn int) float64 {
	if quaternionColumns == nil {
		if values, err := row.Numbers(); err == nil {
			return timeOf(values)
		}
	} else if timeColumn >= 0 {
		if values, err := row.Numbers(timeColumn); err == nil {
			return values[0]
		}
	}
	return math.NaN()
}

// quaternionColumns returns where x y z qx qy qz qw are, or nil for a matrix. No value shows that w comes first, so a
// header has the last word.
func quaternionColumns(row delimited.Row) ([]int, error) {
	for _, names := range row.Headers {
		columns := make([]int, len(columnNames))
		for i, name := range columnNames {
			columns[i] = slices.IndexFunc(names, name.MatchString)
		}
		if !slices.Contains(columns, -1) {
			return columns, nil
		}
		if at := notTUM(names); row.Len() == tumWidth && at >= 0 {
			return nil, fmt.Errorf("the header has %.40q in column %d, but TUM ends in qx qy qz qw; give a quaternion, and name the columns x, y, z, qx, qy, qz and qw", names[at], at+1)
		}
	}
	if row.Len() == tumWidth {
		return []int{1, 2, 3, 4, 5, 6, 7}, nil
	}
	return nil, nil
}

// notTUM returns the column whose name speaks against a quaternion that ends the row with its w, or -1. A comment may pass
// for a header, so a name counts only beside its kin.
func notTUM(names []string) int {
	has := func(name string) bool { return slices.Contains(names, name) }
	return slices.IndexFunc(names[:len(names)-1], func(name string) bool {
		stem, isW := strings.CutSuffix(name, "w")
		return columnNames[len(columnNames)-1].MatchString(name) || (isW && has(stem+"x")) ||
			(name == "q0" && has("q3")) || (name == "roll" && has("pitch"))
	})
}

func fromCells(row delimited.Row, quaternionColumns []int) (geom.Pose, error) {
	values, err := row.Numbers(quaternionColumns...)
	switch {
	case err != nil:
		return geom.Pose{}, err
	case quaternionColumns != nil:
		return fromQuaternion(values)
	}
	return fromRow(values)
}

// ReadCalibration reads the line Tr of KITTI's calib.txt.
func ReadCalibration(file *io.SectionReader) (geom.Pose, error) {
	for lines := text.NewLines(file); ; {
		line, err := lines.NextData()
		if errors.Is(err, table.ErrTruncated) {
			return geom.Pose{}, errors.New("no line starts with Tr:; give the calib.txt of a KITTI odometry sequence")
		} else if err != nil {
			return geom.Pose{}, err
		}
		label := calibrationLabel.Find(line)
		if label == nil {
			continue
		}
		row := delimited.ParseRow(line[len(label):])
		if row.Len() != kittiWidth && row.Len() != squareWidth {
			return geom.Pose{}, lines.Locate(fmt.Errorf("the line has %d values; give the 12 of a 3x4 matrix, row by row", row.Len()))
		}
		pose, err := fromCells(row, nil)
		return pose, lines.Locate(err)
	}
}
