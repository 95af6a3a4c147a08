//go:build unix

package cli

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// recipe moves the test to a new folder with a subfolder for the inputs. It returns a function that gives
// the block under a heading of the manual to a shell.
func recipe(t *testing.T, heading, inputs string) (cook func()) {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../../docs/reference/batch.md"))), "### "+heading+"\n")
	block := regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(section)
	if block == nil {
		t.Fatalf("docs/reference/batch.md has no recipe %q", heading)
	}
	programs := t.TempDir()
	check(os.Symlink(must(os.Executable()), filepath.Join(programs, "voxcast")))
	t.Chdir(t.TempDir())
	check(os.Mkdir(inputs, 0o700))
	return func() {
		shell := exec.CommandContext(t.Context(), "sh", "-ec", block[1])
		shell.Env = append(os.Environ(), actAsCommand+"=1", "PATH="+programs+":"+os.Getenv("PATH"))
		if got := finish(shell); got.status != 0 {
			t.Fatalf("%s\ngave %+v", block[1], got)
		}
	}
}

// cellsInOrder sorts by z, y, x.
func cellsInOrder[T any](cells map[[3]int32]T) [][3]int32 {
	return slices.SortedFunc(maps.Keys(cells), func(a, b [3]int32) int {
		return slices.Compare([]int32{a[2], a[1], a[0]}, []int32{b[2], b[1], b[0]})
	})
}

func TestRecipeLidarFrames(t *testing.T) {
	const maxPoints, channels = 32, 4
	cook := recipe(t, "LiDAR frames to network-ready arrays", "velodyne")
	random := rand.New(rand.NewPCG(1, 2))
	want := map[string][]geom.NamedArray{}
	for frame := range 3 {
		var stored []float32
		pillars := map[[3]int32][]float32{}
		for i := range 400 + frame {
			// Some points lie behind the range or beside it, and one pillar overflows.
			cell := [3]int32{random.Int32N(500) - 30, random.Int32N(540) - 20}
			if i%8 == 0 {
				cell = [3]int32{7, 250}
			}
			within := func(cell int32) float32 { return 0.16 * (float32(cell) + 0.1 + 0.8*random.Float32()) }
			point := []float32{within(cell[0]), within(cell[1]) - 39.68, 3*random.Float32() - 2.5, random.Float32()}
			stored = append(stored, point...)
			if cell[0] >= 0 && cell[0] < 432 && cell[1] >= 0 && cell[1] < 496 && len(pillars[cell]) < maxPoints*channels {
				pillars[cell] = append(pillars[cell], point...)
			}
		}
		check(os.WriteFile(fmt.Sprintf("velodyne/%06d.bin", frame), must(binary.Append(nil, binary.LittleEndian, stored)), 0o600))

		var cells, counts []int32
		features := make([]float32, len(pillars)*maxPoints*channels)
		for row, cell := range cellsInOrder(pillars) {
			cells, counts = append(cells, cell[:]...), append(counts, int32(len(pillars[cell])/channels))
			copy(features[row*maxPoints*channels:], pillars[cell])
		}
		want[fmt.Sprintf("pillars/%06d.npz", frame)] = []geom.NamedArray{
			{Name: "voxel_coords", Array: geom.NewArray(cells, len(pillars), 3)},
			{Name: "voxel_num_points", Array: geom.NewArray(counts, len(pillars))},
			{Name: "voxel_features", Array: geom.NewArray(features, len(pillars), maxPoints, channels)},
		}
	}
	cook()
	for path, arrays := range want {
		requireArrays(t, path, arrays...)
	}
}

