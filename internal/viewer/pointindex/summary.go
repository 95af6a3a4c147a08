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
	return census.OfAttributes(s.schema, counted...)
}

func rangesOf(pass *census.Pass) (ranges []Range) {
	number := func(value any) float64 {
		if value == nil {
			return math.NaN()
		}
		return reflect.ValueOf(value).Convert(reflect.TypeFor[float64]()).Float()
	}
	for _, a := range pass.Finish().Attributes {
		ranges = append(ranges, Range{number(a.Least), number(a.Greatest), a.Counts})
	}
	return ranges
}
