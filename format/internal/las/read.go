// Package las reads LAS 1.0 to 1.4.
package las

import (
	"fmt"
	"io"
	"regexp"

	"github.com/voxcast/voxcast/format/internal/table"
)

// Signature matches the start of a LAS or LAZ file.
var Signature = regexp.MustCompile(`^LASF`)

// Open reads the header and the variable-length records.
func Open(file *io.SectionReader) (*table.Table, error) {
	r := &reader{file: file}
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	var record layout
	xyz := record.next(table.Int32, 3)
	for axis := range xyz {
		xyz[axis].Scale, xyz[axis].Bias = r.Scale[axis], r.Offset[axis]
	}
	for _, addGroup := range pointFormats[r.PointFormat] {
		addGroup(&record)
	}
	if int(r.PointBytes) < record.bytes {
		return nil, fmt.Errorf("point format %d needs %d bytes a point, but the header says %d; the file is damaged", r.PointFormat, record.bytes, r.PointBytes)
	}
	points, err := r.points()
	if err != nil {
		return nil, err
	}
	records, err := r.readRecords()
	if err != nil {
		return nil, err
	}
	if err := record.addExtraBytes(records[extraBytesKey], int(r.PointBytes)); err != nil {
		return nil, err
	}
	return &table.Table{
		Rows:       int(r.Count),
		Strides:    []int{record.bytes},
		Start:      table.StartAt(points),
		Points:     xyz,
		Colors:     record.colors,
		Attributes: record.attributes,
	}, nil
}
