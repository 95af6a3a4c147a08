package cli

import (
	"fmt"
	"os"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// writeFlagged writes four points in a row, of which the second and fourth are withheld and the third lacks its height.
func writeFlagged(t *testing.T, paths ...string) {
	points := geom.NewCloud([]float64{0, 0, 0, 10, 0, 0, 2, 0, 0, 30, 0, 0})
	points.Attributes = []geom.NamedArray{
		{Name: "classification_flags", Array: geom.NewArray([]uint8{0, 4, 1, 6}, 4)},
		{Name: "height", Array: geom.NewArray([]float32{3, 50, -9999, 50}, 4), NoData: new(-9999.0)},
	}
	for _, path := range paths {
		check(format.Write(t.Context(), path, points))
	}
}

func TestWithheldPointsAreLeftOutOfVoxelsAndPassThroughOtherCommands(t *testing.T) {
	inFolder(t)
	writeFlagged(t, "a.las", "b.las", "a.ply", "a.csv", "a.npz")
	counts := map[string]any{"points": 4, "withheld_points": 2, "dropped_points": 0, "voxels": 2}
	eachDevice(t, func(t *testing.T, device string) {
		for _, line := range []string{"grid %s", "downsample %s", "render %s --image 8x8 -o a.png", "render %s --image 8x8 --color height -o a.png", "cast %s --image 8x8 --projection orthographic"} {
			for _, path := range []string{"a.las", "a.ply", "a.csv", "a.npz"} {
				voxcast(t, fmt.Sprintf(line, path)+" --size 1 --json"+device).printed(t, counts)
			}
		}
		voxcast(t, "grid a.las b.las --size 1 --json"+device).printed(t, map[string]any{"withheld_points": 4, "voxels": 2})
	})
	voxcast(t, "cast a.las --size 1 --image 6x2 --projection orthographic --json").printed(t, map[string]any{"hits": 8}) // They widen no frame.
	voxcast(t, "filter a.las --where x>=0 --json then transform --translate 1,0,0 -o moved.las").succeeded(t)
	voxcast(t, "grid moved.las --size 1 --json").printed(t, counts)
}

func TestAMissingValueStaysMissingThroughEveryFormat(t *testing.T) {
	inFolder(t)
	writeFlagged(t, "a.las", "a.ply", "a.pcd", "a.csv", "a.npz")
	for _, path := range []string{"a.las", "a.ply", "a.pcd", "a.csv", "a.npz"} {
		voxcast(t, "downsample "+path+" --size 100 --json -o thin.npz").succeeded(t)
		voxcast(t, "filter thin.npz --where height==3 --json").printed(t, map[string]any{"points": 1, "kept_points": 1})
	}
}

func TestTilesAreWithheldWhetherTheirFlagsAreBitsOrColumns(t *testing.T) {
	inFolder(t)
	writeFlagged(t, "a.las")
	check(os.WriteFile("b.csv", []byte("X,Y,Z,Synthetic,Withheld\n50,0,0,1,0\n60,0,0,0,1\n"), 0o600))
	for _, tiles := range []string{"a.las b.csv", "b.csv a.las"} {
		voxcast(t, "convert "+tiles+" --json -o joined.las").succeeded(t)
		for _, line := range []string{"grid " + tiles, "downsample " + tiles, "grid joined.las"} {
			voxcast(t, line+" --size 1 --json").printed(t, map[string]any{"withheld_points": 3, "voxels": 3})
		}
		voxcast(t, "filter joined.las --where classification_flags==1 --json").printed(t, map[string]any{"kept_points": 2})
	}
}
