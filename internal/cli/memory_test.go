package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// smallBudget leaves about 40 MiB for data.
const smallBudget = " --host-memory 64MiB"

// withSheets writes a square of two triangles, and so many points spread over it.
func withSheets(t *testing.T, points int) {
	inFolder(t)
	writeText("sheet.obj", "v 0 0 0\nv 100 0 0\nv 100 100 1\nv 0 100 1\nf 1 2 3\nf 1 3 4\n")
	random, xyz := rand.New(rand.NewPCG(1, 2)), make([]float32, 3*points)
	for i := range points {
		xyz[3*i], xyz[3*i+1] = 100*random.Float32(), 100*random.Float32()
	}
	check(format.Write(t.Context(), "sheet.npy", geom.NewCloud(xyz)))
	check(format.Write(t.Context(), "few.npy", geom.NewCloud(xyz[:3*20_000])))
}

// advice finds the value that an error names for each flag.
var advice = map[string]*regexp.Regexp{
	"--image":       regexp.MustCompile(`use --image (\d+x\d+)`),
	"--resolution":  regexp.MustCompile(`use --resolution ([\d,]*\d)`),
	"--size":        regexp.MustCompile(`use a size of at least ([\d.e-]*\d)`),
	"--max-points":  regexp.MustCompile(`keep at most (\d+) points a voxel`),
	"--host-memory": regexp.MustCompile(`raise --host-memory to (\d+MiB)`),
}

// follow requires a refusal in one line, and then success with the advice for each flag, whose later value wins.
func follow(t *testing.T, run func(line string) outcome, line string, status int, flags ...string) {
	t.Helper()
	refusal := run(line)
	refusal.failed(t, status)
	for _, flag := range flags {
		if found := advice[flag].FindStringSubmatch(refusal.stderr); found == nil {
			t.Errorf("%s: %q has no advice for %s", line, refusal.stderr, flag)
		} else if again := run(line + " " + flag + " " + found[1]); again.status != 0 {
			t.Errorf("%s: %q was followed by %+v", line, refusal.stderr, again)
		}
	}
}

// A process of its own has nothing else on its heap.
func inProcess(t *testing.T) func(string) outcome {
	return func(line string) outcome { return finish(process(t, line)) }
}

func TestAdviceOnMemoryWorks(t *testing.T) {
	withSheets(t, 1_200_000)
	writeText("pose.txt", "1 0 0 0 0 1 0 0 0 0 1 1\n")
	writeText("camera.json", `{"extrinsic":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,5,1],"intrinsic":{"width":1,"height":1,"intrinsic_matrix":[1,0,0,0,1,0,0,0,1]}}`)
	voxcast(t, "render sheet.obj --image 1x1 --json -o camera.png").succeeded(t)
	for line, flags := range map[string]string{
		"cast sheet.obj --projection orthographic --image 1300x1300":                        "--image --host-memory",
		"cast sheet.obj --projection orthographic --image 16384x16384 --query list":         "--image",
		"distance sheet.obj --resolution 100 --query closest":                               "--resolution --host-memory",
		"render sheet.obj --mode id --image 16384x8192 -o out.png":                          "--image",
		"voxelize few.npy --size 0.1 --padded --max-points 300":                             "--max-points --host-memory",
		"voxelize sheet.npy --size 0.1":                                                     "--host-memory",
		"grid sheet.obj --size 0.0001":                                                      "--size",
		"grid sheet.obj --size 0.13":                                                        "--size --host-memory",
		"grid sheet.obj --size 0.01 --solid":                                                "--size",
		"grid sheet.npy --size 0.01":                                                        "--size --host-memory",
		"raster sheet.npy --size 0.03 -o out.tif":                                           "--size",
		"raster sheet.npy --size 0.03 --stat mean -o out.npz":                               "--size",
		"raster sheet.npy --size 0.03 --fill -o out.png":                                    "--size",
		"render sheet.npy --size 0.01 --image 8x8 -o out.png":                               "--size",
		"render sheet.npy --size 1e-9 --image 8x8 -o out.png":                               "--size",
		"render few.npy --size 1e-9 --image 8x8 -o out.png":                                 "--size",
		"cast few.npy --size 1e-9 --projection orthographic --image 8x8":                    "--size",
		"cast sheet.npy --size 1e-9 --projection orthographic --image 8x8":                  "--size",
		"occupancy few.npy --poses pose.txt --size 0.15 --min 0,0,0 --max 100,100,2":        "--size --host-memory",
		"carve camera.json camera.png --by silhouette --min 0,0,0 --max 1,1,1 --size 0.009": "--size --host-memory",
	} {
		follow(t, inProcess(t), line+smallBudget, exitFailed, strings.Fields(flags)...)
	}
	check(format.Write(t.Context(), "waves.ply", waves(400)))
	for _, line := range []string{"distance waves.ply --resolution 2 --query signed", "render waves.ply --image 8x8 -o out.png"} {
		follow(t, inProcess(t), line+smallBudget, exitFailed, "--host-memory")
	}
	inProcess(t)("bench terrain-1000M"+smallBudget).failed(t, exitFailed, "use terrain-")
	follow(t, inProcess(t), "distance sheet.obj --resolution 1025 --query closest"+smallBudget, exitUsage, "--resolution")
}

