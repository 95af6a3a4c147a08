package las

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/cast"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// attribute is one of a cloud's attributes, as bytes.
type attribute struct {
	name    string
	element record.Type
	// width is the number of values in a row.
	width int
	data  []byte
	// casts remembers what cast returned, since each point format asks.
	casts map[record.Type][]byte
}

func newAttribute(array geom.NamedArray) attribute {
	a := attribute{name: array.Name, element: record.ElementType(array.Data), width: 1, data: record.Bytes(array.Data), casts: map[record.Type][]byte{}}
	for _, length := range array.Shape[1:] {
		a.width *= length
	}
	if a.element == record.Bool {
		a.element = record.Uint8
	}
	return a
}

func (a attribute) rowBytes() int { return a.width * a.element.Size() }

// plainName drops letter case and underscores, so that PDAL's ReturnNumber is return_number.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// as returns the attribute in the type of a standard field, if no value changes by that.
func (a attribute) as(field record.Column) (attribute, bool) {
	if a.width != 1 {
		return a, false
	}
	if a.element != field.Type {
		if a.data, a.element = a.cast(field.Type), field.Type; a.data == nil {
			return a, false
		}
	}
	if field.Mask != 0 && len(a.data) > 0 && slices.Max(a.data) > field.Mask>>bits.TrailingZeros8(field.Mask) {
		return a, false
	}
	return a, true
}

// cast returns the values in another type, or nil if any would change.
func (a attribute) cast(to record.Type) []byte {
	data, known := a.casts[to]
	if known {
		return data
	}
	data = convert(a.data, a.element, to)
	// Integers of one size survive the way there and back even if their signs did not.
	if !slices.Equal(convert(data, to, a.element), a.data) || (a.element.IsInteger() && to.IsInteger() &&
		!slices.Equal(convert(a.data, a.element, record.Float64), convert(data, to, record.Float64))) {
		data = nil
	}
	a.casts[to] = data
	return data
}

// convert casts each packed value as Go does.
func convert(data []byte, from, to record.Type) []byte {
	return record.Bytes(cast.To(to, record.DecodeAll(from, data)))
}

// placed is an attribute and where its row goes in a point record.
type placed struct {
	attribute
	at, shift int
	// field names the standard field, if it is one.
	field string
}

// plan is a point format, the attributes that fit its fields, and those that are left over.
type plan struct {
	pointFormat uint8
	*layout
	placed []placed
	left   []attribute
}

func newPlan(pointFormat uint8, attributes []attribute) plan {
	p := plan{pointFormat: pointFormat, layout: standardLayout(pointFormat), left: slices.Clone(attributes)}
	for _, field := range p.attributes {
		column := field.Columns[0]
		if i := slices.IndexFunc(p.left, func(a attribute) bool { return plainName(a.name) == plainName(field.Name) }); i >= 0 {
			if fitted, ok := p.left[i].as(column); ok {
				p.placed = append(p.placed, placed{fitted, column.Offset, bits.TrailingZeros8(column.Mask) % 8, field.Name})
				p.left = slices.Delete(p.left, i, i+1)
			}
		}
	}
	return p
}

// find returns the attribute that fills a standard field, or nil.
func (p plan) find(name string) *placed {
	if i := slices.IndexFunc(p.placed, func(a placed) bool { return a.field == name }); i >= 0 {
		return &p.placed[i]
	}
	return nil
}

// choosePlan returns the point format that has fields for the most attributes, and of those the one with the fewest others.
func choosePlan(cloud *geom.Cloud) plan {
	var attributes []attribute
	for _, array := range cloud.Attributes {
		attributes = append(attributes, newAttribute(array))
	}
	var best plan
	for pointFormat := range uint8(len(pointFormats)) {
		if hasColor := standardLayout(pointFormat).colors != nil; hasColor != cloud.HasColor() {
			continue
		}
		p := newPlan(pointFormat, attributes)
		if best.layout == nil || cmp.Or(len(p.left)-len(best.left), p.bytes-best.bytes) < 0 {
			best = p
		}
	}
	return best
}

// describeExtraBytes places the attributes that are left after the standard fields, and describes them.
func (p *plan) describeExtraBytes() ([]descriptor, error) {
	// Readers refuse a name that is there twice.
	taken := map[string]bool{}
	for _, name := range []string{"x", "y", "z", "X", "Y", "Z", "red", "green", "blue"} {
		taken[name] = len(name) == 1 || p.colors != nil
	}
	for _, field := range p.attributes {
		taken[field.Name] = true
	}
	var descriptors []descriptor
	for _, a := range p.left {
		p.placed = append(p.placed, placed{attribute: a, at: p.bytes})
		if p.bytes += a.rowBytes(); p.bytes > math.MaxUint16 {
			return nil, fmt.Errorf("with attribute %q a point takes more than LAS's %d bytes; write .ply or .npz", a.name, math.MaxUint16)
		}
		names, d := a.describe()
		for _, name := range names {
			for taken[name] && len(name) <= len(d.Name) {
				name = "extra_" + name
			}
			if len(name) > len(d.Name) {
				return nil, fmt.Errorf("the attribute name %q is longer than LAS's %d bytes; rename it, or write .ply or .npz", name, len(d.Name))
			}
			taken[name], d.Name = true, padded32(name)
			descriptors = append(descriptors, d)
		}
	}
	return descriptors, nil
}

// describe returns the names of the fields that hold a row, and the descriptor that they share.
func (a attribute) describe() (names []string, d descriptor) {
	d.Type = uint8(slices.Index(extraTypes, a.element) + 1)
	switch {
	case a.name == "normals" && a.width == 3:
		return normalNames, d
	case a.width >= 1 && a.width <= 3:
		d.Type += uint8((a.width - 1) * len(extraTypes))
		return []string{a.name}, d
	case a.element == record.Uint8 && a.width > 3 && a.width <= math.MaxUint8:
		return []string{a.name}, descriptor{Options: uint8(a.width)}
	}
	for i := range a.width {
		names = append(names, fmt.Sprintf("%s_%d", a.name, i))
	}
	return names, d
}

func padded32(text string) (padded [32]byte) {
	copy(padded[:], text)
	return padded
}
