package las

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// plan is a point format, the attributes that go in its fields, and those that are left over.
type plan struct {
	pointFormat uint8
	*layout
	slots []record.Slot
	// filled names the standard fields that have a slot.
	filled []string
	// left holds the indices of the other attributes.
	left []int
	// hasCoarseAngle says that the scan angle's field holds the whole degrees of an older point format, until modernize.
	hasCoarseAngle bool
}

// newPlan gives each field the attribute that has its name, in any spelling, if the field holds it.
func newPlan(pointFormat uint8, schema *geom.Cloud, isCOPC bool, holds func(record.Slot) bool) plan {
	attributes := schema.Attributes
	p := plan{pointFormat: pointFormat, layout: standardLayout(pointFormat)}
	placed := make([]bool, len(attributes))
	place := func(name string, column record.Column) {
		i := attribute.Find(attributes, name)
		if i < 0 || (attributes[i].Name != name && (attributes[i].Packing != nil || attributes[i].Description != "")) { // It was an extra field before.
			return
		}
		s := record.SlotOf(record.FirstAttribute+i, attributes[i].Array)
		own := s.Column
		s.Column = column
		if isAsStored := own.Type == s.Type && s.Mask == 0; s.Count == 1 && (isAsStored || holds(s)) {
			p.slots, p.filled, placed[i] = append(p.slots, s), append(p.filled, name), true
		}
	}
	for _, field := range p.attributes {
		place(field.Name, field.Columns[0])
	}
	if isCOPC && !slices.Contains(p.filled, "scan_angle") {
		place("scan_angle_rank", record.Column{Type: record.Int8, Offset: p.column("scan_angle").Offset})
		p.hasCoarseAngle = slices.Contains(p.filled, "scan_angle_rank")
	}
	if flags := p.column("classification_flags"); attribute.Find(attributes, "classification_flags") < 0 {
		for i, name := range attribute.FlagNames[:bits.OnesCount8(flags.Mask)] {
			bit := flags
			bit.Mask = (flags.Mask & -flags.Mask) << i
			place(name, bit)
		}
	}
	if i := attribute.Find(attributes, "intensity"); schema.Averaged && i >= 0 {
		if s, ok := roundedIntensity(record.SlotOf(record.FirstAttribute+i, attributes[i].Array), p.column("intensity"), holds); ok && !placed[i] {
			p.slots = append(p.slots, s)
		}
	}
	for i := range attributes {
		if !placed[i] {
			p.left = append(p.left, i)
		}
	}
	return p
}

// roundedIntensity returns a slot that shows mean intensities of a float type in the standard field, where other programs
// look. Their extra bytes keep the fractions. Intensities from 0 to 1 get none.
func roundedIntensity(s record.Slot, field record.Column, holds func(record.Slot) bool) (record.Slot, bool) {
	if s.Count != 1 || s.Type.Kind() != 'f' {
		return s, false
	}
	s.Column, s.Rounds = field, true
	s.Scale = 1
	fraction := s
	fraction.Column = record.Column{Type: record.Uint8, Scale: 1.0 / math.MaxUint8}
	fits, isFraction := holds(s), holds(fraction)
	return s, fits && !isFraction
}

// choosePlan returns the point format that has a field for the class and then for the most attributes, and of those
// the one with the fewest others.
func choosePlan(schema *geom.Cloud, isCOPC bool, holds func(record.Slot) bool) plan {
	var best plan
	for pointFormat := range uint8(len(pointFormats)) {
		if hasColor := standardLayout(pointFormat).colors != nil; hasColor != schema.HasColor() {
			continue
		}
		if isCOPC && (pointFormat < firstModernFormat || pointFormat > lastCOPCFormat) {
			continue
		}
		p := newPlan(pointFormat, schema, isCOPC, holds)
		if best.layout == nil || cmp.Or(p.classless()-best.classless(), len(p.left)-len(best.left), p.bytes-best.bytes) < 0 {
			best = p
		}
	}
	return best
}

// classless is 1 if the standard field of the class stays empty.
func (p plan) classless() int {
	if slices.Contains(p.filled, "classification") {
		return 0
	}
	return 1
}

// addFieldTrials asks about each field that choosePlan may be in doubt of.
func addFieldTrials(trials *output.Trials, schema *geom.Cloud, isCOPC bool) {
	choosePlan(schema, isCOPC, func(s record.Slot) bool {
		trials.Add(s)
		return true
	})
}

// blank returns a point before its attributes. Without other word it is its pulse's only return, since 0 is not a valid one.
func (p plan) blank() []byte {
	point := make([]byte, p.bytes)
	for _, name := range []string{"return_number", "number_of_returns"} {
		if column := p.column(name); !slices.Contains(p.filled, name) {
			point[column.Offset] |= column.Mask & -column.Mask
		}
	}
	return point
}
