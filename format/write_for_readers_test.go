package format_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestReadersTellTheDepthOfColors(t *testing.T) {
	for want, colors := range map[int][]float32{8: {1, 0.2, 0}, 16: {1, 300.0 / 65535, 0}, 0: {1, 0.1234567, 0}} {
		cloud := pointWith()
		cloud.Colors = colors
		for _, name := range []string{"a.ply", "a.pcd", "a.csv"} {
			equal(t, rewritten(t, name, cloud).Vertices.ColorBits, want)
		}
	}
}

func TestMeansOfColorsGetTheDepthOfTheirSource(t *testing.T) {
	for bits, white := range map[int]float64{8: 255, 16: 65535} {
		cloud := pointWith()
		cloud.Colors, cloud.ColorBits, cloud.Averaged = []float32{1, 0.1234567, 0}, bits, true
		cloud.Georeference = &geom.Georeference{EightBitColor: bits == 8}
		for _, name := range []string{"a.ply", "a.pcd", "a.csv", "a.las"} {
			got := rewritten(t, name, cloud).Vertices
			equal(t, got.ColorBits, bits)
			equal(t, got.Colors[1], float32(math.Round(0.1234567*white))/float32(white))
			equal(t, format.Losses(name, cloud), nil)
		}
		equal(t, strings.Contains(written(t, "a.ply", cloud), "property uchar red\n"), true)
	}
}

func TestPCDHasFloat32CoordinatesWhereThatDoesNoHarm(t *testing.T) {
	for name, c := range map[string]struct {
		last            geom.Vec3
		size, lost, say string
	}{
		"a sweep":              {geom.Vec3{100.1, 0, 0}, "4", "move by up to 1.5e-06", ""},
		"whole and far":        {geom.Vec3{5e6, 0, 0}, "4", "", ""},
		"on a map":             {geom.Vec3{5e6 + 0.1, 0, 0}, "8", "", "open3d.io"},
		"degrees and a height": {geom.Vec3{50.001, 0, 100}, "8", "", "open3d.io"},
		"tiny, or angle":       {geom.Vec3{50.001, 0, 0}, "8", "", "open3d.io"},
	} {
		xyz := make([]float64, 3*5000)
		for i := 0; i < len(xyz); i += 3 {
			xyz[i] = 50
		}
		content, report := streamed(t, "a.pcd", geom.NewCloud(append(xyz, c.last[:]...)))
		for _, pair := range [][2]string{{content[:200], "SIZE " + c.size}, {strings.Join(report.Lost, ""), c.lost}, {strings.Join(report.Warnings, ""), c.say}} {
			if got, want := pair[0], pair[1]; !strings.Contains(got, want) || (got == "") != (want == "") {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestWhatAPLYReaderLeavesOutIsAmongTheLosses(t *testing.T) {
	mesh := meshOf(t, "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"+
		"element face 1\nproperty list uchar int vertex_indices\nproperty int segment\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 7\n")
	equal(t, format.Losses("a.ply", mesh), []string{`the properties "segment" of the PLY element "face"`})
}

func TestThinnedLASFromAnotherFormatHasADecimalScaleAndAnIntensity(t *testing.T) {
	for _, c := range []struct {
		intensity []float32
		want      []uint16
	}{{[]float32{100.25, 7.75}, []uint16{100, 8}}, {[]float32{0.25, 0.75}, []uint16{0, 0}}, {[]float32{-3.5, 900}, []uint16{0, 0}}} {
		thin := geom.NewCloud([]float64{5e5 + 1.0/3, 54e5 + 1.0/7, 1.0 / 3, 5e5 + 2000.0/7, 54e5 + 100.0/3, 10.0 / 7})
		thin.Averaged, thin.Attributes = true, []geom.NamedArray{named("intensity", c.intensity, 2)}
		got := cloudOf(t, written(t, "a.las", thin))
		equal(t, got.Georeference.Scale, geom.Vec3{1e-4, 1e-4, 1e-4})
		equal(t, got.Point(1).Sub(thin.Point(1)).Length() < 1e-4, true)
		equal[any](t, attribute(t, got, "intensity"), c.want)
		equal[any](t, attribute(t, got, "extra_intensity"), c.intensity)
	}
}

func TestTheAlphaOfOBJAndOFFIsAmongTheLosses(t *testing.T) {
	for _, c := range []struct {
		name, content string
		want          []string
	}{
		{"a.obj", "v 0 0 0 1 0 0\nv 1 0 0 1 0 0 0.5\n", []string{"the colours' alpha"}},
		{"a.obj", "v 0 0 0 1 0 0\nv 1 0 0 1\n", nil},
		{"a.off", "COFF\n1 0 0\n0 0 0 255 0 0 128\n", []string{"the colours' alpha"}},
		{"a.off", "STCOFF\n1 0 0\n0 0 0 255 0 0 0.5 0.5\n", nil},
	} {
		mesh, err := load(t, saveAs(t, c.name, c.content))
		check(t, err)
		if got := format.Losses("a.npz", &mesh.Vertices); !slices.Equal(got, c.want) {
			t.Errorf("%q loses %q, want %q", c.content, got, c.want)
		}
	}
}

func TestAPackedColoursAlphaIsAmongTheLosses(t *testing.T) {
	for field, want := range map[string][]string{"rgba": {"the colours' alpha"}, "rgb": nil} {
		cloud := cloudOf(t, "VERSION .7\nFIELDS x y z "+field+"\nSIZE 4 4 4 4\nTYPE F F F U\nWIDTH 1\nHEIGHT 1\nPOINTS 1\nDATA ascii\n1 2 3 2147483903\n")
		equal(t, format.Losses("a.npz", &cloud), want)
	}
}
