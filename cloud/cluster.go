package cloud

import (
	"context"

	"github.com/voxcast/voxcast/internal/spatial/cluster"
)

// ClusterOptions say which points belong together. docs/reference/neighbors.md has the rules.
type ClusterOptions struct {
	// Radius is the distance below which two points are neighbours. As in Open3D, two at exactly that distance are not.
	Radius float64
	// MinPoints is how many neighbours make a core point, which counts itself. The default is 1, which leaves no noise.
	MinPoints int
}

// ClusterSummary tells what Cluster found. Noise and the points that were left out have the id -1.
type ClusterSummary struct {
	Clusters int
	// Noise counts the points that are not core points, and have no core point as a neighbour.
	Noise int
	LeftOut
}

// Cluster returns the points with the int32 attribute cluster_id, by DBSCAN. Clusters are numbered from 0 in the order of
// their first core points, and a point on the border of several goes to the lowest. No cluster spans two items of a batch,
// and the numbers run on from one item to the next. Each use of the result reads c again, unless c fitted on the device.
func Cluster(ctx context.Context, c *Cloud, options ClusterOptions) (*Cloud, ClusterSummary, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, ClusterSummary{}, err
	}
	labeled, counts, err := cluster.Cloud(ctx, inside, cluster.Options(options))
	if err != nil {
		return nil, ClusterSummary{}, err
	}
	return wrap(labeled), ClusterSummary{counts.Clusters, counts.Noise, LeftOut{counts.NotFinite, counts.Withheld}}, nil
}
