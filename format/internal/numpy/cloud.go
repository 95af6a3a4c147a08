package numpy

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const maxDims = 8

// OpenPoints opens a .npy of points.
func OpenPoints(file *io.SectionReader) (*table.Table, error) {
	points, err := openFile(file)
	if err != nil {
		return nil, err
	}
	c, err := newCloud(points)
	if err != nil {
		return nil, err
	}
	data := io.NewSectionReader(file, points.headerBytes, file.Size()-points.headerBytes)
	c.WarnOfUncounted(data, int64(c.Rows)*int64(c.rowBytes), c.rowBytes, "point")
	if !points.fortran {
		c.Records = data
	} else if run := table.ZeroTail(data, points.count(), points.elementBytes()); table.IsLongRun(run, c.Rows) && run%c.Rows != 0 {
		c.WarnOfZeros(run, "value") // Whole columns of zeros are those of a flat cloud.
	}
	return c.Table, nil
}

// cloud is a table whose parts are arrays.
type cloud struct {
	*table.Table
	arrays   []*array
	rowBytes int
	// markings holds those of the parts that have one.
	markings map[int]*marking
}

func newCloud(points *array) (*cloud, error) {
	if points.named != nil {
		return newNamedCloud(points)
	}
	points.widenEmptyList(3)
	if len(points.shape) == 3 && points.borrowed != nil {
		return nil, fmt.Errorf("the points have shape %v; give a batch as a list of arrays, or reshape one cloud to [N,D]", points.shape)
	}
	if len(points.shape) != 2 || points.shape[1] < 1 || points.shape[1] > maxDims {
		return nil, fmt.Errorf("the points have shape %v; reshape or transpose them to [N,D], with D from 1 to %d", points.shape, maxDims)
	}
	if points.value == record.Bool {
		return nil, fmt.Errorf("the points are %v; %w", points.value, errNotNumbers)
	}
	c := cloudOf(points)
	var err error
	c.Points, err = c.addPart(points)
	return c, err
}

// cloudOf returns a cloud without parts, for arrays that have the rows of this one and lie where it does.
func cloudOf(like *array) *cloud {
	c := &cloud{Table: &table.Table{Rows: like.shape[0]}}
	if c.Start = c.start; like.borrowed != nil {
		c.Parts = c.borrowedParts
	}
	return c
}

// widenEmptyList gives columns to numpy.array([]), which is how a list without rows is saved.
func (a *array) widenEmptyList(columns int) {
	if slices.Equal(a.shape, []int{0}) {
		a.shape = []int{0, columns}
	}
}

// addPart adds an array with a row for each point, and returns its columns.
func (c *cloud) addPart(a *array) ([]record.Column, error) {
	stride := a.value.Size()
	for _, length := range a.shape[1:] {
		if length > (table.MaxRowBytes-c.rowBytes)/stride {
			return nil, table.ErrWideRow
		}
		stride *= length
	}
	first := record.Column{Type: a.value, Part: len(c.arrays), BigEndian: a.bigEndian}
	c.arrays, c.Strides, c.rowBytes = append(c.arrays, a), append(c.Strides, stride), c.rowBytes+stride
	return first.Repeat(stride / a.value.Size()), nil
}

func (c *cloud) start(context.Context) (table.Pass, error) {
	var pass table.Pass
	var readers []io.Reader
	for part, a := range c.arrays {
		r, err := a.values()
		if err != nil {
			return pass, err
		}
		readers, pass.Parts = append(readers, r), append(pass.Parts, table.FillFrom(r))
		if m := c.markings[part]; m != nil {
			pass.Parts[part] = m.fill(pass.Parts[part])
		}
	}
	pass.Finish = func() error { return drain(io.MultiReader(readers...)) }
	return pass, nil
}
