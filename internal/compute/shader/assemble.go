// Package shader turns the files of package wgsl into the source that a device compiles.
//
// Beyond plain WGSL, a file may use these lines:
//
//	#include lib/name.wgsl     inserts that file, once
//	#if FLAG, #else, #endif    keep lines by the flags among the defines; !FLAG negates
//	#unroll                    repeats the body of the counted for loop below
//
// Buffers are declared without @group and @binding, and are numbered here.
//
// A user's own kernel is plain WGSL, and becomes a Program.
package shader

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Source is a kernel whose directives have been carried out.
type Source struct {
	// Arrays are its storage buffers, in order of declaration.
	Arrays []Array
	text   string
}

// Assemble reads name.wgsl. Each define is a flag, or NAME=NUMBER, which becomes a u32 constant.
// It refuses a kernel that Bind could not cut into segments.
func Assemble(files fs.FS, name string, defines []string) (*Source, error) {
	a := assembler{files: files, flags: defines}
	for _, define := range defines {
		if constant, value, ok := strings.Cut(define, "="); ok {
			a.lines = append(a.lines, fmt.Sprintf("const %s = %su;", constant, value))
		}
	}
	if err := a.include(name + ".wgsl"); err != nil {
		return nil, err
	}
	source, err := newSource(a.lines)
	if err != nil {
		return nil, fmt.Errorf("%s.wgsl: %w", name, err)
	}
	return source, nil
}

func newSource(lines []string) (*Source, error) {
	lines, err := unroll(lines, strings.Join(lines, "\n"))
	if err != nil {
		return nil, err
	}
	arrays, text, err := takeArrays(strings.Join(lines, "\n"))
	if err != nil {
		return nil, err
	}
	t, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(t, func(t token) bool { return strings.HasPrefix(t.text, generated) }); at >= 0 {
		return nil, faultAt(text, t[at], "names that start with "+generated+" are reserved")
	}
	for i := range arrays {
		if err := arrays[i].planSegments(text, t); err != nil {
			return nil, err
		}
	}
	return &Source{Arrays: arrays, text: text}, nil
}

type assembler struct {
	files                  fs.FS
	flags, included, lines []string
}

func (a *assembler) include(path string) error {
	if slices.Contains(a.included, path) {
		return nil
	}
	a.included = append(a.included, path)
	text, err := fs.ReadFile(a.files, path)
	if err != nil {
		return err
	}
	var conditions []bool
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "//")
		line = strings.TrimRight(line, " \r\n")
		directive, argument, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch innermost := len(conditions) - 1; {
		case directive == "#if":
			flag, negated := strings.CutPrefix(argument, "!")
			conditions = append(conditions, slices.Contains(a.flags, flag) != negated)
		case directive == "#else" && innermost >= 0:
			conditions[innermost] = !conditions[innermost]
		case directive == "#endif" && innermost >= 0:
			conditions = conditions[:innermost]
		case line == "" || slices.Contains(conditions, false):
		case directive == "#include":
			if err := a.include(argument); err != nil {
				return err
			}
		default:
			a.lines = append(a.lines, line)
		}
	}
	if len(conditions) > 0 {
		return fmt.Errorf("%s: an #if has no #endif", path)
	}
	return nil
}

var countedLoop = regexp.MustCompile(`^( *)for \(var (\w+) = 0u; \w+ < (\w+); \w+\+\+\) \{$`)

// unroll writes out marked loops. The runtime adds a watchdog counter to every loop, which can stop a driver from
// unrolling it, and then the arrays that the loop indexes leave the registers.
func unroll(lines []string, constants string) ([]string, error) {
	var out []string
	for i := 0; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) != "#unroll" {
			out = append(out, lines[i])
			continue
		}
		loop := countedLoop.FindStringSubmatch(lines[min(i+1, len(lines)-1)])
		if loop == nil {
			return nil, fmt.Errorf("#unroll is not followed by a loop like %q", "for (var i = 0u; i < N; i++) {")
		}
		indent, counter, bound := loop[1], loop[2], loop[3]
		if value := regexp.MustCompile(`const ` + bound + ` = (\d+u);`).FindStringSubmatch(constants); value != nil {
			bound = value[1]
		}
		count, err := strconv.Atoi(strings.TrimSuffix(bound, "u"))
		length := slices.Index(lines[i+2:], indent+"}")
		if err != nil || length < 0 {
			return nil, fmt.Errorf("the loop over %s needs a plain constant bound and an aligned closing brace", counter)
		}
		body, err := unroll(lines[i+2:i+2+length], constants)
		if err != nil {
			return nil, err
		}
		for step := range count {
			out = append(out, fmt.Sprintf("%s{ let %s = %du;", indent, counter, step))
			out = append(append(out, body...), indent+"}")
		}
		i += 2 + length
	}
	return out, nil
}
