// Package las reads LAS 1.0 to 1.4, compressed or not, and writes LAS 1.4.
package las

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/voxcast/voxcast/format/internal/laz"
	"github.com/voxcast/voxcast/format/internal/table"
)

// Signature matches the start of a LAS or LAZ file.
var Signature = regexp.MustCompile(`^LASF`)

var compressionKey = recordKey{"laszip encoded", 22204}

// Open reads the header and the variable-length records.
func Open(input table.Input) (*table.Table, error) {
	r := &reader{file: input.SectionReader}
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	record := standardLayout(r.PointFormat)
	for axis := range record.xyz {
		record.xyz[axis].Scale, record.xyz[axis].Bias = r.Scale[axis], r.Offset[axis]
	}
	if int(r.PointBytes) < record.bytes {
		return nil, fmt.Errorf("point format %d needs %d bytes a point, but the header says %d; the file is damaged", r.PointFormat, record.bytes, r.PointBytes)
	}
	found, err := r.readRecords()
	if err != nil {
		return nil, err
	}
	points, err := r.points(found, input.SkipAttributes)
	if err != nil {
		return nil, err
	}
	if err := record.addExtraBytes(found, int(r.PointBytes)); err != nil {
		return nil, err
	}
	reference, err := r.georeference(found)
	if err != nil {
		return nil, err
	}
	source := &passes{open: points, record: record, rows: int(r.Count), costly: r.compressed, reference: reference}
	return &table.Table{
		Rows:         int(r.Count),
		Strides:      []int{record.bytes},
		Start:        source.start,
		Points:       record.xyz,
		Colors:       record.colors,
		Attributes:   record.attributes,
		Georeference: reference,
	}, nil
}

// points returns a function that reads the point records from the first.
func (r *reader) points(found records, skipAttributes bool) (func() io.Reader, error) {
	if !r.compressed {
		plain, err := r.plainPoints()
		return func() io.Reader { return io.NewSectionReader(plain, 0, plain.Size()) }, err
	}
	scheme, err := found.last(compressionKey)
	if err != nil {
		return nil, err
	}
	if scheme == nil {
		return nil, errors.New("the header says LAZ, but the record that describes the compression is missing; copy or export the file again")
	}
	points, err := laz.Open(laz.Header{
		File: r.file, PointsAt: int64(r.PointsAt), Count: r.Count,
		Format: int(r.PointFormat), RecordBytes: int(r.PointBytes), SkipAttributes: skipAttributes,
	}, bytes.NewReader(scheme))
	if err != nil {
		return nil, err
	}
	return points.Records, nil
}
