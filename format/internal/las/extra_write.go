package las

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// addLeftOvers places the attributes that are left after the standard fields. It returns the record that describes
// them, and what is lost of all attributes.
func (p *plan) addLeftOvers(schema *geom.Cloud, holds func(record.Slot) bool) (described []byte, lost []string, err error) {
	// Readers refuse a name that is there twice.
	taken := map[string]bool{}
	for _, name := range []string{"x", "y", "z", "X", "Y", "Z", "red", "green", "blue"} {
		taken[name] = len(name) == 1 || p.colors != nil
	}
	for _, field := range p.attributes {
		taken[field.Name] = true
	}
	var descriptors []descriptor
	marked := make([]bool, len(schema.Attributes))
	for _, i := range p.left {
		a := schema.Attributes[i]
		if attribute.IsText(a) {
			lost = append(lost, output.LostText(a))
			continue
		}
		s, isPacked := packedSlot(schema, i)
		if !isPacked || !holds(s) {
			s = record.SlotOf(record.FirstAttribute+i, a.Array)
		}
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
		own, lostName, err := describe(a, s, taken)
		if err != nil {
			return nil, nil, err
		}
		descriptors, lost, marked[i] = append(descriptors, own...), append(lost, lostName...), own[0].Type != 0 && own[0].Options&hasNoData != 0
	}
	for i, a := range schema.Attributes {
		if a.NoData != nil && !marked[i] {
			lost = append(lost, output.LostMark(a))
		}
	}
	described, err = binary.Append(nil, binary.LittleEndian, descriptors)
	return described, lost, err
}

// packedSlot returns the slot that stores an attribute as its source did, if that had a scale or an offset.
func packedSlot(schema *geom.Cloud, index int) (record.Slot, bool) {
	a := schema.Attributes[index]
	s := record.SlotOf(record.FirstAttribute+index, a.Array)
	if a.Packing == nil || s.Type != record.Float64 || s.Count == 0 {
		return s, false
	}
	s.Type, s.Scale, s.Bias, s.Rounds = record.TypeNamed(a.Packing.Type), a.Packing.Scale, a.Packing.Offset, schema.Averaged
	return s, s.Scale != 0 && slices.Contains(extraTypes, s.Type)
}

// describe returns a descriptor for each value in a slot, since LAS has deprecated its types of pairs and triples.
func describe(a geom.NamedArray, s record.Slot, taken map[string]bool) (all []descriptor, lost []string, err error) {
	d, names := descriptor{Type: uint8(slices.Index(extraTypes, s.Type) + 1)}, []string{a.Name}
	switch {
	case attribute.Same(a.Name, "normals") && s.Count == 3:
		names = slices.Clone(normalNames)
	case s.Count > 3 && s.Count <= math.MaxUint8 && s.Type == record.Uint8 && s.Scale == 0 && a.NoData == nil:
		d = descriptor{Options: uint8(s.Count)}
	case s.Count > 1:
		name := a.Name
		if room := len(d.Name) - len(flat.PartName("", s.Count-1)); len(name) > room && len(name) <= len(d.Name) {
			name = strings.ToValidUTF8(name[:room], "")
			lost = append(lost, flat.Renamed(a.Name, name))
		}
		names = nil
		for i := range s.Count {
			names = append(names, flat.PartName(name, i))
		}
	}
	if len(a.Shape) > 2 && s.Count > 1 {
		lost = append(lost, fmt.Sprintf("the shape of %.60q (now %d columns)", a.Name, s.Count))
	}
	if s.Scale != 0 {
		d.Options, d.Scale[0], d.Offset[0] = hasScale|hasOffset, s.Scale, s.Bias
	}
	if a.NoData != nil {
		d.setNoData(s, *a.NoData)
	}
	descriptions := strings.SplitN(a.Description, "\n", len(names))
	for i, wanted := range names {
		name := wanted
		for taken[name] && len(name) <= len(d.Name) {
			name = "extra_" + name
		}
		if len(name) > len(d.Name) {
			return nil, nil, fmt.Errorf("the attribute name %q is longer than LAS's %d bytes; rename it, or write .ply or .npz", name, len(d.Name))
		}
		if name != wanted && i == 0 {
			lost = append(lost, flat.Renamed(wanted, name))
		}
		taken[name], d.Name, d.Description = true, padded32(name), padded32(descriptions[i%len(descriptions)])
		all = append(all, d)
	}
	return all, lost, nil
}

// setNoData states the mark of a slot's values, if the slot can hold it.
func (d *descriptor) setNoData(s record.Slot, mark float64) {
	if s.Scale != 0 && s.Type.IsInteger() {
		mark = lattice{s.Scale, s.Bias}.step(mark)
	} else if s.Scale != 0 {
		mark = (mark - s.Bias) / s.Scale
	}
	if stored := record.TypeOf(s.Type.Kind(), 8).Store(mark); stored != nil {
		d.Options, d.NoData[0] = d.Options|hasNoData, binary.LittleEndian.Uint64(stored)
	}
}

func padded32(text string) (padded [32]byte) {
	copy(padded[:], text)
	return padded
}
