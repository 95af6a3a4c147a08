package crs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// orthometric is the type of a vertical datum that follows the geoid.
const orthometric = 2005

// parameter is one of a projection's, and the keys that writers state it in, best first.
type parameter struct {
	name string
	keys []uint16
}

var (
	latitudeKeys, longitudeKeys = []uint16{3081, 3085, 3089}, []uint16{3080, 3084, 3088}

	origin    = []parameter{{"latitude_of_origin", latitudeKeys}, {"central_meridian", longitudeKeys}}
	centre    = []parameter{{"latitude_of_center", latitudeKeys}, {"longitude_of_center", longitudeKeys}}
	parallels = []parameter{{"standard_parallel_1", []uint16{3078}}, {"standard_parallel_2", []uint16{3079}}}
	scale     = []parameter{{"scale_factor", []uint16{3092, 3093}}}
	offsets   = []parameter{{"false_easting", []uint16{3082, 3086, 3090}}, {"false_northing", []uint16{3083, 3087, 3091}}}

	// methods are the projections that surveys use, by GeoTIFF's numbers.
	methods = map[int]struct {
		name       string
		parameters []parameter
	}{
		1:  {"Transverse_Mercator", slices.Concat(origin, scale)},
		8:  {"Lambert_Conformal_Conic_2SP", slices.Concat(origin, parallels)},
		9:  {"Lambert_Conformal_Conic_1SP", slices.Concat(origin, scale)},
		10: {"Lambert_Azimuthal_Equal_Area", centre},
		11: {"Albers_Conic_Equal_Area", slices.Concat(centre, parallels)},
		16: {"Oblique_Stereographic", slices.Concat(origin, scale)},
		18: {"Cassini_Soldner", origin},
	}
)

// TextOfKeys states the system of a reference's GeoTIFF keys as well-known text, or returns "" if they have none.
// Where they define what it cannot translate, it gives a local system in their unit, and isWhole is false.
func TextOfKeys(reference *geom.Georeference) (text string, isWhole bool) {
	k := keysOf(reference)
	if !Of(reference).IsStated() && !k.isGeographic() {
		return "", true
	}
	var system *node
	switch {
	case k.isProjected:
		system = k.projected()
	case k.isGeocentric():
		system = k.geocentric()
	case k.isGeographic():
		system = k.geographic()
	}
	if isWhole = system != nil || cmp.Or(k.codes[projectedKey], k.codes[geographicKey], k.codes[projectionKey], k.codes[methodKey]) == 0 && !k.isGeographic(); system == nil {
		system = element("LOCAL_CS", cmp.Or(k.citation, "unknown"), element("LOCAL_DATUM", "unknown", number(0)))
		if unit := k.horizontalUnit(); unit != nil {
			system.parts = append(system.parts, unit)
		}
	}
	if height := k.vertical(); height != nil && !system.is("COMPD_CS", "GEOCCS") {
		system = element("COMPD_CS", system.value(0)+" + "+height.value(0), system, height)
	}
	return system.String(), isWhole
}

func (k keys) system(key uint16, keywords ...string) *node {
	if found := parse(TextOfCode(k.codes[key])); found.is(keywords...) {
		return found
	}
	return nil
}

func (k keys) geographic() *node {
	if known := k.system(geographicKey, "GEOGCS"); known != nil {
		return known
	}
	datum := partOfCode("DATUM", k.codes[datumKey])
	if ellipsoid := k.ellipsoid(); datum == nil && ellipsoid != nil {
		datum = element("DATUM", "unknown", ellipsoid)
	}
	if datum == nil || !k.hasDegrees() {
		return nil
	}
	meridian := cmp.Or(partOfCode("PRIMEM", k.codes[meridianKey]), element("PRIMEM", "Greenwich", number(0)))
	if longitude := k.numbers[meridianLongitudeKey]; longitude != 0 {
		meridian = element("PRIMEM", "unknown", number(longitude))
	}
	return element("GEOGCS", "unknown", datum, meridian, element("UNIT", "degree", number(math.Pi/180)))
}

func (k keys) hasDegrees() bool { return slices.Contains([]int{0, 9102, 9122}, k.codes[angleUnitKey]) }

