package output

import (
	"encoding/binary"
	"math"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// exactIntegers is the size from which a float64 no longer tells all integers apart.
const exactIntegers = 1 << 53

// Missing turns no-data marks into NaN, for the formats that have no marks.
type Missing struct {
	// tooWide holds the arrays of integers that no float can hold. They keep their marks.
	tooWide map[int]bool
	slots   []markedSlot
}

type markedSlot struct {
	record.Slot
	mark float64
}

// FindMissing looks at the values only if there are marked integers of 64 bits.
func FindMissing(in Input) (*Missing, error) {
	m := &Missing{tooWide: map[int]bool{}}
	for i, a := range in.Schema.Attributes {
		if t := record.ElementType(a.Data); a.NoData == nil || !t.IsInteger() || t.Size() < 8 {
			continue
		}
		if err := in.Values(func(piece *geom.Cloud) {
			for _, value := range table.Floats(piece.Attributes[i].Data) {
				if value != *a.NoData && math.Abs(value) >= exactIntegers {
					m.tooWide[record.FirstAttribute+i] = true
				}
			}
		}); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// AsFloats returns the slot of an attribute with room for NaN, and whether its marks become that.
func (m *Missing) AsFloats(s record.Slot, a geom.NamedArray) (record.Slot, bool) {
	switch {
	case a.NoData == nil || m.tooWide[s.Array]:
		return s, false
	case s.Type.Kind() == 'f':
	case s.Type.Size() < 4:
		s.Type = record.Float32
	default:
		s.Type, s.Rounds = record.Float64, s.Type.Size() == 8
	}
	return s, true
}

// Add takes a slot from AsFloats, once it has its place.
func (m *Missing) Add(s record.Slot, mark float64) { m.slots = append(m.slots, markedSlot{s, mark}) }

// replace puts NaN for each mark in records.
func (m *Missing) replace(records []byte, stride int) error {
	order := binary.LittleEndian
	for _, s := range m.slots {
		for _, column := range s.Repeat(s.Count) {
			for at := column.Offset; at < len(records); at += stride {
				if s.Type == record.Float32 {
					if math.Float32frombits(order.Uint32(records[at:])) == float32(s.mark) {
						order.PutUint32(records[at:], math.Float32bits(float32(math.NaN())))
					}
				} else if value := math.Float64frombits(order.Uint64(records[at:])); value == s.mark {
					order.PutUint64(records[at:], math.Float64bits(math.NaN()))
				} else if s.Rounds && math.Abs(value) >= exactIntegers {
					return record.ErrMisfit
				}
			}
		}
	}
	return nil
}