func TestTooManyVoxelsAreRefusedBeforeAnySpill(t *testing.T) {
	withSheets(t, 1_200_000)
	for _, line := range []string{"grid sheet.npy", "render sheet.npy -o out.png"} {
		// A spill would fail with another error.
		finish(process(t, line+" --size 0.01 --host-memory 8MiB", "TMPDIR=absent", "TMP=absent")).failed(t, exitFailed, "voxels that there is memory for")
	}
}

func TestInputsPastTheBudgetAreNamed(t *testing.T) {
	inFolder(t)
	// The headers promise what the files, extended with zeros, then hold.
	const bytes = 96 << 20
	array := func(shape, order string) string {
		return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", "{'descr': '<f4', 'fortran_order': "+order+", 'shape': ("+shape+"), }")
	}
	for name, file := range map[string]struct{ header, line string }{
		"points.npy":  {array("8388608, 3", "False"), "voxelize points.npy --size 1"},
		"fortran.npy": {array("8388608, 3", "True"), "info fortran.npy"},
		"rays.npy":    {array("4194304, 6", "False"), "cast :demo --size 1 --rays rays.npy"},
		"mesh.ply": {"ply\nformat binary_little_endian 1.0\nelement vertex 8388607\nproperty float x\nproperty float y\nproperty float z\n" +
			"element face 1\nproperty list uchar int vertex_indices\nend_header\n", "distance mesh.ply --resolution 2"},
		"model.gltf":  {`{"asset":{"version":"2.0"}`, "info model.gltf"},
		"camera.json": {"{", "cast :demo --size 1 --camera camera.json"},
	} {
		writeText(name, file.header)
		check(os.Truncate(name, int64(len(file.header))+bytes))
		inProcess(t)(file.line+smallBudget).failed(t, exitFailed, name, "of the host's memory")
	}
}

func TestItemsOfABatchShareTheBudget(t *testing.T) {
	withSheets(t, 40_000)
	check(os.Mkdir("in", 0o700))
	// Each of these fits alone, and no two together. There are more than can be under way at once.
	const fitting = 7
	for i := range fitting {
		writeText(fmt.Sprintf("in/%d.npy", i), string(must(os.ReadFile("few.npy"))))
	}
	check(os.Rename("sheet.npy", "in/0-large.npy"))
	got := finish(process(t, "batch in --out out --json"+smallBudget+" -- voxelize --size 0.01 --padded --max-points 110", "GOMAXPROCS=2"))
	if got.status != exitFailed || !strings.Contains(got.stderr, "0-large.npy: too large") || len(archivesIn("out")) != fitting {
		t.Errorf("got %+v and %d outputs; want only the large input to fail", got, len(archivesIn("out")))
	}
}
