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

// ClusterCounts tell what Cluster found. The points that the last three count have the id -1.
type ClusterCounts struct {
	Clusters int
	// Noise are the points that are no core points, and have none as a neighbour.
	Noise int
	// Withheld points and those that are not finite are no one's neighbours.
	Withheld, NotFinite int
}

// Cluster returns the points with the int32 attribute cluster_id, by DBSCAN. Clusters are numbered from 0 in the order of
// their first core points, and a point on the border of several goes to the lowest. No cluster spans two items of a batch,
// and the numbers run on from one item to the next. Each use of the result reads c again, unless c fitted on the device.
func Cluster(ctx context.Context, c *Cloud, options ClusterOptions) (*Cloud, ClusterCounts, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, ClusterCounts{}, err
	}
	inside, counts, err := cluster.Cloud(ctx, inside, cluster.Options(options))
	labeled, err := wrap(inside, err)
	return labeled, ClusterCounts(counts), err
}
