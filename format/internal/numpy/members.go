package numpy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// perPointNames must have a row for each point. Arrays of other names are kept if they have, and left out if not.
var perPointNames = []string{"colors", "normals", "features", "labels"}

var errNoPoints = errors.New("it needs points, as in numpy.savez(file, points=...), or x, y and z, or vertices and triangles")

// OpenArchive opens a .npz of a cloud, a mesh or a voxel grid.
func OpenArchive(file *io.SectionReader) (*table.Table, error) {
	z, err := NewArchive(file)
	if err != nil {
		return nil, err
	}
	return z.Table()
}

// Table returns the cloud, the mesh or the voxel grid.
func (z *Archive) Table() (*table.Table, error) {
	if z.isVolume() {
		return nil, cmp.Or(z.checkVersion("volume", volumeVersion), table.ErrVolume)
	}
	metadata, err := z.metadata()
	if err != nil {
		return nil, err
	}
	pointsName, err := z.pointsName()
	if errors.Is(err, errNoPoints) && z.coordinateName() != "" {
		cloud, err := z.openColumns()
		if err != nil {
			return nil, err
		}
		return cloud.described(metadata)
	}
	if err != nil {
		if newer := z.checkVersion("grid", gridVersion); errors.Is(newer, table.ErrVersion) { // A later grid may have other arrays.
			return nil, newer
		}
		return nil, err
	}
	if pointsName == "grid_index" || pointsName == "occupied_index" {
		grid, err := z.openGrid(pointsName)
		if err == nil {
			metadata.describe(grid)
		}
		return grid, err
	}
	cloud, err := z.openCloud(pointsName, z.names)
	if err != nil {
		return nil, err
	}
	return cloud.described(metadata)
}

func (c *cloud) described(m metadata) (*table.Table, error) {
	m.describe(c.Table)
	return c.Table, c.restoreMarks(m.Attributes)
}

// openCloud makes a table of the points, and of those of the named arrays that belong with them.
func (z *Archive) openCloud(pointsName string, names []string) (*cloud, error) {
	points, err := z.anyArray(pointsName)
	if err != nil {
		return nil, inArray(pointsName, err)
	}
	c, err := newCloud(points)
	if err != nil {
		return nil, inArray(pointsName, err)
	}
	return c, c.addAll(z, names, pointsName)
}

func (c *cloud) addAll(z *Archive, names []string, except string) error {
	for _, name := range names {
		if name == except || name == metadataName {
			continue
		}
		if err := c.add(z, name); err != nil {
			return inArray(name, err)
		}
	}
	return nil
}

func inArray(name string, err error) error { return fmt.Errorf("array %.60q: %w", name, err) }

func (z *Archive) pointsName() (string, error) {
	switch {
	case z.has("vertices") && (z.has("triangles") || !z.has("points")):
		return "vertices", nil
	case z.has("points"):
		return "points", nil
	case z.has("grid_index"):
		return "grid_index", nil
	case z.has("occupied_index"):
		return "occupied_index", nil
	case z.fieldKind() >= 0:
		return "", errors.New("this is a field of values, without points; `voxcast mesh` makes its surface")
	case z.isRaster():
		return "", errors.New("this is a raster, without points; `voxcast mesh` makes its surface")
	case z.has("voxel_coords"):
		return "", errors.New("this is the output of voxelize, which has no origin or size; give the cloud that it was made from, or a saved voxel grid")
	case slices.Equal(z.names, []string{"arr_0"}): // numpy.savez(file, points)
		return "arr_0", nil
	}
	return "", fmt.Errorf("the archive holds %.200q; %w", strings.Join(z.names, ", "), errNoPoints)
}

