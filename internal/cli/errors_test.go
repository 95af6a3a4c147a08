package cli

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/host/progress"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// readers are the commands that read a cloud, complete but for the file.
var readers = []string{
	"info",
	"voxelize --size 1 -o out.npz",
	"grid --size 1 -o out.ply",
	"cast --size 1 --rays rays.npy -o out.npz",
	"render --image 8x8 -o out.png",
	"view --listen 0 --no-open",
}

// refused runs a command that must fail with one line, and leave the folder as it was.
func refused(t *testing.T, line string, status int, parts ...string) {
	t.Run(line, func(t *testing.T) {
		before := must(filepath.Glob("*"))
		voxcast(t, line).failed(t, status, parts...)
		if after := must(filepath.Glob("*")); !slices.Equal(before, after) {
			t.Errorf("the folder held %v and now holds %v", before, after)
		}
	})
}

func TestBadFilesGetOneLineAndNoOutput(t *testing.T) {
	inFolder(t)
	writeText("empty.ply", "")
	writeText("cut.ply", scanPLY[:len(scanPLY)-40])
	writeText("letter.pcd", "Dear reader,\nthis is no cloud.\n")
	check(os.Mkdir("folder.las", 0o755))
	rays := string(must(os.ReadFile("rays.npy")))
	writeText("cut.npy", rays[:len(rays)-5])
	for _, file := range []string{"absent.ply", "empty.ply", "cut.ply", "cut.npy", "letter.pcd", "folder.las"} {
		for _, command := range readers {
			refused(t, command+" "+file, exitFailed, file)
		}
		refused(t, "cast scan.ply --size 1 -o out.npz --rays "+file, exitFailed, file)
		refused(t, "render scan.ply -o out.png --camera "+file, exitFailed, file)
	}
}

func TestBadSizesAreWrongUsage(t *testing.T) {
	inFolder(t)
	for _, command := range readers[1:] {
		for _, size := range []string{"0", "NaN", "-1", "inf", "0,5", "5cm"} {
			refused(t, command+" scan.ply --size="+size, exitUsage, "--size", size, "above 0")
		}
		refused(t, command+" scan.ply --size 1e-30", exitFailed, "size")
	}
}

func TestUnknownDevicesAreNamedWithTheirSource(t *testing.T) {
	inFolder(t)
	for _, command := range readers {
		refused(t, command+" scan.ply --device abacus", exitFailed, "--device", "abacus")
	}
	refused(t, "bench terrain-1k --device gpu:99", exitFailed, "--device", "gpu:99")
	refused(t, "devices --device abacus", exitFailed, "--device", "abacus")
	t.Setenv("VOXCAST_DEVICE", "abacus")
	refused(t, "grid scan.ply --size 1 -o out.ply", exitFailed, "$VOXCAST_DEVICE", "abacus")
}

func TestWrongUsage(t *testing.T) {
	inFolder(t)
	for line, part := range map[string]string{
		"voxelise scan.ply":                                         "did you mean voxelize",
		"info":                                                      "needs a file",
		"devices gpu":                                               "only flags",
		"grid scan.ply":                                             "size",
		"grid scan.ply --size 1 --colour":                           "--colour",
		"grid scan.ply --size 1 --origin 1,2":                       "--origin",
		"grid scan.ply --size 1 --memory lots":                      "--memory",
		"voxelize scan.ply --size 1 --min 0,nan,0":                  "--min",
		"voxelize scan.ply --size 1 --max-points -1":                "--max-points",
		"voxelize scan.ply --size 1,2":                              "--size has 2 values",
		"voxelize scan.ply --size 1 --max 1,2,3,4":                  "--max has 4 values",
		"voxelize scan.ply --size 1 --min 0,2,0 --max 1":            "--min 2 lies above --max 1",
		"cast scan.ply --size 1":                                    "needs rays",
		"cast scan.ply --size 1 --rays rays.npy --fov 50":           "one or the other",
		"cast scan.ply --size 1 --rays rays.npy --query nearest":    "--query",
		"cast scan.ply --size 1 --rays rays.npy --tnear nan":        "--tnear",
		"cast scan.ply --size 1 --rays rays.npy --tnear 2 --tfar 1": "--tfar",
		"render scan.ply":                                           "output",
		"render scan.ply -o out.png --eye 1,2,3":                    "--target",
		"render scan.ply -o out.png --camera c.json --fov 50":       "--camera",
		"render scan.ply -o out.png --eye 1,2,3 --target 1,2,3":     "different",
		"render scan.ply -o out.png --image 0x10":                   "--image",
		"render scan.ply -o out.png --fov 180":                      "--fov",
		"render scan.ply -o out.png --mode sepia":                   "--mode",
		"view --listen 127.0.0.1:99999":                             "--listen",
		"grid scan.ply --size 1 --output=":                          "file name",
		"convert scan.ply out.pcd":                                  "put -o before the output",
		"grid scan.ply -size 1":                                     "two dashes: --size",
		"voxelize scan.ply --size 1 --min -1 -2 -3":                 "one word with commas",
		"grid scan.ply --size 1 --memory 256":                       "256MiB",
		"help voxelise":                                             "did you mean voxelize",
		"completion csh":                                            "csh",
		"devices --use=":                                            "give a device",
		"bench --scan=":                                             "file name",
		"bench --save-input=":                                       "file name",
		"render scan.ply -o out.png --camera=":                      "file name",
		"occupancy scan.ply --poses p.txt --size 1 --camera=":       "file name",
		"bench ocean":                                               "ocean",
	} {
		refused(t, line, exitUsage, part)
	}
	voxcast(t, "doctor", "").failed(t, exitUsage, "file name")
}

