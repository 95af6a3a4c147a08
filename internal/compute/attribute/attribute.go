// Package attribute knows what the per-point values of a cloud mean, under the names that other tools give them.
package attribute

import (
	"regexp"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// known holds our name for each attribute, its role, and the spellings of PDAL, CloudCompare, laspy and PCL that
// differ from it by more than letter case, spaces, underscores and CloudCompare's prefix.
var known = []struct {
	name   string
	role   geom.Role
	others []string
}{
	{"normals", geom.NormalRole, []string{"normal"}},
	{"intensity", geom.MeasurementRole, nil},
	{"nir", geom.MeasurementRole, []string{"infrared", "nearinfrared"}},
	{"scan_angle", geom.MeasurementRole, nil},
	{"scan_angle_rank", geom.MeasurementRole, nil},
	{"height_above_ground", geom.MeasurementRole, []string{"hag"}},
	{"classification", geom.ClassRole, []string{"class", "rawclassification"}},
	{"label", geom.ClassRole, []string{"labels"}},
	{"gps_time", geom.TimeRole, nil},
	{"return_number", geom.IDRole, []string{"returnnum"}},
	{"number_of_returns", geom.IDRole, []string{"numreturns"}},
	{"scan_direction_flag", geom.IDRole, []string{"scandirection", "scandirflag"}},
	{"edge_of_flight_line", geom.IDRole, []string{"flightlineedge"}},
	{"classification_flags", geom.IDRole, []string{"classflags"}},
	{"scanner_channel", geom.IDRole, []string{"scanchannel"}},
	{"user_data", geom.IDRole, nil},
	{"point_source_id", geom.IDRole, []string{"ptsrcid"}},
	{"synthetic", geom.IDRole, []string{"syntheticflag"}},
	{"key_point", geom.IDRole, []string{"keypointflag"}},
	{"withheld", geom.IDRole, []string{"withheldflag"}},
	{"overlap", geom.IDRole, []string{"overlapflag"}},
}

// Values that files store as three columns have these names, in the spellings that Same allows.
var (
	ColorNames = []string{"red", "green", "blue"}
	// FineColorNames are ours, for colour of more than 8 bits beside its rounded copy.
	FineColorNames  = []string{"red_fine", "green_fine", "blue_fine"}
	ColorSpellings  = [][]string{ColorNames, {"r", "g", "b"}, {"diffuse_red", "diffuse_green", "diffuse_blue"}}
	NormalSpellings = [][]string{{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}}
	// FlagNames are the bits of LAS's classification_flags, from the lowest, which PDAL and laspy hand out one by one.
	FlagNames = []string{"synthetic", "key_point", "withheld", "overlap"}
)

// Other names count by their last word. docs/reference/voxels.md lists these.
var (
	classEndings       = regexp.MustCompile(`(?i)(^|_)(labels?|class|classification|semantic)$`)
	idEndings          = regexp.MustCompile(`(?i:(^|_)(ring|idx|cloud_index|point_index|scan_index|(tree|point|object|instance|segment|cluster)?id|instance|segment|cluster))$|[a-z0-9]I[dD]$`)
	timeEndings        = regexp.MustCompile(`(?i)(^|_)(t|time|timestamp)$`)
	measurementEndings = regexp.MustCompile(`(?i)(^|_)(features|normals|intensity|reflectivity|reflectance|amplitude|ambient|nir|range|angle|angle_rank)$`)
	separators         = strings.NewReplacer("_", "", " ", "")
)

func plain(name string) string {
	return separators.Replace(strings.TrimPrefix(strings.ToLower(name), "scalar_"))
}

type meaning struct {
	name string
	role geom.Role
}

// spellings indexes known by plain names, since planning one LAS file asks for thousands.
var spellings = func() map[string]meaning {
	all := map[string]meaning{}
	for _, k := range known {
		for _, name := range append(k.others, plain(k.name)) {
			all[name] = meaning{plain(k.name), k.role}
		}
	}
	return all
}()

// lookUp returns a name in the form that all its spellings share, and the role that it is known to have.
func lookUp(name string) (string, geom.Role) {
	name = plain(name)
	if found, ok := spellings[name]; ok {
		return found.name, found.role
	}
	return name, geom.UnstatedRole
}

// Same reports whether two names are spellings of one.
func Same(a, b string) bool {
	a, _ = lookUp(a)
	b, _ = lookUp(b)
	return a == b
}

// Find returns the index of the attribute of exactly that name, or else of the first in another spelling, or -1.
// Text is not found, since whatever looks for a name wants numbers.
func Find(attributes []geom.NamedArray, name string) int {
	if at := slices.IndexFunc(attributes, func(a geom.NamedArray) bool { return a.Name == name && !IsText(a) }); at >= 0 {
		return at
	}
	return slices.IndexFunc(attributes, func(a geom.NamedArray) bool { return Same(a.Name, name) && !IsText(a) })
}

// IsText reports whether an attribute holds words.
func IsText(a geom.NamedArray) bool {
	_, isBytes := a.Data.([]uint8)
	return isBytes && a.Role == geom.TextRole
}

// RoleOfName returns the role that a name alone gives an attribute, if it gives one.
func RoleOfName(name string) geom.Role {
	switch _, role := lookUp(name); {
	case role != geom.UnstatedRole:
		return role
	case classEndings.MatchString(name):
		return geom.ClassRole
	case idEndings.MatchString(name):
		return geom.IDRole
	case timeEndings.MatchString(name):
		return geom.TimeRole
	case measurementEndings.MatchString(name):
		return geom.MeasurementRole
	}
	return geom.UnstatedRole
}

// EndsLikeID reports whether a name's last word says that its values name things.
func EndsLikeID(name string) bool { return idEndings.MatchString(name) }

// RoleOf returns an attribute's stated role, or else that of its name. Other floats are measurements, and the rest ids.
func RoleOf(a geom.NamedArray) geom.Role {
	if a.Role != geom.UnstatedRole {
		return a.Role
	}
	if role := RoleOfName(a.Name); role != geom.UnstatedRole {
		return role
	}
	switch a.Data.(type) {
	case []float32, []float64:
		return geom.MeasurementRole
	}
	return geom.IDRole
}
