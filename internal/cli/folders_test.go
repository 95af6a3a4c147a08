package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestFramesMeetTheirPosesInTheOrderOfTheirNumbers(t *testing.T) {
	inFolder(t)
	check(os.Mkdir("drive", 0o700))
	poses := ""
	for i := range 12 { // Every frame sees one wall, at x = 20.5.
		writeText(fmt.Sprintf("drive/scan%d.xyz", i), fmt.Sprintf("%d 0 0\n", 20-i))
		poses += fmt.Sprintf("1 0 0 %d.5 0 1 0 0.5 0 0 1 0.5\n", i)
	}
	writeText("drive/trajectory.txt", poses)
	const line = "occupancy --poses drive/trajectory.txt --size 1 --json -o map.npz"
	for _, frames := range []string{"drive", "drive/scan*.xyz"} {
		if got := voxcast(t, line, frames).printed(t, map[string]any{"frames": 12}); got.stderr != "" {
			t.Errorf("%s: %s", frames, got.stderr)
		}
		requireArrays(t, "map.npz", named("occupied_index", []int32{20, 0, 0}, 1, 3))
	}
	asText := must(filepath.Glob("drive/*.xyz"))
	voxcast(t, line, asText...).noted(t, "order", "scan11.xyz comes before", "scan2.xyz")
	voxcast(t, "voxelize --size 1", asText...).noted(t, "order")
}

func TestInfoAndCarveTakeFoldersAndGlobs(t *testing.T) {
	withCarvingViews(t)
	check(os.Mkdir("views", 0o700))
	for name, from := range map[string]string{"2.json": "down.json", "2.png": "mask.png", "10.json": "down.json", "10.npy": "metres.npy"} {
		writeText("views/"+name, string(must(os.ReadFile(from))))
	}
	writeText("views/a.xyz", "1 2 3\n")
	writeText("views/b.xyz", "4 5 6\n7 8 9\n")
	for _, views := range []string{"views", "views/*"} {
		voxcast(t, "carve --by silhouette --json"+carveBox, views).printed(t, map[string]any{"views": 2, "voxels": 8})
	}
	voxcast(t, "carve none/* --by silhouette"+carveBox).failed(t, exitFailed, "none/*", ".json")
	voxcast(t, "info views/*.xyz --json").printed(t, map[string]any{"points": 3, "min": []int{1, 2, 3}, "max": []int{7, 8, 9}})
	voxcast(t, "info mes?.ply --json").printed(t, map[string]any{"triangles": 2})
	voxcast(t, "grid scan.ply --size 1 then carve views --by silhouette --json").succeeded(t)
}

func TestANameThatTheShellSplitIsToldToBeQuoted(t *testing.T) {
	inFolder(t)
	writeText("my scan.ply", scanPLY)
	for _, command := range []string{"info", "grid --size 1"} {
		voxcast(t, command+" my scan.ply").failed(t, exitUsage, "quotes")
	}
}
