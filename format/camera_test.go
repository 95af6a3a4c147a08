package format_test

import (
	"io"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/camera"
	"github.com/voxcast/voxcast/geom"
)

const cameraJSON = `{
	"class_name" : "PinholeCameraParameters",
	"extrinsic" : [0, 0, 1, 0, -1, 0, 0, 0, 0, -1, 0, 0, 2, 3, -1, 1],
	"intrinsic" : {"height" : 480, "intrinsic_matrix" : [500, 0, 0, 0, 510, 0, 319.5, 239.5, 1], "width" : 640.0},
	"version_major" : 1,
	"version_minor" : 0
}`

func TestReadCamera(t *testing.T) {
	for _, content := range []string{cameraJSON, "\ufeff" + strings.ReplaceAll(cameraJSON, "\n", "\r\n")} {
		camera, err := format.ReadCamera(save(t, content))
		check(t, err)
		equal(t, camera, geom.Camera{
			Width: 640, Height: 480,
			Intrinsic: geom.Mat3{{500, 0, 319.5}, {0, 510, 239.5}, {0, 0, 1}},
			Rotation:  geom.Mat3{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}},
			Eye:       geom.Vec3{1, 2, 3},
		})
	}
}

func TestCameraRefusals(t *testing.T) {
	for cause, change := range map[string][2]string{
		"line 5 is not valid JSON":      {`1,` + "\n", `1,,`},
		"not a PinholeCameraParameters": {"Parameters", "Trajectory"},
		"extrinsic has 0 numbers":       {`"extrinsic"`, `"pose"`},
		"extrinsic holds a null":        {"2, 3", "null, 3"},
		"holds an unexpected string":    {"480", `"480"`},
		"list the matrix column by":     {"500, 0, 0, 0, 510, 0, 319.5, 239.5", "500, 0, 319.5, 0, 510, 239.5, 0, 0"},
		"it must be a rotation":         {"[0, 0, 1", "[0, 0, 2"},
		"each side must be a whole":     {"640.0", "640.5"},
		"each side must be from 1":      {"480", "-1"},
		"must be finite and invertible": {"510", "0"},
		"bytes are too many":            {"{", strings.Repeat(" ", 1<<20) + "{"},
	} {
		path := save(t, strings.Replace(cameraJSON, change[0], change[1], 1))
		_, err := format.ReadCamera(path)
		wantError(t, err, path, cause)
	}
}

const intrinsicsJSON = `{"height": 480, "intrinsic_matrix": [500, 0, 0, 0, 510, 0, 319.5, 239.5, 1], "width": 640}`

func TestReadIntrinsics(t *testing.T) {
	for _, content := range []string{intrinsicsJSON, cameraJSON} {
		camera, err := format.ReadIntrinsics(save(t, content))
		check(t, err)
		equal(t, camera, geom.Camera{Width: 640, Height: 480, Intrinsic: geom.Mat3{{500, 0, 319.5}, {0, 510, 239.5}, {0, 0, 1}}, Rotation: geom.Identity()})
	}
	for content, cause := range map[string]string{
		`{"fx": 500}`: "[fx,0,0, 0,fy,0, cx,cy,1]",
		`{"width": 640, "height": 480, "intrinsic_matrix": [500, 0, 319.5, 0, 510, 239.5, 0, 0, 1]}`: "column by column",
		`{"intrinsic_matrix": [500, 0, 0, 0, 510, 0, 319.5, 239.5, 1]}`:                              "each side must be",
	} {
		path := save(t, content)
		_, err := format.ReadIntrinsics(path)
		wantError(t, err, path, cause)
	}
}

func FuzzIntrinsics(f *testing.F) {
	fuzz(f, func(_ *testing.T, content *io.SectionReader) error {
		_, err := camera.ReadIntrinsics(content)
		return err
	}, intrinsicsJSON, cameraJSON)
}
