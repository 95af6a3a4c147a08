package cli

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// writeFlat writes an image of one value, as a PNG or a JPEG.
func writeFlat(path string, width, height int, value color.Color) {
	box := image.Rect(0, 0, width, height)
	var picture draw.Image = image.NewRGBA(box)
	switch value.(type) {
	case color.Gray16:
		picture = image.NewGray16(box)
	case color.Gray:
		picture = image.NewGray(box)
	}
	draw.Draw(picture, box, image.NewUniform(value), image.Point{}, draw.Src)
	var content bytes.Buffer
	if filepath.Ext(path) == ".jpg" {
		check(jpeg.Encode(&content, picture, nil))
	} else {
		check(png.Encode(&content, picture))
	}
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	writeText(path, content.String())
}

func writeDepth(path string, stored int) { writeFlat(path, 32, 24, color.Gray16{Y: uint16(stored)}) }

func logPose(index int, x, z float64) string {
	return fmt.Sprintf("%d %[1]d %d\n1 0 0 %g\n0 1 0 0\n0 0 1 %g\n0 0 0 1\n", index, index+1, x, z)
}

// wallZ is where each test's wall stands. A frame with another's pose would put it elsewhere.
const wallZ = 2.01

// writeWall writes frames of a camera that moves along the wall and towards it, and sees it ever redder.
func writeWall(t *testing.T, count int) {
	inFolder(t)
	writeText("camera.json", `{"width": 32, "height": 24, "intrinsic_matrix": [60,0,0, 0,60,0, 16,12,1]}`)
	poses := ""
	for i := range count {
		writeDepth(fmt.Sprintf("depth/%d.png", i), 2010-20*i)
		writeFlat(fmt.Sprintf("color/rgb_%03d.png", i), 32, 24, color.RGBA{R: uint8(6 * i), B: 200, A: 255})
		poses += logPose(i, 2*float64(i), 0.02*float64(i))
	}
	writeText("poses.log", poses)
}

const fuseWall = "fuse depth --poses poses.log --camera camera.json --size 0.05 "

func openMesh(t *testing.T, path string) *geom.Mesh {
	file := must(format.Open(t.Context(), path, format.Options{}))
	mesh := must(file.Mesh(t.Context()))
	check(file.Close())
	return mesh
}

// requireWall also requires that the wall reaches from about one x to another.
func requireWall(t *testing.T, path string, from, to float64) *geom.Mesh {
	t.Helper()
	mesh := openMesh(t, path)
	box := mesh.Bounds()
	if !(math.Abs(box.Min[2]-wallZ) < 1e-3 && math.Abs(box.Max[2]-wallZ) < 1e-3 && math.Abs(box.Min[0]-from) < 0.6 && math.Abs(box.Max[0]-to) < 0.6) {
		t.Errorf("%s fills %v, want the wall at z = %g from x = %g to %g", path, box, wallZ, from, to)
	}
	return mesh
}

func requireSameFile(t *testing.T, a, b string) {
	t.Helper()
	if !bytes.Equal(must(os.ReadFile(a)), must(os.ReadFile(b))) {
		t.Errorf("%s and %s differ", a, b)
	}
}

func TestFusePairsFramesWithTheirPosesAndColours(t *testing.T) {
	const count = 40 // more than one batch
	writeWall(t, count)
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, fuseWall+"--color color --json -o wall.ply"+device).printed(t, map[string]any{"frames": count, "left_out_frames": 0, "color": true})
		vertices := requireWall(t, "wall.ply", 0, 2*(count-1)).Vertices
		for i := range vertices.Len() {
			if red, want := 255*float64(vertices.Colors[3*i]), 6*math.Round(vertices.Point(i)[0]/2); math.Abs(red-want) > 1 {
				t.Fatalf("the vertex at %v has red %g, want %g", vertices.Point(i), red, want)
			}
		}
	})
}

