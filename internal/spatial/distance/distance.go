// Package distance gives each point of a cloud its distance from a scene.
package distance

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

// Name is that of the attribute.
const Name = "distance"

// Schema returns the columns of the result, and the number of the distances' array. They replace any that are there.
func Schema(in *geom.Cloud) (out *geom.Cloud, array int) {
	out = new(*in)
	out.Attributes = slices.Clone(in.Attributes)
	at := attribute.Find(in.Attributes, Name)
	if at < 0 {
		at, out.Attributes = len(in.Attributes), append(out.Attributes, geom.NamedArray{})
	}
	out.Attributes[at] = geom.NamedArray{Name: Name, Array: geom.NewArray([]float32{}, 0)}
	return out, record.FirstAttribute + at
}

// Measured is points with their distances. Its owner closes Points.
type Measured struct {
	Points *outofcore.Cloud
	// Scene and Asked count the points of both clouds.
	Scene, Asked regions.Counts
	Summary      Summary
	// AreApart says that no point comes near the scene, for the size of either.
	AreApart bool

	distances *regions.Result
}

// ToCloud measures each point's distance to the nearest point of a scene. That is NaN for one that is withheld or not
// finite, and infinite if the scene has none. A scene of one item serves all items of a batch.
func ToCloud(ctx context.Context, c, scene *outofcore.Cloud) (*Measured, error) {
	if err := cmp.Or(c.CheckLengths(ctx), scene.CheckLengths(ctx)); err != nil {
		return nil, err
	}
	if _, _, err := crs.Common(scene.Schema.Georeference, c.Schema.Georeference); err != nil {
		return nil, err
	}
	schema, array := Schema(c.Schema)
	if len(scene.Schema.RowSplits) <= 2 && c.Schema.RowSplits != nil {
		c = c.Only(record.FirstAttribute + len(c.Schema.Attributes))
		defer c.Close()
	}
	plan, err := regions.New(ctx, regions.Job{Points: scene, Queries: c, Search: neighbors.Search{K: 1}, Bytes: 4})
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	boxes := [2]geom.Box{geom.EmptyBox(), geom.EmptyBox()}
	distances, err := plan.Compute(ctx, []any{[]float32{float32(math.NaN())}}, func(part *regions.Part) ([]*device.Column, error) {
		for i, points := range []*device.Cloud{part.Cloud, part.Queries} {
			bounds, err := points.Bounds(ctx)
			if err != nil {
				return nil, err
			}
			boxes[i] = boxes[i].Union(prim.BoxOf(bounds))
		}
		column, err := measure(ctx, part.Index, part.Queries)
		return []*device.Column{column}, err
	})
	if err != nil {
		return nil, err
	}
	defer distances.Close()
	m := &Measured{Scene: plan.Points, Asked: plan.Queries, distances: distances}
	if err := m.Each(ctx, func(values []float32) error { m.Summary.Add(values); return nil }); err != nil {
		return nil, err
	}
	if m.Summary.Count > 0 {
		width := max(boxes[0].Size().Length(), boxes[1].Size().Length())
		m.AreApart = width > 0 && float64(m.Summary.Least) > width/2
	}
	m.Points = distances.Attach(schema, array)
	return m, nil
}

// Each lends use the distances in order, on the host. It reads neither cloud again.
func (m *Measured) Each(ctx context.Context, use func([]float32) error) (err error) {
	const blockRows = 1 << 20
	var values []float32
	for first := 0; first < m.distances.Len() && err == nil; first += blockRows {
		err = m.distances.Lend(ctx, first, min(blockRows, m.distances.Len()-first), func(columns []*device.Column) (err error) {
			if values, err = device.Values[float32](columns[0]).ReadInto(ctx, values); err != nil {
				return err
			}
			return use(values)
		})
	}
	return err
}

func measure(ctx context.Context, index *neighbors.Index, queries *device.Cloud) (_ *device.Column, err error) {
	dev := index.Device()
	var distances *device.Array[float32]
	if dev.GPU == nil {
		distances = device.OnCPU(dev, memory.Large[float32](queries.Len))
	} else if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		distances = device.Keep[float32](j, dev, j.Alloc(4*queries.Len), queries.Len)
		return nil
	}); err != nil {
		return nil, err
	}
	if err := index.EachTable(ctx, queries, neighbors.Search{K: 1}, func(t *neighbors.Table) error {
		if dev.GPU == nil {
			return parallel.For(ctx, t.Asked.Len, 1<<14, func(_, start, end int) {
				for i := start; i < end; i++ {
					distances.Host[t.Asked.Host[i]] = float32(math.Sqrt(t.Squares.Host[i]))
				}
			})
		}
		return dev.GPU.Run(ctx, func(j *gpu.Job) error {
			j.Launch(lengthsKernel, gpu.Groups(t.Asked.Len, gpu.Threads), uint32(t.Asked.Len),
				gpu.Arrays{"asked": t.Asked.Buffer, "squares": t.Squares.Buffer, "distances": distances.Buffer})
			return nil
		})
	}); err != nil {
		distances.Close()
		return nil, err
	}
	return device.ColumnOf(distances, 1), nil
}
