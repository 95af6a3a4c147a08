package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// readSolid reads a mesh that must be closed and face outward.
func readSolid(t *testing.T, path string) *geom.Mesh {
	t.Helper()
	file := must(format.Open(t.Context(), path, format.Options{}))
	defer func() { check(file.Close()) }()
	mesh := must(file.Mesh(t.Context()))
	if err := meshtest.CheckSolid(mesh); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return mesh
}

func requireVolume(t *testing.T, mesh *geom.Mesh, want, share float64) {
	t.Helper()
	if got := meshtest.Volume(mesh); math.Abs(got/want-1) > share {
		t.Errorf("the volume is %g, want %g", got, want)
	}
}

// withBrick adds to inFolder a box of 4 by 3 by 2 at map coordinates.
func withBrick(t *testing.T) {
	inFolder(t)
	var text strings.Builder
	for corner := range 8 {
		fmt.Fprintln(&text, "v", 500000+corner&1*4, 5400000+corner>>1&1*3, 100+corner>>2*2)
	}
	writeText("brick.obj", text.String()+"f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n")
}

func TestARealMeshComesBackFromItsField(t *testing.T) {
	original := must(filepath.Abs(sharedtest.Path(t, "data/obj/spot_low_resolution.obj")))
	inFolder(t)
	spacing := voxcast(t, "distance --query signed --resolution 40,56,64 --device cpu --json -o field.npz", original).succeeded(t)["spacing"].([]any)
	voxel := min(spacing[0].(float64), spacing[1].(float64), spacing[2].(float64))
	eachDeviceAndMode(t, func(t *testing.T, device string) {
		made := voxcast(t, "mesh field.npz --json -o back.npz"+device)
		mesh := readSolid(t, "back.npz")
		made.printed(t, map[string]any{"vertices": mesh.Vertices.Len(), "triangles": mesh.Len()})
		requireVolume(t, mesh, meshtest.Volume(readSolid(t, original)), 0.02)
		for _, pair := range [][]string{{original, "--points", "back.npz"}, {"back.npz", "--points", original}} {
			if mean := voxcast(t, "distance --device cpu --json", pair...).succeeded(t)["mean"].(float64); mean > voxel/4 {
				t.Errorf("%v: the mean distance is %g voxels", pair, mean/voxel)
			}
		}
	})
}

func TestMeshOfEachKindOfField(t *testing.T) {
	withBrick(t)
	const field = "distance brick.obj --resolution 33,29,25 --min 499998,5399998,98 --max 500006,5400005,104 --device cpu --query "
	voxcast(t, field+"signed --json -o signed.npz").succeeded(t) // Samples lie exactly on the faces.
	voxcast(t, field+"distance --json -o unsigned.npz").succeeded(t)
	voxcast(t, "distance brick.obj --resolution 40 --device cpu --query occupancy --json -o occupancy.npz").succeeded(t)
	voxcast(t, "distance brick.obj --resolution 16,17,7 --min 500001,5400001,99 --max 500002,5400002,101 --device cpu --query signed --json -o core.npz").succeeded(t)
	const grown = 24 + 52*0.6 + 9*math.Pi*0.6*0.6 + 4*math.Pi/3*0.6*0.6*0.6
	eachDevice(t, func(t *testing.T, device string) {
		for line, volume := range map[string]float64{
			"signed.npz": 24, "signed.npz --level 0.6": grown, "unsigned.npz --level 0.6": grown - 2.8*1.8*0.8, "occupancy.npz": 24, "core.npz": 1,
		} {
			voxcast(t, "mesh --json -o out.ply "+line+device).succeeded(t)
			t.Run(line, func(t *testing.T) { requireVolume(t, readSolid(t, "out.ply"), volume, 0.05) })
		}
	})
	voxcast(t, field+"signed then mesh --json -o chained.obj").succeeded(t)
	box := readSolid(t, "chained.obj").Bounds()
	if box.Min.Sub(geom.Vec3{500000, 5400000, 100}).Length() > 0.001 || box.Size().Sub(geom.Vec3{4, 3, 2}).Length() > 0.001 {
		t.Errorf("the bounds are %v", box)
	}
	voxcast(t, "mesh unsigned.npz --level 0.1 --json --device cpu").noted(t, "--level under 0.13", "holes")
}

