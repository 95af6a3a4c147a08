package shader

import (
	"fmt"
	"regexp"
)

// valueType is a scalar, an atomic, a struct, or so many of an element: a vector, a matrix or an array.
type valueType struct {
	scalar   string // of all but a struct, or an array of those
	isAtomic bool
	isVector bool
	element  *valueType
	count    int // 0 for an array without a length
	members  []member
	// size saturates at hugeBytes.
	size, align int
}

type member struct {
	name string
	*valueType
}

const hugeBytes = 1 << 30

var (
	scalarBytes = map[string]int{"bool": 4, "f16": 2, "f32": 4, "i32": 4, "u32": 4, "f64": 8, "i64": 8, "u64": 8}
	shortScalar = map[string]string{"f": "f32", "h": "f16", "i": "i32", "u": "u32"}
	vectorName  = regexp.MustCompile(`^(?:vec|mat([234])x)([234])([fhiu]?)$`)
)

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func scalarType(name string) *valueType {
	return &valueType{scalar: name, size: scalarBytes[name], align: scalarBytes[name]}
}

func arrayOf(element *valueType, count int) *valueType {
	size := min(hugeBytes, count*roundUp(element.size, element.align))
	return &valueType{scalar: element.scalar, element: element, count: count, size: size, align: element.align}
}

// typeAt reads the type that starts at a token, and returns the token after it.
func (o *outline) typeAt(at int) (_ *valueType, end int, err error) {
	t := o.t
	if !t.isName(at) {
		return nil, 0, o.errorf(at, "expected a type")
	}
	name, shape := t[at].text, vectorName.FindStringSubmatch(t[at].text)
	switch named := o.byName[o.target[at]]; {
	case named != nil && t.is(named.keyword, "alias"):
		value, _, err := o.typeAt(named.name + 2)
		return value, at + 1, err
	case named != nil && t.is(named.keyword, "struct"):
		value, err := o.structAt(t[named.last].partner)
		return value, at + 1, err
	case scalarBytes[name] > 0:
		return scalarType(name), at + 1, nil
	case shape != nil && shape[3] != "":
		return shaped(shape, scalarType(shortScalar[shape[3]])), at + 1, nil
	case shape == nil && name != "array" && name != "atomic" || !t.is(at+1, "<"):
		return nil, 0, o.errorf(at, "%s is no type that a kernel can hold", name)
	}
	element, end, err := o.sizedTypeAt(at + 2)
	if err != nil {
		return nil, 0, err
	}
	closing := t.find(end, t.statementEnd(min(end, len(t)-1)), ">", ">=", ">>=")
	after := closing + 1
	switch {
	case !t.is(closing, ">", ">=", ">>="):
		return nil, 0, o.errorf(at+1, "this < is never closed")
	case t.is(closing, ">>="): // It closes the type around this one too.
		after = closing
	}
	switch {
	case name != "array" && (element.element != nil || element.scalar == ""):
		return nil, 0, o.errorf(at+2, "expected a scalar type")
	case shape != nil:
		return shaped(shape, element), after, nil
	case name == "atomic":
		element.isAtomic = true
		return element, after, nil
	case closing <= end+1:
		return arrayOf(element, 0), after, nil
	}
	count := o.evaluate(end+1, closing)
	if count == nil || count.value <= 0 {
		return nil, 0, o.errorf(end+1, "give the array's length as a whole number from 1 to 2^31, or as sums and products of constants")
	}
	return arrayOf(element, int(count.value)), after, nil
}

// sizedTypeAt is typeAt for all but a buffer's own type. Elsewhere, an array without a length can lose the device.
func (o *outline) sizedTypeAt(at int) (value *valueType, end int, err error) {
	if value, end, err = o.typeAt(at); err == nil && value.element != nil && value.count == 0 {
		return nil, 0, o.errorf(at, "give this array a length; only a whole var<storage> has none")
	}
	return value, end, err
}

// shaped returns the vector or the matrix that vectorName has matched.
func shaped(shape []string, scalar *valueType) *valueType {
	vector := arrayOf(scalar, int(shape[2][0]-'0'))
	vector.isVector, vector.align = true, roundUp(vector.count, 2)*scalar.size
	if shape[1] == "" {
		return vector
	}
	return arrayOf(vector, int(shape[1][0]-'0'))
}

func (o *outline) structAt(open int) (*valueType, error) {
	whole, from := &valueType{align: 1}, open+1
	for _, name := range o.t.members(open) {
		value, end, err := o.sizedTypeAt(name + 2)
		if err != nil {
			return nil, err
		}
		layout := map[string]int{"size": value.size, "align": value.align}
		for attribute := range layout {
			if given := o.t.attribute(from, name, attribute); given != 0 {
				bytes := o.evaluate(given, o.t.next(given))
				if bytes == nil || bytes.value <= 0 {
					return nil, o.errorf(name, "give its size and alignment as whole numbers above 0")
				}
				layout[attribute] = int(bytes.value)
			}
		}
		whole.size, whole.align = min(hugeBytes, roundUp(whole.size, layout["align"])+layout["size"]), max(whole.align, layout["align"])
		whole.members, from = append(whole.members, member{o.t[name].text, value}), end
	}
	whole.size = roundUp(whole.size, whole.align)
	return whole, nil
}

// spelling writes a scalar, an atomic or a vector without any alias.
func (v *valueType) spelling() string {
	switch {
	case v.isAtomic:
		return "atomic<" + v.scalar + ">"
	case v.isVector:
		return fmt.Sprintf("vec%d<%s>", v.count, v.scalar)
	}
	return v.scalar
}
