package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

const (
	sampleQueries = 1024
	// A sample's fullest queries may be rare ones, so no refusal rests on them.
	rareQueries = 4
	// An estimate refuses only what is so many times too large. Exact counts decide the rest.
	sureExcess = 1.5
)

// A census estimates how many neighbours all queries have within any radius, from a sample of them.
type census struct {
	index  *neighbors.Index
	sample *device.Cloud
	// scale is how many pairs each one of the sample stands for.
	scale float64
}

// checkRadius refuses a search by radius alone whose neighbours are more than the most. It goes by their number if that
// is known, and with 0 by a sample.
func (a asking) checkRadius(ctx context.Context, pairs, most int) error {
	if a.search.K > 0 || pairs > 0 && pairs <= most || float64(a.queries.Len)*float64(a.index.Len()) <= float64(most) {
		return nil
	}
	sample, err := selectRows(ctx, a.queries, neighbors.SampleRows(a.queries.Len, sampleQueries, 1))
	if err != nil {
		return err
	}
	defer sample.Close()
	return census{a.index, sample, float64(a.queries.Len) / float64(sample.Len)}.check(ctx, a.search.Radius, pairs, most)
}

// checkThinned is checkRadius for clouds that are too large to index. It reads a sample of each.
func checkThinned(ctx context.Context, plan *regions.Plan, job regions.Job, pairs, most int) error {
	if job.Search.K > 0 {
		return nil
	}
	room, err := job.Points.RowsThatFit(ctx, 4*workBytes)
	if err != nil {
		return err
	}
	pointRows, queryRows := neighbors.SampleRows(plan.Points.All, min(room, 1<<20), 2), neighbors.SampleRows(plan.Queries.All, sampleQueries, 1)
	points, err := readRows(ctx, job.Points, pointRows)
	if err != nil {
		return err
	}
	defer points.Close()
	queries, err := readRows(ctx, cmp.Or(job.Queries, job.Points), queryRows)
	if err != nil {
		return err
	}
	defer queries.Close()
	index, err := neighbors.Build(ctx, points)
	if err != nil {
		return err
	}
	defer index.Close()
	scale := float64(plan.Points.All) / float64(max(1, points.Len)) * float64(plan.Queries.All) / float64(max(1, queries.Len))
	return census{index, queries, scale}.check(ctx, job.Search.Radius, pairs, most)
}

// readRows returns the positions in some ascending rows of a cloud, each still in its item.
func readRows(ctx context.Context, c *outofcore.Cloud, rows []uint32) (*device.Cloud, error) {
	read := withFlags(c)
	defer read.Close()
	host, first, done := record.Make(read.Schema, len(rows)), 0, 0
	if err := read.Each(ctx, 0, func(block *device.Cloud) error {
		var inBlock []uint32
		for at := done; at < len(rows) && int(rows[at]) < first+block.Len; at++ {
			inBlock = append(inBlock, rows[at]-uint32(first))
		}
		first, done = first+block.Len, done+len(inBlock)
		return block.ReadRows(ctx, inBlock, host, done-len(inBlock))
	}); err != nil {
		return nil, err
	}
	lent, err := device.LendCloud(ctx, c.Device, host)
	if err != nil {
		return nil, err
	}
	defer lent.Close()
	points, err := usablePositions(ctx, lent, c.Schema.RowSplits)
	if err != nil {
		return nil, err
	}
	return withItems(points, placeAmong(rows)), nil
}

// estimate returns the likely number of all neighbours, and one that leaves out the sample's fullest queries.
func (c census) estimate(ctx context.Context, radius float64) (likely, least float64, err error) {
	counts, err := asking{c.index, c.sample, neighbors.Search{Radius: radius}}.count(ctx)
	slices.Sort(counts)
	for i, count := range counts {
		if likely += c.scale * float64(count); i < len(counts)-rareQueries || c.scale == 1 {
			least = likely
		}
	}
	return likely, least, err
}

func (c census) check(ctx context.Context, radius float64, pairs, most int) error {
	likely, least, err := c.estimate(ctx, radius)
	if err != nil || pairs <= most && least <= sureExcess*float64(most) {
		return err
	}
	// What the sample has missed at this radius, it may miss at a smaller one too.
	found := max(likely, float64(pairs))
	fitting, err := c.radiusFor(ctx, radius, 0.75*float64(most)*likely/found)
	if err != nil {
		return err
	}
	remedy := "so many points coincide that no radius would fit, so limit the number of neighbours with k"
	if fitting > 0 {
		remedy = fmt.Sprintf("a radius of %g would fit, or limit the number of neighbours with k", fitting)
	}
	return fmt.Errorf("%w: a radius of %g finds about %s neighbours, and there is room for %s; %s",
		gpu.ErrTooLarge, radius, humanize.Commaf(twoDigits(found)), humanize.Commaf(twoDigits(float64(most))), remedy)
}

// radiusFor returns about the largest radius, below one that is too large, which finds at most so many neighbours; else 0.
func (c census) radiusFor(ctx context.Context, tooLarge, pairs float64) (fitting float64, err error) {
	for low := max(1e-150, min(tooLarge, 1)*1e-18); tooLarge > 1.1*low; {
		middle := math.Sqrt(low) * math.Sqrt(tooLarge)
		likely, _, err := c.estimate(ctx, twoDigits(middle))
		if err != nil {
			return 0, err
		}
		if likely > pairs {
			tooLarge = middle
		} else {
			low, fitting = middle, twoDigits(middle)
		}
	}
	return fitting, nil
}

func twoDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 2, 64), 64)
	return rounded
}
