package cloud_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

const tileSide = 30

// writeRow saves tiles from west to east, with these extensions. A COPC one has enough points for several levels.
func writeRow(t *testing.T, extensions ...string) (paths []string) {
	for i, extension := range extensions {
		rows := 2000
		if extension == "copc.laz" {
			rows = 120_000
		}
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".", extension)))
		if err := format.Write(t.Context(), paths[i], survey(uint64(i), rows, mapOffset.Add(geom.Vec3{float64(i * tileSide)}))); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// watched is tiles, all their points, and the number of those that the last pass has read.
type watched struct {
	*format.Tiles
	whole *geom.Cloud
	read  int
}

func watch(t *testing.T, paths ...string) *watched {
	w := new(watched)
	w.Tiles = closeAtEnd(t, must(format.OpenTiles(t.Context(), paths, format.Options{Progress: func(done, _ int64) { w.read = int(done) }})))
	w.whole = must(geom.Collect(t.Context(), w.Tiles))
	return w
}

func filterOf(t *testing.T, dev *engine.Device, src geom.Source, options cloud.FilterOptions) (*geom.Cloud, error) {
	points := closeAtEnd(t, must(cloud.Stream(t.Context(), dev, src)))
	return closeAtEnd(t, must(cloud.Filter(t.Context(), points, options))).Read(t.Context())
}

// check requires the result of the whole, and returns how many points were read and how many kept.
func (w *watched) check(t *testing.T, dev *engine.Device, options cloud.FilterOptions) (read, kept int) {
	t.Helper()
	w.read = 0
	got := must(filterOf(t, dev, w.Tiles, options))
	requireSame(t, got, must(filterOf(t, cpu(t), w.whole, options)))
	return w.read, got.Len()
}

func between(west, east float64) cloud.FilterOptions {
	return cloud.FilterOptions{Where: fmt.Sprintf("x >= %f && x <= %f", mapOffset[0]+west, mapOffset[0]+east)}
}

// randomRegion has points of the cloud on its border.
func randomRegion(random *rand.Rand, whole *geom.Cloud, kind int) (options cloud.FilterOptions) {
	a := whole.Point(random.IntN(whole.Len()))
	bounds, _ := whole.Bounds()
	reach := bounds.Size()[1] / 4
	near := func() geom.Vec3 {
		return a.Add(geom.Vec3{random.Float64() - 0.5, random.Float64() - 0.5, 0.5}.Scale(reach))
	}
	switch b, c := near(), near(); kind % 4 {
	case 0:
		options.Box = new(geom.EmptyBox().Extend(a).Extend(b))
	case 1:
		options.Polygons = []geom.Polygon{{{{a[0], a[1]}, {b[0], b[1]}, {c[0], c[1]}}}}
	case 2:
		options.Where = fmt.Sprintf("!(x < %[1]f || x > %[2]f) && y >= %[3]f && intensity >= 0", a[0], a[0]+reach, a[1])
	case 3:
		options.Where = fmt.Sprintf("x == %v && y == %v || x == %v && x + y > z", a[0], a[1], bounds.Min[0])
	}
	options.Every = []int{0, 3, 7, 0}[kind%4]
	return options
}

func TestAFilterOfFilesReadsLessAndGivesTheResultOfTheWhole(t *testing.T) {
	paths := writeRow(t, "las", "copc.laz", "laz", "ply", "las")
	for name, paths := range map[string]func(*testing.T) []string{
		"tiles": func(*testing.T) []string { return paths },
		"COPC":  func(t *testing.T) []string { return []string{sharedtest.Path(t, "data/laz/lion_takanawa.copc.laz")} },
	} {
		t.Run(name, func(t *testing.T) {
			w := watch(t, paths(t)...)
			devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
				const regions = 4
				random, allRead, allKept := rand.New(rand.NewPCG(1, 2)), 0, 0
				for kind := range regions {
					read, kept := w.check(t, dev, randomRegion(random, w.whole, kind))
					allRead, allKept = allRead+read, allKept+kept
				}
				if allKept < 100 || allRead > regions*w.Len()*3/4 {
					t.Errorf("%d regions read %d points and kept %d; there are %d", regions, allRead, allKept, w.Len())
				}
			})
		})
	}
}

