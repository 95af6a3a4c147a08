package picture

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/raycast"
)

// A lightMap holds how much of the sun and the sky one hit in each pixel sees.
type lightMap struct {
	view                      View
	depths, normals, sun, sky []float32
}

// Weights of the blur by distance along a row or column. Shadows keep a sharper edge than occlusion needs.
var sunBlur, skyBlur = [...]float32{3, 2, 0.25, 0}, [...]float32{4, 3, 2, 1}

// newLightMap blurs the grainy shares of a cast with a Light along each surface.
func newLightMap(ctx context.Context, view View, hits *raycast.Hits) (lightMap, error) {
	grainy := lightMap{view, hits.T, hits.Normals, hits.Sun, hits.Sky}
	smooth := lightMap{view, hits.T, hits.Normals, make([]float32, len(hits.T)), make([]float32, len(hits.T))}
	err := parallel.For(ctx, len(hits.T), pixelsPerBlock, func(_, first, end int) {
		for i := first; i < end; i++ {
			if IsHit(hits.T[i]) {
				smooth.sun[i], smooth.sky[i] = grainy.around(i, len(skyBlur)-1, hits.T[i], triple(hits.Normals, i))
			}
		}
	})
	return smooth, err
}

// at returns the light of any hit in pixel i. At an edge, the pixel's own may be that of another surface.
func (m *lightMap) at(i int, depth float32, normal geom.Vec3) (sun, sky float64) {
	sunShare, skyShare := m.sun[i], m.sky[i]
	if m.likeness(i, depth, m.tolerance(depth), normal) < 1 {
		sunShare, skyShare = m.around(i, 1, depth, normal)
	}
	return float64(sunShare), float64(skyShare)
}

// tolerance is by how much the depth of a steep surface changes from one pixel to the next.
func (m *lightMap) tolerance(depth float32) float32 {
	const steepest = 4
	return float32(steepest * m.view.lens.footprint(m.view, float64(depth)))
}

// likeness is 1 if pixel i seems to show the same surface as a hit, and next to nothing if it shows another.
func (m *lightMap) likeness(i int, depth, tolerance float32, normal geom.Vec3) float32 {
	const alike = 0.6
	switch gap := m.depths[i] - depth; {
	case !IsHit(m.depths[i]):
		return 0
	case gap > tolerance || -gap > tolerance:
		return 1e-4
	case triple(m.normals, i).Dot(normal) < alike:
		return 1e-2
	}
	return 1
}

// around averages the pixels near pixel i by their likeness to a hit. A hit with none near counts as open.
func (m *lightMap) around(i, radius int, depth float32, normal geom.Vec3) (sun, sky float32) {
	const prior = 1e-9
	var sunSum, sunWeight, skySum, skyWeight float32 = prior, prior, prior, prior
	x, y, tolerance := i%m.view.Width, i/m.view.Width, float32(radius)*m.tolerance(depth)
	for row := max(0, y-radius); row <= min(y+radius, m.view.Height-1); row++ {
		for column := max(0, x-radius); column <= min(x+radius, m.view.Width-1); column++ {
			other, dx, dy := row*m.view.Width+column, max(column-x, x-column), max(row-y, y-row)
			likeness := m.likeness(other, depth, tolerance, normal)
			forSun, forSky := likeness*sunBlur[dx]*sunBlur[dy], likeness*skyBlur[dx]*skyBlur[dy]
			sunSum, sunWeight = sunSum+forSun*m.sun[other], sunWeight+forSun
			skySum, skyWeight = skySum+forSky*m.sky[other], skyWeight+forSky
		}
	}
	return sunSum / sunWeight, skySum / skyWeight
}
