// Package crs compares coordinate systems, and tells their units.
// Writers state one system in many ways, so it goes by facts and not by text.
package crs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// The facts that both GeoTIFF keys and well-known text can give, or that only the text does.
const (
	horizontal = "horizontal EPSG code"
	vertical   = "vertical EPSG code"
	parameters = "parameters"
)

// System is what a file says of its coordinate system: a value for each fact.
type System struct {
	facts map[string]string
	// text is the well-known text, which settles a match if it gives no facts.
	text string
}

// Of reads a system. Where a file has both forms, the text wins.
func Of(reference *geom.Georeference) System {
	s := System{facts: map[string]string{}, text: reference.WKT}
	s.addKeys(keysOf(reference))
	if text := parse(reference.WKT); text != nil {
		s.addText(text)
	} else {
		s.text = ""
	}
	return s
}

// IsStated reports whether the file says anything.
func (s System) IsStated() bool { return len(s.facts) > 0 || s.text != "" }

// Equal reports whether both say the same.
func (s System) Equal(other System) bool {
	return maps.Equal(s.facts, other.facts) && (len(s.facts) > 0 || s.text == other.text)
}

// Matches reports whether systems without a Difference are known to be the same.
func (s System) Matches(other System) bool { return s.Equal(other) || s.sharesCode(other) }

func (s System) sharesCode(other System) bool {
	return s.facts[horizontal] != "" && s.facts[horizontal] == other.facts[horizontal]
}

// Difference describes a fact on which the systems disagree.
func (s System) Difference(other System) (ours, theirs string, differ bool) {
	for _, fact := range slices.Concat([]string{horizontal, vertical}, slices.Sorted(maps.Keys(s.facts))) {
		ours, theirs = s.facts[fact], other.facts[fact]
		if ours != "" && theirs != "" && ours != theirs && (fact != parameters || !s.sharesCode(other)) {
			return fmt.Sprintf("the %s %.100s", fact, ours), fmt.Sprintf("%.100s", theirs), true
		}
	}
	return "", "", false
}

// addText takes the codes of the outermost systems, and the numbers that define the ellipsoid and the projection.
func (s System) addText(text *node) {
	for fact, keywords := range map[string][]string{horizontal: horizontalWords, vertical: verticalWords} {
		if code := text.find(keywords...).code(); code != "" {
			s.facts[fact] = code
		}
	}
	if numbers := slices.Sorted(slices.Values(text.definingNumbers())); numbers != nil {
		s.facts[parameters] = strings.Join(slices.Compact(numbers), " ")
	}
}

func (s System) addKeys(k keys) {
	values := map[uint16]string{}
	for key, code := range k.codes {
		values[key] = strconv.Itoa(code)
	}
	for key, value := range k.numbers {
		values[key] = rounded(value)
	}
	for key, value := range values {
		switch {
		case key == modelKey || key == rasterKey:
		case key == projectedKey || (key == geographicKey && !k.isProjected):
			s.facts[horizontal] = value
		case key == verticalKey:
			s.facts[vertical] = value
		case key == unitKey:
			s.facts["horizontal unit"] = value
		case key == verticalUnitKey:
			s.facts["vertical unit"] = value
		case values[projectedKey] == "": // A code implies the other keys, which writers fill in loosely.
			s.facts[fmt.Sprintf("GeoTIFF key %d of", key)] = value
		}
	}
}

// rounded drops the digits in which writers differ.
func rounded(value float64) string { return strconv.FormatFloat(value, 'g', 8, 64) }
