package format_test

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// lasRecords returns the point records of an uncompressed file.
func lasRecords(content string) string {
	header, order := []byte(content), binary.LittleEndian
	count := uint64(order.Uint32(header[107:]))
	if header[25] == 4 {
		count = order.Uint64(header[247:])
	}
	return content[order.Uint32(header[96:]):][:count*uint64(order.Uint16(header[105:]))]
}

func throughLAS(t *testing.T, cloud *geom.Cloud) geom.Cloud {
	t.Helper()
	return cloudOf(t, written(t, "scan.las", cloud))
}

func TestLASSamplesAreWrittenBackRecordForRecord(t *testing.T) {
	for _, s := range samples(t, "las") {
		t.Run(s.Path, func(t *testing.T) {
			source := contentOf(t, sharedtest.Path(t, "data/"+s.Path))
			cloud := cloudOf(t, source)
			again := written(t, "scan.las", &cloud)
			equal(t, lasRecords(again) == lasRecords(source), true)
			if s.Points > 0 {
				equal(t, cloudOf(t, again), cloud)
			}
		})
	}
}

func TestLASKeepsTheCoordinateSystem(t *testing.T) {
	lattice := geom.Georeference{Scale: geom.Vec3{0.5, 0.25, 1}, Offset: geom.Vec3{10, 20, 30}}
	keys, text, long := lattice, lattice, lattice
	keys.GeoKeys, keys.GeoDoubles, keys.GeoASCII = []uint16{1, 1, 0, 1, 3072, 0, 1, 2154}, []float64{0.3048}, "Lambert|\x00"
	text.WKT, text.AdjustedGPSTime = `LOCAL_CS["site"]`, true
	long.WKT = `LOCAL_CS["` + strings.Repeat("x", 70_000) + `"]`
	for reference, encoding := range map[*geom.Georeference]byte{&lattice: 0, &keys: 0, &text: 17, &long: 16} {
		cloud := geom.NewCloud([]float64{1, 2, 3})
		cloud.Georeference = reference
		content := written(t, "scan.las", cloud)
		equal(t, cloudOf(t, content).Georeference, reference)
		equal(t, content[6], encoding)
	}
}

func TestLASChoosesAScaleThatHoldsTheCoordinates(t *testing.T) {
	for name, c := range map[string]struct {
		x         []float64
		tolerance float64
		losses    int
	}{
		"millimetres on a map": {[]float64{5000000.005, 5000123.457, 4999000.001}, 1e-9, 0},
		"float32":              {[]float64{float64(float32(0.1)), float64(float32(-1.7)), 3}, 0, 0},
		"one point":            {[]float64{math.Pi * 1e6}, 0, 0},
		"wide and whole":       {[]float64{-2e9, 2e9 + 1}, 0, 0},
		"arbitrary":            {[]float64{math.Pi, math.E, 100}, 100.0 / (1 << 32), 1},
	} {
		t.Run(name, func(t *testing.T) {
			var xyz []float64
			for _, x := range c.x {
				xyz = append(xyz, x, 0, -x)
			}
			cloud := geom.NewCloud(xyz)
			cloud.Georeference = &geom.Georeference{Scale: geom.Vec3{7, 7, 7}} // As if the points had moved since.
			for i, got := range throughLAS(t, cloud).Points.Data.([]float64) {
				if !(math.Abs(got-xyz[i]) <= c.tolerance) {
					t.Errorf("%v came back as %v", xyz[i], got)
				}
			}
			equal(t, len(format.Losses("scan.las", cloud)), 0) // What rounding takes lies far below the source's scale.
			cloud.Georeference = nil
			equal(t, len(format.Losses("scan.las", cloud)), c.losses)
		})
	}
}

func TestLASPutsAttributesInFieldsOrExtraBytes(t *testing.T) {
	cloud := geom.NewCloud([]float32{1, 2, 3, float32(math.NaN()), 0, 0, 4, 5, 6})
	cloud.Colors = []float32{1, 0.2, 0, 0, 0, 0, 0, 1.0 / 65535, 1}
	cloud.Attributes = []geom.NamedArray{
		named("Classification", []float32{2, 0, 200}, 3), named("intensity", []float32{0.5, 0, 1}, 3),
		named("user_data", []int8{-1, 0, 1}, 3), named("normals", []float32{0, 0, 1, 0, 0, 0, 1, 0, 0}, 3, 3),
		named("id", []uint64{math.MaxUint64, 0, 1}, 3), named("kept", []bool{true, false, false}, 3),
		named("features", []int16{1, 2, 3, 4, 0, 0, 0, 0, 5, 6, 7, 8}, 3, 4),
	}
	content := written(t, "scan.las", cloud)
	got := cloudOf(t, content)
	equal(t, content[104], 7) // Older point formats stop at class 31.
	equal(t, content[179:227], pack([]float64{4, 1, 5, 2, 6, 3}))
	equal(t, got.Points.Data.([]float64), []float64{1, 2, 3, 4, 5, 6})
	equal(t, got.Colors, []float32{1, 0.2, 0, 0, 1.0 / 65535, 1})
	for name, want := range map[string]any{
		"classification": []uint8{2, 200}, "extra_intensity": []float32{0.5, 1}, "extra_user_data": []int8{-1, 1},
		"normals": []float32{0, 0, 1, 1, 0, 0}, "id": []uint64{math.MaxUint64, 1}, "kept": []uint8{1, 0},
		"features": []int16{1, 2, 3, 4, 5, 6, 7, 8}, "return_number": []uint8{1, 1},
	} {
		equal(t, attribute(t, got, name), want)
	}
}

