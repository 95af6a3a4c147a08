package selftest

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/downsample"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// surveyRecord has fields at odd places, as files do.
type surveyRecord struct {
	Flags  uint8
	XYZ    [3]int32
	Color  [3]uint16
	Height int16
}

const surveyScale, surveyBias = 0.25, 4e6

func surveyLayout() *record.Layout {
	return &record.Layout{Stride: binary.Size(surveyRecord{}), Slots: []record.Slot{
		{Array: record.Points, Count: 3, Column: record.Column{Type: record.Int32, Offset: 1, Scale: surveyScale, Bias: surveyBias}},
		{Array: record.Colors, Count: 3, Column: record.Column{Type: record.Uint16, Offset: 13}, White: math.MaxUint16},
		{Array: record.FirstAttribute, Count: 1, Column: record.Column{Type: record.Uint8, Mask: 0x38}},
		{Array: record.FirstAttribute + 1, Count: 1, Column: record.Column{Type: record.Int16, Offset: 19}},
	}}
}

// surveyCloud has the device split records into columns.
func (t *trial) surveyCloud() ([]surveyRecord, *outofcore.Cloud) {
	records := tabulate(manyPoints, func(int) (r surveyRecord) {
		for axis := range 3 {
			r.XYZ[axis], r.Color[axis] = t.random.Int32N(80)-40, uint16(t.random.Uint32())
		}
		r.Flags, r.Height = uint8(t.random.IntN(8))<<3, int16(t.random.Uint32())
		return r
	})
	schema := &geom.Cloud{Points: geom.NewArray([]float64{}, 0, 3), Colors: []float32{}, Attributes: []geom.NamedArray{
		{Name: "classification", Array: geom.NewArray([]uint8{}, 0)}, {Name: "amplitude", Array: geom.NewArray([]int16{}, 0)},
	}}
	run := record.Run{Rows: len(records), Layout: surveyLayout(), Records: bytes.NewReader(must(binary.Append(nil, binary.LittleEndian, records)))}
	held := outofcore.Hold(must(device.Build(t.ctx, opaque.Unwrap(t.device), schema, run.Rows, func(b *device.Builder) error {
		return b.AddRun(t.ctx, run, 0, run.Rows)
	})))
	hold(t, closer(held.Close))
	return records, held
}

type closer func()

func (c closer) Close() error {
	c()
	return nil
}

func (t *trial) recordsOf(c *outofcore.Cloud) []surveyRecord {
	var written []byte
	succeed(c.Records(t.ctx, func(*geom.Cloud) (*record.Layout, error) { return surveyLayout(), nil }, func(records []byte) error {
		written = append(written, records...)
		return nil
	}))
	records := make([]surveyRecord, len(written)/surveyLayout().Stride)
	must(binary.Decode(written, binary.LittleEndian, records))
	return records
}

func checkRecords(t *trial) {
	records, cloud := t.surveyCloud()
	got := must(cloud.Read(t.ctx))
	requireEqual("coordinates", got.Points.Data.([]float64), tabulate(3*manyPoints, func(i int) float64 { return surveyBias + surveyScale*float64(records[i/3].XYZ[i%3]) }))
	requireEqual("colours", got.Colors, tabulate(3*manyPoints, func(i int) float32 { return float32(records[i/3].Color[i%3]) / math.MaxUint16 }))
	requireEqual("bits", got.Attributes[0].Data.([]uint8), tabulate(manyPoints, func(i int) uint8 { return records[i].Flags >> 3 }))
	requireEqual("records", t.recordsOf(cloud), records)
}

// checkParts thins a cloud that is cut by ranges of its keys.
func checkParts(t *trial) {
	const size = 2
	records, cloud := t.surveyCloud()
	position := func(row int) geom.Vec3 {
		xyz := records[row].XYZ
		return geom.Vec3{float64(xyz[0]), float64(xyz[1]), float64(xyz[2])}.Scale(surveyScale)
	}
	var want []surveyRecord
	for _, g := range groupRows(0, manyPoints, func(row int) (cell, bool) { return cellAt(position(row), geom.Vec3{}, size), true }) {
		want = append(want, records[g.best(func(row int) float64 {
			offset := position(row).Sub(g.center().Scale(size))
			return -offset.Dot(offset)
		})])
	}
	options := downsample.Options{Size: size, Cells: downsample.WorldCells, Position: downsample.Nearest, Feature: downsample.Nearest}
	thinned, _, err := downsample.Cloud(outofcore.WithMostRows(t.ctx, manyPoints/2), cloud, options)
	succeed(err)
	defer thinned.Close()
	requireEqual("nearest records", t.recordsOf(thinned), want)
}