func TestFuseGoesOnAsIfItHadNeverStopped(t *testing.T) {
	writeWall(t, 3)
	for i, stored := range []int{2000, 2030, 1990} {
		writeDepth(fmt.Sprintf("depth/%d.png", i), stored)
	}
	first, rest := logPose(0, 0, 0), logPose(1, 0.1, 0)+logPose(2, 0.4, 0)
	writeText("poses.log", first+rest)
	writeText("first.log", first)
	writeText("rest.log", rest)
	const start, more = "fuse depth/0.png --poses first.log --size 0.05 --truncation 0.2 ", "depth/[12].png --poses rest.log "
	const both = "--camera camera.json --color color --json "
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, fuseWall+"--truncation 0.2 --color color --json -o all.npz"+device).succeeded(t)
		voxcast(t, start+both+"-o first.npz"+device).succeeded(t)
		voxcast(t, "fuse first.npz "+more+both+"-o resumed.npz"+device).printed(t, map[string]any{"frames": 2, "voxel_size": 0.05, "truncation": 0.2})
		requireSameFile(t, "all.npz", "resumed.npz")
		voxcast(t, start+both+"then fuse "+more+both+"-o chained.npz"+device).succeeded(t)
		requireSameFile(t, "all.npz", "chained.npz")
	})
	refused(t, "fuse first.npz "+more+both+"--size 0.1 -o out.npz", exitUsage, "first.npz", "size 0.05", "leave out --size")
	refused(t, "fuse first.npz "+more+both+"--truncation 0.1 -o out.npz", exitUsage, "first.npz", "leave out --truncation")
	refused(t, "fuse first.npz "+more+"--camera camera.json -o out.npz", exitUsage, "first.npz", "add --color")
	refused(t, "fuse first.npz -o out.ply", exitUsage, "needs frames")

	all := voxcast(t, fuseWall+"--json").succeeded(t)["triangles"].(float64)
	seenThrice := voxcast(t, fuseWall+"--min-weight 3 --json -o direct.ply").succeeded(t)["triangles"].(float64)
	if seenThrice == 0 || seenThrice > all/2 {
		t.Errorf("%g of %g triangles were seen by all three frames, want about a third", seenThrice, all)
	}
	voxcast(t, fuseWall+"--min-weight 3 then mesh --json -o meshed.ply").succeeded(t)
	requireSameFile(t, "direct.ply", "meshed.ply")
	voxcast(t, fuseWall+"then render --image 32x24 --json -o wall.png").succeeded(t)
	refused(t, fuseWall+"--min-weight 4 -o out.ply", exitFailed, "lower --min-weight")
	refused(t, fuseWall+"--min-weight 4 then render -o out.png", exitFailed, "lower --min-weight")
	refused(t, "mesh first.npz all.npz -o out.ply", exitUsage, "mesh it alone")
}

func TestFusePairsByTime(t *testing.T) {
	writeWall(t, 0)
	// The camera moves at 10 m/s in x and in z, so the nearest pose would be centimetres off.
	writeText("groundtruth.txt", "# ground truth trajectory\n# timestamp tx ty tz qx qy qz qw\n"+
		"1305031102.0000 0 0 0 0 0 0 1\n1305031102.0500 0.5 0 0.5 0 0 0 1\n1305031102.1000 1 0 1 0 0 0 1\n1305031109.0000 9 9 9 0 0 0 1\n")
	for _, micros := range []int{10000, 43000, 76000, 500000} {
		writeDepth(fmt.Sprintf("depth/1305031102.%06d.png", micros), 5*(2010-micros/100)%60000)
		writeFlat(fmt.Sprintf("rgb/1305031102.%06d.jpg", micros+12000), 32, 24, color.RGBA{G: 255, A: 255})
	}
	const line = "fuse depth --poses groundtruth.txt --camera camera.json --size 0.05 --json -o wall.ply "
	voxcast(t, line+"--depth-scale 5000 --color rgb").printed(t, map[string]any{"frames": 3, "left_out_frames": 1}).
		noted(t, "1 frame with no pose near in time", "1305031102.500000.png")
	requireWall(t, "wall.ply", 0, 0.8)

	check(os.Remove("depth/1305031102.500000.png"))
	voxcast(t, line).printed(t, map[string]any{"frames": 3}).noted(t, "--depth-scale 5000")
	check(os.Remove("rgb/1305031102.088000.jpg"))
	voxcast(t, line+"--depth-scale 5000 --color rgb").printed(t, map[string]any{"frames": 2}).noted(t, "no colour image near in time", "1305031102.076000.png")

	writeText("groundtruth.txt", "1305031102,0,0,0,0,0,0,1\n#N/A,0,0,0,0,0,0,1\n")
	refused(t, line, exitFailed, "groundtruth.txt", "the time of pose 2")
	writeText("groundtruth.txt", "0 0.1 0 0.1 0 0 0 1\n1 0.43 0 0.43 0 0 0 1\n")
	refused(t, line+"--depth-scale 5000", exitFailed, "1305031102.010000.png is at 1305031102.010 s", "from 0.000 to 1.000 s")
	check(os.Remove("depth/1305031102.076000.png"))
	voxcast(t, line+"--depth-scale 5000").printed(t, map[string]any{"frames": 2}).noted(t, "paired by their order")
	requireWall(t, "wall.ply", 0, 0.4)
}

