// Package crs compares coordinate systems. Writers state one system in many ways, so it goes by facts and not by text.
package crs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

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
	s.addKeys(reference.GeoKeys, reference.GeoDoubles)
	s.addText(reference.WKT)
	if len(s.facts) == 0 && !element.MatchString(s.text) {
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

// GeoTIFF's keys, and its values.
const (
	modelKey, rasterKey, geographicKey, projectedKey, verticalKey = 1024, 1025, 2048, 3072, 4096
	unitKey, verticalUnitKey                                      = 3076, 4099
	projectedModel, userDefined, doublesTag                       = 1, 32767, 34736
)

func (s System) addKeys(directory []uint16, doubles []float64) {
	const entryLength = 4
	values, isProjected := map[uint16]string{}, false
	for at := entryLength; at+entryLength <= len(directory); at += entryLength {
		key, place, value := directory[at], directory[at+1], directory[at+3]
		isProjected = isProjected || (key == projectedKey && value != 0) || (key == modelKey && value == projectedModel)
		switch {
		case key == 0 || key == modelKey || key == rasterKey:
		case place == doublesTag && int(value) < len(doubles):
			values[key] = rounded(doubles[value])
		case place == 0 && value != 0 && value != userDefined:
			values[key] = strconv.Itoa(int(value))
		}
	}
	for key, value := range values {
		switch {
		case key == projectedKey || (key == geographicKey && !isProjected):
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
