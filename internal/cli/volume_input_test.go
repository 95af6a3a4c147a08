package cli

import (
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestInfoDescribesAVolume(t *testing.T) {
	inFolder(t)
	writeFusedFloor(t, "floor.npz")
	voxcast(t, "info floor.npz --json").printed(t, map[string]any{"triangles": 98, "max": []any{3.5, 3.5, 1.25}, "volume": map[string]any{
		"blocks": 1, "voxels": 512, "voxel_size": 0.5, "truncation": 2.25, "origin": []any{0, 0, 0}, "max_weight": 3,
	}})
}

func TestAVolumeIsAMemberOfAScene(t *testing.T) {
	inFolder(t)
	writeFusedFloor(t, "floor.npz")
	writeText("roof.obj", "v 0 0 3\nv 1 0 3\nv 0 1 3\nf 1 2 3\n")
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "cast roof.obj floor.npz --eye 2,2,2 --target 2,2,0 --image 4x4 --json"+device).printed(t, map[string]any{"hits": 16, "triangles": 99})
		voxcast(t, "render floor.npz --image 16x16 --json -o out.png"+device).printed(t, map[string]any{"triangles": 98})
	})
}

func TestOtherCommandsTakeAVolumeAsItsSurface(t *testing.T) {
	inFolder(t)
	writeFusedFloor(t, "floor.npz")
	for command, warning := range map[string]string{
		"convert floor.npz -o floor.glb":                        "its surface is used",
		"filter floor.npz --where x>3 --device cpu -o edge.ply": "the vertices of its surface are used",
	} {
		if got := voxcast(t, command); !strings.Contains(got.stderr, warning) {
			t.Errorf("%s gave %+v", command, got)
		}
	}
	for path, left := range map[string]float64{"floor.glb": 0, "edge.ply": 3.5} {
		if box, _ := readCloud(t, path).Bounds(); box != (geom.Box{Min: geom.Vec3{left, 0, 1.25}, Max: geom.Vec3{3.5, 3.5, 1.25}}) {
			t.Errorf("%s has the bounds %v", path, box)
		}
	}
}
