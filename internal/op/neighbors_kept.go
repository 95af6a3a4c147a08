package op

import (
	"context"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

// askKept is Run for a cloud that has its index already.
func (o *neighborsOptions) askKept(ctx context.Context, job *Job, kept *keptIndex) (Result, error) {
	result := neighborsResult{Points: kept.Len(), InvalidPoints: kept.notFinite, InvalidQueries: kept.notFinite, Withheld: kept.withheld}
	var queries geom.Source
	if o.queries != nil {
		asking, err := o.queries.Collect(ctx, 0)
		if err != nil {
			return Result{}, err
		}
		_, finite := asking.Bounds()
		queries, result.InvalidQueries = asking, asking.Len()-finite
		job.warnOfNotFinite(o.queries, result.InvalidQueries, "no neighbours")
	}
	found, err := kept.index.FindHost(ctx, queries, cloud.Search{K: o.K, Radius: o.Radius})
	if err != nil {
		return Result{}, err
	}
	result.Queries, result.Neighbors = len(found.RowSplits)-1, len(found.Indices)
	return Result{[]geom.NamedArray{
		named("neighbors_index", found.Indices, result.Neighbors),
		named("neighbors_distance", found.SquaredDistances, result.Neighbors),
		named("neighbors_row_splits", found.RowSplits, result.Queries+1),
	}, o.report(job, result)}, nil
}
