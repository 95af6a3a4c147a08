package cli

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestInfo(t *testing.T) {
	inFolder(t)
	voxcast(t, "info scan.ply --json").printed(t, map[string]any{
		"points": 4, "finite_points": 3, "triangles": 0, "has_color": true, "attributes": []string{"intensity"},
		"min": []float64{0.5, 0.5, 0.5}, "max": []float64{2.5, 0.5, 0.5}, "precision": "float32",
	})
	voxcast(t, "info mesh.ply --json").printed(t, map[string]any{"points": 4, "triangles": 2, "has_color": false, "max": []int{2, 2, 0}})

	check(format.Write(t.Context(), "wide.npy", geom.NewArray([]float64{1, 2, 3, -4, 0, 0, 0, 9}, 2, 4)))
	voxcast(t, "info wide.npy --json").printed(t, map[string]any{"min": []int{0, 0, 0, -4}, "max": []int{1, 2, 3, 9}})
	check(format.Write(t.Context(), "none.npy", geom.NewArray([]float64{}, 0, 3)))
	voxcast(t, "info none.npy --json").printed(t, map[string]any{"points": 0, "min": nil, "attributes": []string{}})

	if got := voxcast(t, "info scan.ply"); !strings.Contains(got.stdout, "2.5,0.5,0.5") || !strings.Contains(got.stdout, "colour, intensity") {
		t.Errorf("the summary is %+v", got)
	}
}

func TestInfoCountsAcrossThePiecesOfARealScan(t *testing.T) {
	voxcast(t, "info --json", sharedtest.Path(t, "data/pcd/table_scene_mug_stereo_textured.pcd")).
		printed(t, map[string]any{"points": 307200, "finite_points": 209280, "has_color": true})
}

func TestInfoFindsTheBoundsOfRecordsInAnyBlock(t *testing.T) {
	inFolder(t)
	random := rand.New(rand.NewPCG(5, 5))
	for _, rows := range []int{1, 2, 3, 30_001} {
		xyz := make([]float64, 3*rows)
		for i := range xyz {
			xyz[i] = float64(random.IntN(1<<24)-1<<23) / 64
		}
		cloud := geom.NewCloud(xyz)
		box, _ := cloud.Bounds()
		cloud.Georeference = &geom.Georeference{Scale: geom.Vec3{1. / 64, 1. / 128, 1. / 64}, Offset: geom.Vec3{0, 8, -16}}
		for _, path := range []string{"a.las", "a.ply", "a.npz"} {
			check(format.Write(t.Context(), path, cloud))
			voxcast(t, "info --json", path).printed(t, map[string]any{"points": rows, "finite_points": rows, "min": box.Min, "max": box.Max})
		}
	}
}
