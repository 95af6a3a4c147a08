package picture

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// DefaultBackground is the colour of a miss.
var DefaultBackground = geom.Vec3{20, 24, 33}.Scale(1.0 / 255)

// Lighting holds the constants of the viewer's shaded hit maps. Its page is sent them, so that it draws alike.
type Lighting struct {
	Background geom.Vec3 `json:"background"`
	// A surface's brightness is Ambient plus the scalar product of its normal and Sun.
	Ambient float64   `json:"ambient"`
	Sun     geom.Vec3 `json:"sun"`
	// CreaseRadii are the distances at which a pixel's neighbours are looked at, as shares of the focal length.
	CreaseRadii [3]float64 `json:"crease_radii"`
	// CreaseStrength is how much nearer neighbours darken a pixel.
	CreaseStrength float64 `json:"crease_strength"`
}

// Lighting returns light that falls from above and from the left of the default camera.
func (s Survey) Lighting() Lighting {
	sun := s.upright.Transpose().Apply(geom.Vec3{-0.07, -0.15, 0.24})
	if s.frame == geom.CameraFrame {
		sun = geom.Vec3{-0.04, -0.12, -0.2}
	}
	return Lighting{
		Background:     DefaultBackground,
		Ambient:        0.88,
		Sun:            sun,
		CreaseRadii:    [3]float64{0.0015, 0.005, 0.014},
		CreaseStrength: 0.9,
	}
}

// relief darkens creases and what lies just behind an edge, from depths alone, as eye-dome lighting does.
// The page's relief.frag is its twin.
type relief struct {
	depths        []float32
	width, height int
	probes        []probe
	strength      float64
}

// A probe looks at the two pixels that lie dx and dy to either side.
type probe struct {
	dx, dy int
	// perAngle is one over the angle between a pixel and either of the two.
	perAngle float32
}

func newRelief(depths []float32, camera geom.Camera, lighting Lighting) relief {
	r := relief{depths: depths, width: camera.Width, height: camera.Height, strength: lighting.CreaseStrength}
	focal := math.Abs(camera.Intrinsic[0][0])
	for _, radius := range lighting.CreaseRadii {
		for _, direction := range [][2]float64{{1, 0}, {0, 1}, {1, 1}, {1, -1}} {
			length := math.Hypot(direction[0], direction[1])
			steps := max(1, math.Round(radius*focal/length))
			r.probes = append(r.probes, probe{int(steps * direction[0]), int(steps * direction[1]), float32(focal / (steps * length))})
		}
	}
	return r
}

// brightness returns a factor of at most 1 for a pixel that hit.
func (r relief) brightness(x, y int) float64 {
	depth := r.depths[y*r.width+x]
	if depth == 0 {
		return 1
	}
	var shade float32
	for _, p := range r.probes {
		if x < p.dx || x+p.dx >= r.width || min(y-p.dy, y+p.dy) < 0 || max(y-p.dy, y+p.dy) >= r.height {
			continue
		}
		// Inverse depth is linear across a plane, so planes stay unshaded at any slant.
		a, b := r.depths[(y+p.dy)*r.width+x+p.dx], r.depths[(y-p.dy)*r.width+x-p.dx]
		if bend := ((depth/a+depth/b)/2 - 1) * p.perAngle; bend > 0 {
			shade += 1 - 1/(1+bend)
		}
	}
	return math.Exp(-r.strength * float64(shade) / float64(len(r.probes)))
}
