package layer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// mostChannels is how many columns of a wide attribute are offered.
	mostChannels = 16
	// Ids are classes if they are few. If their name says that they are labels, they may fill a palette.
	fewClasses, mostClasses = 32, paletteSize - 1
)

// A channel is one column of an attribute. Its values stay with the layer's points until something asks for them.
type channel struct {
	// name is the attribute's, followed by [column] if it has several.
	name string
	// array is the attribute's number among the cloud's arrays.
	array, width, column int
	// classLimit is the most distinct values that count as classes; it is 0 for a measurement.
	classLimit int
	noData     *float64
	summary    lazy[summary]
}

func channelsOf(schema *geom.Cloud) (channels []*channel) {
	for i, a := range schema.Attributes {
		width, classLimit := record.Width(a.Shape), 0
		switch role := attribute.RoleOf(a); {
		case role == geom.TextRole:
			continue
		case role == geom.ClassRole, role == geom.IDRole && attribute.EndsLikeID(a.Name):
			classLimit = mostClasses
		case role == geom.IDRole:
			classLimit = fewClasses
		}
		for column := range min(width, mostChannels) {
			c := &channel{name: a.Name, array: record.FirstAttribute + i, width: width, column: column, classLimit: classLimit, noData: a.NoData}
			if width > 1 {
				c.name = fmt.Sprintf("%s[%d]", c.name, column)
			}
			channels = append(channels, c)
		}
	}
	return channels
}

// in returns the channel's value at each row of a cloud on the host.
func (c *channel) in(cloud *geom.Cloud) func(row int) float64 {
	return c.reader(cloud.Attributes[c.array-record.FirstAttribute].Data)
}

// read is in for a block on a device.
func (c *channel) read(ctx context.Context, block *device.Cloud) (func(row int) float64, error) {
	values, err := valuesOf(ctx, block.Columns[c.array])
	return c.reader(values), err
}

// reader gives NaN for a value that is marked as missing.
func (c *channel) reader(data any) func(row int) float64 {
	stored := reader(data, c.width, c.column)
	if c.noData == nil {
		return stored
	}
	mark := *c.noData
	if _, isSingle := data.([]float32); isSingle {
		mark = float64(float32(mark))
	}
	return func(row int) float64 {
		if value := stored(row); value != mark {
			return value
		}
		return math.NaN()
	}
}

// eachRun lends work a channel's values at so many rows at a time, from the first given.
func (p *part) eachRun(ctx context.Context, c *channel, work func(value func(row int) float64, first, rows int) error) error {
	pass := func(all *outofcore.Cloud) error {
		cloud := all.Only(c.array + 1)
		defer cloud.Close()
		return eachBlock(ctx, cloud, 0, func(block *device.Cloud, first int) error {
			value, err := c.read(ctx, block)
			if err != nil {
				return err
			}
			return work(value, first, block.Len)
		})
	}
	switch {
	case p.info.Kind == KindMesh:
		return pass(onHost(&p.input.Mesh.Vertices))
	case p.isStreamed() || p.points == nil:
		return p.reread(ctx, p.voxels.value.grid.Cells.Device.Host(), c.array+1, pass)
	}
	held := p.points.value.open()
	defer held.Close()
	return pass(held)
}

func reader(data any, width, column int) func(row int) float64 {
	switch values := data.(type) {
	case []bool:
		return func(row int) float64 {
			if values[row*width+column] {
				return 1
			}
			return 0
		}
	case []int8:
		return numbers(values, width, column)
	case []uint8:
		return numbers(values, width, column)
	case []int16:
		return numbers(values, width, column)
	case []uint16:
		return numbers(values, width, column)
	case []int32:
		return numbers(values, width, column)
	case []uint32:
		return numbers(values, width, column)
	case []int64:
		return numbers(values, width, column)
	case []uint64:
		return numbers(values, width, column)
	case []float32:
		return numbers(values, width, column)
	}
	return numbers(data.([]float64), width, column)
}

func numbers[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](values []T, width, column int) func(row int) float64 {
	return func(row int) float64 { return float64(values[row*width+column]) }
}

// channel returns the first of that name, or nil.
func (c *content) channel(name string) *channel {
	if i := slices.IndexFunc(c.channels, func(c *channel) bool { return c.name == name }); i >= 0 {
		return c.channels[i]
	}
	return nil
}

// A summary describes a channel's finite values.
type summary struct {
	// whole holds all of them, and bulk nearly all.
	whole, bulk span
	// classes lists the distinct ones in order, until there are more than the channel's limit.
	classes []float64
}

func (s *summary) add(value float64, classLimit int) {
	s.whole = s.whole.union(span{value, value})
	if len(s.classes) <= classLimit {
		if place, known := slices.BinarySearch(s.classes, value); !known {
			s.classes = slices.Insert(s.classes, place, value)
		}
	}
}

// addRows adds so many rows, on all cores.
func (s *summary) addRows(ctx context.Context, rows int, at func(row int) float64, classLimit int) error {
	blocks := make([]summary, parallel.Blocks(rows, blockSize))
	if err := parallel.For(ctx, rows, blockSize, func(block, start, end int) {
		own, last := summary{whole: noSpan}, math.NaN()
		for row := start; row < end; row++ {
			value := at(row)
			if isKnown := value == last || (len(own.classes) > classLimit && value >= own.whole.low && value <= own.whole.high); !isKnown && isFinite(value) {
				own.add(value, classLimit)
				last = value
			}
		}
		blocks[block] = own
	}); err != nil {
		return err
	}
	for _, block := range blocks {
		s.whole = s.whole.union(block.whole)
		for _, class := range block.classes {
			s.add(class, classLimit)
		}
	}
	return nil
}

// summarize takes a pass over a channel, the first time that it is asked for.
func (p *part) summarize(ctx context.Context, c *channel) (summary, error) {
	return c.summary.get(func() (summary, error) {
		all, sampled := summary{whole: noSpan}, sampleRows[int](p.info.Points, rangeSample)
		var sample []float64
		err := p.eachRun(ctx, c, func(value func(row int) float64, first, rows int) error {
			for _, row := range rowsIn(sampled, first, rows) {
				sample = append(sample, value(int(row)))
			}
			return all.addRows(ctx, rows, value, c.classLimit)
		})
		p.input.Whole.widen(&all, c)
		all.bulk = bulkOf(len(sample), numbers(sample, 1, 0))
		return all, err
	})
}

func isFinite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }

// A span is a range of values.
type span struct{ low, high float64 }

var noSpan = span{math.Inf(1), math.Inf(-1)}

func (s span) union(t span) span { return span{min(s.low, t.low), max(s.high, t.high)} }

// share returns how far along the span a value lies. All lie in the middle of one without length.
func (s span) share(value float64) float64 {
	if half := s.high/2 - s.low/2; half > 0 { // Halves cannot overflow.
		return (value/2 - s.low/2) / half
	}
	return 0.5
}

// bulkOf returns the span from the 1st to the 99th percentile of a sample of the finite values.
func bulkOf(n int, at func(row int) float64) span {
	var values []float64
	for _, row := range sampleRows[int](n, rangeSample) {
		if value := at(row); isFinite(value) {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		return noSpan
	}
	slices.Sort(values)
	tail := (len(values) + 49) / 100
	return span{values[tail], values[len(values)-1-tail]}
}
