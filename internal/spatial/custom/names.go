package custom

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/spatial/filter"
)

// identifier returns a name with an underscore for each character that WGSL does not allow.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
}

var errUnknown = errors.New("the cloud has no such attribute")

// find takes a name as it is, then as an identifier, and last in any spelling.
func find(schema *geom.Cloud, name string) (filter.Stored, error) {
	names := filter.Names(schema)
	alike := slices.DeleteFunc(slices.Clone(names), func(own string) bool { return identifier(own) != name })
	if _, isFound := filter.Find(schema, name); len(alike) == 0 && !isFound {
		alike = slices.DeleteFunc(slices.Clone(names), func(own string) bool { return !attribute.Same(identifier(own), name) })
	}
	switch {
	case slices.Contains(names, name):
	case len(alike) > 1:
		return filter.Stored{}, fmt.Errorf("the name stands for each of the attributes %q; rename one", alike)
	case len(alike) == 1:
		name = alike[0]
	}
	if stored, isFound := filter.Find(schema, name); isFound {
		return stored, nil
	}
	if (name == "color" || name == "colors") && schema.HasColor() {
		return filter.Stored{Array: record.Colors, Width: 3}, nil
	}
	return filter.Stored{}, errUnknown
}

// findValue also takes NAME_K, for one of an attribute's several values.
func findValue(schema *geom.Cloud, name string) (filter.Stored, error) {
	stored, err := find(schema, name)
	cut := strings.LastIndexByte(name, '_')
	component, notNumber := strconv.Atoi(name[cut+1:])
	if !errors.Is(err, errUnknown) || cut < 0 || notNumber != nil {
		return stored, err
	}
	if stored, err = find(schema, name[:cut]); err == nil && component >= stored.Width {
		err = errUnknown
	}
	stored.Component, stored.Width = stored.Component+component, 1
	return stored, err
}

// getters lists the functions that a cloud has.
func getters(schema *geom.Cloud) string {
	functions := []string{shader.Position, shader.Local}
	for _, name := range filter.Names(schema) {
		function := shader.Getter + identifier(name)
		if stored, _ := filter.Find(schema, name); stored.Width > 1 && name != "normals" {
			function = fmt.Sprintf("%s_0 to %[1]s_%d", function, stored.Width-1)
		}
		functions = append(functions, function)
	}
	return strings.Join(functions, ", ")
}

// valuesOf finds each component of each of a program's columns.
func valuesOf(p *shader.Program, schema *geom.Cloud) (values []value, err error) {
	for _, column := range p.Columns {
		if schema == nil {
			return nil, p.Errorf(column.At, "%s reads a cloud, and none is bound; give one under the key kernel.Cloud", column.Function)
		}
		stored := filter.Stored{Array: record.Points, Width: 3}
		if name, isGetter := strings.CutPrefix(column.Function, shader.Getter); isGetter {
			stored, err = findValue(schema, name)
		}
		switch {
		case errors.Is(err, errUnknown):
			return nil, p.Errorf(column.At, "%s: %v; it has %s", column.Function, err, getters(schema))
		case err != nil:
			return nil, p.Errorf(column.At, "%s: %v", column.Function, err)
		case stored.Width != column.Width:
			return nil, p.Errorf(column.At, "%s: this has %d values for each point; choose one, from %[1]s_0 to %[1]s_%[3]d", column.Function, stored.Width, stored.Width-1)
		}
		for range column.Width {
			values = append(values, value{stored, column.Function == shader.Local})
			stored.Component++
		}
	}
	return values, nil
}

// columnNamed returns the number of a whole column. Its error follows the name in a sentence.
func columnNamed(schema *geom.Cloud, name string) (int, error) {
	if name == "points" {
		return record.Points, nil
	}
	stored, err := find(schema, name)
	if err != nil {
		return 0, fmt.Errorf("is bound to nothing: %w", err)
	}
	if stored.Bit != 0 || stored.Width != record.Width(record.Arrays(schema)[stored.Array].Shape) {
		return 0, fmt.Errorf("is only a part of a column; call %s%s(i)", shader.Getter, name)
	}
	return stored.Array, nil
}

// CheckName reports a name that a new attribute cannot have.
func CheckName(name string) error {
	taken := slices.Concat([]string{"x", "y", "z", "points", "colors", "normals"}, attribute.ColorNames, slices.Concat(attribute.NormalSpellings...))
	switch {
	case strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("the new attribute needs a name of one line")
	case slices.ContainsFunc(taken, func(own string) bool { return attribute.Same(own, name) }):
		return fmt.Errorf("%s names the coordinates, colours or normals; give the new attribute another name", name)
	}
	return nil
}
