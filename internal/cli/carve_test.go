package cli

import (
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// withCarvingViews adds to inFolder a camera that looks straight down from (1,1,10), and what it might see.
func withCarvingViews(t *testing.T) {
	inFolder(t)
	writeText("down.json", `{"class_name": "PinholeCameraParameters", "extrinsic": [1,0,0,0, 0,-1,0,0, 0,0,-1,0, -1,1,10,1],
		"intrinsic": {"width": 64, "height": 64, "intrinsic_matrix": [100,0,0, 0,100,0, 32,32,1]}}`)
	mask := image.NewGray(image.Rect(0, 0, 64, 64))
	for i := range mask.Pix {
		if i%64 < 28 { // only corners at x = 0
			mask.Pix[i] = 255
		}
	}
	check(format.Write(t.Context(), "mask.png", mask))
	check(format.Write(t.Context(), "metres.npy", geom.NewArray(slices.Repeat([]float32{8.5}, 64*64), 64, 64)))
	check(format.Write(t.Context(), "small.npy", geom.NewArray([]float32{1}, 1, 1)))
}

const carveBox = " --min 0,0,0 --max 2,2,4 --size 1"

func TestCarve(t *testing.T) {
	withCarvingViews(t)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "carve down.json mask.png --by silhouette --json -o hull.npz"+carveBox+device).
			printed(t, map[string]any{"views": 1, "voxels": 8, "removed_voxels": 8})
		voxcast(t, "carve down.json metres.npy --by depth --grid hull.npz --json -o carved.npz"+device).
			printed(t, map[string]any{"voxels": 4, "removed_voxels": 4, "voxel_size": 1})
		requireArrays(t, "carved.npz", named("grid_index", []int32{0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1}, 4, 3))
	})
	voxcast(t, "carve down.json metres.npy down.json mask.png --by silhouette --json"+carveBox).printed(t, map[string]any{"views": 2, "voxels": 8})
	const aside = "carve down.json mask.png --by silhouette --json --min 50,0,0 --max 52,1,1 --size 1"
	voxcast(t, aside).printed(t, map[string]any{"voxels": 0}).noted(t, "mask.png", "every voxel")
	voxcast(t, aside+" --keep-outside").printed(t, map[string]any{"voxels": 2})
}

func TestAHoleInADepthMapCarvesNothing(t *testing.T) {
	withCarvingViews(t)
	check(format.Write(t.Context(), "holes.png", image.NewGray16(image.Rect(0, 0, 64, 64))))
	const line = "carve down.json holes.png --by depth --json" + carveBox
	voxcast(t, line).printed(t, map[string]any{"voxels": 16})
	voxcast(t, line+" --carve-holes").printed(t, map[string]any{"voxels": 0})
}

func TestAFullGridFitsAtTheSuggestedSize(t *testing.T) {
	withCarvingViews(t)
	requireGPU(t)
	const command = "carve down.json metres.npy --by silhouette --min 0,0,0 --max 1,1,1 --device gpu --memory 16MiB --json --size "
	_, size, found := strings.Cut(voxcast(t, command+"1e-7").stderr, "use a size of at least ")
	if !found {
		t.Fatal("no size is suggested")
	}
	voxcast(t, command+strings.TrimSpace(size)).succeeded(t)
}

func TestCarveReadsTheDepthsThatRenderWrites(t *testing.T) {
	withCarvingViews(t)
	check(format.Write(t.Context(), "floor.ply", &geom.Mesh{
		Vertices:  geom.Cloud{Points: geom.NewArray([]float32{-50, -50, 2.5, 50, -50, 2.5, 0, 50, 2.5}, 3, 3)},
		Triangles: []uint32{0, 1, 2},
	}))
	for _, scale := range []string{"", " --depth-scale 50"} {
		voxcast(t, "render floor.ply --camera down.json --mode depth16 --json -o depth.png"+scale).succeeded(t)
		voxcast(t, "carve down.json depth.png --by depth --json"+carveBox+scale).printed(t, map[string]any{"voxels": 12})
	}
}

func TestCarveNamesBadInput(t *testing.T) {
	withCarvingViews(t)
	const view = "down.json mask.png --by silhouette"
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"down.json --by depth" + carveBox, exitUsage, "pairs"},
		{"mask.png down.json --by depth" + carveBox, exitUsage, "before its image"},
		{"down.json mask.png" + carveBox, exitUsage, "needs --by"},
		{view, exitUsage, "--grid, or all of"},
		{view + " --grid scan.ply --size 1", exitUsage, "leave out"},
		{view + " --depth-scale 5" + carveBox, exitUsage, "--by depth"},
		{view + " --min 0,0,0 --max 1,-1,1 --size 1", exitUsage, "above --min"},
		{view + " --grid scan.ply -o scan.ply", exitUsage, "overwrite"},
		{view + " --grid scan.ply", exitFailed, "voxcast grid"},
		{view + " --min 0,0,0 --max 1,1,1 --size 1e-5", exitFailed, "at least"},
		{"down.json mask.png --by depth" + carveBox, exitFailed, "16-bit"},
		{"down.json small.npy --by depth" + carveBox, exitFailed, "64x64"},
		{"down.json scan.ply --by depth" + carveBox, exitFailed, "not a PNG"},
	} {
		voxcast(t, "carve "+c.line).failed(t, c.status, c.want)
	}
}
