package regions

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// MostPoints is the limit of a cloud, whose rows have 32 bits.
const MostPoints = math.MaxUint32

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

// numbered returns the usable points with their rows. A pass over it counts the source.
func (s *source) numbered() *outofcore.Cloud {
	read, plain := s.read(), s.schema()
	defer read.Close()
	schema := withRows(plain)
	return read.Map(schema, func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		if first+block.Len > MostPoints {
			return nil, fmt.Errorf("a search for neighbours takes at most %d points; give tiles to `voxcast batch --buffer`", MostPoints)
		}
		if first == 0 {
			s.counts = Counts{}
		}
		points, rows, err := s.counts.usable(ctx, block, plain)
		if err != nil {
			return nil, err
		}
		defer points.Close()
		if rows == nil {
			rows = ascending(0, block.Len)
		}
		for i := range rows {
			rows[i] += uint32(first)
		}
		column, err := device.Lend(ctx, block.Device, rows)
		if err != nil {
			return nil, err
		}
		return points.With(schema, map[int]*device.Column{len(points.Columns): device.ColumnOf(column, 1)}), nil
	})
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
