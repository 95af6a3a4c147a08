package fastmath

import (
	"fmt"
	"strings"
)

func isMatrix(kind string) bool { return strings.HasPrefix(kind, "mat") }

func isFloat(kind string) bool { return scalarOf(kind) == "f32" || kind == "f64" }

func widthOf(kind string) int {
	if strings.HasPrefix(kind, "vec") {
		return int(kind[3] - '0')
	}
	return 1
}

// scalarOf does not tell integers and booleans apart in a vector.
func scalarOf(kind string) string {
	switch {
	case widthOf(kind) == 1:
		return kind
	case strings.HasSuffix(kind, "f"), strings.HasSuffix(kind, "<f32>"):
		return "f32"
	}
	return "u32"
}

func vectorOf(scalar string, width int) string {
	switch {
	case width == 1:
		return scalar
	case scalar == "f32":
		return fmt.Sprintf("vec%df", width)
	}
	return fmt.Sprintf("vec%du", width)
}

// commonKind is that of a result to which a scalar or an abstract integer adapts.
func commonKind(operands ...*node) string {
	scalar, width := scalarOf(operands[0].kind), 1
	for _, n := range operands {
		if isFloat(n.kind) && scalar != "f64" {
			scalar = scalarOf(n.kind)
		}
		width = max(width, widthOf(n.kind))
	}
	return vectorOf(scalar, width)
}

func (m *module) elementOf(kind string) string {
	if element, ok := strings.CutPrefix(kind, "array<"); ok {
		element = strings.TrimSuffix(element, ">")
		if comma := strings.LastIndex(element, ","); comma > strings.LastIndex(element, ">") {
			element = element[:comma]
		}
		return m.resolve(element)
	}
	if isMatrix(kind) {
		return vectorOf("f32", int(kind[5]-'0'))
	}
	return scalarOf(kind)
}

func (m *module) memberOf(kind, member string) string {
	for _, f := range m.structs[kind] {
		if f.name == member {
			return f.kind
		}
	}
	if widthOf(kind) == 1 { // the result of an atomic exchange
		return "u32"
	}
	return vectorOf(scalarOf(kind), len(member))
}

// resultOf gives the type of a constructor or a built-in function.
func (m *module) resultOf(callee string, arguments []*node) string {
	if target, ok := strings.CutPrefix(callee, "bitcast<"); ok {
		return m.resolve(strings.TrimSuffix(target, ">"))
	}
	switch callee {
	case "vec2", "vec3", "vec4":
		return vectorOf(scalarOf(commonKind(arguments...)), widthOf(callee))
	case "array":
		return "array<" + arguments[0].kind + ">"
	case "dot", "length", "distance":
		return scalarOf(arguments[0].kind)
	case "transpose":
		return arguments[0].kind
	case "unpack4x8unorm", "unpack4x8snorm":
		return "vec4f"
	case "pack4x8unorm", "pack4x8snorm":
		return "u32"
	case "f32", "f64", "u32", "i32", "u64", "i64", "bool":
		return callee
	}
	kind := m.resolve(callee)
	if kind != callee || m.structs[kind] != nil || widthOf(kind) > 1 || isMatrix(kind) || strings.HasPrefix(kind, "array<") || len(arguments) == 0 {
		return kind
	}
	return commonKind(arguments...)
}
