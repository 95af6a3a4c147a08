package selftest

import (
	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

// checkClusters labels long rows of points that take turns in the cloud. A row's ends are border points, and a point
// past its end is noise. Rows lie so close that a tree's leaves hold several, so many threads join sets at once.
func checkClusters(t *trial) {
	const rows, length = 40, 500
	var xyz []float64
	want := tabulate(rows*(length+1), func(i int) int32 {
		row, step := i%rows, i/rows
		if step == length {
			xyz = append(xyz, surveyBias-5, 1.5*float64(row), 0)
			return -1
		}
		xyz = append(xyz, surveyBias+float64(step*263%length), 1.5*float64(row), 0.1*t.random.Float64())
		return int32(row)
	})
	labeled, _, err := cloud.Cluster(t.ctx, hold(t, must(cloud.Stream(t.ctx, t.device, geom.NewCloud(xyz)))), cloud.ClusterOptions{Radius: 1.2, MinPoints: 3})
	succeed(err)
	requireEqual("cluster ids", must(hold(t, labeled).Read(t.ctx)).Attributes[0].Data.([]int32), want)
}
