package op

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/voxel"
)

// gridCounts is what every command that builds grids says of them.
type gridCounts struct {
	Points   int     `json:"points"`
	Dropped  int     `json:"dropped_points"`
	Withheld int     `json:"withheld_points"`
	Voxels   int     `json:"voxels"`
	Size     float64 `json:"voxel_size"`
}

func (c gridCounts) words(unit crs.Unit) string {
	words := fmt.Sprintf("%s of size %s", Counted(c.Voxels, "voxel"), unit.Amount(c.Size))
	if c.Points > 0 {
		words += " from " + usedWords(c.Points-c.Dropped, c.Withheld)
	}
	return words
}

// usedWords gives "9 points", or "7 points (and not from 2 withheld)".
func usedWords(points, withheld int) string {
	if withheld == 0 {
		return Counted(points, "point")
	}
	return fmt.Sprintf("%s (and not from %s withheld)", Counted(points-withheld, "point"), humanize.Comma(int64(withheld)))
}

// countGrid adds the grid of an item's points to counts, and warns of those that it dropped.
func (j *Job) countGrid(ctx context.Context, item *input.Item, grid *voxel.Grid, counts *gridCounts) error {
	j.warnOfDropped(item.Name(), grid.Dropped())
	points, err := item.Count(ctx)
	counts.add(points, grid, grid.Size())
	return err
}

func (c *gridCounts) add(points int, grid *voxel.Grid, size float64) {
	c.Points += points
	c.Dropped += grid.Dropped()
	c.Withheld += grid.Withheld()
	c.Voxels += grid.Len()
	c.Size = size
}

// sceneCounts is what every command that builds a scene says of it.
type sceneCounts struct {
	gridCounts
	triangleCounts
}

type triangleCounts struct {
	Triangles        int `json:"triangles"`
	DroppedTriangles int `json:"dropped_triangles,omitempty"`
}

func (c *triangleCounts) addMesh(item *input.Item) {
	c.Triangles += item.Mesh.Len()
	c.DroppedTriangles += item.DroppedTriangles
}

func (c triangleCounts) words() string { return Counted(c.Triangles-c.DroppedTriangles, "triangle") }

func (c sceneCounts) words(unit crs.Unit) string {
	var parts []string
	if c.Triangles > 0 || c.Size == 0 {
		parts = append(parts, c.triangleCounts.words())
	}
	if c.Size > 0 {
		parts = append(parts, c.gridCounts.words(unit))
	}
	return strings.Join(parts, " and ")
}

func (j *Job) warnOfDropped(path string, points int) {
	if points > 0 {
		j.Warnf("%s: dropped %s with a coordinate that is not finite", path, Counted(points, "point"))
	}
}
