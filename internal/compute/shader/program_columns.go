package shader

import (
	"fmt"
	"slices"
	"strings"
)

// The functions that give a point's values.
const (
	Position = "position"
	Local    = "local"
	// Getter comes before the name of an attribute.
	Getter = "get_"
)

var vectorColumns = []string{Position, Local, Getter + "color", Getter + "colors", Getter + "normal", Getter + "normals"}

const mostColumns = 256

// takeColumns writes the functions of that kind which the text calls.
func (b *builder) takeColumns() error {
	t, p, slot := b.t, b.program, 0
	isOwn := map[int]bool{b.index: b.index != 0}
	for at := range t {
		name := t[at].text
		if !b.isBuiltIn(at, name) || !t.is(at+1, "(") || name != Position && name != Local && !strings.HasPrefix(name, Getter) {
			continue
		}
		if !t.is(at+3, ")") || !b.isOwnIndex(b.target[at+2], isOwn) {
			p.ReadsOthers = true
		}
		if slices.ContainsFunc(p.Columns, func(c Column) bool { return c.Function == name }) {
			continue
		}
		if len(p.Columns) == mostColumns {
			return b.errorf(at, "a kernel may read %d attributes", mostColumns)
		}
		column, result, value := Column{name, 1, b.place(at)}, "f32", fmt.Sprintf("voxcast_value(%du, i)", slot)
		if slices.Contains(vectorColumns, name) {
			column.Width, result = 3, "vec3<f32>"
			value = fmt.Sprintf("vec3<f32>(%s, voxcast_value(%du, i), voxcast_value(%du, i))", value, slot+1, slot+2)
		}
		fmt.Fprintf(&b.added, "fn %s(i: u32) -> %s { return %s; }\n", name, result, value)
		p.Columns, slot = append(p.Columns, column), slot+column.Width
	}
	if slot > 0 {
		b.added.WriteString(`fn voxcast_value(slot: u32, i: u32) -> f32 {
  let row = i - voxcast_header.first;
  if row >= voxcast_header.rows { return bitcast<f32>(voxcast_header.nan); }
  return voxcast_values[slot * voxcast_header.rows + row];
}
`)
	}
	return nil
}

// isOwnIndex reports whether a name is sure to hold the i of compute: it is a parameter for which all calls pass that.
// Known has the answers so far.
func (b *builder) isOwnIndex(name int, known map[int]bool) bool {
	if isOwn, isKnown := known[name]; isKnown {
		return isOwn
	}
	known[name] = false
	t := b.t
	function := b.byName[t[name].parent-1]
	if function == nil || !t.is(function.keyword, "fn") || b.index == 0 {
		return false
	}
	parameters := t.members(function.name + 1)
	place := slices.Index(parameters, name)
	for _, call := range function.uses {
		if !t.is(call+1, "(") {
			continue
		}
		var arguments []int // the name that each is, or 0
		for from, end := call+2, t[call+1].partner; from < end; {
			to, argument := t.find(from, end, ","), 0
			if to == from+1 {
				argument = b.target[from]
			}
			arguments, from = append(arguments, argument), to+1
		}
		if place < 0 || len(arguments) != len(parameters) || !b.isOwnIndex(arguments[place], known) {
			return false
		}
	}
	known[name] = true
	return true
}
