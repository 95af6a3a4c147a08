package format_test

import (
	"strings"
	"testing"
)

const (
	colmapRows   = "7 0.5 1.5 2.5 255 51 0 0.25 1 10 2 11\n9007199254740993 -1 2 3e2 0 0 255 0.5\n"
	colmapPoints = "# Points\n#   POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[] as (IMAGE_ID, POINT2D_IDX)\n# Number of points: 2, mean track length: 1\n" + colmapRows
)

func TestCOLMAPIsKnownByItsCommentOrItsName(t *testing.T) {
	for name, content := range map[string]string{"model.txt": colmapPoints, "points3D.txt": colmapRows} {
		cloud := wantWarning(t, saveAs(t, name, content), "").Vertices
		equal(t, cloud.Points.Data, any([]float64{0.5, 1.5, 2.5, -1, 2, 300}))
		equal(t, cloud.Colors, []float32{1, 0.2, 0, 0, 0, 1})
		equal(t, attribute(t, cloud, "point3d_id"), any([]int64{7, 9007199254740993}))
		equal(t, attribute(t, cloud, "error"), any([]float64{0.25, 0.5}))
		equal(t, attribute(t, cloud, "track_length"), any([]uint32{2, 0}))
	}
	equal(t, textCloud(t, "points3D.txt", "1 2 3\n").Points.Data, any([]float64{1, 2, 3}))
}

func TestCOLMAPThatIsCutShort(t *testing.T) {
	wantWarning(t, save(t, strings.Replace(colmapPoints, "points: 2", "points: 5", 1)), "has 2 of the 5 points")
	wantRefusals(t, map[string]string{
		"line 6: the point's track has 3 numbers": colmapPoints + "1 1 2 3 0 0 0 1 1 2 3",
		"line 6: there are fewer values":          colmapPoints + "1 1 2 3 0",
	})
}

func FuzzCOLMAP(f *testing.F) { fuzz(f, readSoundMeshNamed("points3D.txt"), colmapPoints, colmapRows) }
