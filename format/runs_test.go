package format_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// throughRuns reads the arrays below end as a device does, and counts the points that came as records.
func throughRuns(t *testing.T, src geom.Source, end int) (cloud *geom.Cloud, asRecords int, err error) {
	t.Helper()
	reader := record.ReaderOf(src)
	schema, err := reader.Schema(t.Context())
	if err != nil {
		return nil, 0, err
	}
	cloud = record.Make(schema, reader.Len)
	arrays, row := record.Arrays(cloud), 0
	for run, err := range reader.Runs(t.Context(), end) {
		if err != nil {
			return nil, 0, err
		}
		if run.Piece != nil {
			for i, array := range record.Arrays(run.Piece)[:min(end, len(arrays))] {
				values := record.Bytes(array.Data)
				copy(record.Bytes(arrays[i].Data)[row*len(values)/run.Rows:], values)
			}
		} else {
			records := make([]byte, run.Rows*run.Layout.Stride)
			for _, part := range [][2]int{{len(records) / 2, len(records)}, {0, len(records) / 2}} {
				if _, err := run.Records.ReadAt(records[part[0]:part[1]], int64(part[0])); err != nil {
					return nil, 0, err
				}
			}
			run.Layout.Decode(arrays, row, records)
			asRecords += run.Rows
		}
		row += run.Rows
	}
	equal(t, row, reader.Len)
	return cloud, asRecords, nil
}

// wantRunsLikePieces returns how many points came as records when all arrays were asked for.
func wantRunsLikePieces(t *testing.T, src geom.Source) (asRecords int) {
	t.Helper()
	want, err := geom.Collect(t.Context(), src)
	check(t, err)
	arrays := record.Arrays(want)
	for _, end := range slices.Compact([]int{record.Colors, record.FirstAttribute, min(len(arrays), record.FirstAttribute+1), len(arrays)}) {
		var got *geom.Cloud
		got, asRecords, err = throughRuns(t, src, end)
		check(t, err)
		equal(t, record.Make(got, 0), record.Make(want, 0))
		for i, array := range record.Arrays(got)[:end] {
			if !bytes.Equal(record.Bytes(array.Data), record.Bytes(arrays[i].Data)) {
				t.Errorf("array %d of the first %d differs from that of the pieces", i, end)
			}
		}
	}
	return asRecords
}

func TestRunsOfSamplesEqualTheirPieces(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.Path, func(t *testing.T) {
			asRecords := wantRunsLikePieces(t, open(t, sharedtest.Path(t, "data/"+s.Path)))
			if folder := path.Dir(s.Path); folder == "las" || folder == "laz" {
				equal(t, asRecords, s.Points)
			}
		})
	}
}

func TestPlainRecordsComeAsRuns(t *testing.T) {
	const n = 100_001
	files := countingFiles(n)
	files["scan.bin"] = pack(slices.Repeat([]float32{1, 2, 3, 0.5}, n))
	files["LAZ"] = dimLAZ(t, n, false).String()
	files["PCD binary"] = written(t, "a.pcd", &geom.Cloud{Points: geom.NewArray(make([]float32, 3*n), n, 3), Colors: slices.Repeat([]float32{1, 0.2, 0}, n)})
	for name, content := range files {
		plain := slices.Contains([]string{"PLY binary", "PLY big-endian", "PCD binary", "LAS", "LAZ", "npy", "scan.bin"}, name)
		if asRecords := wantRunsLikePieces(t, open(t, saveAs(t, name, content))); plain != (asRecords == n) {
			t.Errorf("%s: %d of %d points came as records", name, asRecords, n)
		}
	}
	for _, content := range append(awkwardPCDs(), lasWithExtraBytes(true), awkwardPLY(plyEncodings[1]), awkwardPLY(plyEncodings[2]), npy(">f2", "2, 2", "abcdefgh")) {
		wantRunsLikePieces(t, open(t, save(t, content)))
	}
}

