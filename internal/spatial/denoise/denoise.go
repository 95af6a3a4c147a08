// Package denoise finds stray points, by Open3D's statistical or radius outlier removal. Each point gets a score: the
// mean distance to its nearest points, or how many lie within a radius. Scores have the same bits on every device and
// their sums do not round, so the result depends on neither the device nor the cuts.
package denoise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

const (
	DefaultK        = 20
	DefaultStdRatio = 2
)

// Options are cloud.DenoiseOptions.
type Options struct {
	K         int
	StdRatio  float64
	Radius    float64
	MinPoints int
	Mark      bool
}

// Check reports options that cannot work.
func (o Options) Check() error {
	switch {
	case !o.isByRadius() && (o.K < 0 || o.K == 1 || o.K > neighbors.MostK):
		return fmt.Errorf("the number of neighbours is %d; it must be from 2 to %d, since the point itself is one", o.K, neighbors.MostK)
	case !(o.StdRatio >= 0) || math.IsInf(o.StdRatio, 1):
		return fmt.Errorf("the number of standard deviations is %g; it must be a finite number above 0", o.StdRatio)
	case !o.isByRadius():
		return nil
	case o.K != 0 || o.StdRatio != 0:
		return errors.New("noise is found either by a radius or by the distance to a number of neighbours; give one of them")
	case o.Radius == 0 || o.MinPoints < 1 || o.MinPoints >= math.MaxInt32:
		return fmt.Errorf("noise by radius needs both a radius and a minimum number of points, from 1 to %d", math.MaxInt32-1)
	}
	return neighbors.Search{Radius: o.Radius}.Check()
}

func (o Options) isByRadius() bool { return o.Radius != 0 || o.MinPoints != 0 }

// Schema returns that of the result, or says why there can be none.
func (o Options) Schema(in *geom.Cloud) (*geom.Cloud, error) {
	if o.Mark {
		return attribute.WithClassification(in)
	}
	return in, nil
}

// Result is a cloud that its caller closes, and what was found in the source.
type Result struct {
	Cloud *outofcore.Cloud
	regions.Counts
	// Kept are not noise. The withheld are among them, and those that are not finite are not.
	Kept int
	// Limits are the mean distances above which a point is noise, by item. They are nil for a radius.
	Limits []float64
	// IsLimitWide says that one is out of all proportion to the usual distance, as a point that lies very far off makes it.
	IsLimitWide bool
}

// Cloud scores all points. Each pass over the result then reads c, unless that fitted on the device.
func Cloud(ctx context.Context, c *outofcore.Cloud, options Options) (*Result, error) {
	if err := cmp.Or(options.Check(), c.CheckLengths(ctx), ctx.Err()); err != nil {
		return nil, err
	}
	schema, err := options.Schema(c.Schema)
	if err != nil {
		return nil, err
	}
	array := record.FirstAttribute + attribute.Find(schema.Attributes, attribute.Classification)
	if !options.Mark {
		schema, array = withSpareAttribute(schema), record.FirstAttribute+len(schema.Attributes)
	}
	m, err := newMarker(c.Schema, schema, array, options.MinPoints)
	if err != nil {
		return nil, err
	}
	scores, counts, err := score(ctx, c, options)
	if err != nil {
		return nil, err
	}
	defer scores.Close()
	r := &Result{Counts: counts}
	if m.splits == nil {
		m.splits = []int64{0, int64(counts.All)}
	}
	if !options.isByRadius() {
		if m.limits, r.IsLimitWide, err = findLimits(ctx, scores, m.splits, cmp.Or(options.StdRatio, DefaultStdRatio)); err != nil {
			return nil, err
		}
	}
	passed, err := m.countPassed(ctx, scores)
	if err != nil {
		return nil, err
	}
	r.Kept, r.Limits, r.Cloud = passed+counts.Withheld, m.limits, scores.Map(schema, m.mark).Counted(counts.All)
	if options.Mark {
		return r, nil
	}
	marked := r.Cloud
	defer marked.Close()
	if r.Cloud, err = unmarked(ctx, marked); err != nil {
		return nil, err
	}
	r.Cloud.Counted(r.Kept)
	return r, nil
}

// withSpareAttribute adds a last one, in which noise is marked on its way out.
func withSpareAttribute(in *geom.Cloud) *geom.Cloud {
	out, name := *in, "noise"
	for slices.ContainsFunc(in.Attributes, func(a geom.NamedArray) bool { return attribute.Same(a.Name, name) }) {
		name += "0"
	}
	out.Attributes = append(slices.Clip(in.Attributes), geom.NamedArray{Name: name, Array: geom.NewArray([]uint8{}, 0)})
	return &out
}

// unmarked returns the points whose last attribute is 0, without that attribute.
func unmarked(ctx context.Context, marked *outofcore.Cloud) (*outofcore.Cloud, error) {
	last := len(marked.Schema.Attributes) - 1
	kept, err := filter.Cloud(ctx, marked, filter.Options{Where: marked.Schema.Attributes[last].Name + " == 0"})
	if err != nil {
		return nil, err
	}
	defer kept.Close()
	schema := *kept.Schema
	schema.Attributes = schema.Attributes[:last:last]
	return kept.Map(&schema, func(_ context.Context, block *device.Cloud, _ int) (*device.Cloud, error) {
		return block.With(&schema, nil), nil
	}), nil
}