func (k keys) ellipsoid() *node {
	major, minor, inverse := k.numbers[majorAxisKey], k.numbers[minorAxisKey], k.numbers[flatteningKey]
	if known := partOfCode("SPHEROID", k.codes[ellipsoidKey]); known != nil || major == 0 {
		return known
	}
	if inverse == 0 && minor != 0 && minor != major {
		inverse = major / (major - minor)
	}
	return element("SPHEROID", "unknown", number(major), number(inverse))
}

func (k keys) geocentric() *node {
	base := k.geographic()
	if base == nil {
		return k.system(geographicKey, "GEOCCS")
	}
	return element("GEOCCS", base.value(0), base.child("DATUM"), base.child("PRIMEM"), cmp.Or(k.horizontalUnit(), Metre.element()))
}

func (k keys) projected() *node {
	if known := k.system(projectedKey, "PROJCS", "COMPD_CS"); known != nil {
		return inUnit(known, k.horizontalUnit())
	}
	base, name, unit := k.geographic(), cmp.Or(k.citation, "unknown"), cmp.Or(k.horizontalUnit(), Metre.element())
	if base == nil {
		return nil
	}
	// The projections of UTM's zones are numbered in step with the systems that put them on WGS 84.
	const northernProjections, southernProjections, northernSystems, zones = 16000, 16100, 32600, 60
	if code := k.codes[projectionKey]; (code > northernProjections && code <= northernProjections+zones) || (code > southernProjections && code <= southernProjections+zones) {
		zone := parse(TextOfCode(code - northernProjections + northernSystems))
		return inUnit(element("PROJCS", name, append([]*node{base}, zone.parts[2:len(zone.parts)-1]...)...), unit)
	}
	method, isKnown := methods[k.codes[methodKey]]
	if !isKnown || !k.hasDegrees() {
		return nil
	}
	parts := []*node{base, element("PROJECTION", method.name)}
	for _, p := range slices.Concat(method.parameters, offsets) {
		var value float64
		for _, key := range p.keys {
			value = cmp.Or(value, k.numbers[key])
		}
		if value == 0 && p.name == scale[0].name {
			value = 1
		}
		parts = append(parts, element("PARAMETER", p.name, number(value)))
	}
	return element("PROJCS", name, append(parts, unit)...)
}

func (k keys) vertical() *node {
	unit := k.unit(verticalUnitKey)
	if known := k.system(verticalKey, "VERT_CS"); known != nil {
		return inUnit(known, unit)
	}
	// The first version of GeoTIFF numbers vertical systems by their datums.
	datum := partOfCode("VERT_DATUM", cmp.Or(k.codes[verticalDatumKey], k.codes[verticalKey]))
	if datum == nil && unit == nil {
		return nil
	}
	datum = cmp.Or(datum, element("VERT_DATUM", "unknown", number(orthometric)))
	return element("VERT_CS", datum.value(0), datum, cmp.Or(unit, Metre.element()))
}

// inUnit changes a system to another unit, if there is one. It is then no longer the system of its code.
func inUnit(system, unit *node) *node {
	old := system.child("UNIT")
	if unit == nil || old == nil || rounded(old.number(1)) == rounded(unit.number(1)) {
		return system
	}
	for _, part := range system.parts {
		if part.is("PARAMETER") && strings.HasPrefix(part.value(0), "false_") {
			part.parts[1] = number(part.number(1) * old.number(1) / unit.number(1))
		}
	}
	*old = *unit
	system.parts = slices.DeleteFunc(system.parts, func(part *node) bool { return part.is("AUTHORITY") })
	return system
}

// unit returns the UNIT that a key names, or nil.
func (k keys) unit(key uint16) *node {
	for _, common := range commonUnits {
		if code := k.codes[key]; code == 0 {
			return nil
		} else if common.code == code {
			return common.element()
		}
	}
	return parse(textOf(fmt.Sprint("u", k.codes[key])))
}

func (k keys) horizontalUnit() *node {
	if size := k.numbers[unitSizeKey]; k.codes[unitKey] == 0 && size > 0 {
		return element("UNIT", "unknown", number(size))
	}
	if k.isGeocentric() {
		return k.unit(geocentricUnitKey)
	}
	return k.unit(unitKey)
}
