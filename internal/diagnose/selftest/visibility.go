package selftest

import (
	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

// checkVisibility looks at a slope with a wall on it, from above the wall's top and from behind it.
func checkVisibility(t *trial) {
	const spacing, slope, wallX, shadowEnd = 0.25, 0.125, 10.125, 20.25
	var xyz []float64
	var want []uint16
	add := func(x, y, height float64, count uint16) {
		xyz, want = append(xyz, surveyBias+x, surveyBias+y, slope*x+height), append(want, count)
	}
	for y := -3.; y <= 3; y += spacing {
		for height := 0.; height <= 2; height += spacing {
			add(wallX, y, height, 2)
		}
		for x := 0.; x <= 30; x += spacing {
			if x < shadowEnd-spacing {
				add(x, y, 0, 1)
			} else if x > shadowEnd+spacing {
				add(x, y, 0, 2)
			}
		}
	}
	points := hold(t, must(cloud.Stream(t.ctx, t.device, geom.NewCloud(xyz))))
	eyes := []geom.Vec3{{surveyBias, surveyBias, 4}, {surveyBias + 25, surveyBias, 25*slope + 1}}
	viewshed, _, err := cloud.Visibility(t.ctx, points, cloud.VisibilityOptions{Eyes: eyes})
	got := must(hold(t, must(viewshed, err)).Read(t.ctx))
	requireEqual("counts of eyes", got.Attributes[0].Data.([]uint16), want)
}
