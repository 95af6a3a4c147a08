package pointindex

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestRealFilesHaveEachPointInOneNode(t *testing.T) {
	for _, name := range []string{
		"laz/autzen_trim.laz", "laz/pdrf8-1.4.laz", "laz/extra.laz", "laz/simple-laszip-compressor-version-1.2r0.laz", "las/epsg_4326.las",
		"las/extrabytes.las", "las/no-points.las", "e57/bunnyInt32.e57", "bin/kitti_000008.bin", "csv/autzen-bmx-largersample.csv",
	} {
		t.Run(name, func(t *testing.T) {
			path := sharedtest.Path(t, "data/"+name)
			want, capped := pointsOf(t, path), asLarge(t)
			capped.Cache.Bytes = 1
			for _, options := range []Options{{Cache: Cache{Folder: t.TempDir()}}, asLarge(t), capped} {
				checkTree(t, finished(t, opened(t, options, path)).Tree, want)
			}
		})
	}
}

func TestCOPCIsItsOwnIndex(t *testing.T) {
	path, options := sharedtest.Path(t, "data/laz/lion_takanawa.copc.laz"), asLarge(t)
	ix, want := opened(t, options, path), pointsOf(t, path)
	if !ix.Tree().IsComplete {
		t.Error("the first tree is not complete")
	}
	tree := finished(t, ix).Tree
	checkTree(t, tree, want)
	checkSummary(t, tree.Summary, want)
	checkPicks(t, tree, want)
	if entries := entriesIn(options.Cache); entries != nil {
		t.Errorf("the cache has %v", entries)
	}
}

func checkSummary(t *testing.T, got *Summary, cloud *geom.Cloud) {
	t.Helper()
	if bounds, finite := cloud.Bounds(); got.Bounds != bounds || got.Finite != finite || got.Points != cloud.Len() {
		t.Errorf("%d of %d points in %v, want %d of %d in %v", got.Finite, got.Points, got.Bounds, finite, cloud.Len(), bounds)
	}
	for i, a := range cloud.Attributes {
		values, counts := attribute.Values(a), map[float64]int{}
		if own := got.Attributes[i]; own.Least != slices.Min(values) || own.Greatest != slices.Max(values) {
			t.Errorf("%s runs from %v to %v, want %v to %v", a.Name, own.Least, own.Greatest, slices.Min(values), slices.Max(values))
		}
		if a.Name == "classification" {
			for _, value := range values {
				counts[value]++
			}
			if !reflect.DeepEqual(got.Attributes[i].Counts, counts) {
				t.Errorf("the classes are %v, want %v", got.Attributes[i].Counts, counts)
			}
		}
	}
}

// checkPicks holds the nodes along cones against all points.
func checkPicks(t *testing.T, tree *Tree, cloud *geom.Cloud) {
	t.Helper()
	random, size := rand.New(rand.NewPCG(3, 4)), tree.Extent.Size().Length()
	for i := range 12 {
		direction := geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64() / 4}.Unit()
		if i < 3 {
			direction = geom.Identity()[i]
		}
		cone := Cone{cloud.Point(random.IntN(cloud.Len())).Sub(direction.Scale(size / 5)), direction, size / 500 * float64(i%2), 0.01 * float64(1-i%2)}
		want, got, last := 0, 0, 0.0
		for row := range cloud.Len() {
			if _, isInside := cone.Depth(cloud.Point(row)); isInside {
				want++
			}
		}
		for _, found := range tree.Along(cone) {
			points := must(tree.Points(t.Context(), found.Key))
			for row := range points.Len() {
				if depth, isInside := cone.Depth(points.Point(row)); isInside && depth >= found.Depth-1e-6 && found.Depth >= last {
					got++
				}
			}
			last = found.Depth
		}
		if got != want || want == 0 {
			t.Errorf("the nodes along %v have %d of its %d points in order", cone, got, want)
		}
	}
}