func TestNeighboursOfOneTypeShareASlot(t *testing.T) {
	for run, err := range record.ReaderOf(open(t, save(t, written(t, "a.ply", surveyedCloud())))).Runs(t.Context(), record.FirstAttribute+1) {
		check(t, err)
		equal(t, run.Layout.Slots, []record.Slot{
			{Array: record.Points, Count: 3, Column: record.Column{Type: record.Float64}},
			{Array: record.Colors, Count: 3, Column: record.Column{Type: record.Uint8, Offset: 24}, White: 255},
			{Array: record.FirstAttribute, Count: 3, Column: record.Column{Type: record.Float64, Offset: 27}},
		})
	}
}

func TestRunsOfTilesEqualTheirPieces(t *testing.T) {
	tile := func(name string, attributes ...geom.NamedArray) string {
		return saveAs(t, name, written(t, name, pointWith(attributes...)))
	}
	a, b := named("a", []int16{-3}, 1), named("b", []float32{0.1}, 1)
	both, turned, lacking := tile("a.ply", a, b), tile("a.pcd", named("b", []float64{0.1}, 1), named("a", []int32{9}, 1)), tile("a.ply", b)
	las, wide := tile("a.las", named("classification", []uint8{3}, 1), named("classification_flags", []uint8{1}, 1)), tile("a.ply", named("classification", []int32{900}, 1))
	for asRecords, paths := range [][]string{{las, wide}, {both, lacking}, {both, turned}, {las, las, las}} {
		tiles, err := format.OpenTiles(t.Context(), paths, format.Options{})
		check(t, err)
		equal(t, wantRunsLikePieces(t, tiles), asRecords)
		check(t, tiles.Close())
	}
}

func TestRunsReportDamage(t *testing.T) {
	mesh := written(t, "a.ply", &geom.Mesh{Vertices: *geom.NewCloud(make([]float32, 9)), Triangles: []uint32{0, 1, 2}})
	path := save(t, strings.TrimSuffix(mesh, "\x00"))
	_, _, err := throughRuns(t, open(t, path), record.FirstAttribute)
	wantError(t, err, path, "cut short")

	path = save(t, countingFiles(1000)["npy"])
	file := open(t, path)
	check(t, os.Truncate(path, 5000))
	_, _, err = throughRuns(t, file, record.FirstAttribute)
	wantError(t, err, path, "has changed")
	check(t, file.Close())
	_, _, err = throughRuns(t, file, record.FirstAttribute)
	equal(t, errors.Is(err, fs.ErrClosed), true)
}

func TestSchemaAndCoordinatesLeaveTheColorsUnread(t *testing.T) {
	const n = 50_000
	dim := lasFile{minor: 2, pointFormat: 2, points: slices.Repeat([]string{lasPoint(2, [3]int32{}, [3]uint16{9})}, n)}
	path := save(t, dim.String())
	file := open(t, path)
	schema, err := file.Schema(t.Context())
	check(t, err)
	equal(t, []any{schema.Len(), schema.HasColor(), len(schema.Attributes), schema.Georeference.EightBitColor}, []any{0, true, 10, false})
	for run, err := range record.ReaderOf(file).Runs(t.Context(), record.Colors) {
		check(t, err)
		equal(t, run.Rows, n)
	}
	// Had either read the colours, the file would remember them as 8-bit.
	opened, err := os.Stat(path)
	check(t, err)
	dim.points[n-1] = lasPoint(2, [3]int32{}, [3]uint16{256})
	check(t, errors.Join(os.WriteFile(path, []byte(dim.String()), 0o600), os.Chtimes(path, opened.ModTime(), opened.ModTime())))
	whole, err := file.Cloud(t.Context())
	check(t, err)
	equal(t, whole.Georeference.EightBitColor, false)
	for _, red := range []uint16{255, 256} {
		dim.points[n-1] = lasPoint(2, [3]int32{}, [3]uint16{2: red})
		equal(t, cloudOf(t, dim.String()).Georeference.EightBitColor, red == 255)
	}
}
