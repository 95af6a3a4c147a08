package crs

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// Unit is that of a coordinate. The zero value is none.
type Unit struct {
	Name string
	// Metres is its length. It is 0 for an angle.
	Metres float64

	code int
}

// The units that most files have.
var (
	Metre, Degree = Unit{"metre", 1, 9001}, Unit{Name: "degree"}

	commonUnits = []Unit{
		Metre, {"foot", 0.3048, 9002}, {"US survey foot", 1200.0 / 3937, 9003},
		{"millimetre", 0.001, 1025}, {"centimetre", 0.01, 1033}, {"kilometre", 1000, 9036},
	}
	abbreviations = map[string]string{
		"m": "metre", "meter": "metre", "meters": "metre", "metres": "metre", "ft": "foot", "feet": "foot", "usft": "US survey foot", "ftus": "US survey foot",
		"mm": "millimetre", "cm": "centimetre", "km": "kilometre", "deg": "degree", "degrees": "degree", "°": "degree",
	}
)

var unprintable = regexp.MustCompile(`\p{C}`)

// UnitNamed returns the common unit that has a name or an abbreviation, or none.
func UnitNamed(word string) Unit {
	for _, unit := range append(commonUnits, Degree) {
		if strings.EqualFold(unit.Name, word) || unit.Name == abbreviations[strings.ToLower(word)] {
			return unit
		}
	}
	return Unit{}
}

// commonUnit returns the one that is nearest to a length, if that is no further off than a share of it.
func commonUnit(metres, share float64) Unit {
	off := func(u Unit) float64 { return math.Abs(u.Metres/metres - 1) }
	if nearest := slices.MinFunc(commonUnits, func(a, b Unit) int { return cmp.Compare(off(a), off(b)) }); off(nearest) <= share {
		return nearest
	}
	return Unit{}
}

// IsAngle reports whether coordinates in the unit are longitudes and latitudes.
func (u Unit) IsAngle() bool { return u.Name != "" && u.Metres == 0 }

// Plural is for after a number.
func (u Unit) Plural() string {
	if strings.HasSuffix(u.Name, "foot") {
		return strings.TrimSuffix(u.Name, "foot") + "feet"
	}
	return u.Name + "s"
}

// Amount gives "0.5 feet" or "1 metre", and the number alone if there is no unit.
func (u Unit) Amount(number float64) string {
	switch {
	case u.Name == "":
		return fmt.Sprintf("%g", number)
	case number == 1:
		return "1 " + u.Name
	}
	return fmt.Sprintf("%g %s", number, u.Plural())
}

func (u Unit) element() *node {
	if u.code == 0 {
		return element("UNIT", u.Name, number(u.Metres))
	}
	return element("UNIT", u.Name, number(u.Metres), element("AUTHORITY", "EPSG", &node{word: fmt.Sprintf(`"%d"`, u.code)}))
}

// Units are those of x and y, and of z.
type Units struct{ Horizontal, Vertical Unit }

// AreMixed reports whether a length along z differs from one along x by more than the two kinds of foot do.
func (u Units) AreMixed() bool {
	return u.Horizontal.Metres > 0 && u.Vertical.Metres > 0 && math.Abs(u.Horizontal.Metres/u.Vertical.Metres-1) > 1e-4
}

// HeightScale is the length of a unit of z in units of x and y. It is 1 unless they are mixed.
func (u Units) HeightScale() float64 {
	if !u.AreMixed() {
		return 1
	}
	return u.Vertical.Metres / u.Horizontal.Metres
}