func TestTilesAreOneCloudThatSharpens(t *testing.T) {
	paths := tileFiles(t, 3, 70_000)
	want := pointsOf(t, paths...)
	bounds, _ := want.Bounds()
	ix := opened(t, asLarge(t), paths...)
	known := rowsOf(want, nil)
	for state, revision := ix.State(), 0; !state.IsFinished; state = ix.State() {
		if state.Tree.Revision < revision {
			t.Fatalf("revision %d follows %d", state.Tree.Revision, revision)
		}
		revision = state.Tree.Revision
		shown, _, err := state.Tree.Coarse(t.Context(), 20_000)
		check(t, err)
		if box, _ := shown.Bounds(); box.Size()[0] < 0.95*bounds.Size()[0] {
			t.Errorf("revision %d covers %v of %v", revision, box, bounds)
		}
		for _, row := range rowsOf(shown, nil) {
			if _, isReal := slices.BinarySearch(known, row); !isReal {
				t.Fatalf("revision %d shows a point that the tiles lack", revision)
			}
		}
		<-state.Changed
	}
	tree := finished(t, ix).Tree
	checkTree(t, tree, want)
	checkSummary(t, tree.Summary, want)
	checkPicks(t, tree, want)
	if tree.Revision < 9 || tree.Extent != bounds {
		t.Errorf("revision %d has the extent %v, want one for each of 9 blocks and %v", tree.Revision, tree.Extent, bounds)
	}
	p := want.Point(100_000)
	if along, all := tree.Along(Cone{Apex: p.Add(geom.Vec3{0, 0, 100}), Direction: geom.Vec3{0, 0, -1}, Slope: 1e-3}), tree.In(InBox(bounds)); 2*len(along) > len(all) {
		t.Errorf("a narrow cone meets %d of %d nodes", len(along), len(all))
	}
}

func TestCoarseLevelsAreEvenInAnyOrder(t *testing.T) {
	ordered := terrain(1, 240_000, 0, 0)
	shuffled := geom.NewCloud(slices.Clone(ordered.Points.Data.([]float64)))
	xyz := shuffled.Points.Data.([]float64)
	rand.New(rand.NewPCG(1, 2)).Shuffle(shuffled.Len(), func(i, j int) {
		a, b := (*geom.Vec3)(xyz[3*i:]), (*geom.Vec3)(xyz[3*j:])
		*a, *b = *b, *a
	})
	for _, cloud := range []*geom.Cloud{ordered, shuffled} {
		ix := must(Open(t.Context(), cloud, asLarge(t)))
		t.Cleanup(ix.Close)
		tree := finished(t, ix).Tree
		checkTree(t, tree, cloud)
		coarse, isAll, err := tree.Coarse(t.Context(), 100_000)
		check(t, err)
		counts := make([]int, 64)
		for row := range coarse.Len() {
			p := coarse.Point(row).Scale(8 / 155.0)
			counts[int(p[0])+8*int(p[1])]++
		}
		if isAll || coarse.Len() > 100_000 || slices.Max(counts) > 2*slices.Min(counts) {
			t.Errorf("the coarse levels have %d points, from %d to %d in a square", coarse.Len(), slices.Min(counts), slices.Max(counts))
		}
		if all, isAll, _ := tree.Coarse(t.Context(), cloud.Len()); !isAll || all.Len() != cloud.Len() {
			t.Errorf("all levels have %d points", all.Len())
		}
	}
}

func TestDevicesBuildTheSameIndex(t *testing.T) {
	cloud := terrain(2, 90_000, -40, -40)
	xyz := cloud.Points.Data.([]float64)
	xyz[30], xyz[301], xyz[200_000] = math.NaN(), 1e9, math.Inf(1)
	build := func(t *testing.T, dev *engine.Device) (tree *Tree, nodes []*geom.Cloud) {
		options := asLarge(t)
		options.Device = opaque.Unwrap(dev)
		ix := must(Open(t.Context(), cloud, options))
		t.Cleanup(ix.Close)
		tree = finished(t, ix).Tree
		eachNode(t, tree, Key{}, func(n Node) { nodes = append(nodes, must(tree.Points(t.Context(), n.Key))) })
		return tree, nodes
	}
	_, want := build(t, nil)
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		if tree, got := build(t, dev); tree.sortedOnGPU != 3 || !reflect.DeepEqual(got, want) {
			t.Errorf("the GPU sorted %d of 3 blocks, or its nodes are not the host's", tree.sortedOnGPU)
		}
	})
	t.Run("lost", func(t *testing.T) {
		dev := devicetest.Fresh(t)
		devicetest.Lose(dev)
		if tree, got := build(t, dev); tree.sortedOnGPU != 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("a lost GPU sorted %d blocks, or the nodes are not the host's", tree.sortedOnGPU)
		}
	})
}