func TestTheOutputIsCheckedBeforeTheInputIsRead(t *testing.T) {
	inFolder(t)
	for _, command := range readers[1:5] {
		refused(t, command+" absent.ply -o out.docx", exitFailed, "out.docx")
	}
	refused(t, "grid absent.ply --size 1 -o nowhere/out.ply", exitFailed, "nowhere")
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	inFolder(t)
	check(os.Link("scan.ply", "alias.png"))
	refused(t, "grid scan.ply --size 1 -o ./scan.ply", exitUsage, "overwrite")
	refused(t, "render mesh.ply scan.ply -o alias.png", exitUsage, "overwrite")
	refused(t, "cast scan.ply --size 1 --rays rays.npy -o rays.npy", exitUsage, "overwrite")
	if got := string(must(os.ReadFile("scan.ply"))); got != scanPLY {
		t.Errorf("the input now holds %q", got)
	}
}

func TestArraysOfTheWrongShapeOrTypeAreNamed(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "flat.npy", geom.NewArray([]float32{1, 2, 3, 4}, 2, 2)))
	check(format.Write(t.Context(), "whole.npy", geom.NewArray(make([]int64, 6), 1, 6)))
	check(format.Write(t.Context(), "splits.npz", []geom.NamedArray{named("points", make([]float32, 6), 2, 3), named("row_splits", []int64{0, 1}, 2)}))
	for _, command := range readers[2:] {
		refused(t, command+" flat.npy", exitFailed, "flat.npy", "[N,3]")
	}
	refused(t, "voxelize scan.ply flat.npy --size 1", exitFailed, "flat.npy", "dimensions")
	refused(t, "voxelize splits.npz scan.ply --size 1", exitFailed, "splits.npz", "row_splits")
	refused(t, "cast scan.ply --size 1 --rays flat.npy", exitFailed, "flat.npy", "[...,6]")
	refused(t, "cast scan.ply --size 1 --rays whole.npy", exitFailed, "whole.npy", "float32")
}

func TestAFileNameCannotBreakTheLine(t *testing.T) {
	outcome := voxcast(t, "info", "two\nlines\x1b[2J.ply")
	outcome.failed(t, exitFailed, "two", "lines")
	if strings.Contains(outcome.stderr, "\x1b") {
		t.Errorf("an escape reached the terminal: %q", outcome.stderr)
	}
}

func TestAnInterruptedJobWritesNothing(t *testing.T) {
	inFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stderr bytes.Buffer
	status := runLine(ctx, strings.Fields("grid scan.ply --size 1 -o out.ply"), io.Discard, &stderr)
	outcome{status: status, stderr: stderr.String()}.failed(t, exitFailed, "interrupted")
	if _, err := os.Stat("out.ply"); err == nil {
		t.Error("the output was written")
	}
}

func TestTheHostsBudgetReachesTheJobAndTheCollector(t *testing.T) {
	inFolder(t)
	writeWaves(t, "waves.ply")
	const line = "downsample waves.ply --size 0.2 --json "
	voxcast(t, line+"-o want.ply").succeeded(t)
	voxcast(t, line+"-o got.ply --host-memory 256KiB").succeeded(t)
	if !bytes.Equal(must(os.ReadFile("want.ply")), must(os.ReadFile("got.ply"))) {
		t.Error("the budget changed the output")
	}
	// Only a job past its budget needs a temporary folder.
	absent := filepath.Join(t.TempDir(), "absent")
	t.Setenv("TMPDIR", absent)
	t.Setenv("TMP", absent)
	voxcast(t, line).succeeded(t)
	voxcast(t, line+"-o out.ply --host-memory 256KiB").failed(t, exitFailed, absent)
	voxcast(t, line+"--host-memory 256").failed(t, exitUsage, "--host-memory", "256MiB")

	var limit int64
	ctx := progress.With(t.Context(), func(string, int64, int64) { limit = debug.SetMemoryLimit(-1) })
	if voxcastWith(ctx, line+"then info --host-memory 200MiB").succeeded(t); limit > 200<<20 || limit < 160<<20 {
		t.Errorf("the collector's limit was %d", limit)
	}
}
