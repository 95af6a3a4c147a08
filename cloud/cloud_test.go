package cloud_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/voxel"
)

func closeAtEnd[T io.Closer](t *testing.T, value T) T {
	t.Cleanup(func() {
		if err := value.Close(); err != nil {
			t.Error(err)
		}
	})
	return value
}

func open(t *testing.T, options engine.Options) *engine.Device {
	return closeAtEnd(t, must(engine.Open(t.Context(), options)))
}

func cpu(t *testing.T) *engine.Device { return open(t, engine.Options{Device: "cpu"}) }

// survey has points in random order on a scale of 0.01, a third of them in one spot.
func survey(seed uint64, n int, offset geom.Vec3) *geom.Cloud {
	random := rand.New(rand.NewPCG(9, seed))
	xyz, colors, times := make([]float64, 3*n), make([]float32, 3*n), make([]float64, n)
	classes, returns, intensities := make([]uint8, n), make([]uint8, n), make([]uint16, n)
	for i := range n {
		for axis, side := range [][]int{{10, 10, 10}, {3000, 3000, 200}}[min(1, i%3)] {
			xyz[3*i+axis], colors[3*i+axis] = float64(float64(random.IntN(side))*0.01)+offset[axis], float32(random.IntN(65536))/65535
		}
		classes[i], returns[i], intensities[i], times[i] = uint8(random.IntN(4)), uint8(1+random.IntN(5)), uint16(random.Uint32()), float64(i)
	}
	c := geom.NewCloud(xyz)
	c.Colors, c.Georeference = colors, &geom.Georeference{Scale: geom.Vec3{0.01, 0.01, 0.01}, Offset: offset}
	c.Attributes = []geom.NamedArray{
		{Name: "intensity", Array: geom.NewArray(intensities, n)}, {Name: "return_number", Array: geom.NewArray(returns, n)},
		{Name: "classification", Array: geom.NewArray(classes, n)}, {Name: "gps_time", Array: geom.NewArray(times, n)},
	}
	return c
}

var mapOffset = geom.Vec3{500000, 4000000, 0}

// tiles writes clouds as LAS files, and opens them as one.
func tiles(t *testing.T, clouds ...*geom.Cloud) *format.Tiles {
	var paths []string
	for i, c := range clouds {
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprintf("%d.las", i)))
		if err := format.Write(t.Context(), paths[i], c); err != nil {
			t.Fatal(err)
		}
	}
	return closeAtEnd(t, must(format.OpenTiles(t.Context(), paths, format.Options{})))
}

func thinned(ctx context.Context, dev *engine.Device, src geom.Source, options voxel.PoolOptions) (*geom.Cloud, error) {
	points, err := cloud.Stream(ctx, dev, src)
	if err != nil {
		return nil, err
	}
	thin, _, err := cloud.Downsample(ctx, points, options)
	if err = errors.Join(err, points.Close()); err != nil {
		return nil, err
	}
	host, err := thin.Read(ctx)
	return host, errors.Join(err, thin.Close())
}

func requireSame(t *testing.T, got, want *geom.Cloud) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("the clouds differ: %d points, want %d", got.Len(), want.Len())
	}
}

func TestFilesGiveTheSameVoxelsHoweverTheyAreCut(t *testing.T) {
	// The second tile's offset is not on the first one's scale, so its points are spilled in another form.
	src := tiles(t, survey(1, 2500, mapOffset), survey(2, 1500, mapOffset.Add(geom.Vec3{0.003, 0, 0})))
	for _, options := range []voxel.PoolOptions{{Size: 1}, {Size: 1, Cells: voxel.WorldCells, Position: voxel.PoolNearest, Feature: voxel.PoolMax}} {
		want, _, err := voxel.Downsample(t.Context(), cpu(t), must(geom.Collect(t.Context(), src)), options)
		if err != nil {
			t.Fatal(err)
		}
		devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
			requireSame(t, must(thinned(t.Context(), dev, src, options)), want)
			requireSame(t, must(thinned(outofcore.WithMostRows(t.Context(), 1200), dev, src, options)), want)
		})
	}
}

func TestMorePartsThanOneCutMakes(t *testing.T) {
	src, options := survey(3, 150_000, mapOffset), voxel.PoolOptions{Size: 0.3}
	requireSame(t, must(thinned(outofcore.WithMostRows(t.Context(), 256), cpu(t), src, options)), must(thinned(t.Context(), cpu(t), src, options)))
}

func TestThinningMakesUpNoRecord(t *testing.T) {
	src := survey(4, 3000, mapOffset)
	thin := must(thinned(t.Context(), cpu(t), src, voxel.PoolOptions{Size: 3}))
	for i, time := range thin.Attributes[3].Data.([]float64) {
		for _, attribute := range []int{1, 2} {
			if got, want := thin.Attributes[attribute].Data.([]uint8)[i], src.Attributes[attribute].Data.([]uint8)[int(time)]; got != want || time != math.Floor(time) {
				t.Fatalf("%s is %d at the time %g, but that point had %d", src.Attributes[attribute].Name, got, time, want)
			}
		}
	}
}

