// Package record describes the fixed-size binary records in which files hold points, and turns them into a cloud's
// arrays and back on the host. Package device does the same on a GPU, with the same bytes.
package record

import (
	"iter"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// A cloud's arrays are numbered: its points, its colours, and then each attribute.
const (
	Points = iota
	Colors
	FirstAttribute
)

// Arrays lists a cloud's arrays by those numbers. Colours that it lacks have a width of 0.
func Arrays(cloud *geom.Cloud) []geom.Array {
	arrays := []geom.Array{cloud.Points, geom.NewArray([]float32{}, cloud.Len(), 0)}
	if cloud.HasColor() {
		arrays[Colors] = geom.NewArray(cloud.Colors, cloud.Len(), 3)
	}
	for _, attribute := range cloud.Attributes {
		arrays = append(arrays, attribute.Array)
	}
	return arrays
}

// WithArrays returns a cloud that is described like another, and holds so many rows of other data.
func WithArrays(like *geom.Cloud, rows int, data func(array int, own geom.Array) any) *geom.Cloud {
	arrays := Arrays(like)
	for i, own := range arrays {
		arrays[i] = geom.Array{Shape: slices.Concat([]int{rows}, own.Shape[1:]), Data: data(i, own)}
	}
	made := *like
	made.Points, made.Colors, made.Attributes = arrays[Points], nil, slices.Clone(like.Attributes)
	if like.HasColor() {
		made.Colors = arrays[Colors].Data.([]float32)
	}
	for i := range made.Attributes {
		made.Attributes[i].Array = arrays[FirstAttribute+i]
	}
	return &made
}

// Make returns a cloud of zeros that is described like another. With no rows it is that cloud's schema.
func Make(like *geom.Cloud, rows int) *geom.Cloud {
	return WithArrays(like, rows, func(_ int, own geom.Array) any { return ElementType(own.Data).Make(rows * Width(own.Shape)) })
}

// Width returns the number of values in a row of an array of that shape.
func Width(shape []int) int {
	width := 1
	for _, length := range shape[1:] {
		width *= length
	}
	return width
}

// Layout says where a cloud's values lie in records of one size.
type Layout struct {
	Stride int
	Slots  []Slot
	// Blank, if set, is a record before Encode fills in its slots. It has zeros there.
	Blank []byte
}

// Slot is where Count values of each row of an array lie, side by side, from its value number Component on.
// A slot with a Scale is for an array of floats. So is one with a White, and one with a Mask is a Uint8.
type Slot struct {
	Array, Component, Count int
	Column
	// White, for a colour, is the stored value that stands for 1.
	White float32
	// Rounds lets Encode change values: to the nearest step of the Scale or the White, and else as Go converts them.
	Rounds bool
}

// SlotOf returns the slot, at the start of a record, that holds the rows of the array of that number as they are.
func SlotOf(number int, array geom.Array) Slot {
	return Slot{Array: number, Count: Width(array.Shape), Column: Column{Type: ElementType(array.Data)}}
}

// Plain returns the layout that holds all of a cloud's values as they are.
func Plain(schema *geom.Cloud) *Layout {
	l := &Layout{}
	for i, array := range Arrays(schema) {
		if t, width := ElementType(array.Data), Width(array.Shape); width > 0 {
			l.Slots = append(l.Slots, Slot{Array: i, Count: width, Column: Column{Type: t, Offset: l.Stride}})
			l.Stride += width * t.Size()
		}
	}
	return l
}

// Add appends a slot, or lengthens the last one if the two are neighbours and alike.
func (l *Layout) Add(s Slot) {
	if len(l.Slots) > 0 && s.Mask == 0 {
		last := &l.Slots[len(l.Slots)-1]
		next := *last
		next.Component, next.Offset, next.Count = last.Component+last.Count, last.Offset+last.Count*last.Type.Size(), s.Count
		if next == s {
			last.Count += s.Count
			return
		}
	}
	l.Slots = append(l.Slots, s)
}

// Only returns the layout of the arrays that are numbered below end.
func (l *Layout) Only(end int) *Layout {
	return &Layout{Stride: l.Stride, Slots: slices.DeleteFunc(slices.Clone(l.Slots), func(s Slot) bool { return s.Array >= end })}
}

const (
	// cachedBytes of records stay in a core's own cache while each slot is moved in turn.
	cachedBytes = 32 << 10
	mostStretch = 2048
)

// stretch is some records, and the row of the arrays at which their values start.
type stretch struct {
	arrays            []geom.Array
	records           []byte
	row, rows, stride int
}

func (l *Layout) stretches(arrays []geom.Array, row int, records []byte) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		for part := range slices.Chunk(records, l.Stride*max(256, min(cachedBytes/l.Stride, mostStretch))) {
			rows := len(part) / l.Stride
			if !yield(stretch{arrays, part, row, rows, l.Stride}) {
				return
			}
			row += rows
		}
	}
}

// after returns the stretch without its first rows.
func (s stretch) after(rows int) stretch {
	s.records, s.row, s.rows = s.records[rows*s.stride:], s.row+rows, s.rows-rows
	return s
}

// Decode fills the rows of arrays, from the given one on, with records. It may change the records.
func (l *Layout) Decode(arrays []geom.Array, row int, records []byte) {
	for s := range l.stretches(arrays, row, records) {
		for slots := l.Slots; len(slots) > 0; {
			count := s.sharingAByte(slots)
			if count > 1 {
				s.decodeByte(slots[:count])
			} else if p, ok := s.scaledPointsIn(slots); ok {
				count = p.slots
				s.after(p.decodeFast()).decode(slots[:count])
			} else {
				count = 1
				s.decode(slots[:count])
			}
			slots = slots[count:]
		}
	}
}

func (s stretch) decode(slots []Slot) {
	for _, slot := range slots {
		data, width := s.arrays[slot.Array].Data, Width(s.arrays[slot.Array].Shape)
		for i := range slot.Count {
			first := s.row*width + slot.Component + i
			if slot.Decode(data, first, width, s.records, s.stride, s.rows); slot.White != 0 {
				normalizeColors(valuesIn(data, first, width, s.rows), s.rows, slot.White)
			}
			slot.Offset += slot.Type.Size()
		}
	}
}

// normalizeColors brings colours into the range from 0 to 1. NaN becomes 0.
func normalizeColors(colors strided, n int, white float32) {
	for i := range n {
		switch value := at[float32](colors, i); {
		case *value > white:
			*value = 1
		case *value >= 0:
			*value /= white
		default:
			*value = 0
		}
	}
}