func (c *cloud) add(z *Archive, name string) error {
	a, err := z.array(name)
	perPoint, isFaces := slices.Contains(perPointNames, name), name == "triangles" || (name == "faces" && !z.has("triangles") && z.has("vertices"))
	switch {
	case errors.Is(err, errNotNumbers) && !perPoint && !isFaces && name != "row_splits":
		c.omit(name)
		return nil
	case err != nil:
		return err
	case name == "row_splits":
		return c.setRowSplits(a)
	case isFaces:
		return c.setTriangles(a)
	case len(a.shape) == 0 || a.shape[0] != c.Rows:
		// A file may hold other things beside its cloud. In memory, such an array is a column that was not cut with the others.
		perPoint = perPoint || a.borrowed != nil && len(a.shape) > 0
		if perPoint && a.count() > 0 { // Open3D gives an empty array for what a cloud lacks.
			return fmt.Errorf("its shape is %v, but there are %d points; give it a row for each, or leave it out", a.shape, c.Rows)
		}
		if a.count() > 0 {
			c.omit(name)
		}
		return nil
	case name == "colors":
		return c.setColors(a)
	case slices.Contains(a.shape[1:], 0):
		return nil
	}
	columns, err := c.addPart(a)
	c.Attributes = append(c.Attributes, table.Field{Name: name, Shape: a.shape[1:], Columns: columns})
	return err
}

func (c *cloud) omit(name string) {
	c.Omitted = append(c.Omitted, fmt.Sprintf("the array %.60q", name))
}

func (c *cloud) setColors(a *array) error {
	a.widenEmptyList(3)
	if len(a.shape) != 2 || (a.shape[1] != 3 && a.shape[1] != 4) || a.value == record.Bool {
		return fmt.Errorf("it is %v of shape %v; colours must be numbers of shape [N,3] or [N,4]", a.value, a.shape)
	}
	columns, err := c.addPart(a)
	if err == nil {
		c.Colors = columns[:3]
	}
	if a.shape[1] == 4 {
		c.Omitted = append(c.Omitted, table.OmittedAlpha)
	}
	return err
}

func (c *cloud) setRowSplits(a *array) error {
	if len(a.shape) != 1 {
		return fmt.Errorf("its shape is %v; it must be a list of integers from 0 to the number of points", a.shape)
	}
	splits, err := a.integers()
	if err != nil {
		return err
	}
	if len(splits) == 0 || splits[0] != 0 || splits[len(splits)-1] != int64(c.Rows) || !slices.IsSorted(splits) {
		return fmt.Errorf("it is %.80s; it must start at 0, never fall, and end at the number of points, %d", fmt.Sprint(splits[:min(len(splits), 40)]), c.Rows)
	}
	c.RowSplits = splits
	return nil
}

func (c *cloud) setTriangles(a *array) error {
	if a.count() == 0 {
		c.IsMesh = len(c.Points) == 3
		return nil
	}
	if len(a.shape) != 2 || a.shape[1] != 3 || len(c.Points) != 3 {
		return fmt.Errorf("its shape is %v, over vertices of %d columns; both need 3 columns", a.shape, len(c.Points))
	}
	c.Triangles = func(ctx context.Context, vertices *geom.Cloud) ([]uint32, error) {
		corners, err := a.integers()
		if err != nil {
			return nil, fmt.Errorf("triangles: %w", err)
		}
		mesh := polygon.NewBuilder(vertices, a.shape[0])
		for row := range a.shape[0] {
			if err := mesh.AddPolygon(corners[3*row : 3*row+3]); err != nil {
				return nil, fmt.Errorf("triangle %d of %d: %w", row+1, a.shape[0], err)
			}
		}
		return mesh.Triangles, ctx.Err()
	}
	return nil
}

func (a *array) integers() ([]int64, error) {
	if !a.value.IsInteger() {
		return nil, fmt.Errorf("the values are %v; convert them with astype(int)", a.value)
	}
	packed := make([]byte, a.count()*a.value.Size())
	if err := a.readAll(packed); err != nil {
		return nil, err
	}
	values := make([]int64, a.count())
	record.Integers(values, a.value, packed)
	return values, nil
}
