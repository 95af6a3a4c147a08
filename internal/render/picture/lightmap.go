package picture

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const (
	blurRadius = 3
	// pixelsPerBlock is how many pixels a core takes at a time.
	pixelsPerBlock = 1 << 13
)

// Weights of the blur by distance along a row or column. Shadows keep a sharper edge than occlusion needs.
var sunBlur, skyBlur = [blurRadius + 1]float32{3, 2, 0.25, 0}, [blurRadius + 1]float32{4, 3, 2, 1}

// bandLayout mirrors Band in wgsl/lib/light_map.wgsl.
type bandLayout struct {
	Width, Height uint32
	// At a depth d, that of a steep surface changes by Tolerance[0] + d*Tolerance[1] from one pixel to the next.
	Tolerance [2]float32
}

func (v View) layout(b band) bandLayout {
	const steepest = 4
	atEye, atOne := v.lens.footprint(v, 0), v.lens.footprint(v, 1)
	return bandLayout{uint32(v.Width), uint32(b.count / v.Width), [2]float32{float32(steepest * atEye), float32(steepest * (atOne - atEye))}}
}

// A lightMap holds how much of the sun and the sky one hit in each pixel sees. wgsl/lib/light_map.wgsl is its twin.
type lightMap struct {
	bandLayout
	texels []texel
}

type texel struct {
	depth    float32
	normal   [3]float32
	sun, sky float32
}

// blurred evens out the grain of a map along each surface.
func (m *lightMap) blurred(ctx context.Context) (*lightMap, error) {
	smooth := &lightMap{m.bandLayout, make([]texel, len(m.texels))}
	return smooth, parallel.For(ctx, len(m.texels), pixelsPerBlock, func(_, first, end int) {
		for i := first; i < end; i++ {
			own := m.texels[i]
			if IsHit(own.depth) {
				own.sun, own.sky = m.around(i, blurRadius, own.depth, &own.normal)
			}
			smooth.texels[i] = own
		}
	})
}

// at returns the light of any hit in pixel i. At an edge, the pixel's own may be that of another surface.
func (m *lightMap) at(i int, depth float32, normal *[3]float32) (sun, sky float32) {
	if own := &m.texels[i]; own.likeness(depth, m.tolerance(depth), normal) == 1 {
		return own.sun, own.sky
	}
	return m.around(i, 1, depth, normal)
}

func (m *lightMap) tolerance(depth float32) float32 { return m.Tolerance[0] + depth*m.Tolerance[1] }

// likeness is 1 if t seems to show the same surface as a hit, and next to nothing if it shows another.
func (t *texel) likeness(depth, tolerance float32, normal *[3]float32) float32 {
	const alike = 0.6
	switch gap := t.depth - depth; {
	case !IsHit(t.depth):
		return 0
	case gap > tolerance || -gap > tolerance:
		return 1e-4
	case t.normal[0]*normal[0]+t.normal[1]*normal[1]+t.normal[2]*normal[2] < alike:
		return 1e-2
	}
	return 1
}

// around averages the pixels near pixel i by their likeness to a hit. A hit with none near counts as open.
func (m *lightMap) around(i, radius int, depth float32, normal *[3]float32) (sun, sky float32) {
	const prior = 1e-9
	var sunSum, sunWeight, skySum, skyWeight float32 = prior, prior, prior, prior
	width, tolerance := int(m.Width), float32(radius)*m.tolerance(depth)
	x, y := i%width, i/width
	for row := max(0, y-radius); row <= min(y+radius, int(m.Height)-1); row++ {
		for column := max(0, x-radius); column <= min(x+radius, width-1); column++ {
			other, dx, dy := &m.texels[row*width+column], max(column-x, x-column), max(row-y, y-row)
			likeness := other.likeness(depth, tolerance, normal)
			forSun, forSky := likeness*sunBlur[dx]*sunBlur[dy], likeness*skyBlur[dx]*skyBlur[dy]
			sunSum, sunWeight = sunSum+forSun*other.sun, sunWeight+forSun
			skySum, skyWeight = skySum+forSky*other.sky, skyWeight+forSky
		}
	}
	return sunSum / sunWeight, skySum / skyWeight
}
