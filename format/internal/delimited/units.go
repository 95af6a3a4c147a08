package delimited

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
)

// units returns those that the names of the coordinates state, or nil.
func (h *header) units() *geom.Georeference {
	coordinates, err := h.coordinates()
	if err != nil {
		return nil
	}
	found := geom.Georeference{Unit: unitIn(h.written[coordinates[0]]), HeightUnit: unitIn(h.written[coordinates[2]])}
	if plane := h.plane(); len(plane) > 0 && strings.HasPrefix(plane[1], "lat") {
		found.Unit = cmp.Or(found.Unit, crs.Degree.Name)
	}
	if found.Unit == "" && found.HeightUnit == "" {
		return nil
	}
	return &found
}

// unitIn finds the unit in a name such as "X [US survey foot]" or "z_m".
func unitIn(name string) string {
	if open := strings.IndexAny(name, "(["); open >= 0 {
		return crs.UnitNamed(strings.Trim(name[open:], "()[] ")).Name
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	if at := slices.IndexFunc(words, func(word string) bool { return crs.UnitNamed(word).Name != "" }); at > 0 {
		return crs.UnitNamed(words[at]).Name
	}
	return ""
}