func spillTo(t *testing.T, folder string) *engine.Device {
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	return open(t, engine.Options{Device: "cpu", HostMemory: 1 << 20})
}

func TestWhatPassesTheHostsBudgetWaitsInPrivateFiles(t *testing.T) {
	src, folder, options := tiles(t, survey(5, 30_000, mapOffset)), t.TempDir(), voxel.PoolOptions{Size: 1}
	want := must(thinned(t.Context(), cpu(t), src, options))
	thin, _, err := cloud.Downsample(t.Context(), closeAtEnd(t, must(cloud.Stream(t.Context(), spillTo(t, folder), src))), options)
	if err != nil {
		t.Fatal(err)
	}
	spilled := func() (files []string) {
		for _, link := range must(filepath.Glob("/proc/self/fd/*")) {
			if target, _ := os.Readlink(link); strings.HasPrefix(target, folder) {
				files = append(files, link)
			}
		}
		return files
	}
	if runtime.GOOS == "linux" {
		if files := spilled(); len(files) == 0 || must(os.Stat(files[0])).Mode().Perm() != 0o600 || len(must(os.ReadDir(folder))) > 0 {
			t.Errorf("the open files are %v; want some that are private and have no name", files)
		}
	}
	for range 2 {
		requireSame(t, must(thin.Read(t.Context())), want)
	}
	if err := thin.Close(); err != nil || len(spilled())+len(must(os.ReadDir(folder))) > 0 {
		t.Errorf("files are left after Close; error: %v", err)
	}
}

func TestNoRoomToSpillNamesTheFolder(t *testing.T) {
	src, folder := survey(5, 30_000, mapOffset), filepath.Join(t.TempDir(), "missing")
	if _, err := thinned(t.Context(), spillTo(t, folder), src, voxel.PoolOptions{Size: 1}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), folder) {
		t.Errorf("got %v", err)
	}
}

func TestADeviceThatRunsShortGivesTheSameVoxels(t *testing.T) {
	src, options := tiles(t, survey(6, 3000, mapOffset)), voxel.PoolOptions{Size: 1}
	want, dev := must(thinned(t.Context(), cpu(t), src, options)), devicetest.Fresh(t)
	ctx, struck := devicetest.StarveAt(t.Context(), 12)
	got, err := thinned(ctx, dev, src, options)
	if err != nil || !struck() {
		t.Fatalf("struck: %t; error: %v", struck(), err)
	}
	requireSame(t, got, want)
}

func TestALostDeviceEndsTheJob(t *testing.T) {
	src := survey(6, 3000, mapOffset)
	for _, step := range []int{5, 150, 900} {
		ctx, struck := devicetest.LoseAt(outofcore.WithMostRows(t.Context(), 1000), step)
		if _, err := thinned(ctx, devicetest.Fresh(t), src, voxel.PoolOptions{Size: 1}); !struck() || !errors.Is(err, engine.ErrDeviceLost) {
			t.Errorf("at step %d, struck: %t; got %v", step, struck(), err)
		}
	}
}

func TestALoadedCloudOutlivesItsSourceAndServesOtherPackages(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ctx, src, want := t.Context(), survey(7, 500, mapOffset), survey(7, 500, mapOffset)
		loaded := must(cloud.Load(ctx, dev, src))
		clear(src.Points.Data.([]float64))
		requireSame(t, must(geom.Collect(ctx, loaded)), want)
		requireSame(t, must(closeAtEnd(t, must(cloud.Stream(ctx, cpu(t), loaded))).Read(ctx)), want)
		options := voxel.GridOptions{Size: 2}
		got, direct := closeAtEnd(t, must(voxel.NewGrid(ctx, dev, loaded, options))), closeAtEnd(t, must(voxel.NewGrid(ctx, dev, want, options)))
		if box, _ := want.Bounds(); must(loaded.Bounds(ctx)) != box || must(loaded.Count(ctx)) != 500 || !reflect.DeepEqual(must(got.Read(ctx)), must(direct.Read(ctx))) {
			t.Error("its bounds, count or grid differ")
		}
		closing := errors.Join(loaded.Close(), loaded.Close())
		_, readErr := loaded.Read(ctx)
		if _, err := voxel.NewGrid(ctx, dev, loaded, options); closing != nil || !errors.Is(err, engine.ErrClosed) || !errors.Is(readErr, engine.ErrClosed) {
			t.Errorf("after Close: %v, %v and %v", closing, readErr, err)
		}
	})
}

func TestACloudWithoutPointsKeepsItsColumns(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		thin := must(thinned(t.Context(), dev, survey(8, 0, mapOffset), voxel.PoolOptions{Size: 1}))
		if thin.Len() != 0 || !thin.HasColor() || len(thin.Attributes) != 4 {
			t.Errorf("got %+v", thin)
		}
	})
}

