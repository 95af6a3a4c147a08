package cli

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestConvertKeepsWhatInfoSees(t *testing.T) {
	inFolder(t)
	writeText("site.csv", "x,y,z,red,green,blue,intensity\n500000.005,5000000.015,1,255,51,0,7\n500001,5000001,2,0,0,0,9\n")
	for input, outputs := range map[string]string{"site.csv": "a.ply a.pcd a.xyz a.txt a.csv a.npz", "mesh.ply": "b.ply b.NPZ"} {
		want := voxcast(t, "info --json", input).succeeded(t)
		for output := range strings.FieldsSeq(outputs) {
			done := voxcast(t, "convert --json", input, "-o", output).printed(t, map[string]any{"points": want["points"], "triangles": want["triangles"], "lost": "[]"})
			if diff := cmp.Diff(want, voxcast(t, "info --json", output).succeeded(t)); diff != "" || (done.stderr != "") != (output == "a.pcd") {
				t.Errorf("%s: %s%s", output, done.stderr, diff)
			} else if done.stderr != "" {
				done.noted(t, "a.pcd has float64 coordinates", "open3d.io")
			}
		}
	}
}

func TestConvertNamesWhatIsLostInOneLine(t *testing.T) {
	inFolder(t)
	voxcast(t, "convert mesh.ply -o a.pcd --json").printed(t, map[string]any{"lost": "[the faces]"}).noted(t, "warning: a.pcd cannot hold the faces")
	writeText("site.csv", "x,y,z,red,green,blue,intensity,time\n1,2,3,255,0,0,7,0.5\n")
	voxcast(t, "convert site.csv -o a.npy --json").printed(t, map[string]any{"points": 1}).noted(t, "a.npy", "colours", `"intensity"`, `"time"`)
}

func TestConvertRefusalsLeaveFilesAlone(t *testing.T) {
	inFolder(t)
	writeText("old.stl", "kept")
	voxcast(t, "convert scan.ply").failed(t, exitUsage, "output")
	voxcast(t, "convert scan.ply -o ./scan.ply").failed(t, exitUsage, "overwrite the input")
	voxcast(t, "convert absent.ply -o a.e57").failed(t, exitFailed, "a.e57", ".ply")
	voxcast(t, "convert scan.ply -o old.stl").failed(t, exitFailed, "old.stl", "only triangles")
	if got := string(must(os.ReadFile("old.stl"))); got != "kept" {
		t.Errorf("the old output now holds %q", got)
	}
}

func TestColumnsReachEveryReader(t *testing.T) {
	inFolder(t)
	writeText("a.bin", string(must(binary.Append(nil, binary.LittleEndian, []float32{1, 2, 3, 0, 0, 0, 4, 5, 6, 0, 0, 0}))))
	voxcast(t, "info a.bin --json").printed(t, map[string]any{"points": 3})
	for _, line := range []string{"info", "convert -o a.npy", "grid --size 1", "voxelize --size 1"} {
		voxcast(t, line+" a.bin --json --columns 6").printed(t, map[string]any{"points": 2})
	}
	voxcast(t, "info a.bin --columns 2").failed(t, exitUsage, "--columns", "3 or more")
}

func TestProgressShowsOnlyOnATerminal(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "large.npy", geom.NewCloud(slices.Repeat([]float32{1, 2, 3}, 300_000))))
	if got := voxcast(t, "info large.npy"); got.status != 0 || got.stderr != "" {
		t.Errorf("got %+v, want nothing on standard error", got)
	}
	if got := onTerminal(t.Context(), t, "info large.npy"); !strings.Contains(got, "Reading large.npy") || strings.Contains(got, "\n") || !strings.HasSuffix(got, " \r") {
		t.Errorf("the terminal got %q, want a bar that is wiped at the end", got)
	}
}

func TestConvertJoinsItsInputs(t *testing.T) {
	inFolder(t)
	writeSurvey(t)
	check(os.Rename("whole.npz", "want.npz"))
	voxcast(t, "convert tiles -o joined.las --json").printed(t, map[string]any{"points": 2100, "lost": "[]"})
	voxcast(t, "convert joined.las -o got.npz --json").succeeded(t)
	requireSameArrays(t)
	refused(t, "convert tiles -o tiles/1.las", exitUsage, "would overwrite")
	refused(t, "convert tiles mesh.ply -o joined.stl", exitFailed, "joined.stl")
	check(os.Truncate("tiles/3.las", 1000))
	refused(t, "convert tiles -o cut.las", exitFailed, "tiles/3.las", "cut short")
}
