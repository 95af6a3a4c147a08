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
	right, bottom := min(left+1, c.width-1), min(top+1, c.height-1)
	upper := c.pixel(left, top).blend(c.pixel(right, top), across)
	lower := c.pixel(left, bottom).blend(c.pixel(right, bottom), across)
	s := upper.blend(lower, down)
	if !c.marksHoles {
		s.surface, s.hole = 1, 0
	}
	return s.hole > 0 || s.value > 0 && (c.depthUnit == 0 || z*c.depthUnit*s.surface >= s.value)
}

// pixelSample is an image's value, with the shares of it that are a surface and a hole.
// It is no geom.Vec3, since Go keeps a struct in registers, but not an array.
type pixelSample struct{ value, surface, hole float64 }

func (a pixelSample) blend(b pixelSample, t float64) pixelSample {
	return pixelSample{a.value*(1-t) + b.value*t, a.surface*(1-t) + b.surface*t, a.hole*(1-t) + b.hole*t}
}

func (c *carving) pixel(x, y int) pixelSample {
	switch value := float64(c.pixels[y*c.width+x]); {
	case value > 0:
		return pixelSample{value: value, surface: 1}
	case value < 0:
		return pixelSample{value: value, hole: 1}
	}
	return pixelSample{}
}