func TestLASRefusesWhatItCannotHold(t *testing.T) {
	with := func(attribute geom.NamedArray) *geom.Cloud {
		return &geom.Cloud{Points: geom.NewArray([]float32{1, 2, 3}, 1, 3), Attributes: []geom.NamedArray{attribute}}
	}
	for cause, cloud := range map[string]*geom.Cloud{
		"y runs from 0.125 to 1e+30": geom.NewCloud([]float64{0, 0.125, 0, 0, 1e30, 0}),
		"3 coordinates, not 2":       {Points: geom.NewArray([]float32{1, 2}, 1, 2)},
		"longer than LAS's 32 bytes": with(named(strings.Repeat("n", 33), []uint8{1}, 1)),
		"more than LAS's 65535":      with(named("wide", make([]float64, 9000), 1, 9000)),
	} {
		path := filepath.Join(t.TempDir(), "scan.las")
		wantError(t, format.Write(t.Context(), path, cloud), path, cause)
	}
}

func TestLASKnowsOtherProgramsNames(t *testing.T) {
	got := throughLAS(t, pointWith(named("scalar_Classification", []float32{6}, 1), named("PtSrcId", []int32{7}, 1), named("Scan Angle Rank", []float64{-8}, 1)))
	equal[any](t, attribute(t, got, "classification"), []uint8{6})
	equal[any](t, attribute(t, got, "point_source_id"), []uint16{7})
	equal[any](t, attribute(t, got, "scan_angle_rank"), []int8{-8})
}

func TestLASRoundsComputedCoordinatesToTheSourcesScale(t *testing.T) {
	for shift, offset := range map[float64]float64{0: 1000, 1 << 40: 1<<40 + 2} {
		cloud := geom.NewCloud([]float64{shift + 1.3, 0, 0.1, shift + 2.45, 0, 0})
		cloud.Georeference = &geom.Georeference{Scale: geom.Vec3{0.25, 0.25, 0.25}, Offset: geom.Vec3{1000, 0, 0}, Computed: true}
		got := throughLAS(t, cloud)
		equal(t, got.Points.Data.([]float64), []float64{shift + 1.25, 0, 0, shift + 2.5, 0, 0})
		equal(t, got.Georeference, &geom.Georeference{Scale: cloud.Georeference.Scale, Offset: geom.Vec3{offset, 0, 0}})
		equal(t, format.Losses("a.las", cloud), nil)
	}
}

func marked(a geom.NamedArray, mark float64) geom.NamedArray {
	a.NoData = &mark
	return a
}

func TestLASKeepsNoDataMarks(t *testing.T) {
	kept := []geom.NamedArray{
		marked(named("a", []int16{1}, 1), -9999), marked(named("b", []uint64{1}, 1), math.MaxUint64), marked(named("c", []int64{1}, 1), math.MaxInt64),
		marked(named("d", []float32{1, 2}, 1, 2), math.NaN()), marked(named("normals", []float64{0, 0, 1}, 1, 3), -2),
	}
	got := throughLAS(t, pointWith(kept...)).Attributes
	equal(t, got[len(got)-len(kept):], kept)
	equal(t, format.Losses("a.las", pointWith(kept...)), nil)
	equal(t, format.Losses("a.las", pointWith(marked(named("intensity", []uint16{1}, 1), 0), marked(named("e", []uint8{1}, 1), -1))),
		[]string{`the no-data mark of "intensity" (0)`, `the no-data mark of "e" (-1)`})
}

func TestLASMarksAreDecodedLikeTheirValues(t *testing.T) {
	describe := func(name string, dataType, options uint8, mark any) string {
		return padded(padded(padded(pack(uint16(0), dataType, options)+name, 40)+pack(mark), 112)+pack([3]float64{0.01}, 5.0), 192)
	}
	got := cloudOf(t, lasFile{
		minor: 4, pointFormat: 6, extraBytes: describe("height", 4, 0x19, int64(-32768)) + describe("range", 9, 1, 0.1) + describe("plain", 1, 0, uint64(3)),
		points: []string{lasPoint(6, [3]int32{}, [3]uint16{}) + pack(int16(-32768), float32(0.1), uint8(3))},
	}.String()).Attributes
	got = got[len(got)-3:]
	equal(t, got[0].NoData, &got[0].Data.([]float64)[0])
	equal(t, got[1].NoData, new(float64(float32(0.1))))
	equal(t, got[2].NoData, nil)
}

func TestTilesWhoseStepsCoincideKeepTheirScale(t *testing.T) {
	t.Chdir(t.TempDir())
	tile := func(path string, offset float64) string {
		xyz := []float64{}
		for step := range 100 {
			xyz = append(xyz, float64(float64(step*7)*0.01)+offset, 0, 0)
		}
		return writeTile(t, path, xyz, &geom.Georeference{Scale: geom.Vec3{0.01, 0.01, 0.01}, Offset: geom.Vec3{offset, 0, 0}})
	}
	want, tiles := joinTiles(t, tile("a.las", 1000.005), tile("b.las", 1733.335))
	content, written := streamed(t, "joined.las", tiles)
	got := cloudOf(t, content)
	equal(t, written, format.Written{Points: 200})
	equal(t, got.Georeference, &geom.Georeference{Scale: geom.Vec3{0.01, 0.01, 0.01}, Offset: geom.Vec3{1000.005, 0, 0}})
	for i := range want.Len() {
		near(t, "a point", got.Point(i), new(want.Point(i)), 1e-15)
	}
	apart, _ := joinTiles(t, "a.las", tile("c.las", 1733.337))
	equal(t, apart.Georeference.Computed, false)
}
