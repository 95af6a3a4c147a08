// Package kitti reads the bare float32 scans of KITTI and nuScenes, and SemanticKITTI's labels.
package kitti

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	valueBytes = 4
	minColumns = 3
	maxColumns = 4096
	// The first sampleValues of a file show whether it has the usual number of columns, if there are enough to judge.
	sampleValues, enoughValues = 4096, 256
	// maxLikelyColumns is the most that data sets are known to store.
	maxLikelyColumns = 8
	// absurd is far past any coordinate, but the bytes of other types often exceed it when taken for a float32.
	absurd = 1e12
)

// Open opens a scan, and its labels if it has any.
func Open(input table.Input) (*table.Table, error) {
	names := []string{"x", "y", "z", "intensity"}
	if strings.HasSuffix(strings.ToLower(input.Path), ".pcd.bin") {
		names = append(names, "ring")
	}
	columns := input.Columns
	if columns == 0 {
		columns = len(names)
		if err := checkUsualLayout(input.SectionReader, columns); err != nil {
			return nil, err
		}
	}
	if columns < minColumns || columns > maxColumns {
		return nil, fmt.Errorf("--columns is %d; it must be from %d to %d", columns, minColumns, maxColumns)
	}
	stride := columns * valueBytes
	if input.Size()%int64(stride) != 0 {
		return nil, fmt.Errorf("%d bytes are not whole points of %d float32 values; give their number with --columns, or else %w",
			input.Size(), columns, table.ErrTruncated)
	}
	cloud := &table.Table{Rows: int(input.Size() / int64(stride)), Strides: []int{stride}, Start: table.StartAt(input.SectionReader), Records: input.SectionReader}
	var fields []table.Field
	for i, column := range (record.Column{Type: record.Float32}).Repeat(columns) {
		if i == len(names) {
			names = append(names, table.ColumnName(i))
		}
		fields = append(fields, table.Scalar(names[i], column))
	}
	if err := cloud.AssignByName(fields); err != nil || input.SkipAttributes || input.Alone {
		return cloud, err
	}
	return cloud, addLabels(cloud, input.Path)
}

// checkUsualLayout refuses a file whose size fits the usual number of columns only by chance, or that is no scan at all.
func checkUsualLayout(file *io.SectionReader, usual int) error {
	count := file.Size() / valueBytes
	values := make([]float32, min(count, sampleValues))
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, file.Size()), record.Bytes(values)); err != nil {
		return table.EndIsTruncation(err)
	}
	for i, value := range values {
		if size := math.Abs(float64(value)); i%usual < minColumns && size > absurd && size < math.MaxFloat32 {
			return errors.New("the values do not look like little-endian float32 coordinates; save the points as .npy, or insist with --columns")
		}
	}
	if len(values) < enoughValues {
		return nil
	}
	best, least := usual, roughness(values, usual)/2
	for columns := minColumns; columns <= maxLikelyColumns; columns++ {
		if rough := roughness(values, columns); count%int64(columns) == 0 && columns%best != 0 && rough < least {
			best, least = columns, rough
		}
	}
	if best != usual {
		return fmt.Errorf("the points seem to have %d values each, not the usual %d; say which with --columns", best, usual)
	}
	return nil
}

// roughness sums the differences between values that lie step apart. It is least when they are of one column.
func roughness(values []float32, step int) (sum float64) {
	for i := step; i < len(values); i++ {
		if difference := math.Abs(float64(values[i] - values[i-step])); difference < absurd {
			sum += difference
		}
	}
	return sum
}
