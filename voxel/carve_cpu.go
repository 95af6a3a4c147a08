package voxel

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

func (c *carving) onCPU(grid *grid.Grid) func(row int) bool {
	return func(row int) bool {
		cell := grid.Cells.Host[3*row:][:3]
		x, y, z := int(cell[0])-int(c.anchor[0]), int(cell[1])-int(c.anchor[1]), int(cell[2])-int(c.anchor[2])
		for corner := range 8 {
			if c.keeps(geom.Vec3{float64(x + corner&1), float64(y + corner>>1&1), float64(z + corner>>2)}) {
				return true
			}
		}
		return false
	}
}

func (c *carving) keeps(corner geom.Vec3) bool {
	p := c.steps.Apply(corner).Add(c.base)
	u, v, z := p[0]/p[2], p[1]/p[2], p[2]
	if !(z > 0 && u >= 0 && v >= 0 && u <= float64(c.width-1) && v <= float64(c.height-1)) {
		return c.keepOutside
	}
	left, top := int(u), int(v)
	across, down := u-float64(left), v-float64(top)
	alongRow := func(y int) geom.Vec3 {
		return c.pixel(left, y).Scale(1 - across).Add(c.pixel(min(left+1, c.width-1), y).Scale(across))
	}
	blend := alongRow(top).Scale(1 - down).Add(alongRow(min(top+1, c.height-1)).Scale(down))
	value, surface, hole := blend[0], blend[1], blend[2]
	if !c.marksHoles {
		surface, hole = 1, 0
	}
	return hole > 0 || value > 0 && (c.depthUnit == 0 || z*c.depthUnit*surface >= value)
}

// pixel returns the value, 1 for a surface and 1 for a hole.
func (c *carving) pixel(x, y int) geom.Vec3 {
	switch value := float64(c.pixels[y*c.width+x]); {
	case value > 0:
		return geom.Vec3{value, 1, 0}
	case value < 0:
		return geom.Vec3{value, 0, 1}
	}
	return geom.Vec3{}
}