// UnitsOf returns what a reference, which may be nil, states. Where it has both forms of a system, the text wins.
func UnitsOf(reference *geom.Georeference) (u Units) {
	if reference == nil {
		return u
	}
	text, k := parse(reference.WKT), keysOf(reference)
	u.Horizontal = cmp.Or(UnitNamed(reference.Unit), unitIn(text.find(horizontalWords...)))
	u.Vertical = cmp.Or(UnitNamed(reference.HeightUnit), unitIn(text.find(verticalWords...)), lengthUnit(k.unit(verticalUnitKey)))
	if u.Horizontal.Name == "" && k.isGeographic() {
		u.Horizontal = Degree
	} else if u.Horizontal.Name == "" {
		u.Horizontal = lengthUnit(k.horizontalUnit())
	}
	// The table of codes is unpacked only for what is still unknown.
	if u.Horizontal.Name == "" {
		u.Horizontal = unitIn(parse(TextOfCode(k.codes[projectedKey])).find(horizontalWords...))
	}
	if u.Vertical.Name == "" {
		u.Vertical = unitIn(k.system(verticalKey, "VERT_CS"))
	}
	return u
}

// unitIn returns the unit of a system's first axis.
func unitIn(system *node) Unit {
	if system.is(geographicWords...) || strings.EqualFold(system.child("CS").value(0), "ellipsoidal") {
		return Degree
	}
	return lengthUnit(cmp.Or(system.child("UNIT", "LENGTHUNIT"), system.child("AXIS").child("UNIT", "LENGTHUNIT")))
}

func lengthUnit(n *node) Unit {
	metres := n.number(1)
	if !(metres > 0) || math.IsInf(metres, 0) {
		return Unit{}
	}
	if named := UnitNamed(n.value(0)); metres == 1 && named.Metres > 0 { // Some writers put 1 beside any name.
		return named
	}
	return cmp.Or(commonUnit(metres, 1e-6), Unit{Name: fmt.Sprintf("%.40s", cmp.Or(unprintable.ReplaceAllString(n.value(0), "?"), "unit")), Metres: metres})
}

// Rescaled returns the reference of points whose x and y, and whose z, were multiplied by two factors. If that takes
// them to another common unit, it states this one. It then lacks the part of the system that is wrong now, and names it.
func Rescaled(reference *geom.Georeference, horizontal, vertical float64) (_ *geom.Georeference, dropped string) {
	const typedDigits = 1e-4
	old := UnitsOf(reference)
	old.Vertical = cmp.Or(old.Vertical, old.Horizontal)
	converted := func(old Unit, factor float64) Unit {
		if unit := commonUnit(old.Metres/factor, typedDigits); math.Abs(factor-1) > typedDigits {
			return unit
		}
		return Unit{}
	}
	across, up := converted(old.Horizontal, horizontal), converted(old.Vertical, vertical)
	if across.Name == "" && up.Name == "" {
		return reference, ""
	}
	changed := *reference
	changed.Unit, changed.HeightUnit = cmp.Or(across.Name, reference.Unit), cmp.Or(up, old.Vertical).Name
	if across.Name != "" {
		if changed.WKT, changed.GeoKeys, changed.GeoDoubles, changed.GeoASCII = "", nil, nil, ""; Of(reference).IsStated() {
			dropped = "the coordinate system, whose unit the points no longer have"
		}
		return &changed, dropped
	}
	if text := parse(reference.WKT); text.find(verticalWords...) != nil {
		if changed.WKT, dropped = "", "the vertical coordinate system, whose unit the points no longer have"; text.find(horizontalWords...) != nil {
			changed.WKT = withoutHeight(text.find(horizontalWords...)).String()
		}
	}
	if len(reference.GeoKeys) >= entryLength {
		changed.GeoKeys = withVerticalUnit(reference.GeoKeys, up)
	}
	return &changed, dropped
}

func withoutHeight(system *node) *node {
	return &node{system.word, slices.DeleteFunc(slices.Clone(system.parts), func(part *node) bool { return part.is(verticalWords...) })}
}

// withVerticalUnit returns a key directory whose heights have another unit.
func withVerticalUnit(directory []uint16, unit Unit) []uint16 {
	changed := slices.Clone(directory[:entryLength])
	for entry := range slices.Chunk(directory[entryLength:], entryLength) {
		if len(entry) == entryLength && entry[0] != 0 && entry[0] != verticalUnitKey {
			changed = append(changed, entry...)
		}
	}
	changed = append(changed, verticalUnitKey, 0, 1, uint16(unit.code))
	changed[entryLength-1] = uint16(len(changed)/entryLength - 1)
	return changed
}
