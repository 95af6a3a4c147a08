package attribute

import (
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestOtherProgramsSpellingsAreOurNames(t *testing.T) {
	for theirs, ours := range map[string]string{
		"PointSourceId": "point_source_id", "pt_src_id": "point_source_id", "scalar_Intensity": "intensity", "scalar_Gps_Time": "gps_time",
		"Number Of Returns": "number_of_returns", "raw_classification": "classification", "Infrared": "nir", "HeightAboveGround": "height_above_ground",
		"treeID": "tree_id",
	} {
		if !Same(theirs, ours) || !Same(ours, theirs) {
			t.Errorf("%q is not taken for %q", theirs, ours)
		}
	}
}

func TestNoSpellingStandsForTwoNames(t *testing.T) {
	for i, k := range known {
		for _, spelling := range append([]string{k.name}, k.others...) {
			for j, other := range known {
				if Same(spelling, other.name) != (i == j) {
					t.Errorf("Same(%q, %q) is %v", spelling, other.name, i != j)
				}
			}
			if got := RoleOfName(spelling); got != k.role {
				t.Errorf("%q has role %v, want %v", spelling, got, k.role)
			}
		}
	}
}

func TestFindPrefersTheExactName(t *testing.T) {
	attributes := []geom.NamedArray{{Name: "x_t"}, {Name: "class"}, {Name: "Classification"}}
	for name, want := range map[string]int{"Classification": 2, "class": 1, "classification": 1, "label": -1} {
		if got := Find(attributes, name); got != want {
			t.Errorf("%q is found at %d, want %d", name, got, want)
		}
	}
}

func TestARoleIsStatedOrElseComesFromTheNameOrTheType(t *testing.T) {
	floats, integers := geom.NewArray([]float32{}, 0), geom.NewArray([]uint8{}, 0)
	for want, attributes := range map[geom.Role][]geom.NamedArray{
		geom.NormalRole: {{Name: "normals", Array: floats}, {Name: "intensity", Array: floats, Role: geom.NormalRole}},
		geom.ClassRole:  {{Name: "scalar_Classification", Array: floats}, {Name: "semantic_label", Array: integers}, {Name: "semantic", Array: floats}},
		geom.TimeRole:   {{Name: "GpsTime", Array: floats}, {Name: "t", Array: integers}, {Name: "scan_timestamp", Array: floats}},
		geom.IDRole: {
			{Name: "treeid", Array: floats}, {Name: "scalar_instance", Array: floats}, {Name: "Original_cloud_index", Array: floats},
			{Name: "treeID", Array: floats}, {Name: "ring", Array: floats}, {Name: "ReturnNumber", Array: floats}, {Name: "other", Array: integers},
		},
		geom.MeasurementRole: {{Name: "reflectivity", Array: integers}, {Name: "centroid", Array: floats}, {Name: "bearing", Array: floats}, {Name: "height", Array: floats}},
	} {
		for _, a := range attributes {
			if got := RoleOf(a); got != want {
				t.Errorf("%q of %T has role %v, want %v", a.Name, a.Data, got, want)
			}
		}
	}
}
