package pointindex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/voxcast/voxcast/geom"
)

// cached builds an index and closes it. It returns the entry's folder.
func cached(t testing.TB, options Options, paths ...string) string {
	ix := opened(t, options, paths...)
	finished(t, ix)
	ix.Close()
	return ix.entry.folder
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestAnIndexIsKeptUntilItsFilesChange(t *testing.T) {
	paths, options := tileFiles(t, 2, 20_000), asLarge(t)
	options.Cache.Folder = filepath.Join(options.Cache.Folder, "new")
	cached(t, options, paths...)
	state, want := opened(t, options, paths...).State(), pointsOf(t, paths...)
	if !state.IsFromCache || !state.IsFinished {
		t.Fatal("the index was not found")
	}
	checkTree(t, state.Tree, want)
	checkSummary(t, state.Tree.Summary, want)
	checkPicks(t, state.Tree, want)
	check(t, filepath.WalkDir(options.Cache.Folder, func(path string, entry fs.DirEntry, err error) error {
		if mode := must(entry.Info()).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, mode)
		}
		return err
	}))

	check(t, os.Rename(written(t, "other.laz", terrain(9, 20_000, 500_000, 4e6)), paths[0]))
	if state = finished(t, opened(t, options, paths...)); state.IsFromCache {
		t.Error("the index of the former file was used")
	}
	checkTree(t, state.Tree, pointsOf(t, paths...))
}

func TestADamagedIndexIsBuiltAgain(t *testing.T) {
	paths := tileFiles(t, 1, 20_000)
	want := pointsOf(t, paths...)
	for _, name := range []string{tableName, "points-0"} {
		for _, damage := range []func([]byte) []byte{
			func(content []byte) []byte { content[len(content)-9]++; return content },
			func(content []byte) []byte { return content[:len(content)/2] },
		} {
			for _, most := range []int64{0, 200_000} {
				options := asLarge(t)
				options.Cache.Bytes = most
				folder := cached(t, options, paths...)
				spoil(t, filepath.Join(folder, name), damage)
				ix := opened(t, options, paths...)
				if tree := ix.Tree(); name != tableName {
					if _, err := tree.Points(t.Context(), tree.In(InBox(tree.Extent))...); !errors.Is(err, ErrOutdated) {
						t.Errorf("damaged points gave %v", err)
					}
				}
				state := finished(t, ix)
				if checkTree(t, state.Tree, want); state.IsFromCache || exists(folder) {
					t.Errorf("the entry with a damaged %s is still there", name)
				}
			}
		}
	}
}

func TestWhatAKillLeavesIsRemoved(t *testing.T) {
	paths, options := tileFiles(t, 1, 5000), asLarge(t)
	folder := cached(t, options, paths...)
	check(t, os.Rename(filepath.Join(folder, tableName), filepath.Join(folder, "draft")))
	strangers := filepath.Join(options.Cache.Folder, "photos")
	check(t, os.Mkdir(strangers, 0o700))
	if finished(t, opened(t, options, paths...)).IsFromCache || exists(folder) || !exists(strangers) {
		t.Errorf("the cache has %v", must(os.ReadDir(options.Cache.Folder)))
	}
}

func TestTheOldestGoFirstUnlessInUse(t *testing.T) {
	paths, options := tileFiles(t, 5, 20_000), asLarge(t)
	folders := []string{cached(t, options, paths[0])}
	options.Cache.Bytes = bytesIn(options.Cache) * 7 / 2
	inUse := opened(t, options, paths[0])
	folders = append(folders, cached(t, options, paths[1]), cached(t, options, paths[2]))
	for i, folder := range folders {
		check(t, os.Chtimes(folder, time.Time{}, time.Now().Add(time.Duration(i-9)*time.Hour)))
	}
	expect := func(want ...bool) {
		t.Helper()
		for i, folder := range folders {
			if exists(folder) != want[i] || bytesIn(options.Cache) > options.Cache.Bytes {
				t.Errorf("entry %d exists: %v, in %d bytes", i, exists(folder), bytesIn(options.Cache))
			}
		}
	}
	folders = append(folders, cached(t, options, paths[3]))
	expect(true, false, true, true)
	checkTree(t, inUse.Tree(), pointsOf(t, paths[0]))
	inUse.Close() // That counts as a use.
	folders = append(folders, cached(t, options, paths[4]))
	expect(true, false, false, true, true)
}

