// Package las reads LAS 1.0 to 1.5 and writes LAS 1.4, compressed or not.
package las

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/voxcast/voxcast/format/internal/copc"
	"github.com/voxcast/voxcast/format/internal/laz"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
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
	cloud, err := r.points(found, input.SkipAttributes)
	if err != nil {
		return nil, err
	}
	if err := record.addExtraBytes(found, int(r.PointBytes)); err != nil {
		return nil, err
	}
	cloud.Rows, cloud.Strides, cloud.FindsColorDepth = int(r.Count), []int{record.bytes}, true
	cloud.Points, cloud.Colors, cloud.Attributes = record.xyz, record.colors, record.attributes
	if cloud.Georeference, err = r.georeference(found); err != nil {
		return nil, err
	}
	cloud.Georeference.LAS, cloud.Omitted, err = r.metadata(found, !input.SkipAttributes)
	return cloud, err
}

// points returns a table that reads the point records, and has yet to describe them.
func (r *reader) points(found records, skipAttributes bool) (*table.Table, error) {
	if !r.compressed {
		return r.plainPoints()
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
	cloud := &table.Table{Compressed: true, Start: func(context.Context) (table.Pass, error) { return passOf(points.Records()), nil }}
	cloud.StartIn, cloud.ChunkStarts = func(spans []record.Span) table.Pass { return passOf(points.RecordsIn(spans)) }, points.Starts
	if info := found.of(recordKey{copc.User, copc.InfoID}); info != nil {
		cloud.Octree = sync.OnceValues(func() (*record.Octree, error) { return r.octree(info[0], points) })
	}
	return cloud, r.checkBounds(cloud, points.PlainRecords(sampleRuns), 1, r.file.Size())
}

func passOf(records *laz.Reader) table.Pass {
	return table.Pass{Parts: []table.Fill{table.FillFrom(records)}, Batch: records.Batch}
}
