package format_test

import (
	"encoding/json"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

type sample struct {
	Path           string
	Points         int
	Finite         int `json:"finite_points"`
	Triangles      int
	Min, Max, Mean *geom.Vec3
	HasColor       bool       `json:"has_color"`
	ColorMax       float64    `json:"color_max"`
	ColorMean      *geom.Vec3 `json:"color_mean"`
}

// samples returns the manifest's entries in some folders, or all of them.
func samples(t *testing.T, folders ...string) []sample {
	t.Helper()
	var all []sample
	check(t, json.Unmarshal([]byte(contentOf(t, sharedtest.Path(t, "data/manifest.json"))), &all))
	all = slices.DeleteFunc(all, func(s sample) bool { return len(folders) > 0 && !slices.Contains(folders, path.Dir(s.Path)) })
	if len(all) == 0 {
		t.Fatalf("the manifest lists nothing in %v", folders)
	}
	return all
}

func near(t *testing.T, what string, got geom.Vec3, want *geom.Vec3, tolerance float64) {
	t.Helper()
	for axis := 0; want != nil && axis < 3; axis++ {
		if !(math.Abs(got[axis]-want[axis]) <= tolerance*max(math.Abs(want[axis]), 1e-3)) {
			t.Errorf("%s is %v, want %v", what, got, *want)
			return
		}
	}
}

func means(cloud *geom.Cloud) (point, color geom.Vec3) {
	finite := 0.0
	for i := range cloud.Len() {
		if p := cloud.Point(i); p.IsFinite() {
			point, finite = point.Add(p), finite+1
			for channel := 0; len(cloud.Colors) > 0 && channel < 3; channel++ {
				color[channel] += float64(cloud.Colors[3*i+channel])
			}
		}
	}
	return point.Scale(1 / finite), color.Scale(1 / finite)
}

func TestSamplesGiveTheManifestsValues(t *testing.T) {
	all := samples(t)
	equal(t, len(all), 67)
	for _, want := range all {
		t.Run(want.Path, func(t *testing.T) {
			file := open(t, sharedtest.Path(t, "data/"+want.Path))
			mesh, err := file.Mesh(t.Context())
			check(t, err)
			equal(t, file.Warnings() != nil, want.Path == "pts/bunny_8.pts")
			// The manifest tells of RGB fields alone, and splats have their colour in others.
			want.HasColor = want.HasColor || want.Path == "ply/gaussian_train-1000.ply"
			cloud := &mesh.Vertices
			box, finite := cloud.Bounds()
			equal(t, []int{file.Len(), cloud.Len(), finite, mesh.Len()}, []int{want.Points, want.Points, want.Finite, want.Triangles})
			equal(t, []bool{file.HasColor(), len(cloud.Colors) > 0, file.HasFaces()},
				[]bool{want.HasColor, want.HasColor && want.Points > 0, want.Triangles > 0})
			equal(t, cloud.Frame == geom.YUpFrame, strings.HasPrefix(want.Path, "gltf/"))
			equal(t, cloud.Frame == geom.CameraFrame, want.Path == "pcd/table_scene_mug_stereo_textured.pcd")

			tolerance, white := 1e-6, 255.0
			if folder := path.Dir(want.Path); folder == "las" || folder == "laz" {
				tolerance = 1e-9
			}
			if want.ColorMax > 255 {
				white = 65535
			}
			point, color := means(cloud)
			near(t, "min", box.Min, want.Min, tolerance)
			near(t, "max", box.Max, want.Max, tolerance)
			near(t, "mean", point, want.Mean, tolerance)
			near(t, "mean colour", color.Scale(white), want.ColorMean, 1e-5)
		})
	}
}

func TestOneScanAsLASAndPCDAgrees(t *testing.T) {
	las := cloudOf(t, contentOf(t, sharedtest.Path(t, "data/las/autzen-utm.las")))
	pcd := cloudOf(t, contentOf(t, sharedtest.Path(t, "data/pcd/autzen-utm.pcd")))
	equal(t, las.Colors, pcd.Colors)
	for lasName, pcdName := range map[string]string{
		"intensity": "Intensity", "return_number": "ReturnNumber", "number_of_returns": "NumberOfReturns",
		"scan_direction_flag": "ScanDirectionFlag", "classification": "Classification", "user_data": "UserData",
		"point_source_id": "PointSourceId", "gps_time": "GpsTime",
	} {
		equal(t, attribute(t, las, lasName), attribute(t, pcd, pcdName))
	}
}