func TestStraysSpoilNothing(t *testing.T) {
	cloud := terrain(3, 80_000, 500_000, 4e6)
	xyz := cloud.Points.Data.([]float64)
	copy(xyz, []float64{0, 0, 0, math.NaN(), 1, 1, 1e308, -1e308, 5})
	xyz[120_002], xyz[150_000] = 1e7, math.Inf(-1)
	for _, options := range []Options{{}, asLarge(t)} {
		ix := must(Open(t.Context(), cloud, options))
		t.Cleanup(ix.Close)
		tree := finished(t, ix).Tree
		checkTree(t, tree, cloud)
		checkSummary(t, tree.Summary, cloud)
		if tree.Size > 256 || tree.Extent.Size().Length() > 140 {
			t.Errorf("the cube is %v wide, and the extent %v", tree.Size, tree.Extent)
		}
		if found := must(geom.Collect(t.Context(), ix.Within(InBox(geom.Box{})))); found.Len() != 1 {
			t.Errorf("found %d strays at the origin", found.Len())
		}
	}
}

func TestOddClouds(t *testing.T) {
	for name, xyz := range map[string][]float32{
		"empty": nil, "one": {1, 2, 3}, "not finite": slices.Repeat([]float32{float32(math.NaN())}, 900), "copies": slices.Repeat([]float32{1, 2, 3}, 70_000),
	} {
		for _, options := range []Options{{}, asLarge(t)} {
			t.Run(name, func(t *testing.T) {
				ix := must(Open(t.Context(), geom.NewCloud(xyz), options))
				defer ix.Close()
				checkTree(t, finished(t, ix).Tree, geom.NewCloud(xyz))
			})
		}
	}
	if _, err := Open(t.Context(), &geom.Cloud{Points: geom.NewArray([]float32{1, 2}, 1, 2)}, Options{}); err == nil {
		t.Error("points in a plane were indexed")
	}
}

func TestWrongBoundsInAHeader(t *testing.T) {
	const boundsAt = 179
	// The sample has only the first points of each chunk, and so none of those that lie far off.
	cloud := terrain(4, 60_000, 500_000, 4e6)
	for row := 20_000; row < 30_000; row++ {
		cloud.Points.Data.([]float64)[3*row] += 9000
	}
	for name, bounds := range map[string][6]float64{"none": {}, "small": {500_080, 500_000, 4_000_080, 4e6, 50, 0}, "vast": {1e12, -1e12, 1e12, -1e12, 1e12, -1e12}} {
		t.Run(name, func(t *testing.T) {
			path := written(t, "wrong.laz", cloud)
			spoil(t, path, func(content []byte) []byte {
				must(binary.Encode(content[boundsAt:], binary.LittleEndian, bounds))
				return content
			})
			options := asLarge(t)
			tree := finished(t, opened(t, options, path)).Tree
			checkTree(t, tree, pointsOf(t, path))
			if root, _ := tree.Node(Key{}); tree.Size != 16384 || root.Count > 5000 || len(entriesIn(options.Cache)) != 1 {
				t.Errorf("the root is %v wide with %d points, and the cache has %v", tree.Size, root.Count, entriesIn(options.Cache))
			}
		})
	}
}

func TestBrokenTilesAreNamedAndTheRestShow(t *testing.T) {
	paths := tileFiles(t, 5, 20_000)
	want := pointsOf(t, paths[0], paths[3])
	spoil(t, paths[1], func(content []byte) []byte { return content[:100] })
	for _, path := range []string{paths[2], paths[4]} {
		spoil(t, path, func(content []byte) []byte { clear(content[len(content)/2:][:500]); return content })
	}
	large := asLarge(t)
	for i, options := range []Options{{}, large, large} {
		ix := opened(t, options, paths...)
		state := finished(t, ix)
		if len(state.Problems) != 3 || !strings.Contains(state.Problems[0], "tile1.laz") || !strings.Contains(state.Problems[1], "tile2.laz") ||
			!strings.Contains(state.Problems[2], "tile4.laz") || state.IsFromCache != (i == 2) {
			t.Errorf("from the cache: %v, with the problems %q", state.IsFromCache, state.Problems)
		}
		checkTree(t, state.Tree, want)
		if !slices.Equal(rowsOf(must(geom.Collect(t.Context(), ix.Source())), nil), rowsOf(want, nil)) {
			t.Error("the source is not the sound tiles")
		}
	}
	for _, broken := range [][]string{paths[1:2], paths[2:3], {paths[1], paths[1] + "x"}} {
		if _, err := OpenFiles(t.Context(), broken, format.Options{}, Options{}); err == nil || !strings.Contains(err.Error(), filepath.Base(broken[0])) {
			t.Errorf("opening %v alone gave %v", broken, err)
		}
	}
}