func TestFuseTakesWhatRealRecordingsHave(t *testing.T) {
	writeWall(t, 3)
	writeDepth("depth/0.png", 0)
	writeDepth("depth/1.png", math.MaxUint16)
	writeFlat("depth/0.color.png", 32, 24, color.RGBA{A: 255})
	writeFlat("depth/1.color.jpg", 32, 24, color.RGBA{A: 255})
	writeFlat("depth/2.color.png", 32, 24, color.RGBA{R: 255, A: 255})
	voxcast(t, fuseWall+"--color depth --json -o wall.ply").printed(t, map[string]any{"frames": 3})
	if mesh := requireWall(t, "wall.ply", 4, 4); mesh.Vertices.Colors[0] != 1 {
		t.Errorf("the wall has colour %v, want red", mesh.Vertices.Colors[:3])
	}

	writeFlat("kinect.png", 640, 480, color.Gray16{Y: 2010})
	writeText("rounded.txt", "0.707 -0.707 0 0 0.707 0.707 0 0 0 0 1 0\n")
	voxcast(t, "fuse kinect.png --poses rounded.txt --size 0.05 --json -o wall.ply").printed(t, map[string]any{"frames": 1}).noted(t, "PrimeSense")
	requireWall(t, "wall.ply", -1.5, 1.5)
}

func TestFuseNamesTheFrameAndTheRemedy(t *testing.T) {
	writeWall(t, 3)
	writeText("two.log", logPose(0, 0, 0)+logPose(1, 0, 0))
	writeText("four.log", logPose(0, 0, 0)+logPose(1, 0, 0)+logPose(2, 0, 0)+logPose(3, 0, 0))
	writeText("scaled.log", logPose(0, 0, 0)+strings.Replace(logPose(1, 0, 0), "0 1 0 0", "0 2 0 0", 1)+logPose(2, 0, 0))
	writeFlat("small.png", 16, 12, color.Gray16{Y: 1000})
	writeFlat("grey.png", 32, 24, color.Gray{Y: 100})
	writeFlat("photo.jpg", 32, 24, color.RGBA{A: 255})
	writeDepth("blank.png", 0)
	writeText("cut.png", string(must(os.ReadFile("depth/0.png"))[:60]))
	for i := range 3 {
		writeFlat(fmt.Sprintf("large/%d.jpg", i), 64, 48, color.RGBA{A: 255})
	}
	name := filepath.FromSlash
	const flags = " --poses poses.log --camera camera.json --size 0.05"
	for line, parts := range map[string][]string{
		fuseWall + "--poses two.log":                     {"2 poses for 3 frames", name("depth/2.png"), "one pose for each frame"},
		fuseWall + "--poses four.log":                    {"4 poses for 3 frames", name("depth/2.png")},
		fuseWall + "--poses scaled.log":                  {"scaled.log", "line 6", "not a rotation", name("depth/1.png")},
		fuseWall + "--color color/*[02].png":             {"2 colour images for 3 frames", name("depth/1.png")},
		fuseWall + "--color large":                       {name("large/0.jpg"), "64x48", name("depth/0.png"), "registered"},
		fuseWall + "--color depth":                       {"only depth images"},
		fuseWall + "--depth-scale 1 --depth-max 3":       {name("depth/0.png"), "2010", "use --depth-scale 1000"},
		fuseWall + "--depth-scale 1e6":                   {name("depth/0.png"), "nearer than one voxel", "use --depth-scale 1000"},
		fuseWall + "--depth-max 0.1":                     {name("depth/0.png"), "use --depth-max 2.03"},
		fuseWall + "--depth-scale 0.01":                  {name("depth/0.png"), "too large", "--depth-scale"},
		"fuse depth/0.png depth/1.png small.png" + flags: {"small.png is 16x12", "camera.json is 32x24", "--camera"},
		"fuse depth/0.png grey.png depth/1.png" + flags:  {"grey.png", "8-bit", "16-bit"},
		"fuse depth/0.png photo.jpg depth/1.png" + flags: {"photo.jpg", "colour picture", "--color"},
		"fuse color" + flags:                             {"rgb_000.png", "colour picture"},
		"fuse depth/0.png depth/1.png cut.png" + flags:   {"cut.png", "export it again"},
		"fuse depth/0.png depth/1.png gone.png" + flags:  {"gone.png", "check the path"},
		"fuse blank.png blank.png blank.png" + flags:     {"blank.png", "no depth in any pixel"},
	} {
		refused(t, line+" --device cpu -o out.ply", exitFailed, parts...)
	}
	for line, part := range map[string]string{
		"fuse depth --poses poses.log --size 0.05":          "needs --camera",
		"fuse depth --camera camera.json --size 0.05":       "needs --poses",
		"fuse depth --poses poses.log --camera camera.json": "needs --size",
		fuseWall + "--truncation 8":                         "give 0.05 to 3.2",
		fuseWall + "--frame world":                          "for scans",
		"fuse depth/0.png depth/1.png scan.ply" + flags:     "frames of one kind",
		"fuse scan.ply scan.ply scan.ply" + flags:           "for depth images",
	} {
		refused(t, line+" -o out.ply", exitUsage, part)
	}
}

