package grid

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

func TestACensusBracketsTheVoxels(t *testing.T) {
	const points = 1 << 20
	random := rand.New(rand.NewPCG(3, 4))
	for name, at := range map[string]func(i int) geom.Vec3{
		"an even sheet": func(int) geom.Vec3 { return geom.Vec3{100 * random.Float64(), 100 * random.Float64(), 0} },
		"a scan, dense at its middle": func(int) geom.Vec3 {
			sin, cos := math.Sincos(2 * math.Pi * random.Float64())
			return geom.Vec3{cos, sin, 0}.Scale(math.Pow(100, random.Float64()))
		},
		"a file sorted by place": func(i int) geom.Vec3 { return geom.Vec3{float64(i/8%400) / 4, float64(i/8/400) / 4, 0} },
	} {
		all := make([]geom.Vec3, points)
		for i := range all {
			all[i] = at(i)
		}
		var sample []float64
		for _, row := range outofcore.NewSampler(points).Draw(points) {
			sample = append(sample, all[row][:]...)
		}
		census := Census{points, geom.NewCloud(sample)}
		for _, size := range []float64{0.02, 0.2, 2} {
			keys := make([]int, points)
			for i, p := range all {
				keys[i] = int(math.Floor(p[0]/size+0.5))<<32 + int(math.Floor(p[1]/size+0.5))
			}
			slices.Sort(keys)
			voxels := float64(len(slices.Compact(keys)))
			if low, about := census.AtLeast(size), census.About(size); low > voxels || low < voxels/4 || about*adviceMargin < voxels || about > 4*voxels {
				t.Errorf("%s has %g voxels of size %g, but was given at least %.0f and about %.0f", name, voxels, size, low, about)
			}
		}
	}
}
