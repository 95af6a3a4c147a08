package cli

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// driveDown writes ten sweeps of a flat street at z = 0.2 into a new folder, and their poses into poses.txt.
func driveDown(t *testing.T, folder, extension, flags string) {
	writeText("street.obj", "v -60 -60 0.2\nv 60 -60 0.2\nv 60 60 0.2\nv -60 60 0.2\nf 1 2 3 4\n")
	check(os.Mkdir(folder, 0o700))
	poses := ""
	for i := range 10 {
		sin, cos := math.Sincos(float64(10*i) * math.Pi / 180)
		poses += fmt.Sprintf("%v %v 0 %d %v %v 0 0 0 0 1 1.9\n", cos, -sin, i, sin, cos)
		voxcast(t, fmt.Sprintf("cast street.obj --lidar hdl32 --lidar-columns 360 --eye %d,0,1.9 --heading %d --json -o %s/%[1]d.%[4]s %s",
			i, 10*i, folder, extension, flags)).succeeded(t)
	}
	writeText("poses.txt", poses)
}

const streetMap = " --size 0.4 --min=-20,-20,-0.4 --max 30,20,4 --json -o map.npz"

// streetVoxels requires all occupied voxels to lie in the street's layer, and counts them.
func streetVoxels(t *testing.T, arguments string) int {
	t.Helper()
	voxcast(t, "occupancy "+arguments+streetMap).succeeded(t)
	index := readArchive(t, "map.npz")["occupied_index"].Data.([]int32)
	for cell := range slices.Chunk(index, 3) {
		if cell[2] != 1 {
			t.Fatalf("%s: the street is at %v", arguments, cell)
		}
	}
	return len(index) / 3
}

func TestSweepsChainIntoAMapThatKeepsEveryReturn(t *testing.T) {
	inFolder(t)
	driveDown(t, "world", "npz", "")
	held := map[[2]float64]bool{}
	for i := range 10 {
		sweep := readCloud(t, fmt.Sprintf("world/%d.npz", i))
		for row := range sweep.Len() {
			if p := sweep.Point(row); p[0] >= -20 && p[0] < 30 && p[1] >= -20 && p[1] < 20 {
				held[[2]float64{math.Floor((p[0] + 20) / 0.4), math.Floor((p[1] + 20) / 0.4)}] = true
			}
		}
	}
	eachDevice(t, func(t *testing.T, device string) {
		if got := streetVoxels(t, "world"+device); got != len(held) {
			t.Errorf("%d voxels are occupied, and %d hold returns", got, len(held))
		}
	})
	voxcast(t, "info map.npz --json").printed(t, map[string]any{"voxels": len(held), "voxel_size": 0.4, "origin": []float64{-20, -20, -0.4}})
	voxcast(t, "render map.npz --image 8x8 --json -o map.png").succeeded(t)
	if got := streetVoxels(t, "world --rule octomap"); got == 0 || got > len(held)*9/10 {
		t.Errorf("OctoMap's rule leaves %d of %d voxels", got, len(held))
	}

	for _, extension := range []string{"pcd", "npz", "ply", "las"} {
		for _, frame := range []string{"world", "sensor"} {
			folder := frame + "_" + extension
			driveDown(t, folder, extension, "--frame "+frame)
			lines := []string{folder + " --poses poses.txt", folder}
			if extension == "ply" || extension == "las" {
				refused(t, "occupancy "+folder+streetMap, exitUsage, "--poses")
				lines = lines[:1]
			}
			for _, line := range lines { // Rounding may move a return across a face.
				if got := streetVoxels(t, line); math.Abs(float64(got-len(held))) > 0.01*float64(len(held)) {
					t.Errorf("%s: %d voxels are occupied, want %d", line, got, len(held))
				}
			}
		}
	}
}