// centredBox is the box from -half to half.
func centredBox(half geom.Vec3) *geom.Mesh {
	var corners []float64
	for corner := range 8 {
		for axis, length := range half {
			corners = append(corners, length*float64(corner>>axis&1*2-1))
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(corners), Triangles: []uint32{
		0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5,
	}}
}

func TestRecipeMeshes(t *testing.T) {
	const side, pixels, away = 64, 256, 3
	cook := recipe(t, "Meshes to signed-distance and depth training data", "meshes")
	boxes := map[string]geom.Vec3{"crate.obj": {0.5, 0.3, 0.7}, "flat plate.stl": {0.9, 0.6, 0.1}}
	for name, half := range boxes {
		check(format.Write(t.Context(), "meshes/"+name, centredBox(half)))
	}
	cook()
	for name, half := range boxes {
		output := strings.TrimSuffix(name, filepath.Ext(name)) + ".npz"
		distances := make([]float32, side*side*side)
		for i := range distances {
			outside, nearestFace := 0.0, math.Inf(-1)
			for axis, index := range []int{i / side / side, i / side % side, i % side} {
				beyond := math.Abs(-1+2*float64(index)/(side-1)) - half[axis]
				outside, nearestFace = math.Hypot(outside, max(beyond, 0)), max(nearestFace, beyond)
			}
			distances[i] = float32(outside + min(nearestFace, 0))
		}
		requireNear(t, "sdf/"+output, "signed_distance", geom.NewArray(distances, side, side, side))

		// Each camera faces one side squarely, and sees nothing else. Its field of view is 60 degrees.
		for eye, axis := range map[string]int{"3,0,0": 0, "0,3,0": 1, "-3,0,0": 0, "0,-3,0": 1} {
			depth, depths := away-half[axis], make([]float32, pixels*pixels)
			offset := func(pixel int) float64 {
				return math.Abs(float64(2*pixel+1)/pixels-1) * math.Tan(math.Pi/6) * depth
			}
			for i := range depths {
				if depths[i] = float32(math.Inf(1)); offset(i%pixels) < half[1-axis] && offset(i/pixels) < half[2] {
					depths[i] = float32(depth)
				}
			}
			requireNear(t, "depth/"+eye+"/"+output, "t_hit", geom.NewArray(depths, pixels, pixels))
		}
	}
}

// requireNear is requireArrays for a float32 array that is too large for a diff.
func requireNear(t *testing.T, path, name string, want geom.Array) {
	t.Helper()
	got := readArchive(t, path)[name]
	near := func(a, b float32) bool { return a == b || math.Abs(float64(a-b)) < 1e-5 }
	if !slices.Equal(got.Shape, want.Shape) || !slices.EqualFunc(got.Data.([]float32), want.Data.([]float32), near) {
		t.Errorf("%s: %s, of shape %v, is not the closed form's", path, name, got.Shape)
	}
}

func TestRecipeSurveyTiles(t *testing.T) {
	const size = 0.5
	cook := recipe(t, "Survey tiles to one thinned cloud", "tiles")
	random := rand.New(rand.NewPCG(3, 4))
	voxels := map[[3]int32][]geom.Vec3{}
	for tile := range 4 {
		var xyz []float64
		var classes []uint8
		for range 3000 {
			// The tiles' edges cut through voxels. Points lie on odd millimetres, and so never on a face.
			point := geom.Vec3{500000 + 5.25*float64(tile%2), 5000000 + 5.25*float64(tile/2), 100}
			var cell [3]int32
			for axis, millimetres := range []int{5250, 5250, 1000} {
				point[axis] += float64(random.IntN(millimetres)|1) / 1000
				cell[axis] = int32(point[axis] / size)
			}
			xyz, classes = append(xyz, point[:]...), append(classes, uint8(2+cell[2]%2))
			voxels[cell] = append(voxels[cell], point)
		}
		cloud := geom.NewCloud(xyz)
		cloud.Attributes = []geom.NamedArray{{Name: "classification", Array: geom.NewArray(classes, len(classes))}}
		check(format.Write(t.Context(), fmt.Sprintf("tiles/%d.las", tile), cloud))
	}
	var means []float64
	var classes []uint8
	for _, cell := range cellsInOrder(voxels) {
		for axis := range 3 {
			sum := 0.0
			for _, point := range voxels[cell] {
				sum += point[axis]
			}
			means = append(means, sum/float64(len(voxels[cell])))
		}
		classes = append(classes, uint8(2+cell[2]%2))
	}
	cook()
	voxcast(t, "convert site.las -o site.npz --json").succeeded(t)
	requireArrays(t, "site.npz", geom.NamedArray{Name: "classification", Array: geom.NewArray(classes, len(classes))})
	if diff := cmp.Diff(means, readArchive(t, "site.npz")["points"].Data, cmpopts.EquateApprox(0, 1e-3)); diff != "" {
		t.Errorf("points (-want +got):\n%s", diff)
	}
}
