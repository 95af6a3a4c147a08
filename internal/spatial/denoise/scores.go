package denoise

import (
	"cmp"
	"context"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

// coreRows is how many points a core takes at a time.
const coreRows = 1 << 10

// score gives one column: of uint32 counts that include the point itself, or of float64 mean distances. The points
// that are left out have the worst score.
func score(ctx context.Context, c *outofcore.Cloud, o Options) (*regions.Result, regions.Counts, error) {
	search, worst, work := neighbors.Search{K: cmp.Or(o.K, DefaultK)}, any([]float64{math.Inf(1)}), meanDistances
	if enough := o.MinPoints + 1; o.isByRadius() {
		if search, worst = (neighbors.Search{Radius: o.Radius}), []uint32{0}; enough <= neighbors.MostK {
			search.K = enough
		}
		work = func(ctx context.Context, ix *neighbors.Index, _ neighbors.Search) (*device.Column, error) {
			counts, err := ix.Count(ctx, nil, o.Radius, enough)
			if err != nil {
				return nil, err
			}
			return device.ColumnOf(counts, 1), nil
		}
	}
	plan, err := regions.New(ctx, regions.Job{Points: c, Search: search, Bytes: 8})
	if err != nil {
		return nil, regions.Counts{}, err
	}
	defer plan.Close()
	scores, err := plan.Compute(ctx, []any{worst}, func(part *regions.Part) ([]*device.Column, error) {
		column, err := work(ctx, part.Index, search)
		return []*device.Column{column}, err
	})
	return scores, plan.Points, err
}

func meanDistances(ctx context.Context, ix *neighbors.Index, s neighbors.Search) (means *device.Column, err error) {
	dev, fill := ix.Device(), meansGPU
	if dev.GPU == nil {
		means, fill = device.NewHostColumn(dev, record.Float64, ix.Len(), 1), meansCPU
	} else {
		err = dev.GPU.Run(ctx, func(j *gpu.Job) error {
			means = device.KeepColumn(j, dev, j.Alloc(8*ix.Len()), record.Float64, ix.Len(), 1)
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	if err := ix.EachTable(ctx, nil, s, func(t *neighbors.Table) error { return fill(ctx, means, t) }); err != nil {
		means.Close()
		return nil, err
	}
	return means, nil
}

func meansGPU(ctx context.Context, means *device.Column, t *neighbors.Table) error {
	return means.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("mean distances")
		j.Launch(meansKernel, gpu.Groups(t.Asked.Len, gpu.Threads), []uint32{uint32(t.Asked.Len), uint32(t.K)},
			gpu.Arrays{"asked": t.Asked.Buffer, "rows": t.Rows.Buffer, "squares": t.Squares.Buffer, "means": means.Buffer})
		return nil
	})
}

func meansCPU(ctx context.Context, column *device.Column, t *neighbors.Table) error {
	means := device.Values[float64](column).Host
	return parallel.For(ctx, t.Asked.Len, coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			rows, found, sum := t.Rows.Host[i*t.K:], t.K, 0.0
			for rows[found-1] == neighbors.None { // A point finds itself.
				found--
			}
			for _, square := range t.Squares.Host[i*t.K:][:found] {
				sum += math.Sqrt(square)
			}
			means[t.Asked.Host[i]] = sum / float64(found)
		}
	})
}

// eachRun lends use the scores on the host, in order, in runs that lie within one item each.
func eachRun[T uint32 | float64](ctx context.Context, scores *regions.Result, splits []int64, use func(item int, run []T)) error {
	const blockRows = 1 << 19
	var values []T
	for first, item := 0, 0; first < scores.Len(); first += blockRows {
		if err := scores.Lend(ctx, first, min(blockRows, scores.Len()-first), func(columns []*device.Column) (err error) {
			values, err = device.Values[T](columns[0]).ReadInto(ctx, values)
			return err
		}); err != nil {
			return err
		}
		for done := 0; done < len(values); {
			for int(splits[item+1]) <= first+done {
				item++
			}
			end := min(len(values), int(splits[item+1])-first)
			use(item, values[done:end])
			done = end
		}
	}
	return nil
}
