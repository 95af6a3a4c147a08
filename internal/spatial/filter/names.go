package filter

import (
	"fmt"
	"go/ast"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	axisNames   = []string{"x", "y", "z"}
	normalNames = slices.Concat(attribute.NormalSpellings...)
	truthNames  = []string{"false", "true"}
)

func spellingIn(names []string, name string) int {
	return slices.IndexFunc(names, func(own string) bool { return attribute.Same(own, name) })
}

func coordinate(schema *geom.Cloud, axis int) *value {
	return &value{kind: fieldValue, field: field{
		array: record.Points, component: axis, stored: record.ElementType(schema.Points.Data), scale: scaleOf(schema)[axis],
	}}
}

func scaleOf(schema *geom.Cloud) geom.Vec3 {
	if schema.Georeference == nil {
		return geom.Vec3{}
	}
	return schema.Georeference.Scale
}

// named returns what a name stands for. Index is the number in square brackets after it, or -1.
func (c compiler) named(node *ast.Ident, index int) (*value, error) {
	name := c.textOf(node)
	if quote := name[:1]; strings.Contains("\"'`", quote) {
		if len(name) < 2 || !strings.HasSuffix(name, quote) {
			return nil, c.mistakeIn(node, "this quote is never closed")
		}
		name = name[1 : len(name)-1]
	}
	if c.schema == nil {
		return &value{kind: fieldValue, field: field{stored: record.Bool}}, nil
	}
	v, width := find(c.schema, name)
	switch {
	case v == nil && strings.EqualFold(name, "nan"):
		return nil, c.mistakeIn(node, "NaN equals nothing, not even itself; z == z keeps the points whose z is a number")
	case v == nil:
		return nil, c.mistakeIn(node, "the cloud has no such attribute; it has %s", namesOf(c.schema))
	case width == 1 && index > 0:
		return nil, c.mistakeIn(node, "this has one value for each point; leave out [%d]", index)
	case width != 1 && (index < 0 || index >= width):
		return nil, c.mistakeIn(node, "this has %d values for each point; choose one, from [0] to [%d]", width, width-1)
	}
	v.component += max(0, index)
	return v, nil
}

// find returns the first value of a name, or nil, and how many it has.
func find(schema *geom.Cloud, name string) (_ *value, width int) {
	if axis := slices.Index(axisNames, strings.ToLower(name)); axis >= 0 {
		return coordinate(schema, axis), 1
	}
	if channel := spellingIn(attribute.ColorNames, name); channel >= 0 && schema.HasColor() {
		return &value{kind: fieldValue, field: field{array: record.Colors, component: channel, stored: record.Float32}}, 1
	}
	if v, width := findAttribute(schema, name); v != nil {
		if spellingIn(attribute.FlagNames, name) >= 0 && v.stored == record.Uint8 {
			v.stored = record.Bool
		}
		return v, width
	}
	if flags, bit := flagsOf(schema), spellingIn(attribute.FlagNames, name); flags != nil && bit >= 0 {
		flags.stored, flags.bit = record.Bool, 1<<bit
		return flags, 1
	}
	if normals, width := findAttribute(schema, "normals"); width == 3 && spellingIn(normalNames, name) >= 0 {
		normals.component = spellingIn(normalNames, name) % 3
		return normals, 1
	}
	if truth := slices.Index(truthNames, strings.ToLower(name)); truth >= 0 {
		return constant(float64(truth)), 1
	}
	return nil, 0
}

func findAttribute(schema *geom.Cloud, name string) (_ *value, width int) {
	at := attribute.Find(schema.Attributes, name)
	if at < 0 || record.Width(schema.Attributes[at].Shape) == 0 {
		return nil, 0
	}
	own := schema.Attributes[at]
	f := field{array: record.FirstAttribute + at, stored: record.ElementType(own.Data)}
	if own.NoData != nil && !math.IsNaN(*own.NoData) {
		f.noData = own.NoData
	}
	return &value{kind: fieldValue, field: f}, record.Width(own.Shape)
}

func flagsOf(schema *geom.Cloud) *value {
	if flags, width := findAttribute(schema, "classification_flags"); width == 1 && flags.stored == record.Uint8 {
		return flags
	}
	return nil
}

// namesOf lists the names as an expression would spell them.
func namesOf(schema *geom.Cloud) string {
	names := Names(schema)
	for i, name := range names {
		if strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			names[i] = strconv.Quote(name)
		}
		if _, width := find(schema, name); width > 1 {
			names[i] = fmt.Sprintf("%s[0] to %[1]s[%d]", names[i], width-1)
		}
	}
	return strings.Join(names, ", ")
}

// Stored says where a cloud keeps a value of each point.
type Stored struct {
	// Array is the column's number, and Component the first of Width values in its rows.
	Array, Component, Width int
	// Bit, if set, is the one that a flag has in a byte.
	Bit uint8
}

// Find looks a name up as a condition does.
func Find(schema *geom.Cloud, name string) (_ Stored, isFound bool) {
	v, width := find(schema, name)
	if v == nil || v.kind != fieldValue {
		return Stored{}, false
	}
	return Stored{Array: v.array, Component: v.component, Width: width, Bit: v.bit}, true
}

// Names returns those that Find knows, each in one spelling.
func Names(schema *geom.Cloud) []string {
	names := slices.Clone(axisNames)
	if schema.HasColor() {
		names = append(names, attribute.ColorNames...)
	}
	for _, a := range schema.Attributes {
		if !attribute.IsText(a) && record.Width(a.Shape) > 0 {
			names = append(names, a.Name)
		}
	}
	if flagsOf(schema) != nil {
		names = append(names, attribute.FlagNames...)
	}
	return names
}
