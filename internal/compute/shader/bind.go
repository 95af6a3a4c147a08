package shader

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// uniforms is the number of uniform bindings, which come before the arrays: first_group, then the kernel's params.
const uniforms = 2

// Bind returns compilable WGSL in which array i takes segments[i] consecutive bindings.
//
// An array of several segments is reached through generated functions, so kernels need not know of segments. They
// must only keep to these forms of access: a[i], a[i] = value; atomicLoad(&a[i]) and atomicOp(&a[i], value).
// Every segment but the last must have the same power-of-two length.
func (s *Source) Bind(segments []int) string {
	var head strings.Builder
	head.WriteString("@group(0) @binding(0) var<uniform> first_group: u32;\n")
	head.WriteString("@group(0) @binding(1) var<uniform> params: Params;\n")
	text, binding := s.text, uniforms
	for i, array := range s.Arrays {
		access := "read"
		if array.Writable {
			access = "read_write"
		}
		for segment := range segments[i] {
			name := array.Name
			if segments[i] > 1 {
				name = fmt.Sprintf("%s_%d", name, segment)
			}
			fmt.Fprintf(&head, "@group(0) @binding(%d) var<storage, %s> %s: array<%s>;\n", binding, access, name, array.element)
			binding++
		}
		if segments[i] > 1 {
			var operations []string
			text, operations = array.redirect(text)
			for _, operation := range operations {
				head.WriteString(array.accessor(operation, segments[i]))
			}
		}
	}
	return head.String() + text
}

// redirect turns each access of the array into a call, and returns the operations that occur.
func (a Array) redirect(text string) (string, []string) {
	used := map[string]bool{}
	accesses := regexp.MustCompile(`(?:(atomic\w+)\(&|[^\w.])(`+a.Name+`)\[`).FindAllStringSubmatchIndex(text, -1)
	for _, at := range slices.Backward(accesses) { // from the end, so that earlier offsets stay true
		open := at[1]
		end := open + closingBracket(text[open:])
		before, index, after := text[:at[4]], text[open:end], text[end+1:]
		operation := "load"
		switch {
		case at[2] >= 0:
			operation, before = text[at[2]:at[3]], text[:at[2]]
		case strings.HasPrefix(after, " = "):
			operation, after = "store", ", "+strings.Replace(after[len(" = "):], ";", ");", 1)
		default:
			after = ")" + after
		}
		used[operation] = true
		text = before + a.Name + "_" + operation + "(" + index + after
	}
	return text, slices.Sorted(maps.Keys(used))
}

func closingBracket(text string) int {
	depth := 0
	return strings.IndexFunc(text, func(r rune) bool {
		switch r {
		case '[':
			depth++
		case ']':
			depth--
		}
		return depth < 0
	})
}

// accessor returns the function that carries out an operation on whichever segment holds the index.
func (a Array) accessor(operation string, segments int) string {
	var signature, statement string
	switch operation {
	case "load":
		signature, statement = "(i: u32) -> "+a.element, "return %s;"
	case "store":
		signature, statement = "(i: u32, value: "+a.element+")", "%s = value;"
	case "atomicLoad":
		signature, statement = "(i: u32) -> u32", "return atomicLoad(&%s);"
	default:
		signature, statement = "(i: u32, value: u32) -> u32", "return "+operation+"(&%s, value);"
	}
	var f strings.Builder
	fmt.Fprintf(&f, "fn %s_%s%s {\n  let span = arrayLength(&%[1]s_0);\n", a.Name, operation, signature)
	f.WriteString("  let at = i & (span - 1u);\n  switch i >> firstTrailingBit(span) {\n")
	for segment := range segments {
		label := fmt.Sprintf("case %du", segment)
		if segment == segments-1 {
			label = "default"
		}
		fmt.Fprintf(&f, "    %s: { %s }\n", label, fmt.Sprintf(statement, fmt.Sprintf("%s_%d[at]", a.Name, segment)))
	}
	f.WriteString("  }\n}\n")
	return f.String()
}
