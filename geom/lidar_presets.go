package geom

import (
	"fmt"
	"strconv"
	"strings"
)

// fan is a run of evenly spaced beams, from the lowest elevation to the highest.
type fan struct {
	beams           int
	lowest, highest float64
}

// Where two presets have as many beams, that number names the first.
var lidarPresets = []struct {
	name     string
	fans     []fan
	columns  int
	maxRange float64
}{
	{"vlp16", []fan{{16, -15, 15}}, 1800, 100},
	{"hdl32", []fan{{32, -30.67, 10.67}}, 2170, 100},
	{"hdl64", []fan{{32, -24.33, -8.83}, {32, -8.33, 2}}, 2083, 120},
	{"os1-64", []fan{{64, -22.5, 22.5}}, 1024, 120},
	{"os1-128", []fan{{128, -22.5, 22.5}}, 1024, 120},
}

// LidarPresets returns the names that LidarPreset knows.
func LidarPresets() []string {
	names := make([]string, len(lidarPresets))
	for i, preset := range lidarPresets {
		names[i] = preset.name
	}
	return names
}

// LidarPreset returns a common sensor at 10 turns a second, upright at the origin, without noise and with its range in
// metres. Ring 0 is the lowest beam. The angles are nominal: a real unit's calibration differs a little.
// The name may be in any case, with or without hyphens, or just a number of beams.
func LidarPreset(name string) (Lidar, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	wanted := plain(strings.ToLower(name))
	for _, preset := range lidarPresets {
		var beams []Beam
		for _, f := range preset.fans {
			for i := range f.beams {
				beams = append(beams, Beam{Elevation: f.lowest + (f.highest-f.lowest)*float64(i)/float64(f.beams-1)})
			}
		}
		if wanted == plain(preset.name) || name == strconv.Itoa(len(beams)) {
			return Lidar{Beams: beams, Columns: preset.columns, MaxRange: preset.maxRange, Pose: Pose{Rotation: Identity()}}, nil
		}
	}
	return Lidar{}, fmt.Errorf("there is no LiDAR preset %q; use %s, or a number of beams", name, strings.Join(LidarPresets(), ", "))
}
