package numpy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
)

// coordinateName returns the name of the array that has x, alone or with y and z, or "".
func (z *Archive) coordinateName() string {
	for _, name := range z.names {
		if lower := strings.ToLower(name); lower == "x" || slices.Contains(vectorNames[lower], "x") {
			return name
		}
	}
	return ""
}

// openColumns takes the arrays for the named fields of one.
func (z *Archive) openColumns() (*cloud, error) {
	first := z.coordinateName()
	x, err := z.array(first)
	if err == nil && (len(x.shape) == 0 || len(x.shape) > 1 && strings.EqualFold(first, "x")) {
		err = fmt.Errorf("its shape is %v; %w", x.shape, errNoPoints)
	}
	if err != nil {
		return nil, inArray(first, err)
	}
	c := cloudOf(x)
	if err := c.addAll(z, z.names, ""); err != nil {
		return nil, err
	}
	named, colors := namedFields{numbers: c.Attributes}, c.Colors
	c.Attributes = nil
	if colors != nil {
		named.numbers = append(named.numbers, table.Field{Name: "colors", Shape: []int{3}, Columns: colors})
	}
	return c, c.AssignByName(named.spread())
}
