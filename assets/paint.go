package assets

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// A paint gives the red, green and blue of a surface at a point.
type paint func(p geom.Vec3) geom.Vec3

func rgb(hex uint32) geom.Vec3 {
	return geom.Vec3{float64(hex >> 16), float64(hex >> 8 & 0xff), float64(hex & 0xff)}.Scale(1.0 / 255)
}

func plain(hex uint32) paint { return mottled(hex, 0) }

func mottled(hex uint32, strength float64) paint {
	return func(p geom.Vec3) geom.Vec3 { return mottle(hex, strength, p) }
}

// mottle varies a colour's brightness from one half-metre cell to the next.
func mottle(hex uint32, strength float64, p geom.Vec3) geom.Vec3 {
	// The shift keeps level surfaces off the cells' faces, where rounding would speckle them.
	const shift = 0.03
	var hash uint32
	for _, coordinate := range p {
		hash = (hash ^ uint32(int32(math.Floor(2*coordinate+shift)))) * 0x9e3779b1
		hash ^= hash >> 15
	}
	return rgb(hex).Scale(1 + strength*(float64(hash&0xff)/127.5-1))
}

// striped reports whether x lies in a stripe of the given width. One is centred on every multiple of period.
func striped(x, period, width float64) bool { return math.Abs(x-period*math.Round(x/period)) < width/2 }

const storeyHeight = 3

// facade paints the walls that stand on base with a row of windows for each storey, and doors in the middle.
func facade(base, half geom.Vec3, hex uint32) paint {
	return func(p geom.Vec3) geom.Vec3 {
		local := p.Sub(base)
		along, reach := local[0], half[0]
		if half[0]-math.Abs(local[0]) < half[1]-math.Abs(local[1]) {
			along, reach = local[1], half[1]
		}
		switch {
		case math.Abs(along) < 0.6 && local[2] < 2.3:
			return rgb(0x6b4330)
		case local[2] < 0.5:
			return mottle(0x9a948a, 0.06, p)
		case math.Abs(along) < reach-0.5 && local[2] < half[2] &&
			striped(along, 2, 1) && striped(local[2]-1.7, storeyHeight, 1.3):
			return rgb(0x35506b)
		}
		return mottle(hex, 0.015, p)
	}
}
