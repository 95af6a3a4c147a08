package format_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/format"
)

func TestFilesThatHoldNoScan(t *testing.T) {
	wantRefusals(t, map[string]string{
		"the file is empty":        "",
		"not a PLY, PCD, LAS":      "<html>\n<body>Not found",
		"gzip":                     "\x1f\x8b\x08\x00",
		"its name ends in none of": "1 2 3\n",
		"a TIFF cannot be read":    "II*\x00\x08\x00\x00\x00",
		"Git LFS pointer":          "version https://git-lfs.github.com/spec/v1\n",
	})
	folder := t.TempDir()
	_, err := load(t, folder)
	wantError(t, err, folder, "this is a folder")

	missing := filepath.Join(folder, "missing.ply")
	_, err = load(t, missing)
	wantError(t, err, missing, "does not exist")
	equal(t, errors.Is(err, fs.ErrNotExist), true)
}

// TestTruncationIsNeverAShorterCloud reads only the points, which must notice a cut in whatever follows them.
func TestTruncationIsNeverAShorterCloud(t *testing.T) {
	files := append(awkwardPCDs(), lasWithExtraBytes(false), lasWithExtraBytes(true), twoPoints, meshArchive(0, 1, 1))
	for _, encoding := range plyEncodings {
		files = append(files, awkwardPLY(encoding))
	}
	for _, whole := range files {
		for length := range len(strings.TrimSuffix(whole, "\n")) {
			path := save(t, whole[:length])
			file, err := format.Open(t.Context(), path, format.Options{})
			if err == nil {
				_, err = file.Cloud(t.Context())
				check(t, file.Close())
			}
			wantError(t, err, path, "")
		}
	}
}

// countingFiles holds, in each way of storing points, n points whose coordinates count up from 0.
func countingFiles(n int) map[string]string {
	xyz, planes := make([]float32, 3*n), make([]float32, 3*n)
	var lines strings.Builder
	las := lasFile{minor: 2, pointFormat: 3}
	for i := range n {
		for axis := range 3 {
			xyz[3*i+axis], planes[axis*n+i] = float32(3*i+axis), float32(3*i+axis)
		}
		fmt.Fprintf(&lines, "%d.0 %d.0 %d.0\n", 3*i, 3*i+1, 3*i+2)
		las.points = append(las.points, lasPoint(3, [3]int32{2: int32(4 * (3*i + 3))}, [3]uint16{256}))
	}
	vertices, pcd := fmt.Sprintf("element vertex %d\n", n)+floatXYZ, fmt.Sprintf("FIELDS x y z\nPOINTS %d\n", n)
	array := npy("<f4", fmt.Sprint(n, ", 3"), pack(xyz))
	return map[string]string{
		"text.xyz":       lines.String(),
		"text.csv":       countingCSV(n),
		"PLY ascii":      plyFile("ascii", vertices) + lines.String(),
		"PLY binary":     plyFile("binary_little_endian", vertices, row{xyz}),
		"PLY big-endian": plyFile("binary_big_endian", vertices, row{xyz}),
		"PCD ascii":      pcd + "DATA ascii\n" + lines.String(),
		"PCD compressed": compressedPCD(pcd, literalLZF(pack(planes)), 12*n),
		"LAS":            las.String(),
		"npy":            array,
		"npy Fortran":    fortran(npy("<f4", fmt.Sprint(n, ", 3"), pack(planes))),
		"npz compressed": npz(zip.Deflate, "points", array),
	}
}

func TestLargeFilesComeInPiecesAgainAndAgain(t *testing.T) {
	const n = 200_001
	for name, content := range countingFiles(n) {
		t.Run(name, func(t *testing.T) {
			file := open(t, saveAs(t, name, content))
			for piece, err := range file.Pieces(t.Context()) {
				check(t, err)
				equal(t, piece.Len() > 0 && piece.Len() < n/2, true)
				break
			}
			var readers sync.WaitGroup
			for range 2 {
				readers.Go(func() {
					cloud, err := file.Cloud(t.Context())
					if err != nil || cloud.Len() != n {
						t.Errorf("reading %d points: %v", n, err)
						return
					}
					for i := range n {
						if z := cloud.Point(i)[2]; z != float64(3*i+2) {
							t.Errorf("point %d has z = %v", i, z)
							return
						}
					}
				})
			}
			readers.Wait()

			var err error
			if allocations := testing.AllocsPerRun(1, func() { _, err = file.Cloud(t.Context()) }); allocations > n/100 {
				t.Errorf("%v allocations for %d points", allocations, n)
			}
			check(t, err)

			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			_, err = file.Cloud(cancelled)
			equal(t, errors.Is(err, context.Canceled), true)
		})
	}
}

func TestTheFirstBadLineIsTheOneReported(t *testing.T) {
	lines := slices.Repeat([]string{"1 2 3\n"}, 100_000)
	lines[90_000], lines[99_000] = "1 2\n", "a b c\n"
	wantRefusals(t, map[string]string{"line 90004:": "FIELDS x y z\nPOINTS 100001\nDATA ascii\n" + strings.Join(lines, "") + "\n"})
}

func TestProgressRisesToTheEndOfEachStage(t *testing.T) {
	const n = 300_000
	for name, content := range countingFiles(n) {
		var last int64
		var ends []int64
		reports := 0
		file, err := format.Open(t.Context(), saveAs(t, name, content), format.Options{Progress: func(done, total int64) {
			if reports++; done <= last || done > total {
				t.Errorf("%s: %d of %d follows %d", name, done, total, last)
			}
			if last = done; done == total {
				last, ends = 0, append(ends, total)
			}
		}})
		check(t, err)
		_, err = file.Cloud(t.Context())
		check(t, errors.Join(err, file.Close()))
		if reports <= len(ends) || !slices.Contains(ends, n) || last != 0 {
			t.Errorf("%s: %d reports, and stages of %v", name, reports, ends)
		}
		if strings.HasPrefix(name, "text") {
			equal(t, ends, []int64{int64(len(content)), n})
		}
	}
}

func TestSkipAttributes(t *testing.T) {
	content := awkwardArchive(zip.Store)
	file, err := format.Open(t.Context(), save(t, content), format.Options{SkipAttributes: true})
	check(t, err)
	got, err := file.Cloud(t.Context())
	check(t, errors.Join(err, file.Close()))
	want := cloudOf(t, content)
	want.Attributes = nil
	equal(t, *got, want)
}

func BenchmarkRead(b *testing.B) {
	const n = 2_000_000
	for name, content := range countingFiles(n) {
		b.Run(name, func(b *testing.B) {
			path := saveAs(b, name, content)
			b.ReportAllocs()
			for b.Loop() {
				file, err := format.Open(b.Context(), path, format.Options{SkipAttributes: true})
				check(b, err)
				_, err = file.Cloud(b.Context())
				check(b, errors.Join(err, file.Close()))
			}
			b.ReportMetric(float64(b.N)*n/1e6/b.Elapsed().Seconds(), "Mpoints/s")
		})
	}
}

func TestOpenStopsInTheMiddleOfALongParse(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	reports := 0
	path := saveAs(t, "long.obj", strings.Repeat("v 0.125 0.25 0.5\n", 1<<20))
	_, err := format.Open(ctx, path, format.Options{Progress: func(_, _ int64) {
		reports++
		cancel()
	}})
	if !errors.Is(err, context.Canceled) || reports != 1 {
		t.Errorf("got %v after %d reports of progress, want a cancellation after the first", err, reports)
	}
}