func TestASweepInTheSensorsFrameHasXForward(t *testing.T) {
	withMeshes(t)
	writeText("beams.csv", "elevation\n0\n")
	voxcast(t, sweep+" --heading 90 --frame sensor -o out.npz").succeeded(t)
	requireArrays(t, "out.npz", named("points", []float64{1.5, 0, 0, 0, 0.25, 0, -0.5, 0, 0, 0, -1.75, 0}, 4, 3))
	if got := readCloud(t, "out.npz").Viewpoint; got == nil || got.Coordinates != geom.SensorCoordinates || got.Pose.Position != (geom.Vec3{0.25, 0.5, 1}) {
		t.Errorf("the viewpoint is %+v", got)
	}
	refused(t, "cast cube.obj --rays rays.npy --frame sensor", exitUsage, "--lidar")
}

func TestAViewpointThatMayHaveBeenAppliedNeedsItsFrame(t *testing.T) {
	inFolder(t)
	const frame = "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nHEIGHT 1\nVIEWPOINT %s\nPOINTS 1\nDATA ascii\n5.5 0.5 0.5\n"
	writeText("moved.pcd", fmt.Sprintf(frame, "2 0 0 1 0 0 0"))
	writeText("turned.pcd", fmt.Sprintf(frame, "0 0 0 0 1 0 0"))
	writeText("better.txt", "1 0 0 3 0 1 0 0 0 0 1 0\n")
	const line = "occupancy --size 1 --min 0,0,0 --max 10,1,1 --json -o map.npz "
	refused(t, line+"moved.pcd", exitFailed, "--frame world", "--frame sensor")
	for arguments, x := range map[string]int32{
		"moved.pcd --frame world":                     5,
		"moved.pcd --frame sensor":                    7,
		"moved.pcd --frame world --poses better.txt":  6,
		"moved.pcd --frame sensor --poses better.txt": 8,
		"turned.pcd --poses better.txt":               8,
	} {
		voxcast(t, line+arguments).succeeded(t)
		requireArrays(t, "map.npz", named("occupied_index", []int32{x, 0, 0}, 1, 3))
	}
}

func TestGridsAndSweepsKeepTheCoordinateSystem(t *testing.T) {
	withCarvingViews(t)
	const system = `PROJCS["Site grid",UNIT["metre",1]]`
	site := &geom.Mesh{Vertices: *geom.NewCloud([]float64{0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0, 2}), Triangles: []uint32{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}}
	site.Vertices.Georeference = &geom.Georeference{WKT: system}
	check(format.Write(t.Context(), "site.las", &site.Vertices))
	check(format.Write(t.Context(), "site.npz", site))
	for _, line := range []string{
		"grid site.las --size 1 -o grid.npz",
		"convert grid.npz -o centres.las",
		"grid site.npz --size 1 -o shell.npz",
		"grid site.npz --size 0.5 --solid -o solid.npz",
		"carve down.json mask.png --by silhouette --grid grid.npz -o carved.npz",
		"grid site.las --size 1 then convert -o chained.las",
		"cast site.las --size 1 --lidar 16 --eye 1,1,0 -o sweep.las",
		"cast grid.npz --lidar 16 --eye 1,1,0 -o sweep.npz",
		"cast site.npz --lidar 16 --eye 0.3,0.3,0.3 -o inside.las",
	} {
		voxcast(t, line+" --json").succeeded(t)
		if got := readCloud(t, line[strings.LastIndex(line, " ")+1:]).Georeference; got == nil || got.WKT != system {
			t.Errorf("%s gives %+v", line, got)
		}
	}
	for _, output := range []string{"grid.ply", "grid.binvox"} {
		voxcast(t, "grid site.las --size 1 --json -o "+output).printed(t, map[string]any{"lost": []string{"the coordinate system"}})
		voxcast(t, "info --json "+output).printed(t, map[string]any{"voxels": 4, "max": []int{2, 2, 2}})
	}
	voxcast(t, "grid scan.ply --size 1 --json -o grid.binvox").printed(t, map[string]any{"lost": []string{"the colours"}})
}
