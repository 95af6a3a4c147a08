package format_test

import (
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

const organised = "VERSION 0.7\nFIELDS x y z\nWIDTH 2\nHEIGHT 2\nVIEWPOINT 10 20 30 0 0 0 1\nDATA ascii\n1 0 0\n2 0 0\n3 0 0\n4 0 0\n"

func TestPCDKeepsItsViewpointAndItsRows(t *testing.T) {
	cloud := cloudOf(t, organised)
	equal(t, cloud.Viewpoint, &geom.Viewpoint{Pose: geom.Pose{Rotation: geom.Rotation(geom.Vec3{0, 0, 180}), Position: geom.Vec3{10, 20, 30}}})
	archived := rewritten(t, "a.npz", &cloud).Vertices
	if got := written(t, "a.pcd", &archived); !strings.Contains(got, "WIDTH 2\nHEIGHT 2\nVIEWPOINT 10 20 30 0 0 0 1\nPOINTS 4\n") {
		t.Errorf("wrote %q", got)
	}
	equal(t, format.Losses("a.pcd", &cloud), nil)
	equal(t, format.Losses("a.npz", &cloud), nil)
	equal(t, format.Losses("a.ply", &cloud), []string{"the sensor's pose", "the rows and columns"})

	cloud.Points = geom.NewArray([]float32{1, 2, 3}, 1, 3)
	for _, name := range []string{"a.pcd", "a.npz"} {
		equal(t, rewritten(t, name, &cloud).Vertices.Height, 0)
	}
}

func TestAViewpointComesBackWithItsCoordinates(t *testing.T) {
	for _, degrees := range []geom.Vec3{{}, {10, 20, 30}, {170, 5, 0}, {0, 175, 20}, {3, 0, -160}} {
		for _, coordinates := range []geom.Coordinates{geom.SensorCoordinates, geom.WorldCoordinates} {
			cloud := geom.NewCloud([]float32{1, 2, 3})
			cloud.Viewpoint = &geom.Viewpoint{Pose: geom.Pose{Rotation: geom.Rotation(degrees), Position: degrees.Scale(40000.001)}, Coordinates: coordinates}
			equal(t, rewritten(t, "a.npz", cloud).Vertices.Viewpoint, cloud.Viewpoint)
			got := rewritten(t, "a.pcd", cloud).Vertices.Viewpoint
			for axis, row := range got.Pose.Rotation {
				if want := cloud.Viewpoint.Pose.Rotation[axis]; row.Sub(want).Length() < 1e-14 {
					got.Pose.Rotation[axis] = want
				}
			}
			equal(t, got, cloud.Viewpoint)
		}
	}
}

func TestTilesKeepOnlyAViewpointThatTheyShare(t *testing.T) {
	for other, isKept := range map[string]bool{organised: true, strings.Replace(organised, "10 20", "11 20", 1): false} {
		tiles, err := format.OpenTiles(t.Context(), []string{save(t, organised), save(t, other)}, format.Options{})
		check(t, err)
		joined, err := geom.Collect(t.Context(), tiles)
		check(t, err)
		equal(t, []bool{joined.Viewpoint != nil, joined.Height == 0}, []bool{isKept, true})
	}
}
