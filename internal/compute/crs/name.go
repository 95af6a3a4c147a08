package crs

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// Label is what a coordinate system is called. Either part may be empty.
type Label struct {
	// Code is such as "EPSG:2992".
	Code, Name string
}

func (l Label) String() string {
	if l.Code != "" && l.Name != "" {
		return l.Name + " (" + l.Code + ")"
	}
	return l.Code + l.Name
}

// IsNamedOtherThan says whether the labels tell a reader that two systems differ.
func (l Label) IsNamedOtherThan(other Label) bool {
	return l != other && l.Name != "" && other.Name != ""
}

// LabelsOf returns those of the systems of x and y, and of z, that a reference states. It may be nil.
func LabelsOf(reference *geom.Georeference) (across, up Label) {
	if reference == nil {
		return across, up
	}
	text, facts, k := treeOf(reference), Of(reference).facts, keysOf(reference)
	if text.is("GEOCCS") { // Its keys give the code of the geographic system on the same datum.
		delete(facts, horizontal)
	}
	// The first version of GeoTIFF has these codes for heights, which name ellipsoids and datums, and not systems.
	const firstEllipsoid, firstDatum, lastDatum = 5001, 5101, 5106
	if code := k.codes[verticalKey]; code >= firstEllipsoid && code <= lastDatum && facts[vertical] == strconv.Itoa(code) {
		if delete(facts, vertical); code < firstDatum {
			up.Name = "height above the ellipsoid"
		}
	}
	label := func(fact string, keywords []string) (l Label) {
		system := text.find(keywords...)
		code := cmp.Or(system.code(), facts[fact])
		if l.Name = system.value(0); strings.EqualFold(l.Name, "unknown") || strings.EqualFold(l.Name, "unnamed") {
			l.Name = ""
		}
		if code != "" {
			l.Code = "EPSG:" + code
		} else if l.Name == "" && system != nil && fact == horizontal && !system.is(localWords...) {
			l.Name = "unnamed"
		}
		return l
	}
	return label(horizontal, horizontalWords), cmp.Or(label(vertical, verticalWords), up)
}

// treeOf returns a reference's well-known text, or else that of its keys.
func treeOf(reference *geom.Georeference) *node {
	if text := parse(reference.WKT); text != nil {
		return text
	}
	text, _ := TextOfKeys(reference)
	return parse(text)
}

// Text returns the well-known text of a system that is given as such, as "EPSG:2992", or with that of z as "EPSG:2992+6360".
func Text(given string) (string, error) {
	given = strings.TrimSpace(given)
	if digits, isCode := strings.CutPrefix(strings.ToUpper(given), "EPSG:"); isCode {
		if given = textOfCodes(digits); given == "" {
			return "", fmt.Errorf("EPSG:%.20s is not a known coordinate system; check the code, or give its well-known text", digits)
		}
	}
	if parse(given).find(horizontalWords...) == nil || !strings.HasSuffix(given, "]") && !strings.HasSuffix(given, ")") {
		return "", errors.New("it is not a complete coordinate system for x and y; give an EPSG code such as EPSG:2992, or well-known text such as PROJCS[...]")
	}
	return given, nil
}

// textOfCodes returns "" unless it is given one known code, or one for x and y, a plus sign and one for z.
func textOfCodes(digits string) string {
	textOf := func(digits string) string {
		code, _ := strconv.Atoi(strings.TrimSpace(digits)) // Anything else is 0, which is no code.
		return TextOfCode(code)
	}
	first, second, isPair := strings.Cut(digits, "+")
	if !isPair {
		return textOf(first)
	}
	across, up := parse(textOf(first)), parse(textOf(strings.TrimPrefix(strings.TrimSpace(second), "EPSG:")))
	if !across.is("PROJCS", "GEOGCS") || !up.is("VERT_CS") {
		return ""
	}
	return compound(across, up)
}

func compound(across, up *node) string {
	return element("COMPD_CS", across.value(0)+" + "+up.value(0), across, up).String()
}

// Assign returns a reference, which may be nil, in the system that Text finds. One that has a system is returned as it
// is, and isInDoubt if the two cannot be compared. One that contradicts the system is refused.
func Assign(own *geom.Georeference, system string) (assigned *geom.Georeference, isInDoubt bool, err error) {
	text, err := Text(system)
	if err != nil {
		return nil, false, err
	}
	given := &geom.Georeference{WKT: text}
	if own == nil {
		return given, false, nil
	}
	const remedy = "; naming a system moves no points, so leave that out, or reproject the file with PDAL or las2las"
	if ours, theirs, differ := Of(own).Difference(Of(given)); differ {
		return nil, false, fmt.Errorf("its coordinate system has %s, but the given one has %s"+remedy, ours, theirs)
	}
	ours, theirs := UnitsOf(own), UnitsOf(given)
	for _, pair := range []Units{{ours.Horizontal, theirs.Horizontal}, {ours.Vertical, theirs.Vertical}} {
		if a, b := pair.Horizontal, pair.Vertical; pair.AreMixed() || a.Name != "" && b.Name != "" && a.IsAngle() != b.IsAngle() {
			return nil, false, fmt.Errorf("it is in %s, but the given coordinate system is in %s"+remedy, a.Plural(), b.Plural())
		}
	}
	stated := treeOf(own)
	if across := stated.find(horizontalWords...); Of(own).facts[horizontal] != "" || across != nil && !across.is(localWords...) || hasOwnProjection(own) {
		return own, !Of(own).Matches(Of(given)), nil
	}
	assigned = new(*own)
	assigned.WKT, assigned.GeoKeys, assigned.GeoDoubles, assigned.GeoASCII = text, nil, nil, ""
	if across, up := parse(text), stated.find("VERT_CS"); up != nil && across.is("PROJCS", "GEOGCS") {
		assigned.WKT = compound(across, up)
	} else if theirs.Vertical.Name == "" {
		assigned.HeightUnit = ours.Vertical.Name
	}
	return assigned, false, nil
}

// hasOwnProjection reports whether the keys define a system that has no text here.
func hasOwnProjection(reference *geom.Georeference) bool {
	_, isWhole := TextOfKeys(reference)
	return !isWhole
}
