package cli

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
)

// requireSameAsOneByOne runs the steps as a chain, and as commands that hand on .npz files.
func requireSameAsOneByOne(t *testing.T, device, input, output string, steps ...string) {
	t.Helper()
	line := strings.Join(steps, " then ")
	chain := voxcast(t, strings.Replace(line, "%s", input, 1)+" --json -o chain"+output+device).succeeded(t)
	reported := chain["steps"].([]any)
	for i, step := range steps {
		written := fmt.Sprintf("step%d.npz", i)
		if i == len(steps)-1 {
			written = "last" + output
		}
		if strings.HasPrefix(step, "carve") {
			step += " --grid %s"
		} else if i > 0 {
			step += " %s"
		}
		alone, keys := voxcast(t, fmt.Sprintf(step, input)+" --json -o "+written+device).succeeded(t), reported[i].(map[string]any)
		alone["command"], alone["seconds"] = strings.Fields(step)[0], keys["seconds"]
		if lost, ok := alone["lost"].([]any); ok && i > 0 && strings.Contains(line, "--lidar") {
			// Only a sweep's file holds its range image too, and so only a step that reads the file can lose that.
			alone["lost"] = slices.DeleteFunc(lost, func(thing any) bool { return strings.HasPrefix(thing.(string), "the array ") })
		}
		for key, value := range alone {
			if fmt.Sprint(keys[key]) != fmt.Sprint(value) {
				t.Errorf("%s: step %d's %s is %v, and alone %v", line, i+1, key, keys[key], value)
			}
		}
		input = written
	}
	if !bytes.Equal(must(os.ReadFile("chain"+output)), must(os.ReadFile("last"+output))) {
		t.Errorf("%s: the output differs from that of the steps one by one", line)
	}
	if !strings.HasPrefix(chain["device"].(string), strings.Fields(device)[1]) {
		t.Errorf("%s%s ran on %v", line, device, chain["device"])
	}
}

func TestAChainGivesWhatItsStepsGiveOneByOne(t *testing.T) {
	inFolder(t)
	writeWaves(t, "waves.ply")
	writeText("camera.json", `{"extrinsic":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,5,1],"intrinsic":{"width":4,"height":4,"intrinsic_matrix":[2,0,0,0,2,0,2,2,1]}}`)
	mask := image.NewGray(image.Rect(0, 0, 4, 4))
	mask.Pix[15] = 255
	check(format.Write(t.Context(), "mask.png", mask))
	eachDevice(t, func(t *testing.T, device string) {
		requireSameAsOneByOne(t, device, "waves.ply", ".ply", "downsample %s --size 0.3", "downsample --size 1 --feature max")
		requireSameAsOneByOne(t, device, "scan.ply", ".npz", "convert %s", "downsample --size 1", "grid --size 2")
	})
	const cpu = " --device cpu"
	requireSameAsOneByOne(t, cpu, "waves.ply", ".png", "downsample %s --size 0.3", "render --color intensity --image 32x24")
	requireSameAsOneByOne(t, cpu, "waves.ply", ".npz", "downsample %s --size 0.3", "voxelize --size 1 --max-points 2 --padded")
	requireSameAsOneByOne(t, cpu, "waves.ply", ".npz", "grid %s --size 0.5", "carve camera.json mask.png --by silhouette", "cast --rays rays.npy")
	requireSameAsOneByOne(t, cpu, "mesh.ply", ".npz", "convert %s", "distance --points scan.ply")
	requireSameAsOneByOne(t, cpu, "mesh.ply", ".ply", "grid %s --size 0.5", "downsample --size 1")
	requireSameAsOneByOne(t, cpu, "mesh.ply", ".ply", "cast %s --lidar vlp16 --lidar-columns 64 --eye 1,1,0.1", "downsample --size 0.2")
}

