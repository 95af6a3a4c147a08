package format_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var streamedNames = []string{"a.las", "a.laz", "a.copc.laz", "a.ply", "a.pcd", "a.npz", "a.npy", "a.csv", "a.xyz", "a.obj"}

// cutCloud is a source that does not know its length. It starts with an empty piece.
type cutCloud struct {
	cloud  *geom.Cloud
	size   int
	passes int
	// failure, if set, follows the last piece.
	failure error
}

func (c *cutCloud) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		c.passes++
		more := yield(record.Cut(c.cloud, 0, 0), nil)
		for row := 0; more && row < c.cloud.Len(); row += c.size {
			piece := record.Cut(c.cloud, row, min(c.cloud.Len(), row+c.size))
			piece.Georeference, piece.RowSplits = nil, nil
			more = yield(piece, nil)
		}
		if more && c.failure != nil {
			yield(nil, c.failure)
		}
	}
}

type countedCloud struct {
	geom.Source
	count int
}

func (c countedCloud) Len() int { return c.count }

// encodingCloud makes its own records, as a cloud on a device does. It has no pieces to give.
type encodingCloud struct{ opaque.Handle[encoder] }

func (*encodingCloud) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) { yield(nil, errors.New("the pieces were asked for")) }
}

type encoder struct{ source geom.Source }

func (e *encoder) Records(ctx context.Context, plan func(*geom.Cloud) (*record.Layout, error), use func([]byte) error) error {
	return record.Records(ctx, e.source, plan, use)
}

func streamed(t testing.TB, name string, src geom.Source) (string, format.Written) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	written, err := format.WriteCloud(t.Context(), path, src)
	check(t, err)
	wantFiles(t, filepath.Dir(path), 1)
	return contentOf(t, path), written
}

func wantFiles(t testing.TB, folder string, count int) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	check(t, err)
	equal(t, len(entries), count)
}

// scannedCloud is like one from a LAS file.
func scannedCloud(n int) *geom.Cloud {
	random := rand.New(rand.NewPCG(1, 2))
	reference := inZone(2154, 0.01)
	xyz, colors, intensity, returns, classes, ids := make([]float64, 3*n), make([]float32, 3*n), make([]uint16, n), make([]uint8, n), make([]uint8, n), make([]int64, n)
	for i := range xyz {
		xyz[i], colors[i] = float64(float64(random.IntN(200_000)-100_000)*0.01)+reference.Offset[i%3], float32(random.IntN(256))/255
	}
	for i := range n {
		intensity[i], returns[i], classes[i], ids[i] = uint16(random.IntN(4096)), uint8(random.IntN(8)), uint8(random.IntN(32)), int64(i)
	}
	reference.EightBitColor = true
	return &geom.Cloud{Points: geom.NewArray(xyz, n, 3), Colors: colors, Georeference: reference, Attributes: []geom.NamedArray{
		named("intensity", intensity, n), named("return_number", returns, n), named("classification", classes, n), named("id", ids, n),
	}}
}

func TestACloudThatFitsItsFirstPointsIsReadOnce(t *testing.T) {
	for _, n := range []int{0, 1, 9000} {
		cloud := scannedCloud(n)
		for _, name := range streamedNames {
			want, pieces := written(t, name, cloud), &cutCloud{cloud: cloud, size: 1234}
			for _, src := range []geom.Source{pieces, countedCloud{pieces, n}, &encodingCloud{opaque.Wrap(&encoder{pieces})}} {
				pieces.passes = 0
				got, report := streamed(t, name, src)
				if got != want || pieces.passes != 1 {
					t.Errorf("%s of %d points from a %T took %d passes; the same bytes: %v", name, n, src, pieces.passes, got == want)
				}
				equal(t, report, format.Written{Points: n, Warnings: report.Warnings, Lost: format.Losses(name, cloud)})
			}
		}
	}
}

