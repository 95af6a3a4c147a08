package numpy

import (
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// openGrid opens what WriteGrid wrote. Colours, counts and the version may be missing.
func (z *archive) openGrid() (*table.Table, error) {
	if z.has("format_version") {
		if version, err := z.numbers("format_version", 1); err != nil {
			return nil, err
		} else if version[0] != gridVersion {
			return nil, fmt.Errorf("the grid's format has version %g, and this program reads version %d; update it", version[0], gridVersion)
		}
	}
	origin, err := z.numbers("origin", 3)
	if err != nil {
		return nil, err
	}
	size, err := z.numbers("voxel_size", 1)
	if err != nil {
		return nil, err
	}
	c, err := z.openCloud("grid_index", slices.DeleteFunc([]string{"colors", "counts"}, func(name string) bool { return !z.has(name) }))
	if err != nil {
		return nil, err
	}
	hasCounts := z.has("counts")
	if hasCounts && (len(c.Attributes) == 0 || len(c.Attributes[0].Columns) != 1) {
		return nil, inArray("counts", fmt.Errorf("it needs one number for each of the %d voxels", c.Rows))
	}
	return c, c.SetGrid(table.Grid{Origin: geom.Vec3(origin), Size: size[0], HasCounts: hasCounts})
}

// numbers reads a small array that a grid needs.
func (z *archive) numbers(name string, count int) ([]float64, error) {
	if !z.has(name) {
		return nil, fmt.Errorf("the archive has grid_index but no %s; save that with it", name)
	}
	a, err := z.array(name)
	if err != nil {
		return nil, inArray(name, err)
	}
	if a.count() != count {
		return nil, inArray(name, fmt.Errorf("it has %d values, and needs %d", a.count(), count))
	}
	packed := make([]byte, count*a.value.Size())
	if err := a.readAll(packed); err != nil {
		return nil, inArray(name, err)
	}
	return table.Floats(table.DecodeAll(a.value, packed)), nil
}
