package flat

import (
	"math"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// depth is a way to store colours as integers. Readers tell it from the brightest value, so unless all are black,
// that must reach least.
type depth struct {
	slot  record.Slot
	least uint16
}

var depths = []depth{
	{output.ColorSlot(record.Uint8, math.MaxUint8), 2},
	{output.ColorSlot(record.Uint16, math.MaxUint16), math.MaxUint8 + 1},
}

func (d depth) isToldBy(brightest uint16) bool { return brightest == 0 || brightest >= d.least }

// ColorForm says what a format's rows have for the readers that know only 8-bit colour.
type ColorForm int

const (
	// AnyColor is just the channels, of the depth that they need.
	AnyColor ColorForm = iota
	// ByteColor always has channels of bytes. Finer ones follow under other names.
	ByteColor
	// PackedColor always has PCL's rgb. Finer channels follow it.
	PackedColor
)

// chooseDepth returns the first of 8 bits, 16 bits and floats from which a reader gets the same values, or for means
// the depth of their source.
func (r *Rows) chooseDepth() depth {
	for _, d := range depths {
		rounds := r.schema.Averaged && r.schema.ColorBits == 8*d.slot.Type.Size()
		if (rounds || r.trials.Holds(d.slot)) && (!r.complete || d.isToldBy(level(r.brightest, d.slot.White))) {
			d.slot.Rounds = rounds
			return d
		}
	}
	return depth{slot: output.ColorSlot(record.Float32, 0)}
}

func (r *Rows) addColors() {
	chosen, names, start := r.chooseDepth(), attribute.ColorNames, r.Layout.Stride
	bytes := depths[0].slot
	isFine := chosen.slot.Type != bytes.Type
	bytes.Rounds = isFine || chosen.slot.Rounds
	switch r.rules.Color {
	case ByteColor:
		r.addParts(bytes, names...)
		names = attribute.FineColorNames
	case PackedColor:
		r.addPackedColor(bytes)
	}
	if r.rules.Color == AnyColor || isFine {
		start = r.Layout.Stride
		r.addParts(chosen.slot, names...)
	}
	r.names.Reserve(names[0], attribute.FineColorNames[0]) // With the other two, an attribute of that name would pass for the colour.
	if chosen.least > 0 && !r.complete {
		r.watchBrightest(chosen, start)
	}
}

func (r *Rows) addPackedColor(s record.Slot) {
	r.Fields = append(r.Fields, Field{Name: "rgb", Type: record.Float32, Offset: r.Layout.Stride})
	for channel := range 3 {
		s.Component, s.Count, s.Offset = channel, 1, r.Layout.Stride+2-channel
		r.Layout.Add(s)
	}
	r.Layout.Stride += record.Float32.Size()
}

// watchBrightest has the plan fail if the channels, which lie from start on, turn out too dark to tell their depth.
func (r *Rows) watchBrightest(d depth, start int) {
	var brightest uint16
	r.Misfit = func() bool { return !d.isToldBy(brightest) }
	r.Look = func(records []byte) {
		for at := start; at < len(records) && brightest < d.least; at += r.Layout.Stride {
			for channel := range 3 {
				if d.slot.Type == record.Uint8 {
					brightest = max(brightest, uint16(records[at+channel]))
				} else {
					brightest = max(brightest, uint16(records[at+2*channel])|uint16(records[at+2*channel+1])<<8)
				}
			}
		}
	}
}

func (r *Rows) findBrightest(piece *geom.Cloud) {
	for _, value := range piece.Colors {
		if value > r.brightest {
			r.brightest = value
		}
	}
}

// Level rounds a colour value from 0 to 1 to a byte.
func Level(value float32) uint8 { return uint8(level(value, math.MaxUint8)) }

func level(value, white float32) uint16 {
	if !(value > 0) {
		return 0
	}
	return uint16(math.Round(float64(min(value, 1)) * float64(white)))
}
