package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func requireCOPC(t *testing.T, path ...string) []byte {
	t.Helper()
	content := must(os.ReadFile(filepath.Join(path...)))
	if string(content[377:381]) != "copc" {
		t.Errorf("%v is not COPC", path)
	}
	return content
}

func TestCOPCIsTheSameOnEachDevice(t *testing.T) {
	inFolder(t)
	const line = "filter scan.ply --where intensity>0 --json -o "
	voxcast(t, line+"host.las --device cpu").succeeded(t)
	voxcast(t, "convert host.las -o host.copc.laz --json").succeeded(t)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, line+"a.copc.laz"+device).succeeded(t)
		if !bytes.Equal(requireCOPC(t, "a.copc.laz"), requireCOPC(t, "host.copc.laz")) {
			t.Error("the bytes differ")
		}
	})
}

func TestSplitAndBatchWriteCOPC(t *testing.T) {
	inFolder(t)
	voxcast(t, "split scan.ply --length 9 --out tiles --ext copc.laz --json").succeeded(t)
	requireCOPC(t, "tiles", "tile_0_0.copc.laz")
	voxcast(t, "split tiles --length 9 --out again --json").succeeded(t)
	requireCOPC(t, "again", "tile_0_0.copc.laz")

	const batch = "batch tiles --out each --json --ext "
	voxcast(t, batch+"copc.laz -- convert").printed(t, map[string]any{"ok": 1})
	voxcast(t, batch+"laz -- convert").printed(t, map[string]any{"ok": 1})
	voxcast(t, batch+"copc.laz -- convert").printed(t, map[string]any{"ok": 0, "skipped": 1})
	requireCOPC(t, "each", "tile_0_0.copc.laz")
	must(os.Stat(filepath.Join("each", "tile_0_0_copc.laz")))
}
