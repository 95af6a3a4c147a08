package picture

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func pathOf(viewpoints ...string) string {
	return `{"version": 1, "viewpoints": [{` + strings.Join(viewpoints, "}, {") + `}]}`
}

func from(x, y float64) string { return fmt.Sprintf(`"eye": [%g, %g, 1], "target": [0, 0, 0]`, x, y) }

func posesOf(text string) (poses []Pose) {
	path := must(ReadPath(strings.NewReader(text)))
	for frame := range path.Frames() {
		poses = append(poses, path.Pose(frame, geom.Vec3{0, 0, 1}, DefaultFOV))
	}
	return poses
}

func TestALoopMeetsItsViewpointsWithoutAJolt(t *testing.T) {
	poses := posesOf("\ufeff" + pathOf(from(9, 0), from(0, 9), from(-9, 0), from(0, -9), from(9, 0)))
	if len(poses) != 160 || poses[40].Eye != (geom.Vec3{0, 9, 1}) || poses[120].Eye != (geom.Vec3{0, -9, 1}) {
		t.Fatalf("%d poses, of which the 40th is %v", len(poses), poses[40])
	}
	for i, pose := range poses {
		before, after := pose.Eye.Sub(poses[(i+159)%160].Eye), poses[(i+1)%160].Eye.Sub(pose.Eye)
		if change := after.Sub(before).Length() / before.Length(); !(change < 0.12) {
			t.Errorf("at frame %d the velocity changes by %g of itself", i, change)
		}
	}
}

func TestARepeatedViewpointHoldsStillAndSettingsCarryOn(t *testing.T) {
	poses := posesOf(pathOf(from(9, 0), from(0, 9)+`, "time": 1, "fov": 30`, from(0, 9)+`, "time": 1.5`, from(-9, 0)+`, "up": [0, 2, 0]`))
	if len(poses) != 71 || poses[70] != (Pose{geom.Vec3{-9, 0, 1}, geom.Vec3{}, geom.Vec3{0, 1, 0}, 30}) || math.Abs(poses[10].FOV-45) > 1e-9 {
		t.Fatalf("%d poses, with %v and, last, %v", len(poses), poses[10], poses[len(poses)-1])
	}
	for frame := 20; frame <= 30; frame++ {
		if poses[frame].Eye != (geom.Vec3{0, 9, 1}) {
			t.Errorf("frame %d is seen from %v", frame, poses[frame].Eye)
		}
	}
	if still := posesOf(pathOf(from(9, 0))); len(still) != 1 || still[0].Eye != (geom.Vec3{9, 0, 1}) {
		t.Errorf("one viewpoint gives %v", still)
	}
}

func TestVersion1IsReadWholeAndVersion2Refused(t *testing.T) {
	sample := string(must(os.ReadFile("testdata/viewpoints-v1.json")))
	path := must(ReadPath(strings.NewReader(sample)))
	times, poses := path.Viewpoints(geom.Vec3{1, 0, 0}, 1)
	target, up := geom.Vec3{8, 8, 0}, geom.Vec3{0, 0, 1}
	want := []Pose{{geom.Vec3{8, -20, 9}, target, up, 60}, {geom.Vec3{30, 8, 12}, target, up, 60}}
	if path.FPS != 20 || !slices.Equal(times, []float64{0, 0.5}) || !slices.Equal(poses, want) {
		t.Errorf("got %v at the times %v, and %g frames a second", poses, times, path.FPS)
	}
	if _, err := ReadPath(strings.NewReader(strings.Replace(sample, `"version": 1`, `"version": 2`, 1))); err == nil || !strings.Contains(err.Error(), "update Voxcast") {
		t.Errorf("version 2 gave %v", err)
	}
}

func TestFaultyPathsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"version\": 1,,":           "line 2 is not valid JSON",
		`[1]`:                           "unexpected array",
		`{"viewpoints": []}`:            "version is missing",
		`{"version": 2, "keys": []}`:    "of version 2",
		`{"version": 1}`:                "no viewpoints",
		`{"version": 1, "fps": 0}`:      "fps is 0",
		pathOf(from(1, 1) + `, "fv":1`): `unknown field "fv"`,
		pathOf(`"eye": "1,2,3"`):        "eye holds an unexpected string",

		pathOf(from(1, 1), `"eye": [1, 2, 3]`):                 "viewpoint 2: target must be three numbers",
		pathOf(`"eye": [1, null, 3], "target": [0, 0, 0]`):     "eye must be three numbers",
		pathOf(`"eye": [1, 2, 3], "target": [1, 2, 3]`):        "must differ",
		pathOf(from(1, 1) + `, "up": [0, 0, 0]`):               "up must not be zero",
		pathOf(from(1, 1) + `, "fov": 0`):                      "fov is 0",
		pathOf(from(1, 1), from(2, 2)+`, "time": 0`):           "must come after 0",
		pathOf(from(1, 1), from(2, 2)+`, "time": 1e308`):       "the limit is 10000",
		pathOf(from(1, 1)) + strings.Repeat(" ", maxPathBytes): "at most 16 MiB",
	} {
		if _, err := ReadPath(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", text, err, want)
		}
	}
}

func TestTheVersionMayBeWrittenWithDecimals(t *testing.T) {
	text := pathOf(from(9, 0), from(0, 9))
	if got, want := posesOf(strings.Replace(text, `"version": 1`, `"version": 1.0`, 1)), posesOf(text); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
