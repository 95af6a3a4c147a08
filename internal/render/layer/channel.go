package layer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// mostChannels is how many columns of a wide attribute are offered.
	mostChannels = 16
	// Ids are classes if they are few. If their name says that they are labels, they may fill a palette.
	fewClasses, mostClasses = 32, paletteSize - 1
)

// A channel is one column of an attribute. It stays on the host, in the type that it was stored in.
type channel struct {
	// name is the attribute's, followed by [column] if it has several.
	name string
	rows int
	at   func(row int) float64
	// classLimit is the most distinct values that count as classes; it is 0 for a measurement.
	classLimit int
	summary    lazy[summary]
}

func channelsOf(attributes []geom.NamedArray) (channels []*channel) {
	for _, a := range attributes {
		width, classLimit := record.Width(a.Shape), 0
		switch role := attribute.RoleOf(a); {
		case role == geom.ClassRole, role == geom.IDRole && attribute.EndsLikeID(a.Name):
			classLimit = mostClasses
		case role == geom.IDRole:
			classLimit = fewClasses
		}
		for column := range min(width, mostChannels) {
			c := &channel{name: a.Name, rows: a.Rows(), at: reader(a.Data, width, column), classLimit: classLimit}
			if width > 1 {
				c.name = fmt.Sprintf("%s[%d]", c.name, column)
			}
			channels = append(channels, c)
		}
	}
	return channels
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

func (c *content) channel(name string) *channel { return channelNamed(c.channels, name) }

// channelNamed returns the first of that name, or nil.
func channelNamed(channels []*channel, name string) *channel {
	if i := slices.IndexFunc(channels, func(c *channel) bool { return c.name == name }); i >= 0 {
		return channels[i]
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

func (s *summary) addRows(c *channel, start, end int) {
	last := math.NaN()
	for row := start; row < end; row++ {
		if value := c.at(row); value != last && isFinite(value) {
			s.add(value, c.classLimit)
			last = value
		}
	}
}

func (c *channel) summarize(ctx context.Context) (summary, error) {
	return c.summary.get(func() (summary, error) {
		blocks := make([]summary, parallel.Blocks(c.rows, blockSize))
		if err := parallel.For(ctx, c.rows, blockSize, func(block, start, end int) {
			s := summary{whole: noSpan}
			s.addRows(c, start, end)
			blocks[block] = s
		}); err != nil {
			return summary{}, err
		}
		all := summary{whole: noSpan}
		for _, block := range blocks {
			all.whole = all.whole.union(block.whole)
			for _, class := range block.classes {
				all.add(class, c.classLimit)
			}
		}
		all.bulk = bulkOf(c.rows, c.at)
		return all, nil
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