func TestMeshOfAGrid(t *testing.T) {
	withBrick(t)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "grid brick.obj --size 0.125 --origin 0,0,0 --solid then mesh --json -o solid.ply"+device).succeeded(t)
		requireVolume(t, readSolid(t, "solid.ply"), 24, 0.005)
	})
	voxcast(t, "grid scan.ply --size 0.5 --device cpu --json -o grid.npz").succeeded(t)
	for _, output := range []string{"out.ply", "out.obj", "out.npz"} {
		voxcast(t, "mesh grid.npz --device cpu --json -o", output).succeeded(t)
		if !readSolid(t, output).Vertices.HasColor() {
			t.Errorf("%s has no colours", output)
		}
	}
	voxcast(t, "mesh grid.npz then render --image 32x32 --device cpu --json -o out.png").succeeded(t)
}

func TestAMeshedSTLIsBinaryUnlessThatLosesItsPlace(t *testing.T) {
	withBrick(t)
	for shift, isBinary := range map[string]bool{"-499990,-5399990,-90": true, "1,1,1": false} {
		voxcast(t, "transform brick.obj --translate="+shift+" then grid --size 0.1 --solid then mesh --device cpu --json -o out.stl").succeeded(t)
		triangles := readCloud(t, "out.stl").Len() / 3
		if size := must(os.Stat("out.stl")).Size(); (size == int64(84+50*triangles)) != isBinary {
			t.Errorf("after a move by %s, %d triangles take %d bytes", shift, triangles, size)
		}
	}
}

// writeFusedFloor saves a block that holds the plane z = 1.25, with a weight of 3 up to x = 2 and of 1 past that.
func writeFusedFloor(t *testing.T, path string) {
	volume := &geom.Volume{Size: 0.5, Truncation: 2.25, Blocks: [][3]int32{{}}}
	for sample := range volume.Len() {
		volume.Distances = append(volume.Distances, float32(sample/64)/2-1.25)
		volume.Weights = append(volume.Weights, float32(3-2*(sample%8/5)))
	}
	check(format.Write(t.Context(), path, volume))
}

func TestMeshOfAVolume(t *testing.T) {
	inFolder(t)
	writeFusedFloor(t, "floor.npz")
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "mesh floor.npz --json"+device).printed(t, map[string]any{"vertices": 64, "triangles": 98})
		voxcast(t, "mesh floor.npz --min-weight 3 --level 0.125 --json -o out.ply"+device).printed(t, map[string]any{"triangles": 56})
		if box, _ := readCloud(t, "out.ply").Bounds(); box != (geom.Box{Min: geom.Vec3{0, 0, 1.375}, Max: geom.Vec3{2, 3.5, 1.375}}) {
			t.Errorf("the bounds are %v", box)
		}
	})
}

func TestMeshRefusals(t *testing.T) {
	withBrick(t)
	const field = "distance brick.obj --device cpu --resolution 9 --min 499998,5399997.5,97 --max 500006,5400005.5,105 --query "
	voxcast(t, field+"signed --json -o field.npz").succeeded(t)
	writeFusedFloor(t, "floor.npz")
	for line, parts := range map[string][]string{
		"mesh floor.npz --level 3":      {"floor.npz", "no surface at level 3", "from -1.25 to 2.25"},
		"mesh floor.npz --min-weight 4": {"up to 3", "lower --min-weight"},
		"mesh brick.obj":                {"brick.obj", "a mesh already"},
		"mesh field.npz --level 5":      {"field.npz", "no surface at level 5", "from -1 to 4.387"},
		"mesh field.npz --level=-1":     {"no surface at level -1", "from -1 to 4.387"},
		field + "distance then mesh":    {"no surface at level 0", "from 0 to 4.387", "--query signed"},
		"convert field.npz":             {"field.npz", "voxcast mesh"},
		"distance brick.obj --resolution 9,9,1 then mesh --device cpu":            {"9 by 9 by 1", "at least 2"},
		"filter scan.ply --where x>1e9 then grid --size 1 then mesh --device cpu": {"no voxels"},
	} {
		voxcast(t, line+" -o out.ply").failed(t, 1, parts...)
	}
	for line, part := range map[string]string{
		"mesh floor.npz --size 1":                    "leave out --size",
		"mesh field.npz --min-weight 1":              "leave out --min-weight",
		"voxelize scan.ply --size 1 then mesh":       "is not a field",
		"mesh field.npz --size 1":                    "leave out --size",
		"grid scan.ply --size 1 then mesh --size 1":  "leave out --size",
		"grid scan.ply --size 1 then mesh --level 1": "leave out --level",
		field + "closest then mesh":                  "is not a field",
	} {
		voxcast(t, line+" -o out.ply").failed(t, 2, part)
	}
	if _, err := os.Stat("out.ply"); err == nil {
		t.Error("out.ply was written")
	}
}
