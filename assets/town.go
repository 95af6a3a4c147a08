package assets

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

var (
	wallColors = []uint32{0xf6e7c8, 0xf2c879, 0xeaa58c, 0xf7f3ea, 0xb9d3de, 0xe8d5b0, 0xcfdcb4}
	roofColors = []uint32{0xc9553b, 0xd9774a, 0x66707f, 0xb04a3a}
	leafColors = []uint32{0x559c3e, 0x6fae3f, 0x478c45, 0x559c3e, 0xe0a63a, 0xd9793a}
	carColors  = []uint32{0xe0453a, 0xf5c542, 0x3d7fd9, 0xf2f2f2}

	// plots are the houses' centres, and half their widths and depths.
	plots = [][4]float64{
		{-39, 9, 3.75, 3}, {-29, 9.5, 3, 3.75}, {-18.5, 9, 4.75, 3.25},
		{-38, -9, 4.25, 3}, {-27.5, -9.5, 3, 3.75}, {-17.5, -9, 3.75, 3},
		{2, -9, 3.75, 3}, {12, -9.5, 3, 3.75}, {1, -21, 3, 4.25}, {40, 10, 3, 3.75}, {39.5, -10, 3.75, 3},
	}
)

// town describes the demo scene. It says nothing of how the surfaces become points.
func town() []object {
	random := rand.New(rand.NewPCG(3, 11))
	scene := []object{
		{land(), groundClass}, all(classBuilding, church(onLand(9.5, 14.5))),
		all(classOther, fountain(onLand(9, 7.25))), all(classBridge, bridge(geom.Vec3{riverX(0), 0, 0})),
	}
	for i, plot := range plots {
		half := geom.Vec3{plot[2], plot[3], storeyHeight * float64(1+(i+1)%3)}
		if plot[1] < 0 {
			half[2] = min(half[2], 2*storeyHeight) // Low in front, so that the street shows.
		}
		scene = append(scene, all(classBuilding, house(onLand(plot[0], plot[1]), half, wallColors[i%len(wallColors)], roofColors[i%len(roofColors)])))
	}
	for i, x := range []float64{-36, -21, 5, 16, 28, 41} {
		scene = append(scene, all(classOther, car(geom.Vec3{x, 1.4 - 2.8*float64(i%2), 0}, carColors[i%len(carColors)])))
	}
	return append(scene, all(classTree, trees(random)))
}

// trees plants a wood on the hills and scatters broadleaves over the free ground below.
func trees(random *rand.Rand) []surface {
	const pitch = 4.5
	var planted []surface
	for x := -landHalfX + pitch/1.5; x < landHalfX-2; x += pitch {
		for y := -landHalfY + pitch/1.5; y < landHalfY-2; y += pitch {
			base := onLand(x+2*random.Float64()-1, y+2*random.Float64()-1)
			radius, chance := 1.4+0.8*random.Float64(), random.Float64()
			switch {
			case !isFree(base[0], base[1]):
			case y > 21 && chance < 0.6:
				planted = append(planted, conifer(base, radius)...)
			case chance > 0.62:
				planted = append(planted, broadleaf(base, radius, leafColors[random.IntN(len(leafColors))])...)
			}
		}
	}
	return planted
}

func isFree(x, y float64) bool {
	const margin = 2
	built := slices.ContainsFunc(plots, func(plot [4]float64) bool {
		return math.Abs(x-plot[0]) < plot[2]+margin && math.Abs(y-plot[1]) < plot[3]+margin
	})
	return !built && !inField(x, y) && !inSquare(x, y-margin) &&
		roadDistance(x, y) > kerbHalfWidth+1 && riverDistance(x, y) > riverHalfWidth+3
}
