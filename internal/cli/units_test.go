package cli

import (
	"os"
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

func TestCommandsThatMakeCubesNoteUnitsOnce(t *testing.T) {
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

func TestSummariesNameTheUnit(t *testing.T) {
	inFolder(t)
	writeLAS(t, "feet.las", 600_000, geom.Georeference{GeoKeys: []uint16{1, 1, 0, 1, 3072, 0, 1, 2992}})
	voxcast(t, "convert feet.las --json -o feet.npz").succeeded(t)
	check(os.WriteFile("feet.csv", []byte("X [ft],Y [ft],Z [ft]\n1,2,3\n"), 0o600))
	for _, path := range []string{"feet.las", "feet.npz", "feet.csv"} {
		for line, want := range map[string]string{
			"downsample --size 0.5": "size 0.5 feet", "grid --size 1": "size 1 foot", "voxelize --size 1": "in feet", "info": "Unit        foot",
			"render --size 2 --image 8x8 -o a.png": "size 2 feet", "transform --scale 0.3048 then grid --size 2": "size 2 metres",
		} {
			command, rest, _ := strings.Cut(line, " ")
			if got := voxcast(t, command+" "+path+" "+rest); !strings.Contains(got.stdout, want) {
				t.Errorf("%s of %s gives %+v, want %q", line, path, got, want)
			}
		}
		voxcast(t, "grid --size 1 --json", path).printed(t, map[string]any{"unit": "foot"})
	}
}

func TestMixedUnitsAndDegreesAreNoticedInEveryFormat(t *testing.T) {
	inFolder(t)
	writeLAS(t, "mixed.las", 600_000, geom.Georeference{GeoKeys: []uint16{1, 1, 0, 2, 3072, 0, 1, 2992, 4096, 0, 1, 5703}})
	check(os.WriteFile("mixed.csv", []byte("x_ft,y_ft,z_m\n1,2,3\n"), 0o600))
	check(os.WriteFile("degrees.csv", []byte("lon,lat,height\n1,2,3\n2,3,3\n"), 0o600))
	for path, want := range map[string]string{"mixed.las": "transform --scale 1,1,3.280839895", "mixed.csv": "in feet but z in metres", "degrees.csv": "is in degrees"} {
		voxcast(t, "downsample --size 1", path).noted(t, want)
		voxcast(t, "convert --json -o same.npz", path).succeeded(t)
		voxcast(t, "grid same.npz --size 1").noted(t, want)
	}
	voxcast(t, "transform mixed.las --scale 1,1,3.280839895 --json -o even.las").succeeded(t)
	if got := voxcast(t, "grid even.las --size 1"); got.status != 0 || got.stderr != "" {
		t.Errorf("after the advice, grid gives %+v", got)
	}
}
