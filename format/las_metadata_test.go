package format_test

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// lasCounting gives a file of LAS 1.4 another count of points.
func lasCounting(count int, content string) string {
	return overwritten(overwritten(content, 107, uint32(0)), 247, uint64(count))
}

func lineOfPoints(count int) *geom.Cloud {
	var xyz []float64
	for i := range count {
		xyz = append(xyz, 500000+float64(i), 4000000, 10)
	}
	return geom.NewCloud(xyz)
}

func TestLASKeepsItsHeaderAndRecordsAlsoThroughAnArchive(t *testing.T) {
	want := geom.LASMetadata{
		SourceID: 77, ProjectID: [16]byte{1, 15: 2}, System: "ALS \xe9", Day: 200, Year: 2019, SyntheticReturns: true,
		Records: []geom.LASRecord{
			{User: "LASF_Spec", ID: 100, Description: "wave packet", Data: []byte("26 bytes of one descriptor")},
			{User: "maker", ID: 1}, {User: "maker", ID: 2, Data: []byte{0, 1}, Extended: true},
			{User: "LASF_Spec", ID: 65535, Data: []byte("waves"), Extended: true},
		},
	}
	cloud := lineOfPoints(2)
	cloud.Georeference = &geom.Georeference{LAS: want}
	cloud.Georeference.LAS.Records = append(slices.Clone(want.Records), geom.LASRecord{User: "copc", ID: 1, Data: make([]byte, 160)})
	content := written(t, "a.las", cloud)
	equal(t, content[4:9], pack(uint16(77), uint16(0b1010), uint8(1)))
	equal(t, content[90:94], pack(uint16(200), uint16(2019)))
	equal(t, content[binary.LittleEndian.Uint64([]byte(content[227:]))+60:], "waves")
	read := cloudOf(t, content)
	equal(t, read.Georeference.LAS, want)
	equal(t, written(t, "a.las", &rewritten(t, "a.npz", &read).Vertices), content)
	equal(t, format.Losses("a.las", &read), nil)
	equal(t, format.Losses("a.ply", &read), []string{"the file's source id (77)", "LAS's variable-length records"})

	read.Georeference = &geom.Georeference{LAS: geom.LASMetadata{SourceID: 78, Year: 2020, Records: want.Records[:1]}}
	joined, _ := joinTiles(t, save(t, content), save(t, written(t, "b.las", &read)))
	equal(t, joined.Georeference.LAS, geom.LASMetadata{System: "MERGE", Year: 2020, SyntheticReturns: true, Records: want.Records[:1]})
	equal(t, len(format.Losses("a.las", &joined)), 3)
}

func TestLAS15KeepsTheStartOfItsTimes(t *testing.T) {
	content := lasFile{minor: 5, pointFormat: 6, points: []string{lasPoint(6, [3]int32{1000, 0, 8}, [3]uint16{})}}.String()
	cloud := cloudOf(t, content)
	equal(t, cloud.Point(0), geom.Vec3{500001, 5000000, 1})
	equal(t, written(t, "a.las", &cloud)[25], 4)

	cloud = cloudOf(t, overwritten(overwritten(content, 6, uint16(0x41)), 391, uint16(1400)))
	equal(t, cloud.Georeference.LAS.TimeShift, 4e8)
	again := written(t, "a.las", &cloud)
	equal(t, []string{again[6:8], again[24:26], again[375:393]}, []string{pack(uint16(0x51)), "\x01\x05", pack(12.5, 12.5, uint16(1400))})
}

func TestLASPointsPastTheCountAreReadOrCounted(t *testing.T) {
	whole := written(t, "a.las", lineOfPoints(10))
	for _, c := range []struct {
		content, warning string
		points           int
	}{
		{whole, "", 10},
		{whole + strings.Repeat("\x00", 100), "", 10},
		{lasCounting(4, whole), "holds 10 points, but its header counts 4", 10},
		{lasCounting(0, whole), "holds 10 points, but its header counts 0", 10},
		{whole + strings.Repeat("junk", 15), "room for 3 more points than the 10", 10},
		{overwritten(whole, len(whole)-60, [20]byte{}), "far outside its header's bounds, such as 0,0,0", 10},
	} {
		file := open(t, save(t, c.content))
		if got := strings.Join(file.Warnings(), "\n"); file.Len() != c.points || !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
			t.Errorf("%d points and the warning %q; want %d and %q", file.Len(), got, c.points, c.warning)
		}
	}
}

// packedLAS has two heights of 16 bits and a missing one, a missing tree and a vector of a deprecated type.
func packedLAS() string {
	describe := func(name string, dataType, options uint8, mark any, description string) string {
		return padded(padded(padded(padded(pack(uint16(0), dataType, options)+name, 40)+pack(mark), 112)+pack([3]float64{0.01}, 5.0), 160)+description, 192)
	}
	file := lasFile{
		minor: 4, pointFormat: 6,
		extraBytes: describe("height", 4, 0x19, int64(-32768), "above the ground") + describe("tree", 5, 1, uint64(math.MaxUint32), "") + describe("lean", 19, 0, uint64(0), "east, north"),
	}
	for i, height := range []int16{-32768, 100, 201} {
		file.points = append(file.points, lasPoint(6, [3]int32{int32(i)}, [3]uint16{})+pack(height, []uint32{7, math.MaxUint32, 16777217}[i], [2]float32{1, 2}))
	}
	return file.String()
}