func TestReadingAheadChangesNothing(t *testing.T) {
	t.Run("LAS", func(t *testing.T) {
		checkReadingAhead(t, tiles(t, survey(1, 500, mapOffset), survey(2, 700, mapOffset)))
	})
	t.Run("LAZ", func(t *testing.T) {
		laz := sharedtest.Path(t, "data/laz/autzen_trim.laz")
		checkReadingAhead(t, closeAtEnd(t, must(format.OpenTiles(t.Context(), []string{laz, laz}, format.Options{}))))
	})
}

func checkReadingAhead(t *testing.T, src geom.Source) {
	want := must(geom.Collect(t.Context(), src))
	for _, budget := range []int64{0, 5 << 20, 1 << 30} {
		ahead, stop := outofcore.ReadAhead(t.Context(), src, budget)
		time.Sleep(100 * time.Millisecond) // Any moment is right, but a later one tests more.
		points := closeAtEnd(t, must(cloud.Stream(t.Context(), cpu(t), ahead)))
		for range 2 {
			requireSame(t, must(points.Read(t.Context())), want)
		}
		stop()
	}
}

func TestAFilterThatKeepsNothingLoadsOnAnotherDevice(t *testing.T) {
	points := closeAtEnd(t, must(cloud.Stream(t.Context(), cpu(t), survey(1, 10, mapOffset))))
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		none := closeAtEnd(t, must(cloud.Filter(t.Context(), points, cloud.FilterOptions{Where: "z < 0"})))
		if loaded := closeAtEnd(t, must(cloud.Load(t.Context(), dev, none))); loaded.Len() != 0 || len(loaded.Schema().Attributes) != 4 {
			t.Errorf("got %d points like %+v", loaded.Len(), loaded.Schema())
		}
	})
}

func TestLoadTakesRoomOnlyForWhatAFilterKeeps(t *testing.T) {
	dev := open(t, engine.Options{Device: devicetest.Fresh(t).Info().ID, Memory: 2 << 20})
	for _, n := range []int{8000, 60_000} { // All of the second would not fit, nor would all of the first so often.
		src := survey(2, n, mapOffset)
		points := closeAtEnd(t, must(cloud.Stream(t.Context(), dev, src)))
		want := pick(src, rowsWhere(n, func(row int) bool { return row%1000 == 0 }))
		for range 6 {
			few := closeAtEnd(t, must(cloud.Filter(t.Context(), points, cloud.FilterOptions{Every: 1000})))
			requireSame(t, must(closeAtEnd(t, must(cloud.Load(t.Context(), dev, few))).Read(t.Context())), want)
		}
	}
}

func TestChangingWhatACloudReturnsLeavesItAsItWas(t *testing.T) {
	src, want := survey(1, 10, mapOffset), survey(1, 10, mapOffset)
	src.RowSplits, want.RowSplits = []int64{0, 4, 10}, []int64{0, 4, 10}
	loaded := closeAtEnd(t, must(cloud.Load(t.Context(), cpu(t), src)))
	for _, host := range []*geom.Cloud{loaded.Schema(), must(loaded.Read(t.Context()))} {
		host.Georeference.Scale[0], host.RowSplits[1] = 7, 7
	}
	requireSame(t, must(loaded.Read(t.Context())), want)
}

func TestACloudThatWasNeverMadeHasNoPoints(t *testing.T) {
	for _, c := range []*cloud.Cloud{nil, {}} {
		if _, err := c.Read(t.Context()); err == nil || c.Len() != 0 || c.Schema().Len() != 0 {
			t.Errorf("got %d points; error: %v", c.Len(), err)
		}
	}
}

func TestWritingALoadedCloudReportsItsProgress(t *testing.T) {
	const n = 1_000_000
	var seen []int64
	ctx := progress.With(t.Context(), func(stage string, done, total int64) {
		if stage == "Writing" && total == n {
			seen = append(seen, done)
		}
	})
	loaded := closeAtEnd(t, must(cloud.Load(ctx, cpu(t), geom.NewCloud(make([]float64, 3*n)))))
	must(format.WriteCloud(ctx, filepath.Join(t.TempDir(), "cloud.ply"), loaded))
	if len(seen) != 2 || seen[0] >= n || seen[1] != n {
		t.Errorf("got %v of %d points, want a part and then all", seen, n)
	}
}

func TestThinningTellsItsProgressWholeOrInParts(t *testing.T) {
	for _, rows := range []int{1000, 5000} {
		var shares []float64
		ctx := progress.With(outofcore.WithMostRows(t.Context(), rows), func(stage string, done, total int64) {
			if stage == "Reducing" {
				shares = append(shares, float64(done)/float64(total))
			}
		})
		must(thinned(ctx, cpu(t), survey(1, 3000, mapOffset), voxel.PoolOptions{Size: 1}))
		if len(shares) < 4 || !slices.IsSorted(shares) || shares[0] != 0 || shares[len(shares)-1] != 1 {
			t.Errorf("with room for %d points, the shares are %v", rows, shares)
		}
	}
}
