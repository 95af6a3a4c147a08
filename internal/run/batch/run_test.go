package batch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o750))
	check(os.WriteFile(path, []byte(text), 0o600))
}

func inFolderWith(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	for _, path := range paths {
		write(path, path)
	}
}

func jobOf(inputs ...string) Job { return Job{Inputs: inputs, Folder: "out", Suffix: ".npz"} }

func copyInput(ctx context.Context, item *Item) Outcome {
	drafts := new(atomicfile.Group)
	return Outcome{Drafts: drafts, Err: atomicfile.WriteAt(drafts.Collect(ctx), item.Output, func(file *atomicfile.File) error {
		_, err := file.WriteAt(must(os.ReadFile(item.Input)), 0)
		return err
	})}
}

// runWith returns "STATUS INPUT OUTPUT'S NAME" for each input.
func runWith(t *testing.T, job Job, work func(context.Context, *Item) Outcome) (lines []string) {
	unlock := must(job.Lock())
	check(Runner{
		Room: 20, Heaviest: 20, Weight: func(item *Item) int64 { return item.Size }, Work: work, AllStarted: func() {},
		Finished: func(l Line) {
			lines = append(lines, string(l.Status)+" "+filepath.ToSlash(l.Input)+" "+filepath.Base(l.Output))
		},
	}.Run(t.Context(), must(NewPlan(t.Context(), job))))
	check(unlock())
	slices.Sort(lines)
	return lines
}

func expect(t *testing.T, job Job, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, runWith(t, job, copyInput)); diff != "" {
		t.Error(diff)
	}
}

func TestFindTakesEachCloudOnce(t *testing.T) {
	inFolderWith(t, "d/a.PLY", "d/._a.ply", "d/.git/b.ply", "d/README.md", "d/calib.txt", "d/velodyne/0.bin", "d/labels/0.label",
		"d/m data.bin", "d/[x].las", "d/x.las", "d/odd.dat")
	write("d/m.gltf", `{"asset":{"version":"2.0"},"buffers":[{"uri":"m%20data.bin","byteLength":4}]}`)
	_ = os.Symlink(must(filepath.Abs("d")), "d/loop") // Windows may forbid links.
	all := "d/[x].las d/a.PLY d/m.gltf d/velodyne/0.bin d/x.las"
	for arguments, want := range map[string]string{
		"d": all, "d d/x.las ./d": all, "d/[x].las": "d/[x].las", "d/[wx].las": "d/x.las", "d/*.dat": "d/odd.dat", "d/odd.dat": "d/odd.dat",
		"d/**/0.*": "d/velodyne/0.bin", "d/m*": "d/m.gltf", "d/labels/0.label d/velodyne/0.bin": "d/velodyne/0.bin",
		"d/*.e57 d/labels d/no.ply d/[": "!d/*.e57 !d/[ !d/labels !d/no.ply",
	} {
		var got []string
		items, _ := Find(strings.Fields(arguments))
		for _, item := range items {
			got = append(got, map[bool]string{true: "!"}[item.Fault != nil]+filepath.ToSlash(item.Input))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %q, want %s", arguments, got, want)
		}
	}
}

func TestARerunSkipsOnlyWhatIsUnchanged(t *testing.T) {
	inFolderWith(t, "in/a.bin", "in/b.bin", "in/rays.npy")
	job := jobOf("in")
	job.Files = []string{"in/rays.npy"}
	const redoA, redoB, skipA, skipB = "ok in/a.bin a.npz", "ok in/b.bin b.npz", "skipped in/a.bin a.npz", "skipped in/b.bin b.npz"
	expect(t, job, redoA, redoB)
	expect(t, job, skipA, skipB)
	for name, change := range map[string]func(){
		"input":          func() { write("in/a.bin", string(must(os.ReadFile("in/a.bin")))+"+") },
		"companion":      func() { write("in/a.label", "new") },
		"missing output": func() { check(os.Remove("out/a.npz")) },
		"cut output":     func() { check(os.Truncate("out/a.npz", 1)) },
		"touched output": func() { check(os.Chtimes("out/a.npz", time.Time{}, time.Unix(1e9, 0))) },
	} {
		t.Run(name, func(t *testing.T) {
			change()
			expect(t, job, redoA, skipB)
		})
	}
	write("in/rays.npy", "other rays")
	expect(t, job, redoA, redoB)
	job.Words = []string{"--size=2"}
	expect(t, job, redoA, redoB)

	var lines []string
	for index := range 3 {
		job.Shard = Shard{index, 3}
		lines = append(lines, runWith(t, job, copyInput)...)
	}
	if slices.Sort(lines); !slices.Equal(lines, []string{skipA, skipB}) {
		t.Errorf("three shards after one gave %q", lines)
	}
}