func TestAChainSumsUpEachStep(t *testing.T) {
	inFolder(t)
	got := voxcast(t, "downsample scan.ply --size 1 then grid --size 4 -o out.ply")
	lines := strings.Split(got.stdout, "\n")
	for i, start := range []string{"downsample: 2 points from 3 points", "grid: 1 voxel of size 4", "2 steps, in ", "Wrote out.ply"} {
		if len(lines) != 5 || !strings.HasPrefix(lines[i], start) {
			t.Fatalf("got %+v, want line %d to start with %q", got, i+1, start)
		}
	}
	got.noted(t, "scan.ply: dropped 1 point")
	if got := voxcast(t, "downsample scan.ply --size 1 then info"); !strings.Contains(got.stdout, "Points      2") {
		t.Errorf("info at the end gave %+v", got)
	}
}

func TestAChainThatCannotWorkIsRefusedUnread(t *testing.T) {
	inFolder(t)
	// Only reading its points would show the fault of this file.
	writeText("bad.ply", strings.Replace(scanPLY, "0.75", "word", 1))
	refused(t, "downsample bad.ply --size 1", exitFailed, "bad.ply", "word")
	for rest, parts := range map[string][]string{
		"then":                                {"then needs a command", "./then"},
		"then view":                           {`cannot run "view"`, "downsample"},
		"then grid":                           {"step 2 (grid)", "needs --size", "voxcast grid --help"},
		"then grid --size 0":                  {"step 2 (grid)", "--size", "above 0"},
		"then grid --size 1 --colour":         {"step 2 (grid)", "--colour"},
		"-o thin.ply then grid --size 1":      {"step 1 (downsample)", "only the last step writes", "thin.ply"},
		"then grid scan.ply --size 1":         {"step 2 (grid)", "only the first step names an input", "scan.ply"},
		"then convert":                        {"step 2 (convert)", "needs an output"},
		"then convert -o bad.ply":             {"would overwrite"},
		"then distance --resolution 2":        {"step 2 (distance)", "--resolution needs a mesh, but the result of downsample is none"},
		"then voxelize --size 1 then info":    {"step 3 (info)", "voxelize gives arrays"},
		"then info then convert -o out.ply":   {"step 3 (convert)", "info gives nothing"},
		"then grid --size 1 --solid":          {"step 2 (grid)", "the result of downsample has no faces"},
		"then cast --rays rays.npy":           {"step 2 (cast)", "--size"},
		"then carve a.json a.png --by depth":  {"step 2 (carve)", "takes a voxel grid"},
		"then render --color ring -o out.png": {"step 2 (render)", "ring", "rgb, height, density, intensity"},
		"then grid --size 1 then render --color intensity -o out.png": {"step 3 (render)", "give one of auto, rgb, height, density ("},
	} {
		refused(t, "downsample bad.ply --size 1 "+rest, exitUsage, parts...)
	}
	refused(t, "downsample bad.ply --size 1 then voxelize --size 1 --max-points 1 --padded --channels ring", exitFailed, "step 2 (voxelize)", "ring", "intensity")
	refused(t, "downsample bad.ply --size 1 then grid --size 1 -o out.docx", exitFailed, "out.docx")
	refused(t, "downsample bad.ply --size 1 then convert -o out.stl", exitFailed, "out.stl", "only triangles")
	refused(t, "downsample bad.ply --size 1 then cast --size 1 --rays absent.npy", exitFailed, "step 2 (cast)", "absent.npy")
}

func TestThenMayStillNameAFile(t *testing.T) {
	inFolder(t)
	writeText("then", scanPLY)
	for _, line := range []string{"info --json ./then", "info --json -- then"} {
		voxcast(t, line).printed(t, map[string]any{"points": 4})
	}
	voxcast(t, "distance mesh.ply --points then --json").printed(t, map[string]any{"points": 4})
}

