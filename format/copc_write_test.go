package format_test

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/copc"
	"github.com/voxcast/voxcast/geom"
)

// sortedRecords returns those of a source as LAS.
func sortedRecords(t *testing.T, src geom.Source) (all []string) {
	t.Helper()
	content, _ := streamed(t, "a.las", src)
	for record := range slices.Chunk([]byte(lasRecords(content)), int(binary.LittleEndian.Uint16([]byte(content[105:])))) {
		all = append(all, string(record))
	}
	slices.Sort(all)
	return all
}

func TestCOPCHoldsTheSameRecordsInNodesThatAreSortedByTime(t *testing.T) {
	const n = 150_000
	cloud, times := scannedCloud(n), make([]float64, n)
	for i := range times {
		times[i] = float64(i*7919%1000) - 400
	}
	cloud.Attributes[2].Data.([]uint8)[n-1] = 200 // LAS too needs a newer point format for this class.
	cloud.Attributes = append(cloud.Attributes, named("gps_time", times, n))
	content := written(t, "a.copc.laz", cloud)
	equal(t, slices.Equal(sortedRecords(t, open(t, save(t, content))), sortedRecords(t, cloud)), true)

	var info copc.Info
	equal(t, content[377:397], padded("copc", 16)+pack(uint16(1), uint16(160)))
	check(t, binary.Read(strings.NewReader(content[429:]), binary.LittleEndian, &info))
	equal(t, [2]float64{info.MinTime, info.MaxTime}, [2]float64{-400, 599})
	entries := make([]copc.Entry, info.RootBytes/copc.EntryBytes)
	check(t, binary.Read(strings.NewReader(content[info.RootAt:]), binary.LittleEndian, entries))
	equal(t, len(entries), 9)

	slices.SortFunc(entries, func(a, b copc.Entry) int { return int(a.At) - int(b.At) })
	got, row := cloudOf(t, content), 0
	times = attribute(t, got, "gps_time").([]float64)
	for _, entry := range entries {
		equal(t, slices.IsSorted(times[row:][:entry.Points]), true)
		for cube, end := info.Cube(entry.Key), row+int(entry.Points); row < end; row++ {
			if p := got.Point(row); cube.Union(geom.Box{Min: p, Max: p}) != cube {
				t.Fatalf("%v is outside its node %v", p, entry.Key)
			}
		}
	}
	equal(t, row, n)

	again, _ := streamed(t, "b.copc.laz", open(t, save(t, content)))
	equal(t, strings.Count(again, "copc\x00"), 2)
	plain, _ := streamed(t, "b.laz", open(t, save(t, content)))
	equal(t, strings.Contains(plain, "copc\x00"), false)
}

func TestCOPCCarriesOverTheFieldsOfOlderPointFormats(t *testing.T) {
	cloud := lineOfPoints(3)
	cloud.Attributes = []geom.NamedArray{
		named("scan_angle_rank", []int8{-128, 1, 90}, 3), named("classification", []uint8{2, 12, 31}, 3), named("classification_flags", []uint8{1, 2, 4}, 3),
	}
	old := cloudOf(t, written(t, "a.las", cloud))
	content, report := streamed(t, "a.copc.laz", &old)
	equal(t, content[104:107], pack(uint8(0x86), uint16(30)))
	equal(t, report.Lost, []string{})
	got := cloudOf(t, content)
	equal[any](t, attribute(t, got, "scan_angle"), []int16{-21333, 167, 15000})
	equal[any](t, attribute(t, got, "classification"), []uint8{2, 12, 31})
	equal[any](t, attribute(t, got, "classification_flags"), []uint8{1, 10, 4})
}

func TestCOPCNamesWhatItCannotHold(t *testing.T) {
	waveforms, _ := lazFixture(t, 9)
	shifted := lineOfPoints(1)
	shifted.Georeference = &geom.Georeference{AdjustedGPSTime: true, LAS: geom.LASMetadata{TimeShift: 4e8}}
	for lost, cloud := range map[string]*geom.Cloud{
		"the waveforms as such":      new(cloudOf(t, waveforms)),
		"the shift of the GPS times": shifted,
		"not finite":                 geom.NewCloud([]float64{1, 2, 3, math.NaN(), 0, 0}),
	} {
		content, report := streamed(t, "a.copc.laz", cloud)
		equal(t, content[377:381], "copc")
		if !strings.Contains(strings.Join(report.Lost, ";"), lost) {
			t.Errorf("got %q, want %q", report.Lost, lost)
		}
	}
}

func TestAValueThatNoScaleHoldsIsRefused(t *testing.T) {
	cloud := scannedCloud(9000)
	cloud.Points.Data.([]float64)[3*8999] = 1e12 + 1.0/3
	for _, name := range []string{"a.las", "a.laz", "a.copc.laz"} {
		path := filepath.Join(t.TempDir(), name)
		err := format.Write(t.Context(), path, cloud)
		wantError(t, err, path, "32-bit integers would round")
		wantError(t, err, path, "remove stray points, or write .ply")
		equal(t, strings.Contains(err.Error(), "\n"), false)
		wantFiles(t, filepath.Dir(path), 0)
	}
}
