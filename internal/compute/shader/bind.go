package shader

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// uniforms is the number of uniform bindings, which come before the arrays: first_group, then the kernel's params.
const uniforms = 2

// Bind returns compilable WGSL in which array i takes segments[i] consecutive bindings.
//
// An array of several segments is reached through generated functions, so kernels need not know of segments.
// Every segment but the last must have the same power-of-two length.
func (s *Source) Bind(segments []int) string {
	buffers, body := s.inSegments(segments)
	return "@group(0) @binding(0) var<uniform> first_group: u32;\n@group(0) @binding(1) var<uniform> params: Params;\n" + buffers + body
}

// inSegments returns the declarations of the buffers with their accessors, and the text that uses them.
func (s *Source) inSegments(segments []int) (buffers, body string) {
	var out strings.Builder
	var edits []edit
	binding := uniforms
	for i, array := range s.Arrays {
		access, names := "read", []string{array.Name}
		if array.Writable {
			access = "read_write"
		}
		if segments[i] > 1 {
			names = array.segmentNames(segments[i])
			array.writeAccessors(&out, names)
			edits = append(edits, array.edits...)
		}
		for _, name := range names {
			fmt.Fprintf(&out, "@group(0) @binding(%d) var<storage, %s> %s: array<%s>;\n", binding, access, name, array.element)
			binding++
		}
	}
	return out.String(), edited(s.text, edits)
}

func edited(text string, edits []edit) string {
	var out strings.Builder
	slices.SortFunc(edits, func(a, b edit) int { return a.offset - b.offset })
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.offset])
		out.WriteString(e.replacement)
		done = e.offset + len(e.text)
	}
	return out.String() + text[done:]
}

func (a *Array) segmentNames(count int) (names []string) {
	for segment := range count {
		names = append(names, a.generate(strconv.Itoa(segment)))
	}
	return names
}

func (a *Array) writeAccessors(out *strings.Builder, segments []string) {
	for _, operation := range slices.Sorted(maps.Keys(a.accessors)) {
		f, name := a.accessors[operation], a.generate(operation)
		if f.statement == "" {
			fmt.Fprintf(out, "fn %s() -> u32 { return arrayLength(&%s); }\n", name, strings.Join(segments, ") + arrayLength(&"))
			continue
		}
		if operation == compareExchange {
			fmt.Fprintf(out, "struct %s { old_value: %s, exchanged: bool }\n", f.result, a.scalar)
		}
		if f.result != "" {
			f.result = " -> " + f.result
		}
		fmt.Fprintf(out, "fn %s(i: u32%s)%s {\n  let span = arrayLength(&%s);\n", name, f.parameters, f.result, segments[0])
		out.WriteString("  let at = i & (span - 1u);\n  switch i >> firstTrailingBit(span) {\n")
		for i, segment := range segments {
			label := fmt.Sprintf("case %du", i)
			if i == len(segments)-1 {
				label = "default"
			}
			fmt.Fprintf(out, "    %s: { %s }\n", label, fmt.Sprintf(f.statement, segment+"[at]"))
		}
		out.WriteString("  }\n}\n")
	}
}
