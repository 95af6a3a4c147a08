package workload

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

const clusterMinPoints = 10

// clusterRadius holds about clusterMinPoints, so that the terrain has many clusters, borders and noise.
func clusterRadius(points int) float64 { return 1.8 * terrainSide / math.Sqrt(float64(points)) }

func runCluster(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
	timing, err := timeOnCloud(ctx, dev, "host_to_host", input,
		func(ctx context.Context, c *cloud.Cloud) (*cloud.Cloud, error) {
			labeled, _, err := cloud.Cluster(ctx, c, cloud.ClusterOptions{Radius: clusterRadius(input.Len()), MinPoints: clusterMinPoints})
			return labeled, err
		},
		func(labeled *geom.Cloud) (float64, error) {
			return checkClusters(input, valuesOf[int32](labeled, "cluster_id"))
		})
	return Report{Timings: []Timing{timing}}, err
}

// checkClusters requires the ids that come from growing one cluster after another. It returns their sum.
func checkClusters(input *geom.Cloud, ids []int32) (sum float64, err error) {
	if len(ids) != input.Len() {
		return 0, fmt.Errorf("%d points have %d ids", input.Len(), len(ids))
	}
	oracle, radius := newStrips(input), clusterRadius(input.Len())
	want, clusters := slices.Repeat([]int32{-1}, len(ids)), int32(0)
	var near []neighbor
	for first := range want {
		if want[first] >= 0 {
			continue
		}
		for pending := []int{first}; len(pending) > 0; pending = pending[1:] {
			if near = oracle.within(near, input.Point(pending[0]), math.Nextafter(radius*radius, 0)); len(near) < clusterMinPoints {
				continue
			}
			for _, p := range near {
				if want[p.row] < 0 {
					want[p.row], pending = clusters, append(pending, p.row)
				}
			}
		}
		if want[first] >= 0 {
			clusters++
		}
	}
	for row, id := range ids {
		if id != want[row] {
			return 0, fmt.Errorf("point %d is in cluster %d, not %d", row, id, want[row])
		}
		sum += float64(id)
	}
	return sum, nil
}
