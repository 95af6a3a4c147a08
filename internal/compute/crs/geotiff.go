package crs

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

const (
	pixelIsArea = 1
	// textPrefix marks a citation that holds well-known text. It is how ArcGIS and GDAL store a system that has no code.
	textPrefix = "ESRI PE String = "
	// longestCitation is what GDAL reads of one.
	longestCitation = 2398
)

// directory holds each key's value: an int for a code, a []float64 or a string.
type directory map[uint16]any

// ForGeoTIFF returns a reference, which may be nil, as the keys of an image whose pixels are areas. They are nil if it
// says nothing of x and y, or if its system has no code and too long a text; then isWhole is false.
func ForGeoTIFF(reference *geom.Georeference) (_ *geom.Georeference, isWhole bool) {
	if reference.System() == nil {
		return nil, true
	}
	d := directory{rasterKey: pixelIsArea}
	tree, units := treeOf(reference), UnitsOf(reference)
	across, up := tree.find(horizontalWords...), tree.find(verticalWords...)
	switch k := keysOf(reference); {
	case parse(reference.WKT).find(horizontalWords...) == nil && (k.isGeographic() || k.isGeocentric() || k.hasProjection()):
		d.copyHorizontal(reference, k)
	case (across == nil || across.is(localWords...)) && units.Horizontal.Metres == 0:
		return nil, true
	case across == nil || across.is(localWords...):
		// GDAL takes a vertical system beside a local one for an error.
		local := element("LOCAL_CS", cmp.Or(across.value(0), "unknown"), units.Horizontal.element())
		d[modelKey], d[projectedCitationKey] = userDefined, textPrefix+local.String()
	case !d.setCode(across):
		text := textPrefix + withHeights(tree, across, up, units.Vertical).String()
		if len(text) > longestCitation {
			return nil, false
		}
		d[modelKey], d[projectedCitationKey] = userDefined, text
	}
	if d[modelKey] != userDefined { // Otherwise the text is all that a reader looks at.
		d.setVertical(up, units.Vertical)
	}
	if d[verticalKey] != nil && d[citationKey] == nil {
		d[citationKey] = cmp.Or(across.value(0), "unknown") + " + " + cmp.Or(up.value(0), "unknown")
	}
	return d.encode(), true
}

func (k keys) hasProjection() bool {
	return k.isProjected && cmp.Or(k.codes[projectedKey], k.codes[projectionKey], k.codes[methodKey]) != 0
}

// copyHorizontal leaves out the padding, the keys without a value and the loose words beside a code that LAS files have.
func (d directory) copyHorizontal(reference *geom.Georeference, k keys) {
	hasCode := k.system(projectedKey, "PROJCS") != nil
	for entry := range slices.Chunk(reference.GeoKeys[entryLength:], entryLength) {
		if len(entry) < entryLength || entry[0] < citationKey || entry[0] >= verticalKey || hasCode && !slices.Contains([]uint16{projectedKey, unitKey, unitSizeKey}, entry[0]) {
			continue
		}
		switch key, place, count, value := entry[0], entry[1], int(entry[2]), int(entry[3]); {
		case place == 0 && value != 0:
			d[key] = value
		case place == doublesTag && count > 0 && value+count <= len(reference.GeoDoubles):
			d[key] = reference.GeoDoubles[value : value+count]
		case place == asciiTag && value < len(reference.GeoASCII):
			d[key] = strings.TrimRight(reference.GeoASCII[value:min(value+count, len(reference.GeoASCII))], "|\x00")
		}
	}
	switch {
	case k.isProjected:
		d[modelKey], d[projectedKey] = projectedModel, cmp.Or(k.codes[projectedKey], userDefined)
	case k.isGeocentric():
		d[modelKey] = geocentricModel
	default:
		d[modelKey] = geographicModel
	}
}

// keyCode returns a system's EPSG code, or 0 if it has none that fits a key, or its text contradicts the code's unit.
func keyCode(system *node) int {
	code, _ := strconv.Atoi(system.code()) // Anything else is 0.
	if code <= 0 || code >= userDefined {
		return 0
	}
	if known, own := unitIn(parse(TextOfCode(code))), unitIn(system); known.Name != "" && own.Name != "" && rounded(known.Metres) != rounded(own.Metres) {
		return 0
	}
	return code
}

func (d directory) setCode(system *node) bool {
	switch code := keyCode(system); {
	case code == 0:
		return false
	case unitIn(system).IsAngle():
		d[modelKey], d[geographicKey] = geographicModel, code
	case system.is("PROJCS", "PROJCRS", "PROJECTEDCRS"):
		d[modelKey], d[projectedKey] = projectedModel, code
	default:
		return false
	}
	return true
}

// setVertical states heights by their datum unless they are in their code's own unit, since readers go by the code.
func (d directory) setVertical(system *node, unit Unit) {
	if code := keyCode(system); code != 0 && (unit.Name == "" || unitIn(system) == unit) {
		d[verticalKey] = code
		return
	}
	if unit.code == 0 {
		return
	}
	d[verticalKey], d[verticalUnitKey], d[verticalCitationKey] = userDefined, unit.code, cmp.Or(system.value(0), "unknown")
	known := parse(textOf(cmp.Or(system.code(), "0")))
	if datum := keyCode(cmp.Or(known.child("VERT_DATUM"), system.child("VERT_DATUM", "VDATUM"))); datum != 0 {
		d[verticalDatumKey] = datum
	}
}

// withHeights returns a text in its shortest form, with a vertical system if the heights' unit is stated only beside it.
func withHeights(tree, across, up *node, unit Unit) *node {
	if across.is("PROJCS") && (up.is("VERT_CS") || up == nil && unit.code != 0) {
		if up == nil {
			up = element("VERT_CS", "unknown", element("VERT_DATUM", "unknown", number(orthometric)), unit.element())
		}
		name := across.value(0) + " + " + up.value(0)
		if tree.is("COMPD_CS") {
			name = tree.value(0)
		}
		tree = element("COMPD_CS", name, withoutHeight(across), up)
	}
	return withoutRemarks(tree)
}

func withoutRemarks(n *node) *node {
	if n.parts == nil {
		return n
	}
	short := &node{n.word, []*node{}}
	for _, part := range n.parts {
		if !part.is("USAGE", "SCOPE", "AREA", "BBOX", "REMARK") && (!n.is("PARAMETER") || !part.is("ID")) {
			short.parts = append(short.parts, withoutRemarks(part))
		}
	}
	return short
}

func (d directory) encode() *geom.Georeference {
	// GDAL reports the system of the heights only for version 1.1.
	encoded := &geom.Georeference{GeoKeys: []uint16{1, 1, 1, uint16(len(d))}}
	for _, key := range slices.Sorted(maps.Keys(d)) {
		switch value := d[key].(type) {
		case int:
			encoded.GeoKeys = append(encoded.GeoKeys, key, 0, 1, uint16(value))
		case []float64:
			encoded.GeoKeys = append(encoded.GeoKeys, key, doublesTag, uint16(len(value)), uint16(len(encoded.GeoDoubles)))
			encoded.GeoDoubles = append(encoded.GeoDoubles, value...)
		case string:
			text := strings.ReplaceAll(value[:min(len(value), longestCitation)], "\x00", " ") + "|"
			encoded.GeoKeys = append(encoded.GeoKeys, key, asciiTag, uint16(len(text)), uint16(len(encoded.GeoASCII)))
			encoded.GeoASCII += text
		}
	}
	return encoded
}
