package pointindex

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// asLarge has a few thousand points take the way of a survey, with a revision for each block.
func asLarge(t testing.TB) Options {
	return Options{
		Cache: Cache{Folder: t.TempDir()},
		sizes: &sizes{small: 100, smallBytes: 1 << 20, sample: 2000, leastBlock: 30_000, mostBlock: 30_000, mostStrays: 200},
	}
}

// terrain has 10 points a square metre, in rows that rise along y from a corner.
func terrain(seed uint64, rows int, x, y float64) *geom.Cloud {
	random, side := rand.New(rand.NewPCG(seed, 1)), math.Sqrt(float64(rows)/10)
	var xyz []float64
	intensity, classes := make([]uint16, rows), make([]uint8, rows)
	for i := range rows {
		px, py := x+side*random.Float64(), y+side*float64(i)/float64(rows)
		for _, value := range []float64{px, py, 25 + 20*math.Sin(px/50)*math.Cos(py/70) + random.Float64()/10} {
			xyz = append(xyz, math.Round(value*100)*0.01)
		}
		intensity[i], classes[i] = uint16(random.IntN(4096)), uint8(2+4*random.IntN(2))
	}
	cloud := geom.NewCloud(xyz)
	cloud.Attributes = []geom.NamedArray{
		{Name: "intensity", Array: geom.NewArray(intensity, rows)}, {Name: "classification", Array: geom.NewArray(classes, rows)},
	}
	cloud.Georeference = &geom.Georeference{Scale: geom.Vec3{0.01, 0.01, 0.01}, Computed: true}
	return cloud
}

func written(t testing.TB, name string, cloud *geom.Cloud) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	_, err := format.WriteCloud(context.Background(), path, cloud)
	check(t, err)
	return path
}

func tileFiles(t testing.TB, count, rows int) (paths []string) {
	for i := range count {
		paths = append(paths, written(t, fmt.Sprintf("tile%d.laz", i), terrain(uint64(i), rows, 500_000+float64(i)*math.Sqrt(float64(rows)/10), 4e6)))
	}
	return paths
}

func pointsOf(t testing.TB, paths ...string) *geom.Cloud {
	tiles := must(format.OpenTiles(t.Context(), paths, format.Options{}))
	defer func() { check(t, tiles.Close()) }()
	return must(geom.Collect(t.Context(), tiles))
}

func opened(t testing.TB, options Options, paths ...string) *Index {
	t.Helper()
	ix, err := OpenFiles(t.Context(), paths, format.Options{}, options)
	check(t, err)
	t.Cleanup(ix.Close)
	return ix
}

func finished(t testing.TB, ix *Index) State {
	t.Helper()
	state, err := ix.Wait(t.Context())
	check(t, err)
	if !state.Tree.IsComplete || state.Done != state.Total {
		t.Fatalf("the index ended with %d of %d points", state.Done, state.Total)
	}
	return state
}

// rowsOf returns the bytes of all values of each finite point that is kept, sorted.
func rowsOf(cloud *geom.Cloud, isKept func(geom.Vec3) bool) (rows []string) {
	layout := record.Plain(cloud)
	records := make([]byte, cloud.Len()*layout.Stride)
	must(0, layout.Encode(records, record.Arrays(cloud), 0))
	for row := range cloud.Len() {
		if p := cloud.Point(row); p.IsFinite() && (isKept == nil || isKept(p)) {
			rows = append(rows, string(records[row*layout.Stride:][:layout.Stride]))
		}
	}
	slices.Sort(rows)
	return rows
}

// eachNode goes down as a page does, by the children's counts.
func eachNode(t testing.TB, tree *Tree, key Key, use func(Node)) {
	n, exists := tree.Node(key)
	if !exists {
		t.Fatalf("%s does not exist", Name(key))
	}
	use(n)
	for octant, count := range n.Children {
		if child, exists := tree.Node(key.Child(octant)); exists != (count > 0) || exists && count != max(1, child.Count) {
			t.Fatalf("%s counts %d in its child %d, which has %d", Name(key), count, octant, child.Count)
		} else if exists {
			eachNode(t, tree, child.Key, use)
		}
	}
}

// checkTree holds that each finite point is in one node, with its values, and inside that node's cube.
func checkTree(t testing.TB, tree *Tree, want *geom.Cloud) {
	t.Helper()
	var got []string
	eachNode(t, tree, Key{}, func(n Node) {
		points, err := tree.Points(t.Context(), n.Key)
		check(t, err)
		check(t, points.Validate())
		if _, finite := points.Bounds(); points.Len() != n.Count || finite != n.Count {
			t.Fatalf("%s has %d points, %d of them finite, and counts %d", Name(n.Key), points.Len(), finite, n.Count)
		}
		cube := grown(geom.Box{Min: n.Corner, Max: n.Corner.Add(geom.Vec3{n.Size, n.Size, n.Size})}, tree.stores[0].slack/n.Size)
		if box, _ := points.Bounds(); n.Key.Level > 0 && !holdsBox(cube, box) {
			t.Fatalf("%s is %v, and has points in %v", Name(n.Key), cube, box)
		}
		got = append(got, rowsOf(points, nil)...)
	})
	if slices.Sort(got); !slices.Equal(got, rowsOf(want, nil)) {
		t.Fatalf("the nodes' %d points are not the cloud's %d", len(got), want.Len())
	}
}

func entriesIn(c Cache) []string { return must(filepath.Glob(filepath.Join(c.Folder, "v*"))) }

func bytesIn(c Cache) (total int64) {
	for _, path := range must(filepath.Glob(filepath.Join(c.Folder, "*", "*"))) {
		total += must(os.Stat(path)).Size()
	}
	return total
}

func spoil(t testing.TB, path string, change func([]byte) []byte) {
	check(t, os.WriteFile(path, change(must(os.ReadFile(path))), 0o600))
}