func TestEachStepHasItsOwnHelpAndCompletion(t *testing.T) {
	for line, want := range map[string]string{"grid a.ply --help": "--solid", "grid a.ply --size 1 then render -h": "--fov", "batch a --out b -- convert then grid --help": "--solid"} {
		if got := voxcast(t, line); got.status != 0 || !strings.Contains(got.stdout, want) || !strings.Contains(got.stdout, "--host-memory") {
			t.Errorf("%s gave %+v", line, got)
		}
	}
	for line, want := range map[string]string{"grid a.ply then d": "[denoise distance downsample :4]", "grid a.ply then downsample --origin ": "[min world :4]"} {
		if got := fmt.Sprint(offers(t, line)); got != want {
			t.Errorf("%q offers %s, want %s", line, got, want)
		}
	}
}

func TestBatchRunsAChain(t *testing.T) {
	inFolder(t)
	const batch, rest = "batch scan.ply --out out --json -- downsample --size 1", " then render --image 8x8"
	voxcast(t, "downsample scan.ply --size 1 --json"+rest+" -o alone.png").succeeded(t)
	voxcast(t, batch+rest).printed(t, map[string]any{"ok": 1})
	if !bytes.Equal(must(os.ReadFile("alone.png")), must(os.ReadFile("out/scan.png"))) {
		t.Error("the output differs from that of the chain alone")
	}
	voxcast(t, batch+rest).printed(t, map[string]any{"skipped": 1})
	if steps := fmt.Sprint(reportIn("out/report.jsonl")["scan.ply"]["steps"]); !strings.Contains(steps, "command:render") || strings.Contains(steps, "seconds") {
		t.Errorf("the report's steps are %s", steps)
	}
	voxcast(t, batch+rest+" --fov 50").printed(t, map[string]any{"ok": 1})
	refused(t, batch+" then info", exitUsage, `cannot run "info"`)
	refused(t, batch+" then distance --resolution 2", exitUsage, "step 2 (distance)")
}

func TestAChainStartsAgainOnTheSuccessorOfALostDevice(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	const line = "downsample scan.ply --size 1 then voxelize --size 1 --max-points 2 --padded --json --device gpu -o out.npz"
	voxcast(t, line).succeeded(t)
	want := must(os.ReadFile("out.npz"))
	// The loss comes ever later, until that is past the last submission.
	for submission := 2; ; submission += 1 + submission/2 {
		check(os.Remove("out.npz"))
		got := voxcastWith(losing(t.Context(), 1, submission), line)
		if got.succeeded(t); !bytes.Equal(must(os.ReadFile("out.npz")), want) || strings.Count(got.stderr, "dropped") != 1 {
			t.Fatalf("a loss at submission %d changed the output or the warnings: %+v", submission, got)
		}
		if !strings.Contains(got.stderr, "opened again") {
			if submission < 4 {
				t.Error("no device was lost")
			}
			return
		}
	}
}

func TestAFailedFlyThroughLeavesNoFrames(t *testing.T) {
	inFolder(t)
	writeText("tour.json", `{"version":1,"fps":2,"viewpoints":[{"eye":[1,1,5],"target":[1,1,0]},{"eye":[1,1,9],"target":[1,1,0]}]}`)
	check(os.Mkdir("tour-0002.png", 0o700))
	voxcast(t, "render mesh.ply --path tour.json --image 8x8 -o tour.png").failed(t, exitFailed, "tour-0002.png")
	if left := must(filepath.Glob("tour-*")); len(left) != 1 {
		t.Errorf("it left %q", left)
	}
}

func FuzzChains(f *testing.F) {
	for _, line := range []string{"grid a --size 1 then carve a b --by depth -o then", "info -- then", "convert a then", "cast a -o= then --json render -h"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		chain, err := new(app).parseChain(strings.Fields(line))
		if err == nil && chain.Check(false) == nil && len(chain) > strings.Count(line, "then")+1 {
			t.Errorf("%q has %d steps", line, len(chain))
		}
	})
}
