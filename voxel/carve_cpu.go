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
	alongRow := func(y int) float64 {
		return float64(c.pixels[y*c.width+left])*(1-across) + float64(c.pixels[y*c.width+min(left+1, c.width-1)])*across
	}
	value := alongRow(top)*(1-down) + alongRow(min(top+1, c.height-1))*down
	return value > 0 && (c.depthUnit == 0 || z*c.depthUnit >= value)
}