func TestALateValueGivesTheFileOfAnEarlyOne(t *testing.T) {
	const n = 5000
	for name, change := range map[string]func(c *geom.Cloud, row int){
		"a high class":     func(c *geom.Cloud, row int) { c.Attributes[2].Data.([]uint8)[row] = 200 },
		"a large id":       func(c *geom.Cloud, row int) { c.Attributes[3].Data.([]int64)[row] = 1 << 40 },
		"a huge id":        func(c *geom.Cloud, row int) { c.Attributes[3].Data.([]int64)[row] = math.MaxInt64 },
		"16-bit colour":    func(c *geom.Cloud, row int) { c.Colors[3*row] = 300.0 / 65535 },
		"float colour":     func(c *geom.Cloud, row int) { c.Colors[3*row], c.Georeference = 0.1234567, nil },
		"one dim colour":   func(c *geom.Cloud, row int) { clear(c.Colors); c.Colors[3*row+2] = 1.0 / 255 },
		"one dimmer one":   func(c *geom.Cloud, row int) { clear(c.Colors); c.Colors[3*row+1] = 1.0 / 65535 },
		"a finer step":     func(c *geom.Cloud, row int) { c.Points.Data.([]float64)[3*row+1] = 1.0 / 3 },
		"no number at all": func(c *geom.Cloud, row int) { c.Points.Data.([]float64)[3*row] = math.NaN() },
	} {
		t.Run(name, func(t *testing.T) {
			early, late := scannedCloud(n), scannedCloud(n)
			change(early, 0)
			change(late, n-1)
			for _, name := range []string{"a.las", "a.laz", "a.ply", "a.pcd"} {
				content, report := streamed(t, name, &cutCloud{cloud: late, size: 700})
				equal(t, content == written(t, name, late), true)
				equal(t, report.Lost, format.Losses(name, early))
				got, like := cloudOf(t, content), cloudOf(t, written(t, name, early))
				equal(t, record.Make(&got, 0), record.Make(&like, 0))
				equal(t, report.Points, got.Len())
				if name != "a.las" && name != "a.laz" {
					equal(t, slices.Equal(got.Colors, late.Colors), true)
				}
			}
		})
	}
}

func TestLASHeaderStatesThePointsOfManyBlocks(t *testing.T) {
	cloud := scannedCloud(300_000)
	content, _ := streamed(t, "a.las", cloud)
	var byReturn [16]uint64
	for _, number := range cloud.Attributes[1].Data.([]uint8) {
		byReturn[number]++
	}
	box, _ := cloud.Bounds()
	equal(t, content[179:227], pack([]float64{box.Max[0], box.Min[0], box.Max[1], box.Min[1], box.Max[2], box.Min[2]}))
	equal(t, content[247:375], pack(uint64(cloud.Len()), byReturn[1:]))
	equal(t, binary.LittleEndian.Uint32([]byte(content[107:111])), uint32(cloud.Len()))

	again, _ := streamed(t, "a.las", open(t, save(t, content)))
	equal(t, again == content, true)
	archive, _ := streamed(t, "a.npz", &cutCloud{cloud: cloud, size: 70_000})
	again, _ = streamed(t, "a.las", open(t, save(t, archive)))
	equal(t, again == content, true)
}

func TestFilesAndTilesAreWrittenLikeTheirClouds(t *testing.T) {
	cloud, plain := scannedCloud(3000), scannedCloud(500)
	plain.Colors = nil
	var paths []string
	for _, name := range []string{"a.las", "a.ply", "a.pcd", "a.npz", "a.csv"} {
		paths = append(paths, saveAs(t, name, written(t, name, cloud)))
	}
	sources := []geom.Source{}
	for _, path := range paths {
		sources = append(sources, open(t, path))
	}
	plainPath := save(t, written(t, "a.las", plain))
	for _, joined := range [][]string{{plainPath, plainPath}, {plainPath, paths[0]}, paths[:4]} {
		_, tiles := joinTiles(t, joined...)
		sources = append(sources, tiles)
	}
	for i, src := range sources {
		whole, err := geom.Collect(t.Context(), src)
		check(t, err)
		for _, name := range streamedNames[:5] {
			if got, _ := streamed(t, name, src); got != written(t, name, whole) {
				t.Errorf("%s of source %d differs from that of its cloud", name, i)
			}
		}
	}
}

