package crs

import (
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestAssignKeepsWhatAFileSaysOfHeights(t *testing.T) {
	own := &geom.Georeference{GeoKeys: []uint16{1, 1, 0, 2, unitKey, 0, 1, 9002, verticalKey, 0, 1, 5703}}
	if across, _ := LabelsOf(own); across != (Label{}) {
		t.Errorf("a unit alone is called %v", across)
	}
	assigned, isInDoubt, err := Assign(own, "EPSG:2992")
	if across, up := LabelsOf(assigned); err != nil || isInDoubt || across.Code != "EPSG:2992" || up.Code != "EPSG:5703" {
		t.Errorf("got %v and %v, %v, %v", across, up, isInDoubt, err)
	}
	if _, _, err := Assign(own, "EPSG:32610"); err == nil {
		t.Error("feet were taken for metres")
	}
}

func TestAssignLeavesASystemThatItCannotCompare(t *testing.T) {
	own := &geom.Georeference{WKT: `PROJCS["Site grid",UNIT["metre",1]]`}
	assigned, isInDoubt, err := Assign(own, "EPSG:32610")
	if across, _ := LabelsOf(assigned); err != nil || !isInDoubt || across != (Label{Name: "Site grid"}) {
		t.Errorf("got %v, %v, %v", across, isInDoubt, err)
	}
}

func TestLabelsGiveNoCodeThatIsAnotherSystems(t *testing.T) {
	geocentric := &geom.Georeference{GeoKeys: []uint16{1, 1, 0, 2, modelKey, 0, 1, geocentricModel, geographicKey, 0, 1, 4326}}
	if across, _ := LabelsOf(geocentric); across != (Label{Name: "WGS 84"}) {
		t.Errorf("a geocentric system is called %v", across)
	}
	for code, want := range map[uint16]Label{5030: {Name: "height above the ellipsoid"}, 5103: {Name: "North American Vertical Datum 1988"}} {
		if _, up := LabelsOf(&geom.Georeference{GeoKeys: []uint16{1, 1, 0, 1, verticalKey, 0, 1, code}}); up != want {
			t.Errorf("the vertical key %d is called %v", code, up)
		}
	}
}