func TestASurveyThatIsTooLargeReadsTheRestFromItsFiles(t *testing.T) {
	cloud := terrain(6, 150_000, 500_000, 4e6)
	// All but the first rows are so dark that they would pass for 8 bits alone.
	cloud.Colors, cloud.ColorBits = slices.Repeat([]float32{100.0 / 65535}, 3*cloud.Len()), 16
	cloud.Colors[0] = 1
	for _, name := range []string{"large.las", "large.laz", "large.npz"} {
		path, options := written(t, name, cloud), asLarge(t)
		options.Cache.Bytes, options.sizes.leastBlock, options.sizes.mostBlock = 1<<20, 100_000, 100_000
		cached(t, options, path)
		state := opened(t, options, path).State()
		if size := bytesIn(options.Cache); !state.IsFromCache || size > 1<<20 || size < 1<<18 {
			t.Errorf("the index of %s takes %d bytes, and was kept: %v", name, size, state.IsFromCache)
		}
		checkTree(t, state.Tree, pointsOf(t, path))
	}
}

func TestTwoViewersOpenOneSurvey(t *testing.T) {
	paths, options := tileFiles(t, 2, 40_000), asLarge(t)
	first, second := opened(t, options, paths...), opened(t, options, paths...)
	checkTree(t, finished(t, first).Tree, pointsOf(t, paths...))
	first.Close()
	checkTree(t, finished(t, second).Tree, pointsOf(t, paths...))
	second.Close()
	if entries := entriesIn(options.Cache); len(entries) != 1 || !opened(t, options, paths...).State().IsFromCache {
		t.Errorf("the cache has %v", entries)
	}
}

type fullFile struct{ recordFile }

func (fullFile) WriteAt([]byte, int64) (int, error) {
	return 0, &fs.PathError{Op: "write", Path: "points", Err: syscall.ENOSPC}
}

func TestAFullDiskLeavesWhatIsShown(t *testing.T) {
	src, options := gated{terrain(5, 80_000, 0, 0), new(2), make(chan error)}, asLarge(t)
	ix := must(Open(t.Context(), src, options))
	defer ix.Close()
	for state := ix.State(); state.Tree.Revision < 2; state = ix.State() {
		<-state.Changed
	}
	ix.entry.files[1] = fullFile{ix.entry.files[1]}
	close(src.gate)
	state, err := ix.Wait(t.Context())
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), options.Cache.Folder) || strings.Contains(err.Error(), "\n") {
		t.Errorf("the error is %q", err)
	}
	if shown, _, err := state.Tree.Coarse(t.Context(), 80_000); err != nil || shown.Len() < 30_500 {
		t.Errorf("what was shown is gone: %v", err)
	}
}

func TestATemporaryFolderStandsInForTheCache(t *testing.T) {
	paths, options, temporary := tileFiles(t, 1, 5000), asLarge(t), t.TempDir()
	options.Cache.Folder = filepath.Join(paths[0], "cache")
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	ix := opened(t, options, paths...)
	checkTree(t, finished(t, ix).Tree, pointsOf(t, paths...))
	during := len(must(os.ReadDir(temporary)))
	if ix.Close(); during != 1 || len(must(os.ReadDir(temporary))) != 0 {
		t.Errorf("the temporary folder had %d entries, and now has %v", during, must(os.ReadDir(temporary)))
	}
}

// FuzzTable gives each table a right checksum, to reach what lies behind that.
func FuzzTable(f *testing.F) {
	options := asLarge(f)
	options.Cache.Bytes = 30_000
	ix := opened(f, options, tileFiles(f, 1, 1500)...)
	var table bytes.Buffer
	check(f, writeTable(&table, finished(f, ix).Tree, nil))
	ix.Stop()
	f.Add(table.Bytes()[:table.Len()-crc32.Size])
	f.Fuzz(func(t *testing.T, content []byte) {
		content = binary.LittleEndian.AppendUint32(slices.Clone(content), crc32.Checksum(content, castagnoli))
		tree, err := readTable(content, ix.source, ix.entry)
		if err != nil {
			return
		}
		tree.Along(Cone{Direction: geom.Vec3{1, 0, 0}, Slope: 10})
		if points, err := tree.Points(t.Context(), tree.In(func(geom.Box) bool { return true })...); err == nil && points.Len() > ix.source.rows {
			t.Errorf("the tree has %d points", points.Len())
		}
	})
}
