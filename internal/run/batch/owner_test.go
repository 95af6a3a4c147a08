package batch

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

const statePath = "out/.voxcast-batch-0-of-1.state"

func textOf(path string) string { return string(must(os.ReadFile(path))) }

func TestAFileThatNoBatchMadeStays(t *testing.T) {
	failing := func(context.Context, *Item) Outcome { return Outcome{Err: errors.New("bad")} }
	for name, before := range map[string]func(Job){
		"there first":          func(Job) {},
		"changed since":        func(job Job) { runWith(t, job, copyInput) },
		"made after it failed": func(job Job) { runWith(t, job, failing) },
	} {
		t.Run(name, func(t *testing.T) {
			inFolderWith(t, "a.ply")
			job := jobOf("a.ply")
			before(job)
			write("out/a.npz", "someone's work")
			for range 2 {
				if expect(t, job, "failed a.ply ."); textOf("out/a.npz") != "someone's work" || !strings.Contains(textOf("out/report.jsonl"), "a.npz") {
					t.Fatalf("the report says %s", textOf("out/report.jsonl"))
				}
			}
			job.Overwrite = true
			expect(t, job, "ok a.ply a.npz")
		})
	}
}

func TestAFileThatAppearsDuringTheWorkStays(t *testing.T) {
	inFolderWith(t, "a.ply")
	lines := runWith(t, jobOf("a.ply"), func(ctx context.Context, item *Item) Outcome {
		write(item.Output, "someone's work")
		return copyInput(ctx, item)
	})
	if !slices.Equal(lines, []string{"failed a.ply ."}) || textOf("out/a.npz") != "someone's work" {
		t.Errorf("got %q", lines)
	}
}

func TestAnotherProgramsReportStays(t *testing.T) {
	inFolderWith(t, "a.ply")
	write("out/report.jsonl", `{"loss":0.1}`)
	if _, err := NewPlan(t.Context(), jobOf("a.ply")); err == nil || !strings.Contains(err.Error(), "report.jsonl") {
		t.Errorf("got %v", err)
	}
}

func TestOwnOutputsAreKnownWhereverARunWasKilled(t *testing.T) {
	// A rerun writes a claim, then its record, and then renames the file.
	for lines := 1; lines <= 2; lines++ {
		inFolderWith(t, "a.ply")
		expect(t, jobOf("a.ply"), "ok a.ply a.npz")
		check(os.Link("out/a.npz", "first"))
		write("a.ply", "second")
		expect(t, jobOf("a.ply"), "ok a.ply a.npz")
		write(statePath, strings.Join(strings.SplitAfter(textOf(statePath), "\n")[:lines], ""))
		check(os.Rename("first", "out/a.npz"))
		write("a.ply", "and a third")
		expect(t, jobOf("a.ply"), "ok a.ply a.npz")
	}
}

func TestAnOutputThatVersion1ForgotIsKnownByItsTime(t *testing.T) {
	for written, want := range map[int64]string{100: "failed a.ply .", 250: "ok a.ply a.npz", 400: "failed a.ply ."} {
		inFolderWith(t, "a.ply", "out/a.npz", "out/.voxcast-batch-0-of-1.lock")
		write(statePath, `{"version":1,"input":"../a.ply","input_stamp":"","name":"a.npz"}`)
		for path, seconds := range map[string]int64{"out/.voxcast-batch-0-of-1.lock": 200, statePath: 300, "out/a.npz": written} {
			check(os.Chtimes(path, time.Time{}, time.Unix(seconds, 0)))
		}
		expect(t, jobOf("a.ply"), want)
	}
}

func TestNamedOutputsOfAnotherJobAreInputs(t *testing.T) {
	inFolderWith(t, "a.ply", "b.ply", "c.ply")
	expect(t, jobOf("a.ply", "b.ply"), "ok a.ply a.npz", "ok b.ply b.npz")
	expect(t, jobOf("a.ply", "out/a.npz"), "skipped a.ply a.npz")
	expect(t, jobOf("out/b.npz", "c.ply"), "ok c.ply c.npz", "ok out/b.npz b_npz.npz")
	other := jobOf("a.ply", "out/a.npz")
	other.Words = []string{"other"}
	for _, status := range []string{"ok", "skipped"} {
		lines := runWith(t, other, copyInput)
		if len(lines) != 2 || !strings.HasPrefix(lines[0], status+" a.ply ") || !strings.HasPrefix(lines[1], status+" out/a.npz ") || strings.HasSuffix(lines[0], " a.npz") {
			t.Errorf("got %q", lines)
		}
	}
}