func TestWithinGivesEveryPointOfARegion(t *testing.T) {
	paths := tileFiles(t, 2, 70_000)
	all, capped := pointsOf(t, paths...), asLarge(t)
	capped.Cache.Bytes = 300_000
	whole, coarse, stopped := opened(t, asLarge(t), paths...), opened(t, capped, paths...), opened(t, asLarge(t), paths...)
	stopped.Stop()
	finished(t, whole)
	finished(t, coarse)
	for _, box := range []geom.Box{{Min: geom.Vec3{500_090, 4_000_010, 0}, Max: geom.Vec3{500_120, 4_000_050, 100}}, record.Everywhere, {}} {
		want := rowsOf(all, func(p geom.Vec3) bool { return holds(box, p) })
		for i, ix := range []*Index{whole, coarse, stopped} {
			if got := rowsOf(must(geom.Collect(t.Context(), ix.Within(InBox(box)))), nil); !slices.Equal(got, want) {
				t.Errorf("index %d gives %d points in %v, want %d", i, len(got), box, len(want))
			}
		}
	}
}

// gated is a source of unknown length, whose passes after the first few wait before their second half.
type gated struct {
	cloud *geom.Cloud
	free  *int
	gate  chan error
}

func (g gated) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		*g.free--
		if !yield(record.Cut(g.cloud, 0, g.cloud.Len()/2), nil) {
			return
		}
		var err error
		if *g.free < 0 {
			select {
			case err = <-g.gate:
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		yield(record.Cut(g.cloud, g.cloud.Len()/2, g.cloud.Len()), err)
	}
}

func TestAnUnfinishedIndexKeepsWhatIsShownAndLeavesNoLitter(t *testing.T) {
	failure := errors.New("the source failed")
	for _, want := range []error{nil, failure} {
		// Its description and its sample each take a pass.
		src, options := gated{terrain(5, 80_000, 0, 0), new(2), make(chan error)}, asLarge(t)
		ix := must(Open(t.Context(), src, options))
		for state := ix.State(); state.Tree.Revision < 2; state = ix.State() {
			<-state.Changed
		}
		if want == nil {
			ix.Stop()
		} else {
			src.gate <- want
		}
		state, err := ix.Wait(t.Context())
		shown, _, _ := state.Tree.Coarse(t.Context(), math.MaxInt)
		if box, _ := shown.Bounds(); !errors.Is(err, want) || state.Tree.IsComplete || state.Done < 30_000 || state.Total != 80_000 ||
			shown.Len() < state.Done+500 || shown.Len() > state.Done+2000 || box.Max[1] < 88 {
			t.Errorf("after %d of %d points, %d are shown in %v, with the error %v", state.Done, state.Total, shown.Len(), box, err)
		}
		if ix.Close(); entriesIn(options.Cache) != nil {
			t.Errorf("the cache has %v", entriesIn(options.Cache))
		}
	}
}

func TestSmallCloudsStayOutOfTheCache(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "cache")
	if state := opened(t, Options{Cache: Cache{Folder: folder}}, tileFiles(t, 1, 5000)...).State(); !state.IsFinished || !state.Tree.IsComplete {
		t.Error("Open did not finish the index")
	}
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the cache was made: %v", err)
	}
}

func TestNames(t *testing.T) {
	key, ok := ParseKey("r4172")
	if want := (Key{Level: 4, Cell: [3]int32{0b0110, 0b0011, 0b1010}}); !ok || key != want || Name(key) != "r4172" {
		t.Errorf("r4172 is %v, which is named %s", key, Name(key))
	}
	for _, name := range []string{"", "3", "r8", "r-", "r" + strings.Repeat("7", 32)} {
		if _, ok := ParseKey(name); ok {
			t.Errorf("%q was taken for a key", name)
		}
	}
	if _, err := must(Open(t.Context(), terrain(1, 10, 0, 0), Options{})).Tree().Points(t.Context(), key); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing node gave %v", err)
	}
}
