//go:build unix

package cli

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	disturbedScans = 40
	disturbedJob   = "batch in --out out --json -- voxelize --size 0.1"
)

// undisturbed returns the outputs of disturbedJob. Those of the first half of its inputs are small.
func undisturbed(t *testing.T) map[string]string {
	inFolder(t)
	writeScans("in", disturbedScans, 20_000)
	writeScans("in", disturbedScans/2, 1000)
	voxcast(t, disturbedJob).printed(t, map[string]any{"ok": disturbedScans})
	want := archivesIn("out")
	check(os.RemoveAll("out"))
	return want
}

func draftsIn(folder string) []string { return must(filepath.Glob(folder + "/.*draft*")) }

func requireWholeFiles(t *testing.T, want map[string]string) {
	t.Helper()
	for name, content := range archivesIn("out") {
		if content != want[name] {
			t.Fatalf("%s has %d bytes that differ from the %d of an undisturbed run", name, len(content), len(want[name]))
		}
	}
}

func requireRerunToFinish(t *testing.T, want map[string]string) map[string]any {
	t.Helper()
	requireWholeFiles(t, want)
	result := finish(process(t, disturbedJob)).succeeded(t)
	if !maps.Equal(archivesIn("out"), want) || len(draftsIn("out")) > 0 || len(reportIn("out/report.jsonl")) != disturbedScans {
		t.Fatalf("the rerun left %d outputs and the drafts %q", len(archivesIn("out")), draftsIn("out"))
	}
	return result
}

// signalWhen runs disturbedJob until the condition holds, or to its end.
func signalWhen(t *testing.T, signal os.Signal, condition func() bool) outcome {
	command, ended := process(t, disturbedJob), make(chan struct{})
	var stderr bytes.Buffer
	command.Stderr = &stderr
	check(command.Start())
	go func() {
		_ = command.Wait() // the exit status says the same
		close(ended)
	}()
	for {
		select {
		case <-ended:
			return outcome{status: command.ProcessState.ExitCode(), stderr: stderr.String()}
		case <-time.After(100 * time.Microsecond):
			if condition != nil && condition() {
				_, condition = command.Process.Signal(signal), nil // it may just have ended
			}
		}
	}
}

func outputsReach(count int) bool { return len(must(filepath.Glob("out/*.npz"))) >= count }

func TestKillingABatchLeavesOnlyWholeFiles(t *testing.T) {
	want := undisturbed(t)
	random, kills := rand.New(rand.NewPCG(9, 0)), 0
	for range 4 {
		check(os.RemoveAll("out"))
		for outputs := 0; outputs < disturbedScans; outputs += 1 + random.IntN(16) {
			whileWriting, polls := random.IntN(2) == 0, random.IntN(10)
			got := signalWhen(t, syscall.SIGKILL, func() bool {
				polls--
				return polls < 0 && outputsReach(outputs) && (!whileWriting || len(draftsIn("out")) > 0)
			})
			if got.status < 0 {
				kills++
			} else if got.status != 0 {
				t.Fatalf("a rerun gave %+v", got)
			}
			requireWholeFiles(t, want)
		}
		requireRerunToFinish(t, want)
	}
	if kills == 0 {
		t.Error("every run ended before it was killed")
	}
}

func TestAnInterruptedBatchLeavesNoDraft(t *testing.T) {
	want := undisturbed(t)
	got := signalWhen(t, os.Interrupt, func() bool { return outputsReach(1) })
	if got.status != 0 {
		got.failed(t, exitFailed, interrupted)
	}
	if drafts := draftsIn("out"); len(drafts) > 0 {
		t.Errorf("it left %q", drafts)
	}
	requireRerunToFinish(t, want)
}

func TestAFailingDiskLeavesOnlyWholeFiles(t *testing.T) {
	want := undisturbed(t)
	// In turn these stop the state's first lines, a later line, and the large outputs.
	for _, blocks := range []int{1, 16, 200} {
		check(os.RemoveAll("out"))
		limited := withFilesUpTo(blocks, process(t, disturbedJob))
		if got := finish(limited); got.status != exitFailed || !strings.Contains(got.stderr, "file too large") || len(draftsIn("out")) > 0 {
			t.Errorf("%d blocks: got %+v and the drafts %q", blocks, got, draftsIn("out"))
		}
		if result := requireRerunToFinish(t, want); blocks == 200 && result["skipped"] != float64(disturbedScans/2) {
			t.Errorf("the rerun skipped %v; want the small half", result["skipped"])
		}
	}
}