func TestTilesOutsideARegionAreNotOpenedAgain(t *testing.T) {
	paths := writeRow(t, "las", "laz", "las", "laz")
	w := watch(t, paths...)
	if err := errors.Join(os.Remove(paths[1]), os.Remove(paths[2])); err != nil {
		t.Fatal(err)
	}
	square := func(west float64) geom.Polygon {
		x, y := mapOffset[0]+west, mapOffset[1]
		return geom.Polygon{{{x, y}, {x + 9, y}, {x + 9, y + 9}, {x, y + 9}}}
	}
	if read, kept := w.check(t, cpu(t), cloud.FilterOptions{Polygons: []geom.Polygon{square(0), square(100)}}); read != 4000 || kept == 0 {
		t.Errorf("%d points were read, and %d kept", read, kept)
	}
	if read, _ := w.check(t, cpu(t), cloud.FilterOptions{Where: "z > 3"}); read != 0 {
		t.Errorf("%d points were read", read)
	}
}

func patch(t *testing.T, path string, at int, value any) {
	content := must(os.ReadFile(path))
	must(binary.Encode(content[at:], binary.LittleEndian, value))
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// A LAS header's bounds start with the greatest x, and then the least.
const boundsAt = 179

func TestATileWithAFalseHeaderIsRead(t *testing.T) {
	x := mapOffset[0]
	for name, c := range map[string]struct {
		bounds []float64
		tiles  int
	}{
		"zeros": {make([]float64, 6), 1}, "NaN": {[]float64{math.NaN()}, 1}, "inverted": {[]float64{x + 30, x + 60}, 1},
		"rounded": {[]float64{x + 60, x + 30.009}, 1}, "stale": {[]float64{x + 160, x + 130}, 3},
	} {
		for _, extension := range []string{"las", "laz"} {
			paths := writeRow(t, "las", extension, "las")
			patch(t, paths[1], boundsAt, c.bounds)
			if read, kept := watch(t, paths...).check(t, cpu(t), between(30, 30)); kept == 0 || read < 2000*c.tiles || c.tiles == 1 && read > 4000 {
				t.Errorf("%s, %s: %d points were read, and %d kept", name, extension, read, kept)
			}
		}
	}
}

func TestALieThatOnlyReadingShowsLosesNoPoint(t *testing.T) {
	paths := writeRow(t, "laz", "laz", "laz")
	for i := range 2 { // The first point, which is the only one that is sampled, lies at the west edge.
		patch(t, paths[i], boundsAt, mapOffset[0]+float64(i*tileSide)+10)
	}
	if read, kept := watch(t, paths...).check(t, cpu(t), between(5, 25)); kept == 0 || read != 4000 {
		t.Errorf("%d points were kept, and %d looked through", kept, read)
	}
	w, options := watch(t, paths...), between(25, 35)
	points := closeAtEnd(t, must(cloud.Stream(t.Context(), cpu(t), w.Tiles)))
	if _, err := closeAtEnd(t, must(cloud.Filter(t.Context(), points, options))).Read(t.Context()); !errors.Is(err, record.ErrMissed) {
		t.Errorf("got %v", err)
	}
	requireSame(t, must(closeAtEnd(t, must(cloud.Filter(t.Context(), points, options))).Read(t.Context())), must(filterOf(t, cpu(t), w.whole, options)))
}

func TestCOPCWithAFalseOctreeIsReadWhole(t *testing.T) {
	const centerAt, rootAt = 375 + 54, 375 + 54 + 40
	content := must(os.ReadFile(writeRow(t, "copc.laz")[0]))
	root := int(binary.LittleEndian.Uint64(content[rootAt:]))
	for cause, damage := range map[string]func(path string){
		"outside its cube":      func(path string) { patch(t, path, centerAt, mapOffset[0]+25) },
		"within the file":       func(path string) { patch(t, path, rootAt, uint64(1)<<40) },
		"not the file's chunks": func(path string) { patch(t, path, root+16, uint64(3)) },
	} {
		path := filepath.Join(t.TempDir(), "a.copc.laz")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		damage(path)
		file := closeAtEnd(t, must(format.Open(t.Context(), path, format.Options{})))
		requireSame(t, must(filterOf(t, cpu(t), file, between(3, 6))), must(filterOf(t, cpu(t), must(file.Cloud(t.Context())), between(3, 6))))
		if got := strings.Join(file.Warnings(), "\n"); !strings.Contains(got, cause) {
			t.Errorf("got %q, want %q", got, cause)
		}
	}
}
