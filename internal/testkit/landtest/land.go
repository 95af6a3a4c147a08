package landtest

import (
	"math"
	"math/rand/v2"

	"github.com/voxcast/voxcast/geom"
)

// Land describes a square scene, in metres from its south-west corner.
type Land struct {
	Name string
	// Density is in points to a square metre, and Noise is the deviation of their heights.
	Side, Density, Noise float64
	Ground               func(x, y float64) float64
	// Object, if set, returns the height of what a point hits instead of the ground, or NaN.
	Object func(x, y, ground float64) float64
	// Trees is the share of the land under crowns, through which three points in ten pass.
	Trees float64
	// LowNoise is the share of points that lie 3 to 20 metres too low.
	LowNoise float64
}

// Corner is where scenes lie on the map.
var Corner = geom.Vec3{500_123.4, 4_000_567.8, 300}

// Scan returns the same points each time.
func (l Land) Scan() Scene {
	const lot = 12
	random, lots := rand.New(rand.NewPCG(1, 2)), int(l.Side/lot)+1
	radii := make([]float64, lots*lots)
	for i := range radii {
		if radius := 2 + 4*random.Float64(); random.Float64() < l.Trees/0.38 {
			radii[i] = radius
		}
	}
	scene, xyz := Scene{Name: l.Name}, []float64{}
	for range int(l.Side * l.Side * l.Density) {
		x, y := l.Side*random.Float64(), l.Side*random.Float64()
		ground, chance := l.Ground(x, y), random.Float64()
		z := ground
		if math.Hypot(math.Mod(x, lot)-lot/2, math.Mod(y, lot)-lot/2) < radii[int(y/lot)*lots+int(x/lot)] && chance > 0.3 {
			z += 1.5 + 10*random.Float64()
		}
		if l.Object != nil && !math.IsNaN(l.Object(x, y, ground)) {
			z = l.Object(x, y, ground)
		}
		if chance < l.LowNoise {
			z = ground - 3 - 17*random.Float64()
		}
		xyz, scene.IsGround = append(xyz, Corner[0]+x, Corner[1]+y, Corner[2]+z+l.Noise*random.NormFloat64()), append(scene.IsGround, z == ground)
	}
	scene.Cloud = geom.NewCloud(xyz)
	return scene
}

// Rolling is gentle ground.
func Rolling(x, y float64) float64 { return 3 * math.Sin(x/50) * math.Cos(y/70) }

// Town has a house of 20 by 14 metres on each lot of 40.
func Town(side, density float64) Land {
	return Land{Name: "town", Side: side, Density: density, Noise: 0.03, Trees: 0.2, Ground: Rolling, Object: func(x, y, _ float64) float64 {
		if u, v := math.Mod(x, 40), math.Mod(y, 40); math.Abs(u-20) < 10 && math.Abs(v-20) < 7 {
			return Rolling(x-u+20, y-v+20) + 8 - 0.5*math.Abs(v-20)
		}
		return math.NaN()
	}}
}

// Quarry is sparse, and has terraces between cliffs of 8 to 18 metres.
var Quarry = Land{Name: "quarry", Side: 300, Density: 0.19, Noise: 0.1, Trees: 0.06, Ground: func(x, y float64) float64 {
	out := math.Hypot(x-130, 0.8*(y-150)) + 9*math.Sin(x/17)*math.Cos(y/23) + 3*math.Sin(y/6+x/9)
	cliff := func(foot, height, width float64) float64 { return height * min(max((out-foot)/width, 0), 1) }
	return cliff(30, 12, 5) + cliff(50, 15, 6) + cliff(85, 8, 2) + cliff(100, 18, 9) + 0.4*math.Sin(x/4)*math.Sin(y/5)
}}

// Banks is sparse, and has a ditch and embankments of 3 to 7 metres, whose sides rise by two in three.
var Banks = Land{Name: "banks", Side: 300, Density: 0.17, Noise: 0.06, Trees: 0.06, Ground: func(x, y float64) float64 {
	bank := func(aside, height, crown float64) float64 {
		return min(max(height-(math.Abs(aside)-crown)/1.5, 0), height)
	}
	return max(bank(x-60-20*math.Sin(y/60), 5, 4), bank(y-0.4*x-60, 3, 1.5), bank(math.Hypot(x-200, y-220)-45, 7, 5), bank(math.Hypot(x-200, y-50), 6, 12)) -
		bank(x-130, 1.5, 0.5)
}}
