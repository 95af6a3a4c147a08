package pointindex

import (
	"math"
	"reflect"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/census"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Summary is what is known once every point has been read.
type Summary struct {
	Points, Finite int
	// Bounds holds all finite points, strays too.
	Bounds geom.Box
	// Area is that of the ground which they cover, seen along z.
	Area float64
	// Attributes are in the order of the Schema's.
	Attributes []Range
}

// Range describes the values of an attribute that are finite, and not its no-data mark.
type Range struct {
	// Least and Greatest are NaN if there is no such value.
	Least, Greatest float64
	// Counts has each value of a class or an id, unless there are more than census.MostCounted. It is empty for others.
	Counts map[float64]int
}

func (s *source) beginCensus() *census.Pass {
	var counted []int
	for i, a := range s.schema.Attributes {
		if role := attribute.RoleOf(a); (role == geom.ClassRole || role == geom.IDRole) && record.Width(a.Shape) == 1 {
			counted = append(counted, i)
		}
	}
	return census.Begin(s.schema, counted...)
}

func summaryOf(c census.Census) *Summary {
	number := func(value any) float64 {
		if value == nil {
			return math.NaN()
		}
		return reflect.ValueOf(value).Convert(reflect.TypeFor[float64]()).Float()
	}
	summary := &Summary{Points: c.Points, Finite: c.Finite, Bounds: geom.EmptyBox(), Area: c.Area}
	if c.Finite > 0 {
		summary.Bounds = c.Box()
	}
	for _, a := range c.Attributes {
		summary.Attributes = append(summary.Attributes, Range{number(a.Least), number(a.Greatest), a.Counts})
	}
	return summary
}