// changingCloud gives another cloud at each pass.
type changingCloud struct{ passes [][]*geom.Cloud }

func (c *changingCloud) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		pieces := c.passes[0]
		c.passes = c.passes[min(1, len(c.passes)-1):]
		for _, piece := range pieces {
			if !yield(piece, nil) {
				return
			}
		}
	}
}

func TestABadSourceLeavesNoFile(t *testing.T) {
	folder, failure := t.TempDir(), errors.New("scan.e57: it broke")
	for _, name := range streamedNames {
		_, err := format.WriteCloud(t.Context(), filepath.Join(folder, name), &cutCloud{cloud: scannedCloud(10), size: 4, failure: failure})
		equal(t, fmt.Sprint(err), failure.Error())
	}
	small, large := pointWith(named("id", []int64{1}, 1)), pointWith(named("id", []int64{1 << 40}, 1))
	for _, c := range []struct {
		name, cause string
		src         geom.Source
	}{
		{"a.npz", "not those that were counted", countedCloud{scannedCloud(10), 9}},
		{"a.npz", "not those that were counted", countedCloud{scannedCloud(10), 11}},
		{"a.ply", "not those that were counted", &changingCloud{[][]*geom.Cloud{{small, large}, {small}, {large}}}},
		{"a.ply", "not those that were counted", &changingCloud{[][]*geom.Cloud{{small, large}, {pointWith()}}}},
		{"a.stl", "only triangles", &cutCloud{cloud: small, size: 1}},
		{"a.e57", "the extension picks", small},
		{"a.ply", "is nil", nil},
		{"a.ply", "is nil", (*format.File)(nil)},
	} {
		path := filepath.Join(folder, c.name)
		_, err := format.WriteCloud(t.Context(), path, c.src)
		wantError(t, err, path, c.cause)
	}
	_, err := format.WriteCloud(t.Context(), filepath.Join(folder, "a.ply"), &changingCloud{[][]*geom.Cloud{{small, pointWith(named("id", []int8{1}, 1))}}})
	equal(t, fmt.Sprint(err), "the pieces of a cloud differ in their types, colours or attributes")
	wantFiles(t, folder, 0)
}

func BenchmarkWrite(b *testing.B) {
	const n = 10_000_000
	cloud := scannedCloud(n)
	cloud.Colors, cloud.Attributes = nil, cloud.Attributes[:3]
	stored := filepath.Join(b.TempDir(), "stored.las")
	check(b, format.Write(b.Context(), stored, cloud))
	run := func(name string, write func(path string) error) {
		b.Run(name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), name)
			for b.Loop() {
				check(b, write(path))
				b.StopTimer()
				check(b, os.Remove(path))
				b.StartTimer()
			}
			b.ReportMetric(n/1e6*float64(b.N)/b.Elapsed().Seconds(), "Mpoints/s")
		})
	}
	for _, extension := range []string{".las", ".ply", ".npz"} {
		run("cloud"+extension, func(path string) error { return format.Write(b.Context(), path, cloud) })
		run("file"+extension, func(path string) error {
			_, err := format.WriteCloud(b.Context(), path, open(b, stored))
			return err
		})
	}
	voxels := &geom.Voxels{Size: 1, Index: slices.Repeat([]int32{1, 2, 3}, n), Counts: slices.Repeat([]uint32{1}, n)}
	run("grid.npz", func(path string) error { return format.Write(b.Context(), path, voxels) })
}
