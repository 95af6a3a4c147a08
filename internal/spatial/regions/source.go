package regions

import (
	"context"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// source is one of a job's clouds.
type source struct {
	cloud  *outofcore.Cloud
	arrays []int
	counts Counts
}

// read returns the cloud with the arrays that the work reads, and the one that says which points are withheld.
func (s *source) read() *outofcore.Cloud {
	if at, _ := attribute.FindWithheld(s.cloud.Schema.Attributes); at >= 0 {
		return s.cloud.Reading(append(slices.Clone(s.arrays), record.FirstAttribute+at)...)
	}
	return s.cloud.Reading(s.arrays...)
}

// schema describes the source's points in a part.
func (s *source) schema() *geom.Cloud {
	named := s.cloud.Reading(s.arrays...)
	defer named.Close()
	named.Schema.Width, named.Schema.Height = 0, 0
	return named.Schema
}

// usable returns those points of a block that are finite and not withheld, and their rows unless that is all of them.
func (c *Counts) usable(ctx context.Context, block *device.Cloud, schema *geom.Cloud) (points *device.Cloud, rows []uint32, err error) {
	listed, withheld, err := filter.UsableRows(ctx, block)
	if err != nil {
		return nil, nil, err
	}
	defer listed.Close()
	*c = Counts{c.All + block.Len, c.Withheld + withheld, c.NotFinite + block.Len - withheld - listed.Len}
	named := block.With(schema, nil)
	if listed.Len == block.Len {
		return named, nil, nil
	}
	defer named.Close()
	if rows, err = device.Values[uint32](listed).Read(ctx); err != nil {
		return nil, nil, err
	}
	points, err = named.Select(ctx, device.Values[uint32](listed))
	return points, append([]uint32{}, rows...), err
}

// splitsAmong returns where items start among some ascending rows of their source.
func splitsAmong(rows []uint32, splits []int64) []int64 {
	if rows == nil || splits == nil {
		return splits
	}
	among := make([]int64, len(splits))
	for item, split := range splits {
		among[item] = int64(sort.Search(len(rows), func(i int) bool { return int64(rows[i]) >= split }))
	}
	return among
}
