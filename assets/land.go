package assets

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// The land is a rectangle around the origin. The high street runs along y = 0 and the lane along x = laneX.
const (
	landHalfX, landHalfY = 46, 34
	laneX                = -8
	roadHalfWidth        = 2.75
	kerbHalfWidth        = 4.25
	riverHalfWidth       = 3.5
	waterLevel           = -1.5
	bedrockLevel         = -3.5
)

func smoothStep(from, to, x float64) float64 {
	t := min(max((x-from)/(to-from), 0), 1)
	return t * t * (3 - 2*t)
}

func riverX(y float64) float64 { return 27 + 4*math.Sin(y/11) }

func riverDistance(x, y float64) float64 { return math.Abs(x - riverX(y)) }

func roadDistance(x, y float64) float64 {
	if y > 17 {
		return math.Inf(1)
	}
	return min(math.Abs(y), math.Abs(x-laneX))
}

// onLand returns the point of the ground at x and y: flat in town, with wooded hills behind and a river beside it.
func onLand(x, y float64) geom.Vec3 {
	hills := smoothStep(19, 36, y) * (5 + 2.5*math.Sin(x/9+1)) * smoothStep(4, 18, riverDistance(x, y))
	return geom.Vec3{x, y, hills + waterLevel*smoothStep(riverHalfWidth+2.5, riverHalfWidth, riverDistance(x, y))}
}

func land() []surface {
	var ground, sides []triangle
	cut := func(a, b geom.Vec3) {
		sides = append(sides, quad(a, b, geom.Vec3{b[0], b[1], bedrockLevel}, geom.Vec3{a[0], a[1], bedrockLevel})...)
	}
	for x := float64(-landHalfX); x < landHalfX; x++ {
		for y := float64(-landHalfY); y < landHalfY; y++ {
			ground = append(ground, quad(onLand(x, y), onLand(x+1, y), onLand(x+1, y+1), onLand(x, y+1))...)
		}
		cut(onLand(x, -landHalfY), onLand(x+1, -landHalfY))
		cut(onLand(x, landHalfY), onLand(x+1, landHalfY))
	}
	for y := float64(-landHalfY); y < landHalfY; y++ {
		cut(onLand(-landHalfX, y), onLand(-landHalfX, y+1))
		cut(onLand(landHalfX, y), onLand(landHalfX, y+1))
	}
	return []surface{{ground, groundPaint}, {sides, mottled(0x80603f, 0.1)}}
}

func inField(x, y float64) bool { return x > -43 && x < -15 && y > -31 && y < -19 }

func inSquare(x, y float64) bool { return x > laneX && x < 17 && y > 0 && y < 19 }

func groundPaint(p geom.Vec3) geom.Vec3 {
	x, y := p[0], p[1]
	switch river := riverDistance(x, y); {
	case river < riverHalfWidth+0.3:
		return mottle(0x3f9bd0, 0.04, p).Scale(0.88 + 0.05*river)
	case river < riverHalfWidth+1.5:
		return mottle(0xd9c895, 0.05, p)
	case roadDistance(x, y) < roadHalfWidth:
		return roadPaint(p)
	case roadDistance(x, y) < kerbHalfWidth || inSquare(x, y):
		return mottle(0xc9c2b4, 0.04, p)
	case inField(x, y) && striped(x, 2, 1.2):
		return mottle(0xe6c455, 0.07, p)
	case inField(x, y):
		return mottle(0x9c7748, 0.07, p)
	}
	return mottle(0x7fb552, 0.035, p).Scale(1 + 0.06*math.Sin(x/5+2*math.Sin(y/7)))
}

func roadPaint(p geom.Vec3) geom.Vec3 {
	along, across := math.Abs(p[0]-laneX), math.Abs(p[1])
	if across > along {
		along, across = across, along
	}
	crossing := along > 4.5 && along < 7 && striped(across, 1.25, 0.6)
	if crossing || (along > 8 && across < 0.15 && striped(along, 4, 2)) {
		return rgb(0xf4f1e8)
	}
	return mottle(0x565a63, 0.03, p)
}
