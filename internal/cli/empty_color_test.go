package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

func TestAnEmptyResultHasColoursIfItsInputDid(t *testing.T) {
	eachDeviceAndMode(t, func(t *testing.T, flags string) {
		inFolder(t)
		writeText("front.json", `{"extrinsic": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1],
			"intrinsic": {"width": 1, "height": 1, "intrinsic_matrix": [1,0,0, 0,1,0, 0,0,1]}}`)
		check(format.Write(t.Context(), "mask.npy", geom.NewArray([]bool{true}, 1, 1)))
		for _, colored := range []bool{true, false} {
			empty, dot, void := geom.NewCloud([]float32{}), geom.NewCloud([]float32{0, 0, 0}), geom.NewCloud([]float32{float32(math.NaN()), 0, 0})
			if colored {
				empty.Colors, dot.Colors, void.Colors = []float32{}, []float32{1, 0, 0}, []float32{1, 0, 0}
			}
			for name, cloud := range map[string]*geom.Cloud{"a.ply": empty, "b.npz": empty, "dot.ply": dot, "void.ply": void} {
				check(format.Write(t.Context(), name, cloud))
			}
			voxcast(t, "grid a.ply --size 1 --json -o grid.npz"+flags).succeeded(t)
			voxcast(t, "render grid.npz a.ply dot.ply --size 1 --mode depth --image 2x2 --json -o out.png"+flags).succeeded(t)
			for _, line := range []string{
				"convert a.ply",
				"downsample a.ply --size 1", "downsample a.ply b.npz --size 1", "downsample void.ply --size 1",
				"grid a.ply --size 1", "grid a.ply b.npz --size 1", "grid void.ply --size 1", "grid grid.npz --size 2",
				"carve front.json mask.npy --by silhouette --grid grid.npz",
				"cast dot.ply --size 1 --lidar vlp16 --lidar-columns 2 --eye 900,0,0",
				"cast a.ply --size 1 --lidar vlp16 --lidar-columns 2", "cast grid.npz --lidar vlp16 --lidar-columns 2",
			} {
				t.Run(fmt.Sprint(line, " ", colored), func(t *testing.T) {
					voxcast(t, line+" --json -o out.npz"+flags).succeeded(t)
					voxcast(t, "info out.npz --json").printed(t, map[string]any{"points": 0, "has_color": colored})
				})
			}
		}
	})
}

func TestWritingWhatIsNotOnTheHostNamesTheRemedy(t *testing.T) {
	inFolder(t)
	dev := must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
	file := must(format.Open(t.Context(), "scan.ply", format.Options{}))
	grid := must(voxel.NewGrid(t.Context(), dev, file, voxel.GridOptions{Size: 1}))
	defer func() { check(errors.Join(grid.Close(), file.Close(), dev.Close())) }()
	for remedy, value := range map[string]any{"its Read method": grid, "geom.Collect": file} {
		if err := format.Write(t.Context(), "out.npz", value); !errors.Is(err, format.ErrUnknownFormat) || !strings.Contains(err.Error(), remedy) {
			t.Errorf("a %T gives %v, want a mention of %s", value, err, remedy)
		}
	}
}
