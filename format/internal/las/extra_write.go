package las

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// addLeftOvers places the attributes that are left after the standard fields. It returns the record that describes
// them, and what is lost of all attributes.
func (p *plan) addLeftOvers(attributes []geom.NamedArray) (described []byte, lost []string, err error) {
	// Readers refuse a name that is there twice.
	taken := map[string]bool{}
	for _, name := range []string{"x", "y", "z", "X", "Y", "Z", "red", "green", "blue"} {
		taken[name] = len(name) == 1 || p.colors != nil
	}
	for _, field := range p.attributes {
		taken[field.Name] = true
	}
	var descriptors []descriptor
	marked := make([]bool, len(attributes))
	for _, i := range p.left {
		a := attributes[i]
		s := record.SlotOf(record.FirstAttribute+i, a.Array)
		if s.Offset = p.bytes; s.Type == record.Bool {
			s.Type = record.Uint8
		}
		if p.bytes += s.Count * s.Type.Size(); p.bytes > math.MaxUint16 {
			return nil, nil, fmt.Errorf("with attribute %q a point takes more than LAS's %d bytes; write .ply or .npz", a.Name, math.MaxUint16)
		}
		if s.Count == 0 {
			lost = append(lost, fmt.Sprintf("the empty attribute %.60q", a.Name))
			continue
		}
		p.slots = append(p.slots, s)
		names, d := describe(a.Name, s)
		marked[i] = a.NoData != nil && d.setNoData(s.Type, *a.NoData)
		for j := range names {
			for taken[names[j]] && len(names[j]) <= len(d.Name) {
				names[j] = "extra_" + names[j]
			}
			if len(names[j]) > len(d.Name) {
				return nil, nil, fmt.Errorf("the attribute name %q is longer than LAS's %d bytes; rename it, or write .ply or .npz", names[j], len(d.Name))
			}
			taken[names[j]], d.Name = true, padded32(names[j])
			descriptors = append(descriptors, d)
		}
		if len(names) == 1 && names[0] != a.Name {
			lost = append(lost, flat.Renamed(a.Name, names[0]))
		} else if len(names) > 1 && !slices.Equal(names, normalNames) {
			lost = append(lost, fmt.Sprintf("the shape of %.60q (now columns from %.60q on)", a.Name, names[0]))
		}
	}
	for i, a := range attributes {
		if a.NoData != nil && !marked[i] {
			lost = append(lost, output.LostMark(a))
		}
	}
	described, err = binary.Append(nil, binary.LittleEndian, descriptors)
	return described, lost, err
}

// describe returns the names of the fields that hold a slot, and the descriptor that they share.
func describe(name string, s record.Slot) (names []string, d descriptor) {
	d.Type = uint8(slices.Index(extraTypes, s.Type) + 1)
	switch {
	case name == "normals" && s.Count == 3:
		return slices.Clone(normalNames), d
	case s.Count <= 3:
		d.Type += uint8((s.Count - 1) * len(extraTypes))
		return []string{name}, d
	case s.Type == record.Uint8 && s.Count <= math.MaxUint8:
		return []string{name}, descriptor{Options: uint8(s.Count)}
	}
	for i := range s.Count {
		names = append(names, fmt.Sprintf("%s_%d", name, i))
	}
	return names, d
}

// setNoData states the mark of values of a type, and reports whether it could.
func (d *descriptor) setNoData(t record.Type, mark float64) bool {
	stored := math.Float64bits(mark)
	// The largest integers of 64 bits round up to a float that is just past them.
	switch kind := t.Kind(); {
	case d.Type == 0:
		return false
	case kind == 'f':
	case mark != math.Trunc(mark):
		return false
	case kind == 'u' && mark == math.MaxUint64:
		stored = math.MaxUint64
	case kind == 'i' && mark == math.MaxInt64:
		stored = math.MaxInt64
	case kind == 'u' && mark >= 0 && mark < math.MaxUint64:
		stored = uint64(mark)
	case kind == 'i' && mark >= math.MinInt64 && mark < math.MaxInt64:
		stored = uint64(int64(mark))
	default:
		return false
	}
	d.Options |= hasNoData
	for i := range int(d.Type-1)/len(extraTypes) + 1 {
		d.NoData[i] = stored
	}
	return true
}

func padded32(text string) (padded [32]byte) {
	copy(padded[:], text)
	return padded
}