func TestFuseAdvisesASizeThatFitsAllFrames(t *testing.T) {
	writeWall(t, 40)
	for i := 32; i < 40; i++ { // The later frames see the most.
		writeDepth(fmt.Sprintf("depth/%d.png", i), 20000)
	}
	const line = fuseWall + "--device cpu --host-memory 128M --json -o wall.ply --size "
	refusal := voxcast(t, line+"0.002")
	refusal.failed(t, exitFailed, "too large", "0.png")
	size := regexp.MustCompile(`a size of ([0-9.]+)`).FindStringSubmatch(refusal.stderr)
	if size == nil {
		t.Fatalf("%q advises no size", refusal.stderr)
	}
	voxcast(t, line+size[1]).printed(t, map[string]any{"frames": 40})
}

func TestFuseTakesAFolderOfScans(t *testing.T) {
	writeWall(t, 0)
	check(os.Mkdir("scans", 0o700))
	writeFlat("scans/preview.png", 4, 4, color.Gray{})
	for scan := range 2 {
		rows := "0 0 0\n"
		for i := range 21 * 21 {
			rows += fmt.Sprintln(0.04*float64(i%21-10), 0.04*float64(i/21-10), wallZ-float64(scan))
		}
		writeText(fmt.Sprintf("scans/%d.xyz", scan), rows)
	}
	writeText("poses.log", logPose(0, 0, 0)+logPose(1, 3, 1))
	const line = "fuse scans --poses poses.log --size 0.05 --json -o wall.ply "
	voxcast(t, line).printed(t, map[string]any{"frames": 2, "points": 884, "dropped_points": 2, "far_points": 0})
	requireWall(t, "wall.ply", 0, 3)
	voxcast(t, line+"--depth-max 1.5").printed(t, map[string]any{"far_points": 441})
	requireWall(t, "wall.ply", 3, 3)
	refused(t, line+"--depth-max 0.5", exitFailed, "0.xyz", "raise --depth-max")
	refused(t, line+"--size 0.001 -o empty.npz", exitFailed, "0.xyz", "no surface", "--size")
}

// Open3D's mesh of the room has 5.78 m² at these settings.
func TestFuseMakesTheRealRoom(t *testing.T) {
	room := sharedtest.Path(t, "work/rgbd")
	inFolder(t)
	voxcast(t, "fuse --size 0.01 --truncation 0.04 --depth-max 3 --device cpu --json -o room.ply", filepath.Join(room, "depth"), "--color", filepath.Join(room, "color"),
		"--poses", filepath.Join(room, "trajectory.log"), "--camera", filepath.Join(room, "camera_primesense.json")).printed(t, map[string]any{"frames": 5, "color": true})
	mesh, area := openMesh(t, "room.ply"), 0.0
	for corners := range slices.Chunk(mesh.Triangles, 3) {
		a, b, c := mesh.Vertices.Point(int(corners[0])), mesh.Vertices.Point(int(corners[1])), mesh.Vertices.Point(int(corners[2]))
		area += b.Sub(a).Cross(c.Sub(a)).Length() / 2
	}
	if math.Abs(area/5.78-1) > 0.02 {
		t.Errorf("the room has %.3f m², want 5.78 within 2%%", area)
	}
}
