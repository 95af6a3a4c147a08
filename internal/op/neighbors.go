package op

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/search"
)

type neighborsResult struct {
	Computed
	Points         int `json:"points"`
	Queries        int `json:"queries"`
	Neighbors      int `json:"neighbors"`
	InvalidPoints  int `json:"invalid_points"`
	InvalidQueries int `json:"invalid_queries"`
	Withheld       int `json:"withheld_points,omitempty"`
}

func init() {
	register(Operation{
		Name: "neighbors", Usage: "IN... [--queries FILE] [--k K] [--radius R] [-o OUT.npz]",
		Summary: "List each point's nearest neighbours, or those within a radius",
		Example: "  voxcast neighbors scan.ply --k 16 -o neighbors.npz\n" +
			"  voxcast neighbors site.laz --queries trees.csv --radius 2 -o around.npz",
		Takes: Cloud, Bare: true,
		Output:   "write neighbors_index, neighbors_distance (squared) and neighbors_row_splits to {FILE}.npz",
		Defaults: &neighborsOptions{},
	})
}

type neighborsOptions struct {
	Queries Data[cloudFiles] `flag:"queries" help:"find neighbours for the points of another cloud, which is a {FILE}, a folder or a glob (default: the input's own points)"`
	K       int              `flag:"k" min:"1" max:"256" help:"find the {K} nearest points"`
	Radius  float64          `flag:"radius" number:"positive" help:"find the points that are at most {R} away; with --k, only the nearest of them"`

	// queries is nil if each point asks.
	queries *input.Item
}

func (*neighborsOptions) Gives(Kind) Kind { return Arrays }

func (o *neighborsOptions) Effort(bytes float64) Effort { return Effort{Grouped: 4 * bytes} }

func (*neighborsOptions) Margin() Margin {
	return Margin{Whole: "lists rows of its input; give it the folder of tiles as one input, without batch"}
}

func (o *neighborsOptions) Check(*Job) error {
	if o.K == 0 && o.Radius == 0 {
		return Usagef("neighbors needs --k K, --radius R or both")
	}
	return nil
}

func (o *neighborsOptions) Prepare(job *Job) error { return o.Queries.Value.checkOpens(job) }

func (o *neighborsOptions) Read(ctx context.Context, job *Job) (err error) {
	if !o.Queries.IsGiven() {
		return job.Input.CheckLengths(ctx)
	}
	if o.queries, err = job.Reader.Join(ctx, input.Files(o.Queries.Value.paths...), input.Want{Kinds: Cloud, Bare: true}); err != nil {
		return err
	}
	return job.checkComparable(ctx, job.Input, o.queries)
}

func (o *neighborsOptions) Run(ctx context.Context, job *Job) (Result, error) {
	if kept, ok := job.Input.Points.(*keptIndex); ok {
		return o.askKept(ctx, job, kept)
	}
	points, err := job.stream(ctx, job.Input)
	var queries *cloud.Cloud
	if err == nil && o.queries != nil {
		queries, err = job.stream(ctx, o.queries)
	}
	if err != nil {
		return Result{}, err
	}
	found, err := search.NewStream(ctx, opaque.Unwrap(points), opaque.Unwrap(queries), neighbors.Search{K: o.K, Radius: o.Radius})
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(found)
	if job.warnOfNotFinite(job.Input, found.Points.NotFinite, "no neighbours"); o.queries != nil {
		job.warnOfNotFinite(o.queries, found.Queries.NotFinite, "no neighbours")
	}
	result := neighborsResult{Computed{}, found.Points.All, found.Queries.All, found.Pairs, found.Points.NotFinite, found.Queries.NotFinite, found.Points.Withheld}
	return Result{neighborArrays(found), o.report(job, result)}, nil
}

func (o *neighborsOptions) report(job *Job, result neighborsResult) func(context.Context) (Report, error) {
	return func(context.Context) (Report, error) {
		result.Computed = job.Computed()
		words := Counted(result.Neighbors, "neighbour") + " of " + Counted(result.Queries, "point")
		if o.queries != nil {
			words += " among " + humanize.Comma(int64(result.Points))
		}
		return report(result, fmt.Sprintf("%s, %.1f for each", words, float64(result.Neighbors)/float64(max(1, result.Queries)))), nil
	}
}

// stream returns an item's points on the job's device. The job owns them.
func (j *Job) stream(ctx context.Context, item *input.Item) (*cloud.Cloud, error) {
	points, err := cloud.Stream(ctx, j.Device, item.Points)
	if err != nil {
		return nil, item.Blame(err)
	}
	j.Own(points)
	return points, nil
}

func (j *Job) warnOfNotFinite(item *input.Item, count int, outcome string) {
	if count > 0 {
		j.Warnf("%s: %s for %s with a coordinate that is not finite", item.Name(), outcome, Counted(count, "point"))
	}
}

// neighborArrays have Open3D's int32 for the rows, unless there are too many for that.
func neighborArrays(found *search.Stream) record.ArrayStream {
	index, asIndex := named("neighbors_index", []int32{}, found.Pairs), func(rows []uint32) any { return device.Reinterpret[int32](rows) }
	if found.Points.All > math.MaxInt32 {
		index.Data, asIndex = []uint32{}, func(rows []uint32) any { return rows }
	}
	return record.ArrayStream{
		Arrays: []geom.NamedArray{index, named("neighbors_distance", []float64{}, found.Pairs), named("neighbors_row_splits", []int64{}, found.Queries.All+1)},
		Fill: func(ctx context.Context, add func(...any) error) error {
			return found.Each(ctx, func(lists search.Lists) error { return add(asIndex(lists.Rows), lists.Squares, lists.Splits) })
		},
	}
}
