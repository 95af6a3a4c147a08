package numpy

import (
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// gridVersion is saved with a grid, and changes when the meaning of its arrays does.
const gridVersion = 1

// WriteGrid writes voxels as a .npz. Colours and counts that they lack are zeros, so has_color tells none from black.
func WriteGrid(f *output.File, voxels *geom.Voxels) error {
	arrays, err := gridArrays(voxels)
	if err != nil {
		return err
	}
	return writeArrays(f, arrays)
}

// GridArrays returns what WriteGrid writes.
func GridArrays(voxels *geom.Voxels) ([]geom.NamedArray, error) { return withZeros(gridArrays(voxels)) }

func gridArrays(voxels *geom.Voxels) ([]geom.NamedArray, error) {
	n := voxels.Len()
	metadata, err := Metadata(&geom.Cloud{Georeference: voxels.Georeference})
	if err != nil {
		return nil, err
	}
	return append([]geom.NamedArray{
		{Name: "grid_index", Array: geom.NewArray(voxels.Index, n, 3)},
		{Name: "origin", Array: geom.NewArray(voxels.Origin[:], 3)},
		{Name: "voxel_size", Array: geom.NewArray([]float64{voxels.Size})},
		{Name: "colors", Array: geom.NewArray(voxels.Colors, n, 3)},
		{Name: "counts", Array: geom.NewArray(voxels.Counts, n)},
		{Name: "has_color", Array: geom.NewArray([]bool{voxels.HasColor()})},
		{Name: "format_version", Array: geom.NewArray([]int32{gridVersion})},
	}, metadata...), nil
}

// checkVersion passes an archive that states none.
func (z *Archive) checkVersion(kind string, latest float64) error {
	if !z.has("format_version") {
		return nil
	}
	switch version, err := z.numbers("format_version", 1); {
	case err != nil:
		return err
	case version[0] > latest:
		return table.OfKind(table.ErrVersion, fmt.Errorf("the %s's format has version %g, and this program reads version %g; update Voxcast", kind, version[0], latest))
	case version[0] != latest:
		return fmt.Errorf("the %s's format has version %g, which never existed; save the %[1]s again", kind, version[0])
	}
	return nil
}

// openGrid opens what WriteGrid wrote, or the occupied voxels of a map. Only the indices, the origin and the size are needed.
func (z *Archive) openGrid(indexName string) (*table.Table, error) {
	if err := z.checkVersion("grid", gridVersion); err != nil {
		return nil, err
	}
	origin, err := z.numbers("origin", 3)
	if err != nil {
		return nil, err
	}
	size, err := z.numbers("voxel_size", 1)
	if err != nil {
		return nil, err
	}
	c, err := z.openCloud(indexName, slices.DeleteFunc([]string{"colors", "counts"}, func(name string) bool { return !z.has(name) }))
	if err != nil {
		return nil, err
	}
	hasCounts := z.has("counts")
	if hasCounts && (len(c.Attributes) == 0 || len(c.Attributes[0].Columns) != 1) {
		return nil, inArray("counts", fmt.Errorf("it needs one number for each of the %d voxels", c.Rows))
	}
	grid := table.Grid{Origin: geom.Vec3(origin), Size: size[0], HasCounts: hasCounts}
	if z.has("has_color") {
		hasColor, err := z.numbers("has_color", 1)
		if err != nil {
			return nil, err
		}
		if grid.KeepsBlack = hasColor[0] != 0; !grid.KeepsBlack {
			c.Colors = nil
		}
	}
	return c.Table, c.SetGrid(grid)
}

// numbers reads a small array that a grid or a volume needs.
func (z *Archive) numbers(name string, count int) ([]float64, error) {
	if !z.has(name) {
		return nil, fmt.Errorf("the archive has voxels' indices but no %s; save that with them", name)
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
	return table.Floats(record.DecodeAll(a.value, packed)), nil
}
