package cli

import (
	"fmt"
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
