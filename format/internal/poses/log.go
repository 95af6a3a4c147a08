package poses

import (
	"bytes"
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

// Each pose of Redwood's .log is a line of three whole numbers, which nothing needs, and the four rows of its matrix.
const logHeadWidth, logRowWidth = 3, 4

const logLayout = "a .log has five lines to a pose: three whole numbers, and the rows of a 4x4 matrix"

// isLog goes by the first lines of numbers, since these files are also named .txt.
func isLog(file *io.SectionReader) bool {
	lines := text.NewLines(io.NewSectionReader(file, 0, file.Size()))
	row, err := nextLogRow(lines)
	if err != nil || row.Len() != logHeadWidth {
		return false
	}
	row, err = nextLogRow(lines)
	return err == nil && row.Len() == logRowWidth
}

func readLog(file *io.SectionReader) (list geom.Trajectory, err error) {
	for lines := text.NewLines(file); ; {
		head, err := nextLogNumbers(lines, logHeadWidth)
		if errors.Is(err, table.ErrTruncated) {
			return list, nil
		}
		if err == nil && slices.ContainsFunc(head, func(v float64) bool { return v != math.Trunc(v) }) {
			err = lines.Locate(errors.New("a number is not whole; " + logLayout))
		}
		var pose geom.Pose
		if err == nil {
			pose, err = nextLogMatrix(lines)
		}
		if err != nil {
			return list, &Error{len(list.Poses), err}
		}
		list.Poses = append(list.Poses, pose)
	}
}

func nextLogMatrix(lines *text.Lines) (geom.Pose, error) {
	var matrix []float64
	_, headLine := lines.Untrimmed()
	for len(matrix) < squareWidth {
		row, err := nextLogNumbers(lines, logRowWidth)
		if errors.Is(err, table.ErrTruncated) {
			return geom.Pose{}, fmt.Errorf("line %d: the file ends within this pose; %s", headLine, logLayout)
		} else if err != nil {
			return geom.Pose{}, err
		}
		matrix = append(matrix, row...)
	}
	pose, err := fromRow(matrix)
	if err != nil {
		return pose, fmt.Errorf("line %d: %w", headLine, err)
	}
	return pose, nil
}

func nextLogNumbers(lines *text.Lines, width int) ([]float64, error) {
	row, err := nextLogRow(lines)
	if err != nil {
		return nil, err
	}
	if row.Len() != width {
		return nil, lines.Locate(fmt.Errorf("there are %d values, not %d; %s", row.Len(), width, logLayout))
	}
	values, err := row.Numbers()
	return values, lines.Locate(err)
}

// nextLogRow passes over comments, and the empty rows of a spreadsheet.
func nextLogRow(lines *text.Lines) (delimited.Row, error) {
	for {
		line, err := lines.NextData()
		if err != nil {
			return delimited.Row{}, err
		}
		if line, _ = text.CutComment(line); len(bytes.Trim(line, ",;\t ")) > 0 {
			return delimited.ParseRow(line), nil
		}
	}
}
