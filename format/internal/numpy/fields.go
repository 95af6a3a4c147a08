package numpy

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	// fieldEntry matches a name, a byte order, a type and perhaps a shape: ('normal', '<f4', (3,)).
	fieldEntry = regexp.MustCompile(`^\s*\(\s*u?(?:'([^']*)'|"([^"]*)")\s*,\s*['"]([<>|=]?)([a-zA-Z])(\d*)(?:\[\w*\])?['"]\s*(?:,\s*\(([^)]*)\)\s*)?\)\s*,?`)

	// vectorNames are those of fields that hold three others.
	vectorNames = map[string][]string{
		"xyz": {"x", "y", "z"}, "point": {"x", "y", "z"}, "points": {"x", "y", "z"}, "pos": {"x", "y", "z"}, "position": {"x", "y", "z"}, "positions": {"x", "y", "z"},
		"color": {"red", "green", "blue"}, "colors": {"red", "green", "blue"}, "normal": {"nx", "ny", "nz"},
	}
)

// namedFields describes the elements of a structured array.
type namedFields struct {
	numbers []table.Field
	// others names the fields that hold text or complex numbers.
	others []string
	bytes  int
}

// parseFields takes what follows the bracket that opens the list of fields.
func parseFields(list string) (*namedFields, error) {
	n := &namedFields{}
	for !strings.HasPrefix(strings.TrimSpace(list), "]") {
		entry := fieldEntry.FindStringSubmatch(list)
		if entry == nil || entry[4] == "O" {
			return nil, fmt.Errorf("the array has nested fields or objects; %w", errNotNumbers)
		}
		shape, err := parseShape(entry[6])
		if err != nil {
			return nil, err
		}
		if err := n.add(entry[1]+entry[2], entry[3] == ">", entry[4], entry[5], shape); err != nil {
			return nil, err
		}
		list = list[len(entry[0]):]
	}
	if n.bytes == 0 {
		return nil, fmt.Errorf("the array's fields are empty; %w", errNotNumbers)
	}
	return n, nil
}

func (n *namedFields) add(name string, bigEndian bool, kind, digits string, shape []int) error {
	size, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return errHeader
	}
	bytes, count := int(size), 1
	switch kind {
	case "U":
		bytes *= 4
	case "M", "m": // Dates and durations count their unit.
		kind = "i"
	}
	for _, length := range shape {
		count = min(count*min(length, table.MaxRowBytes+1), table.MaxRowBytes+1)
	}
	first := record.Column{Type: typeOf(kind + digits), Offset: n.bytes, BigEndian: bigEndian}
	switch n.bytes += bytes * count; {
	case n.bytes > table.MaxRowBytes:
		return fmt.Errorf("its fields take more than the limit of %d bytes; %w", table.MaxRowBytes, errNotNumbers)
	case name == "" || count == 0: // Padding has no name.
	case first.Type == 0:
		n.others = append(n.others, name)
	case count == 1:
		first.Type = table.StoredType(name, first.Type)
		n.numbers = append(n.numbers, table.Scalar(name, first))
	default:
		n.numbers = append(n.numbers, table.Field{Name: name, Shape: shape, Columns: first.Repeat(count)})
	}
	return nil
}

// spread returns the fields with each customary vector cut into its parts, unless fields have their names already.
func (n *namedFields) spread() []table.Field {
	fields := slices.Clone(n.numbers)
	for at := 0; at < len(fields); at++ {
		vector := fields[at]
		names := vectorNames[strings.ToLower(vector.Name)]
		if names == nil || len(vector.Columns) != len(names) || slices.ContainsFunc(fields, func(f table.Field) bool { return strings.EqualFold(f.Name, names[0]) }) {
			continue
		}
		fields = slices.Replace(fields, at, at+1,
			table.Scalar(names[0], vector.Columns[0]), table.Scalar(names[1], vector.Columns[1]), table.Scalar(names[2], vector.Columns[2]))
	}
	return fields
}

// newNamedCloud takes each element for a point, whatever the array's shape.
func newNamedCloud(points *array) (*cloud, error) {
	named := points.named
	c := &cloud{Table: &table.Table{Rows: points.count(), Strides: []int{named.bytes}}, arrays: []*array{points}, rowBytes: named.bytes}
	c.Start = c.start
	if named.others != nil {
		c.Warnf("has fields that hold no real numbers, which are left out: %.200q", strings.Join(named.others, ", "))
	}
	return c, c.AssignByName(named.spread())
}