func TestStateSurvivesATornLine(t *testing.T) {
	inFolderWith(t, "a.ply", "b.ply")
	expect(t, jobOf("a.ply"), "ok a.ply a.npz")
	expect(t, jobOf("b.ply"), "ok b.ply b.npz")
	const state = "out/.voxcast-batch-0-of-1.state"
	check(os.Truncate(state, must(os.Stat(state)).Size()-9))
	expect(t, jobOf("."), "ok b.ply b.npz", "skipped a.ply a.npz")
	expect(t, jobOf("."), "skipped a.ply a.npz", "skipped b.ply b.npz")
}

func TestANameStaysWithItsInput(t *testing.T) {
	inFolderWith(t, "a/x.ply", "bb/x.ply")
	expect(t, jobOf("a"), "ok a/x.ply x.npz")
	expect(t, jobOf("bb"), "ok bb/x.ply bb_x.npz")
	check(os.Rename("a", "moved"))
	expect(t, jobOf("."), "skipped bb/x.ply bb_x.npz", "skipped moved/x.ply x.npz")
}

func TestOutputsAmongTheInputsReplaceNoneAndAreNotTakenUp(t *testing.T) {
	inFolderWith(t, "out/a.npz", "out/b.ply")
	expect(t, jobOf("out"), "ok out/a.npz a_npz.npz", "ok out/b.ply b.npz")
	expect(t, jobOf("out/*"), "skipped out/a.npz a_npz.npz", "skipped out/b.ply b.npz")
}

func TestAPanicFailsOneInput(t *testing.T) {
	inFolderWith(t, "a.ply", "b.ply")
	lines := runWith(t, jobOf("."), func(ctx context.Context, item *Item) Outcome {
		if item.Input == "a.ply" {
			panic("a bug")
		}
		return copyInput(ctx, item)
	})
	if report := string(must(os.ReadFile("out/report.jsonl"))); !slices.Equal(lines, []string{"failed a.ply .", "ok b.ply b.npz"}) || !strings.Contains(report, "a bug") {
		t.Errorf("got %q and the report %s", lines, report)
	}
}

func TestInputSizesBoundWhatIsinFlight(t *testing.T) {
	inFolderWith(t, "0000.ply", "0001.ply", "0002.ply", "0003.ply", "heavier than all the room.ply")
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		var items atomic.Int64
		runWith(t, jobOf("."), func(ctx context.Context, item *Item) Outcome {
			items.Add(1)
			time.Sleep(time.Second)
			return copyInput(ctx, item)
		})
		if took := time.Since(started); took != 3*time.Second || items.Load() != 5 {
			t.Errorf("%d items took %v; want two pairs and one alone, in 3 s", items.Load(), took)
		}
	})
}

func TestLockKeepsToItsShard(t *testing.T) {
	inFolderWith(t)
	shard := func(index, count int) Job { return Job{Folder: "out", Shard: Shard{index, count}} }
	running := must(shard(0, 3).Lock())
	if _, err := shard(0, 3).Lock(); err == nil || !strings.Contains(err.Error(), "another batch") {
		t.Errorf("a second run of one shard got %v", err)
	}
	stays := map[Shard]bool{{1, 2}: false, {0, 2}: true, {0, 3}: true, {1, 3}: false}
	draft := func(s Shard) string { return "out/" + s.ownName() + draftSuffix + "X" }
	for owner := range stays {
		write(draft(owner), "half")
	}
	check(must(shard(1, 2).Lock())())
	for owner, want := range stays {
		if isGone(draft(owner)) == want {
			t.Errorf("the draft of %v: want it to stay, %t", owner, want)
		}
	}
	check(running())
}
