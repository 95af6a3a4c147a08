package device_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachDevice(t *testing.T, run func(*testing.T, *device.Device)) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) { run(t, opaque.Unwrap(dev)) })
	t.Run("segmented", func(t *testing.T) { run(t, opaque.Unwrap(devicetest.Segmented(t))) })
}

// oddFile returns random records with a field of every kind, at every alignment, and what the host decodes from them.
func oddFile(random *rand.Rand, rows int, color record.Slot, bigEndian bool) (record.Run, *geom.Cloud) {
	layout, schema := &record.Layout{Stride: random.IntN(4)}, &geom.Cloud{Points: geom.NewArray([]float64{}, 0, 3), Colors: []float32{}}
	add := func(s record.Slot) {
		s.Offset = layout.Stride
		layout.Slots, layout.Stride = append(layout.Slots, s), layout.Stride+s.Count*s.Type.Size()
	}
	for axis, scale := range []float64{0.01, 0.001, 1e-7} {
		add(record.Slot{Component: axis, Count: 1, Column: record.Column{Type: record.Int32, Scale: scale, Bias: []float64{500000.3, -4e6, 0}[axis]}})
	}
	color.Array, color.Count = record.Colors, 3
	add(color)
	attribute := func(t record.Type, width int, mask uint8) {
		add(record.Slot{Array: record.FirstAttribute + len(schema.Attributes), Count: width, Column: record.Column{Type: t, Mask: mask, BigEndian: bigEndian && t.Size() > 1}})
		schema.Attributes = append(schema.Attributes, geom.NamedArray{Array: geom.Array{Shape: []int{0, width}, Data: t.Make(0)}})
	}
	for _, t := range []record.Type{record.Int8, record.Uint16, record.Float64, record.Uint8, record.Int32, record.Int16, record.Uint64} {
		attribute(t, 1+random.IntN(3), 0)
	}
	attribute(record.Uint8, 1, 0x07)
	layout.Stride--
	attribute(record.Uint8, 1, 0xf8)
	records := make([]byte, rows*layout.Stride)
	for i := range records {
		records[i] = byte(random.Uint32())
	}
	want := record.Make(schema, rows)
	layout.Decode(record.Arrays(want), 0, bytes.Clone(records))
	return record.Run{Rows: rows, Layout: layout, Records: bytes.NewReader(records)}, want
}

func sameRows(t *testing.T, got *device.Cloud, want *geom.Cloud, rows []uint32) {
	t.Helper()
	defer got.Close()
	arrays := record.Arrays(must(got.Read(t.Context())))
	for i, array := range record.Arrays(want) {
		all, size := record.Bytes(array.Data), len(record.Bytes(array.Data))/want.Len()
		var selected []byte
		for _, row := range rows {
			selected = append(selected, all[int(row)*size:][:size]...)
		}
		if !bytes.Equal(record.Bytes(arrays[i].Data), selected) {
			t.Errorf("array %d, of %T, differs", i, array.Data)
		}
	}
}

func span(first, end int) (rows []uint32) {
	for row := first; row < end; row++ {
		rows = append(rows, uint32(row))
	}
	return rows
}

var colorSlots = []record.Slot{
	{Column: record.Column{Type: record.Uint16}, White: 65535}, {Column: record.Column{Type: record.Uint8}, White: 255},
	{Column: record.Column{Type: record.Uint16}, White: 255}, {Column: record.Column{Type: record.Float32}, White: 1},
}

func TestEveryDeviceSplitsRecordsAsTheHostDoes(t *testing.T) {
	const rows = 3001
	eachDevice(t, func(t *testing.T, dev *device.Device) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(3, 1))
		for round := range len(colorSlots) + 1 {
			run, want := oddFile(random, rows, colorSlots[round%len(colorSlots)], round == len(colorSlots))
			a, b := 1+2*random.IntN(500), 2001+random.IntN(4)
			cloud := must(device.Build(ctx, dev, record.Make(want, 0), rows+5, func(builder *device.Builder) error {
				return errors.Join(builder.AddRun(ctx, run, 0, a), builder.AddHost(ctx, want, a, b-a), builder.AddRun(ctx, run, b, rows-b))
			}))
			sameRows(t, must(cloud.Slice(ctx, a, b-a)), want, span(a, b))
			picked := make([]uint32, 999)
			for i := range picked {
				picked[i] = random.Uint32N(rows)
			}
			listed := must(device.Lend(ctx, dev, picked))
			sameRows(t, must(cloud.Select(ctx, listed)), want, picked)
			listed.Close()
			sameRows(t, cloud, want, span(0, rows))
		}
	})
}

func TestEveryDeviceJoinsRecordsAsTheHostDoes(t *testing.T) {
	const rows = 3001
	eachDevice(t, func(t *testing.T, dev *device.Device) {
		random := rand.New(rand.NewPCG(3, 2))
		for round, color := range slices.Concat(colorSlots, colorSlots[:2]) {
			run, host := oddFile(random, rows, color, false)
			layout, xyz := run.Layout, host.Points.Data.([]float64)
			if round >= len(colorSlots) { // between the steps, and on ties
				for i := range xyz {
					xyz[i], host.Colors[i] = layout.Slots[i%3].Bias+layout.Slots[i%3].Scale*float64(random.IntN(4000)-2000)/4, 1.2*random.Float32()-0.1
				}
				for i := range layout.Slots[:4] {
					layout.Slots[i].Rounds = true
				}
				layout.Stride, layout.Blank = layout.Stride+1, append(make([]byte, layout.Stride), 7)
			}
			cloud := must(device.LendCloud(t.Context(), dev, host))
			got, want := make([]byte, (rows-3)*layout.Stride), make([]byte, (rows-3)*layout.Stride)
			if err := errors.Join(cloud.Encode(t.Context(), layout, got, 3), layout.Encode(want, record.Arrays(host), 3)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("round %d: the records differ; error: %v", round, err)
			}
			cloud.Close()
		}
	})
}

func TestAValueThatARecordCannotHoldIsAMisfit(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *device.Device) {
		for name, spoil := range map[string]func(*geom.Cloud){
			"between steps": func(c *geom.Cloud) { c.Points.Data.([]float64)[300] += 0.004 },
			"too far":       func(c *geom.Cloud) { c.Points.Data.([]float64)[302] = 1e-7 * (1 << 31) },
			"NaN":           func(c *geom.Cloud) { c.Points.Data.([]float64)[301] = math.NaN() },
			"colour":        func(c *geom.Cloud) { c.Colors[300] = 0.5 },
			"bits":          func(c *geom.Cloud) { c.Attributes[len(c.Attributes)-1].Data.([]uint8)[100] = 32 },
		} {
			run, host := oddFile(rand.New(rand.NewPCG(3, 3)), 200, colorSlots[1], false)
			spoil(host)
			cloud := must(device.LendCloud(t.Context(), dev, host))
			if err := cloud.Encode(t.Context(), run.Layout, make([]byte, 200*run.Layout.Stride), 0); !errors.Is(err, record.ErrMisfit) {
				t.Errorf("%s: got %v", name, err)
			}
			cloud.Close()
		}
	})
}
