// Package cluster labels a cloud's points by DBSCAN, with the labels that Open3D gives, on every device and for any cuts.
//
// Core points are connected, and each cluster is known by the row of its first one until it gets its number. Then every
// other point takes the least number in its reach. A cloud in parts has its clusters merged between those two steps.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

// Name is that of the attribute.
const Name = "cluster_id"

const (
	// none has the bits of an int32's -1.
	none = neighbors.None
	// workBytes is what a point takes in counts, sets and labels.
	workBytes = 24
	// labelRows is how many labels are read at a time.
	labelRows = 1 << 20
)

var blank = []any{[]int32{-1}}

// Options are cloud.ClusterOptions.
type Options struct {
	Radius    float64
	MinPoints int
}

// Check reports options that cannot work.
func (o Options) Check() error {
	switch {
	case !(o.Radius > 0) || math.IsInf(o.Radius, 1):
		return fmt.Errorf("the radius is %g; it must be a finite number above 0", o.Radius)
	case o.MinPoints < 0:
		return fmt.Errorf("the minimum number of points is %d; it must be 1 or more", o.MinPoints)
	}
	return nil
}

// hasBorders is false where each point that has a neighbour is a core point.
func (o Options) hasBorders() bool { return o.MinPoints > 2 }

// reach is how far a part must see, to know which neighbours of its own points are core points.
func (o Options) reach() float64 {
	if !o.hasBorders() {
		return o.Radius
	}
	const twiceAndRounding = 2 + 1e-9
	return min(twiceAndRounding*o.Radius, math.MaxFloat64)
}

// Counts become cloud.ClusterSummary.
type Counts struct{ Clusters, Noise, Withheld, NotFinite int }

// Schema returns the columns of the result, and the number of the array of ids. They replace those that are there.
func Schema(in *geom.Cloud) (out *geom.Cloud, array int) {
	schema, ids := *in, geom.NamedArray{Name: Name, Role: geom.IDRole, Array: geom.NewArray([]int32{}, 0)}
	schema.Attributes = slices.Clone(in.Attributes)
	at := slices.IndexFunc(in.Attributes, func(a geom.NamedArray) bool { return a.Name == Name })
	if at < 0 {
		at = attribute.Find(in.Attributes, Name)
	}
	if at < 0 {
		at, schema.Attributes = len(in.Attributes), append(schema.Attributes, ids)
	}
	schema.Attributes[at] = ids
	return &schema, record.FirstAttribute + at
}

// Cloud returns the points with the id of each one's cluster.
func Cloud(ctx context.Context, c *outofcore.Cloud, o Options) (*outofcore.Cloud, Counts, error) {
	if err := cmp.Or(o.Check(), c.CheckLengths(ctx)); err != nil {
		return nil, Counts{}, err
	}
	labels, m, counts, err := labelParts(ctx, c, o)
	if err != nil {
		return nil, Counts{}, err
	}
	defer labels.Close()
	schema, array := Schema(c.Schema)
	if m != nil && o.hasBorders() {
		if labels, err = spreadInParts(ctx, m.numbered(labels, schema, array), array, o.Radius); err != nil {
			return nil, Counts{}, err
		}
		defer labels.Close()
		m = nil
	}
	if o.MinPoints > 1 {
		unlabeled, err := countUnlabeled(ctx, labels)
		if err != nil {
			return nil, Counts{}, err
		}
		counts.Noise = unlabeled - counts.Withheld - counts.NotFinite
	}
	if m != nil {
		return m.numbered(labels, schema, array), counts, nil
	}
	return labels.Attach(schema, array), counts, nil
}

// labelParts returns the ids of a cloud that fits. Of a larger one it returns the labels of the core points, and the
// merge that turns those into ids.
func labelParts(ctx context.Context, c *outofcore.Cloud, o Options) (labels *regions.Result, m *merge, counts Counts, err error) {
	plan, err := regions.New(ctx, regions.Job{Points: c, Search: neighbors.Search{Radius: o.reach()}, Bytes: workBytes})
	if err != nil {
		return nil, nil, counts, err
	}
	defer plan.Close()
	counts, m = Counts{Withheld: plan.Points.Withheld, NotFinite: plan.Points.NotFinite}, &merge{budget: c.Device.HostMemory}
	isWhole := true
	labels, err = plan.Compute(ctx, blank, func(part *regions.Part) ([]*device.Column, error) {
		firsts, err := part.Index.Connect(ctx, o.Radius, o.MinPoints)
		if err != nil {
			return nil, err
		}
		defer firsts.Close()
		var column *device.Column
		if isWhole = part.IsOnly; isWhole {
			column, counts.Clusters, err = labelWhole(ctx, part.Index, firsts, o)
		} else {
			column, err = m.addPart(ctx, part, firsts)
		}
		return []*device.Column{column}, err
	})
	if err != nil || isWhole {
		return labels, nil, counts, cmp.Or(m.refusal, err)
	}
	if counts.Clusters, err = m.finish(ctx, labels); err != nil {
		labels.Close()
	}
	return labels, m, counts, err
}

func labelWhole(ctx context.Context, ix *neighbors.Index, firsts *device.Array[uint32], o Options) (_ *device.Column, clusters int, err error) {
	ids, clusters, err := number(ctx, firsts)
	if err != nil {
		return nil, 0, err
	}
	if !o.hasBorders() {
		return columnOf(ids), clusters, nil
	}
	defer ids.Close()
	spread, err := ix.Spread(ctx, o.Radius, ids)
	if err != nil {
		return nil, 0, err
	}
	return columnOf(spread), clusters, nil
}

// spreadInParts returns the ids of all points, from an array that has those of the core points. It takes over cores.
func spreadInParts(ctx context.Context, cores *outofcore.Cloud, array int, radius float64) (*regions.Result, error) {
	defer cores.Close()
	plan, err := regions.New(ctx, regions.Job{Points: cores, Search: neighbors.Search{Radius: radius}, Arrays: []int{array}, Bytes: workBytes})
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	return plan.Compute(ctx, blank, func(part *regions.Part) ([]*device.Column, error) {
		spread, err := part.Index.Spread(ctx, radius, labelsOf(part.Cloud.Columns[array]))
		if err != nil {
			return nil, err
		}
		return []*device.Column{columnOf(spread)}, nil
	})
}

// eachRun lends use one run of labels after another.
func eachRun(ctx context.Context, labels *regions.Result, use func(first int, run *device.Array[uint32]) error) error {
	for first := 0; first < labels.Len(); first += labelRows {
		if err := labels.Lend(ctx, first, min(labelRows, labels.Len()-first), func(columns []*device.Column) error {
			return use(first, labelsOf(columns[0]))
		}); err != nil {
			return err
		}
	}
	return nil
}

func countUnlabeled(ctx context.Context, labels *regions.Result) (all int, err error) {
	err = eachRun(ctx, labels, func(_ int, run *device.Array[uint32]) error {
		count, err := countNone(ctx, run)
		all += count
		return err
	})
	return all, err
}

// columnOf takes over labels as a column of int32.
func columnOf(labels *device.Array[uint32]) *device.Column {
	column := device.ColumnOf(labels, 1)
	column.Type = record.Int32
	return column
}

// labelsOf undoes columnOf, for as long as the column is open.
func labelsOf(c *device.Column) *device.Array[uint32] {
	return device.Values[uint32](&device.Column{Device: c.Device, Type: record.Uint32, Len: c.Len, Width: 1, Bytes: c.Bytes, Buffer: c.Buffer})
}