func TestExtraBytesKeepTheirScaleMarkAndDescription(t *testing.T) {
	cloud := cloudOf(t, packedLAS())
	again := written(t, "a.las", &cloud)
	equal(t, lasRecords(again), lasRecords(packedLAS()))
	equal(t, cloudOf(t, again).Attributes, cloud.Attributes)
	equal(t, written(t, "a.las", &rewritten(t, "a.npz", &cloud).Vertices), again)
	for at, want := range []string{"\x04\x19height", "\x05\x01tree", "\x09\x00lean__0", "\x09\x00lean__1"} {
		equal(t, again[375+54+192*at+2:][:len(want)], want)
	}

	heights := attribute(t, cloud, "height").([]float64)
	heights[1] += 0.004
	equal[any](t, attribute(t, throughLAS(t, &cloud), "height"), heights)
	cloud.Averaged = true
	equal(t, written(t, "a.las", &cloud), again)
}

func TestFormatsWithoutMarksHaveNaN(t *testing.T) {
	cloud, nan := cloudOf(t, packedLAS()), math.NaN()
	cloud.Attributes = append(cloud.Attributes,
		marked(named("small", []int8{1, -1, 3}, 3), -1), marked(named("wide", []uint64{1, 2, math.MaxUint64}, 3), math.MaxUint64))
	want := map[string][]float64{"height": {nan, 6, 201*0.01 + 5}, "tree": {7, nan, 16777217}, "small": {1, nan, 3}, "wide": {1, 2, nan}}
	for _, name := range []string{"a.npz", "a.ply", "a.pcd", "a.csv"} {
		var got geom.Cloud
		if name == "a.npz" {
			got.Attributes = arraysIn(t, written(t, name, &cloud))
		} else {
			got = rewritten(t, name, &cloud).Vertices
		}
		for key, values := range want {
			data := attribute(t, got, key)
			if singles, ok := data.([]float32); ok {
				data = []float64{float64(singles[0]), float64(singles[1]), float64(singles[2])}
			}
			equal[any](t, data, values)
		}
	}
	equal(t, rewritten(t, "a.npz", &cloud).Vertices.Attributes, cloud.Attributes)

	huge := pointWith(marked(named("id", []int64{1<<60 + 1}, 1), -1))
	equal(t, rewritten(t, "a.npz", huge).Vertices.Attributes, huge.Attributes)
	equal(t, format.Losses("a.pcd", huge), []string{`the no-data mark of "id" (-1)`})
}

func TestAnArrayThatOutgrewItsOldTypeStaysFloat(t *testing.T) {
	arrays := arraysIn(t, written(t, "a.npz", pointWith(marked(named("a", []uint8{1}, 1), 0))))
	arrays[1].Data = []float32{1.5}
	equal[any](t, attribute(t, rewritten(t, "a.npz", arrays).Vertices, "a"), []float32{1.5})
}

func TestTilesJoinSpellingsAndMarks(t *testing.T) {
	var paths []string
	for _, cloud := range []*geom.Cloud{
		pointWith(named("classification", []uint8{2}, 1), marked(named("tree", []int16{-1}, 1), -1)),
		pointWith(named("scalar_Classification", []float32{6}, 1), marked(named("tree", []int16{9}, 1), 9)),
		pointWith(named("Classification", []uint8{5}, 1)),
	} {
		paths = append(paths, save(t, written(t, "a.npz", cloud)))
	}
	joined, tiles := joinTiles(t, paths...)
	equal(t, joined.Attributes, []geom.NamedArray{named("classification", []float32{2, 6, 5}, 3), marked(named("tree", []int16{-1, -1, -1}, 3), -1)})
	equal(t, tiles.Warnings(), nil)
}

func TestOtherProgramsSpellingsFillFlagsColorsAndNormals(t *testing.T) {
	cloud := cloudOf(t, "ply\nformat ascii 1.0\nelement vertex 1\nproperty float "+
		strings.ReplaceAll("x y z scalar_Red scalar_Green scalar_Blue scalar_Nx scalar_Ny scalar_Nz Withheld Synthetic", " ", "\nproperty float ")+
		"\nend_header\n1 2 3 255 0 51 0 0 1 1 1\n")
	got := throughLAS(t, &cloud)
	equal(t, got.Colors, []float32{1, 0, 0.2})
	equal[any](t, attribute(t, got, "normals"), []float32{0, 0, 1})
	equal[any](t, attribute(t, got, "classification_flags"), []uint8{0b101})
}

func TestModernPointFormatsStateTheirSystemAsText(t *testing.T) {
	cloud := pointWith(named("classification", []uint8{64}, 1), named("scan_angle_rank", []int8{3}, 1))
	equal(t, written(t, "a.las", cloud)[104], 6)
	cloud.Georeference = &geom.Georeference{GeoKeys: []uint16{1, 1, 0, 1, 3072, 0, 1, 2154}}
	content := written(t, "a.las", cloud)
	equal(t, []byte{content[104], content[6]}, []byte{6, 16})
	equal(t, strings.HasPrefix(cloudOf(t, content).Georeference.WKT, `PROJCS["RGF93 v1 / Lambert-93",`), true)
}
