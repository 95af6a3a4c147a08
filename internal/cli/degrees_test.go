package cli

import (
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

const geographicWKT = `GEOGCS["WGS 84",DATUM["WGS_1984"]]`

func writeLAS(t *testing.T, path string, x float64, reference geom.Georeference) {
	cloud := geom.NewCloud([]float64{x, 31, 40, x + 0.01, 31.01, 70})
	cloud.Georeference = &reference
	check(format.Write(t.Context(), path, cloud))
}

func TestCommandsThatMakeCubesWarnOfDegreesOnce(t *testing.T) {
	path := sharedtest.Path(t, "data/las/epsg_4326.las")
	inFolder(t)
	voxcast(t, "convert --json -o twin.las", path).succeeded(t)
	for _, line := range []string{"voxelize", "downsample", "grid", "cast --rays rays.npy", "render --image 8x8 --eye=-94.67,0,50 --target=-94.67,31,50 -o out.png"} {
		for _, more := range []string{"", " twin.las"} {
			voxcast(t, line+" --size 9"+more, path).noted(t, ".las is in degrees", "reproject")
		}
	}
	for _, line := range []string{"info", "convert -o out.las", "voxelize --size 1e-5,1e-5,1"} {
		if got := voxcast(t, line, path); got.status != 0 || got.stderr != "" {
			t.Errorf("%s gives %+v, want no warning", line, got)
		}
	}
}

func TestDegreesAreToldByTheSystemAndThePoints(t *testing.T) {
	inFolder(t)
	for _, c := range []struct {
		reference geom.Georeference
		x         float64
		want      bool
	}{
		{geom.Georeference{}, -94, false},
		{geom.Georeference{WKT: geographicWKT}, -94, true},
		{geom.Georeference{WKT: geographicWKT}, 500_000, false},
		{geom.Georeference{WKT: `COMPD_CS["with height",` + geographicWKT + `,VERT_CS["EGM96"]]`}, -94, true},
		{geom.Georeference{WKT: `PROJCS["a site",` + geographicWKT + `]`}, -94, false},
		{geom.Georeference{GeoKeys: []uint16{1, 1, 0, 1, 1024, 0, 1, 2}}, -94, true},
		{geom.Georeference{GeoKeys: []uint16{1, 1, 0, 1, 1024, 0, 1, 1}}, -94, false},
	} {
		writeLAS(t, "site.las", c.x, c.reference)
		if got := voxcast(t, "grid site.las --size 1"); got.status != 0 || strings.Contains(got.stderr, "degrees") != c.want {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}

func TestALocalScanUnderAHeaderOfDegreesGetsNoWarning(t *testing.T) {
	inFolder(t)
	for _, corner := range []geom.Vec3{{8, 5, 3}, {0.2, 0.1, 0.15}, {2, 2, 30}} {
		cloud := geom.NewCloud(append(corner[:], 0, 0, 0))
		cloud.Georeference = &geom.Georeference{WKT: geographicWKT}
		check(format.Write(t.Context(), "local.las", cloud))
		if got := voxcast(t, "grid local.las --size 1"); got.status != 0 || got.stderr != "" {
			t.Errorf("a scan of %v gives %+v", corner, got)
		}
	}
}
