package rasterize

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// selection says which points are used, and where their values are.
type selection struct {
	value, class, withheld field
	// noData is NaN if the value has no such mark.
	noData float64
	// isCoarse is set for integers and times, which may be large and have no small digits.
	isCoarse bool
	// needsDouble is set for values that a float32 may not hold.
	needsDouble bool
	// These sets are indexed by byteOf.
	usedClasses, usedFlags byteSet
}

// field is one number in each row of an array, which is numbered as record.Arrays does. Its width is 0 if there is none.
type field struct{ array, component, width int }

// byteSet has a place for each byte, and then one for any other number.
type byteSet [257]bool

// isMarked reports whether a value is the mark for none. A mark of negative zero, which is that of a point without a
// colour, does not match black.
func isMarked(value, noData float64) bool {
	return value == noData && (math.Signbit(value) || !math.Signbit(noData))
}

// byteOf is byte_of in wgsl/lib/raster_selector.wgsl.
func byteOf(number float64) int {
	if number >= 0 && number < 256 {
		return int(number)
	}
	return 256
}

func newSelection(schema *geom.Cloud, options Options) (s selection, err error) {
	if s, err = valueSelection(schema, options.Of); err != nil {
		return s, err
	}
	if at := attribute.Find(schema.Attributes, "classification"); at >= 0 && record.Width(schema.Attributes[at].Shape) == 1 {
		s.class = field{record.FirstAttribute + at, 0, 1}
	}
	at, isBit := attribute.FindWithheld(schema.Attributes)
	if at >= 0 {
		s.withheld = field{record.FirstAttribute + at, 0, 1}
	}
	for i := range 256 {
		s.usedFlags[i] = i == 0 || isBit && i&attribute.WithheldBit == 0
		s.usedClasses[i] = i != 7 && i != 18
		if options.Classes != nil {
			s.usedClasses[i] = s.class.width > 0 && slices.Contains(options.Classes, uint8(i))
		}
	}
	s.usedFlags[256], s.usedClasses[256] = true, options.Classes == nil
	return s, nil
}

func valueSelection(schema *geom.Cloud, name string) (selection, error) {
	s := selection{value: field{record.Points, 2, 3}, noData: math.NaN()}
	if name == "" || strings.EqualFold(name, "z") {
		return s, nil
	}
	at := attribute.Find(schema.Attributes, name)
	if at < 0 {
		if channel := slices.Index(attribute.ColorNames, strings.ToLower(name)); channel >= 0 && schema.HasColor() {
			if s.value = (field{record.Colors, channel, 3}); schema.PartlyColored {
				s.noData = math.Copysign(0, -1)
			}
			return s, nil
		}
		return s, fmt.Errorf("the points have no attribute %q; they have %s", name, strings.Join(valueNames(schema), ", "))
	}
	a := schema.Attributes[at]
	if width := record.Width(a.Shape); width != 1 {
		return s, fmt.Errorf("%s has %d values for each point, and a cell holds one; use one of %s", a.Name, width, strings.Join(valueNames(schema), ", "))
	}
	stored := record.ElementType(a.Data)
	s.value, s.isCoarse = field{record.FirstAttribute + at, 0, 1}, stored.IsInteger() || attribute.RoleOf(a) == geom.TimeRole
	s.needsDouble = stored.Size() == 8 || stored.Size() == 4 && stored.IsInteger()
	if a.NoData != nil {
		if s.noData = *a.NoData + 0; stored == record.Float32 {
			s.noData = float64(float32(s.noData))
		}
	}
	return s, nil
}

func valueNames(schema *geom.Cloud) []string {
	names := []string{"z"}
	if schema.HasColor() {
		names = append(names, attribute.ColorNames...)
	}
	for _, a := range schema.Attributes {
		if record.Width(a.Shape) == 1 && !attribute.IsText(a) {
			names = append(names, a.Name)
		}
	}
	return names
}

// narrow returns the cloud with no more arrays than the selection reads.
func (s *selection) narrow(c *outofcore.Cloud) *outofcore.Cloud {
	return c.Reading(s.value.array, s.class.array, s.withheld.array)
}
