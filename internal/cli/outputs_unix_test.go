//go:build unix

package cli

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func textOf(path string) string { return string(must(os.ReadFile(path))) }

func leftovers(folder string) []string { return must(filepath.Glob(folder + "/.voxcast-*")) }

func TestNoCommandReplacesAProtectedFile(t *testing.T) {
	inFolder(t)
	check(os.Mkdir("out", 0o700))
	for path, line := range map[string]string{
		"a.las":        "downsample --size 500 -o a.las scan.ply",
		"a.npz":        "voxelize scan.ply --size 1 -o a.npz",
		"a.png":        "render scan.ply --image 8x8 -o a.png",
		"out/scan.npz": "batch scan.ply --out out --overwrite -- convert",
	} {
		check(os.WriteFile(path, []byte("precious"), 0o400))
		if got := voxcast(t, line); got.status != exitFailed || !strings.Contains(got.stderr, path+": the file is write-protected") || textOf(path) != "precious" {
			t.Errorf("%s gave %+v", line, got)
		}
	}
}

func TestAFailedFlyThroughLeavesAnEarlierOneWhole(t *testing.T) {
	inFolder(t)
	writeText("tour.json", `{"version":1,"fps":2,"viewpoints":[{"time":0,"eye":[1,1,5],"target":[1,1,0]},{"eye":[1,1,6],"target":[1,1,0],"time":1}]}`)
	writeText("tour-0000.png", "earlier")
	check(os.WriteFile("tour-0002.png", []byte("protected"), 0o400))
	voxcast(t, "render mesh.ply --image 8x8 --path tour.json -o tour.png").failed(t, exitFailed, "tour-0002.png", "write-protected")
	if frames := must(filepath.Glob("tour-*")); textOf("tour-0000.png") != "earlier" || len(frames) != 2 || len(leftovers(".")) > 0 {
		t.Errorf("it left %q and %q", frames, leftovers("."))
	}
}

// stopWhileWriting starts a conversion, and halts it at a moment when it has a draft.
func stopWhileWriting(t *testing.T, output string) *exec.Cmd {
	before := must(filepath.Glob(".voxcast-*/[A-Z2-7]*"))
	for range 20 {
		command := process(t, "convert large.npy -o "+output)
		check(command.Start())
		hasDraft := func() bool {
			drafts, filled := must(filepath.Glob(".voxcast-*/[A-Z2-7]*")), 0
			for _, draft := range drafts {
				if info, err := os.Stat(draft); err == nil && info.Size() > 0 {
					filled++
				}
			}
			return filled > len(before)
		}
		for _, err := os.Stat(output); err != nil && !hasDraft(); _, err = os.Stat(output) {
			time.Sleep(100 * time.Microsecond)
		}
		if _ = command.Process.Signal(syscall.SIGSTOP); hasDraft() { // It may just have ended.
			return command
		}
		_ = command.Process.Signal(syscall.SIGCONT)
		check(command.Wait())
		check(os.Remove(output))
	}
	t.Fatal("every run ended before it was halted")
	return nil
}

func TestAHangupLeavesNoDraftAndTheNextRunClearsThatOfAKill(t *testing.T) {
	inFolder(t)
	xyz := make([]float64, 3*400_000)
	for i := range xyz {
		xyz[i] = float64(i) / 7
	}
	check(format.Write(t.Context(), "large.npy", geom.NewCloud(xyz)))
	live, killed := stopWhileWriting(t, "live.csv"), stopWhileWriting(t, "killed.csv")
	check(killed.Process.Kill())
	_ = killed.Wait() // It was killed.
	finish(process(t, "convert scan.ply -o next.ply --json")).succeeded(t)
	if left := leftovers("."); len(left) != 1 {
		t.Errorf("there are %q; want the live run's draft alone", left)
	}
	check(live.Process.Signal(syscall.SIGHUP))
	check(live.Process.Signal(syscall.SIGCONT))
	if _ = live.Wait(); !live.ProcessState.Exited() || len(leftovers(".")) > 0 {
		t.Errorf("a hangup gave %v, and left %q", live.ProcessState, leftovers("."))
	}
}

func TestAHangupLeavesNoUploadAndTheNextViewerClearsThatOfAKill(t *testing.T) {
	inFolder(t)
	temporary := t.TempDir()
	withUpload := func() *exec.Cmd {
		command := process(t, "view --no-open --listen 127.0.0.1:0 scan.ply", "TMPDIR="+temporary)
		check(must(http.Post(startViewer(t, command, 1)[0]+"upload?name=roof.ply", "", strings.NewReader(meshPLY))).Body.Close())
		return command
	}
	live, killed := withUpload(), withUpload()
	check(killed.Process.Kill())
	_ = killed.Wait() // It was killed.
	next := process(t, "view --no-open --listen 127.0.0.1:0 scan.ply", "TMPDIR="+temporary)
	startViewer(t, next, 1)
	if interrupt(t, next); len(leftovers(temporary)) != 1 {
		t.Errorf("there are %q; want the live viewer's upload alone", leftovers(temporary))
	}
	check(live.Process.Signal(syscall.SIGHUP))
	if err := live.Wait(); err != nil || len(leftovers(temporary)) > 0 {
		t.Errorf("a hangup gave %v, and left %q", err, leftovers(temporary))
	}
}

func TestUnderNohupAHangupIsIgnored(t *testing.T) {
	inFolder(t)
	command := process(t, "view --no-open --listen 127.0.0.1:0 scan.ply")
	command.Path, command.Args = "/bin/sh", append([]string{"sh", "-c", `trap "" HUP; exec "$@"`, "sh"}, command.Args...)
	link := startViewer(t, command, 1)[0]
	check(command.Process.Signal(syscall.SIGHUP))
	for range 20 {
		if status, _ := fetch(link); status != http.StatusOK {
			t.Fatalf("the page gave %d", status)
		}
	}
	interrupt(t, command)
}
