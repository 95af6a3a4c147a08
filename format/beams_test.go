package format_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func requireBeams(t *testing.T, content string, columns int, want ...geom.Beam) {
	t.Helper()
	lidar, err := format.ReadLidar(save(t, content))
	if diff := cmp.Diff(want, lidar.Beams, cmpopts.EquateApprox(0, 1e-6)); err != nil || diff != "" || lidar.Columns != columns {
		t.Errorf("%q gave %v and %d columns (-want +got):\n%s", content, err, lidar.Columns, diff)
	}
}

func TestBeamTablesAsPeopleSaveThem(t *testing.T) {
	both := []geom.Beam{{Elevation: -15, Azimuth: 1.5}, {Elevation: 2.125, Azimuth: -1.5}, {Elevation: 10}}
	for _, content := range []string{
		"elevation,azimuth\n-15,1.5\n2.125,-1.5\n10,0\n",
		"Laser id,Elevation,Azimuth\r\n1,-15,1.5\r\n2,2.125,-1.5\r\n3,10,0",
		"\ufeffOur sensor, 3 beams;;\n;;\nAzimuth offset;Vertical angle (°);Note\n1,5;-15;lowest\n-1,5;2,125;\n0;10;\n;;\n",
		"\"Elevation (deg)\",\"Azimuth (deg)\"\n\"−15\",\"1,5\"\n\"2,125\",\"−1,5\"\n\"10\",\"0\"\n",
		"name\televation\tazimuth\tkind\n\tdeg\tdeg\t\nA\t-15°\t1.5°\tnear\nB\t2.125\xb0\t-1.5 deg\tfar\nC\t10\t0\tfar\n",
		"# azimuth elevation\n1.5 -15\n-1.5 2.125 # the middle\n# more\n0 10\n",
		"elevation_rad,azimuth_rad\n-0.26179939,0.02617994\n0.03708825,-0.02617994\n0.17453293,0\n",
		"elevation,azimuth\n-15,1.5\nelevation,azimuth\n2.125,-1.5\n10,0\n",
		"-15, 1.5\n2.125, -1.5\n10, 0\n",
		"beam, elevation, azimuth\n0, -15, 1.5\n1, 2.125, -1.5\n2, 10, 0\n",
		"num_lasers: 3\rlasers:\r- {rot_correction: 0.02617994, vert_correction: -0.26179939}\r" +
			"- {rot_correction: -0.02617994, vert_correction: 0.03708825}\r- {vert_correction: 0.17453293}\r",
		"-15 1,5\n2,125 -1,5\n10 0\n",
		"0,-15,1.5\n1,2.125,-1.5\n2,10,0\n",
		"lasers:\n- {laser_id: 0, rot_correction: 0.02617994, vert_correction: -0.26179939}\n" +
			"- rot_correction: -0.02617994\n  vert_correction: 0.03708825\n- {vert_correction: 0.17453293}\nnum_lasers: 3\n",
	} {
		requireBeams(t, content, 1024, both...)
	}
	const angles = `"beam_altitude_angles": [-15, 2.125, 10], "beam_azimuth_angles": [-1.5, 1.5, 0]`
	requireBeams(t, `{`+angles+`, "lidar_mode": "512x20"}`, 512, both...)
	requireBeams(t, `{"beam_intrinsics": {`+angles+`}, "config_params": {"lidar_mode": "2048x10"}}`, 2048, both...)

	for _, content := range []string{
		"-15\n2.125\n10\n", "-15, 2.125, 10", "[-15.  2.125 10. ]\n", "-15;2,125;10", "1 -15\n2 2.125\n3 10\n",
		"VLP 16\nangle\n-1.5e+01\n2.125e+00\n+10\n", "Vertical angle\n-15\n2,125\n10\n", ",elevation\n0,-15\n1,2.125\n2,10\n",
	} {
		requireBeams(t, content, 1024, geom.Beam{Elevation: -15}, geom.Beam{Elevation: 2.125}, geom.Beam{Elevation: 10})
	}
	requireBeams(t, "0\n", 1024, geom.Beam{})
}

func TestDoubtfulBeamTablesAreRefused(t *testing.T) {
	for content, part := range map[string]string{
		"elevation\n":                        "no beams",
		"-15,5\n-13,5\n":                     "decimals or columns",
		"-15\n-13,5\n":                       "decimals or columns",
		"-0.2\n-0.1\n0\n0.1\n0.2\n":          "radians",
		"el (deg),az (rad)\n5,0\n":           "one unit",
		"h,v\n1.5,-15\n0.5,2\n":              "line 1: none of the columns",
		"5 6 7\n8 9 10\n":                    "which of 3 columns",
		"-1x5\n2\n3\n":                       `line 1: "-1x5" is not a number`,
		"elevation\n5\n95\n":                 `line 3: "95" is not an angle`,
		"id,elevation\n1,5\n2,6\nTotal,11\n": `line 4: "Total"`,
		"elevation\n5\nnan\n":                "line 3",
		"elevation,azimuth\n5,1\n6\n":        "line 3",
		"elevation,azimuth\n-15,5,1,5\n":     "line 2",
		"elevation,azimuth\n,1\n6,2\n":       "line 2",
		"\x93NUMPY\x01\x00":                  "not text",
		strings.Repeat("5\n", 20000):         "limit",
		`{"width": 3}`:                       "beam_altitude_angles",
		`{"beam_altitude_angles": [1,`:       "not valid JSON",
		`{"beam_altitude_angles": [null]}`:   "null",
		`{"beam_altitude_angles": [1, 2], "beam_azimuth_angles": [0]}`: "each beam needs both",
		"lasers:\n- {laser_id: 0}\n":                                   "vert_correction",
		"lasers:\n- {vert_correction: low}\n":                          "line 2",
	} {
		path := save(t, content)
		if _, err := format.ReadLidar(path); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), part) {
			t.Errorf("%.60q gave %v, want the file's name and %q", content, err, part)
		}
	}
}
