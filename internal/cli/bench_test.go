package cli

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestBenchGivesOneChecksumOnEveryDeviceAndSavesItsInput(t *testing.T) {
	inFolder(t)
	checksums := map[string]bool{}
	eachDeviceAndMode(t, func(t *testing.T, device string) {
		outcome := voxcast(t, "bench terrain-5k --json --save-input inputs"+device)
		outcome.succeeded(t)
		var result benchResult
		check(json.Unmarshal([]byte(outcome.stdout), &result))
		report := result.Workloads[0]
		checksums[report.Checksum] = true
		if len(report.Timings) != 2 || report.Timings[0].Name != "resident" || report.Timings[1].Name != "host_to_host" {
			t.Errorf("the timings are %+v", report.Timings)
		}
		// Sorting takes a second copy of the keys and of the positions.
		if got := report.WorkingBytesPerPoint; (got >= 8) != (result.Device != "cpu") {
			t.Errorf("%s took %g bytes of GPU memory a point", result.Device, got)
		}
		voxcast(t, "voxelize inputs/terrain-5k.npy --size 0.5 --min 0,0,0 --max 1000,1000,50 --json").
			printed(t, map[string]any{"points": 5000, "voxels": report.Voxels})
	})
	if len(checksums) != 1 {
		t.Errorf("the checksums differ: %v", checksums)
	}
}

func TestBenchTimesAScanAloneBesideTerrain(t *testing.T) {
	inFolder(t)
	check(os.WriteFile("flat.xyz", []byte("500000.1 5400000 7\n500000.1 5400000 7\n500020 5400003 7\n"), 0o666))
	got := voxcast(t, "bench --scan flat.xyz")
	if !strings.HasPrefix(got.stdout, "scan: 3 points, 2 voxels") || !strings.Contains(got.stdout, "times as long") {
		t.Errorf("got %+v", got)
	}
}

func TestBenchPrintsATableOfGridAndRays(t *testing.T) {
	got := voxcast(t, "bench grid-20")
	for _, part := range []string{"grid-20", "build", "2,073,600 rays", "Mrays/s", "cpu"} {
		if got.status != 0 || !strings.Contains(got.stdout, part) {
			t.Fatalf("got %+v, want %q", got, part)
		}
	}
}

func TestBenchTimesWorkOnNeighbors(t *testing.T) {
	got := voxcast(t, "bench neighbors-300 normals-300 denoise-300 cluster-300")
	for _, part := range []string{"neighbors-300: 300 points\n", "scanner", "times as long", "toward a place", "agreeing", "denoise-300", "cluster-300"} {
		if got.status != 0 || !strings.Contains(got.stdout, part) {
			t.Fatalf("got %+v, want %q", got, part)
		}
	}
}

func TestBenchAlignsTwoFiles(t *testing.T) {
	inFolder(t)
	voxcast(t, "bench terrain-2k --save-input . --json").succeeded(t)
	voxcast(t, "transform terrain-2k.npy --translate 0.25,0,0 -o moved.npy --json").succeeded(t)
	outcome := voxcast(t, "bench --align-source terrain-2k.npy --align-target moved.npy --json")
	outcome.succeeded(t)
	var result benchResult
	check(json.Unmarshal([]byte(outcome.stdout), &result))
	if len(result.Workloads) != 1 || len(result.Workloads[0].Timings) != 2 {
		t.Fatalf("got %+v", result.Workloads)
	}
	for _, timing := range result.Workloads[0].Timings {
		if shift := timing.Transformation[0][3]; math.Abs(shift-0.25) > 0.01 {
			t.Errorf("%s shifts by %g", timing.Name, shift)
		}
	}
	if got := voxcast(t, "bench --align-source moved.npy"); got.status != 2 || !strings.Contains(got.stderr, "--align-target") {
		t.Errorf("without a target: %+v", got)
	}
}

func TestBenchReadsAFolderOfFrames(t *testing.T) {
	room := sharedtest.Path(t, "work/rgbd")
	decoded, err := new(app).readRoom(t.Context(), room)
	if err != nil || len(decoded) != 5 || len(decoded[4].Color) != 3*len(decoded[4].Depth) || decoded[4].Camera.Eye == decoded[0].Camera.Eye {
		t.Fatalf("got %d frames, and %v", len(decoded), err)
	}
	inFolder(t)
	if got := voxcast(t, "bench --room ."); got.status == 0 || !strings.Contains(got.stderr, "--room: ") || !strings.Contains(got.stderr, ".log") {
		t.Errorf("without frames: %+v", got)
	}
}
