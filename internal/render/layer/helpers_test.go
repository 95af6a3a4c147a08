package layer

import (
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/raycast"
)

var mapOrigin = geom.Vec3{700000, 5000000, 0}

// must fails a test, by a panic, at an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func closeLater[T io.Closer](t testing.TB, value T) T {
	t.Cleanup(func() { mustClose(t, value) })
	return value
}

func mustClose(t testing.TB, value io.Closer) {
	if err := value.Close(); err != nil {
		t.Error(err)
	}
}

func cpu(t testing.TB) *engine.Device {
	return closeLater(t, must(engine.Open(t.Context(), engine.Options{Device: "cpu"})))
}

func load(t testing.TB, dev *engine.Device, in Input) *Layer {
	return closeLater(t, must(Load(t.Context(), dev, in)))
}

func build(t testing.TB, dev *engine.Device, look Look, layers ...*Layer) *Model {
	return closeLater(t, must(Build(t.Context(), dev, layers, look, nil)))
}

func attributeOf[T geom.Element](name string, values []T, width ...int) geom.NamedArray {
	rows := len(values)
	for _, length := range width {
		rows /= length
	}
	return geom.NamedArray{Name: name, Array: geom.NewArray(values, append([]int{rows}, width...)...)}
}

// hills is a strip of rolling ground at map coordinates, with some points and values that are NaN.
func hills(n int, length float64) *geom.Cloud {
	random := rand.New(rand.NewPCG(7, uint64(n)))
	xyz, colors, classes, times := make([]float64, 3*n), make([]float32, 3*n), make([]uint8, n), make([]float64, n)
	for i := range n {
		x, y := length*random.Float64(), 6*random.Float64()
		p := mapOrigin.Add(geom.Vec3{x, y, 100 + 4*math.Sin(x/9) + random.Float64()})
		classes[i], times[i] = []uint8{2, 2, 5, 6, 77}[random.IntN(5)], 4e8+x+3*random.Float64()
		if i%50 == 7 {
			p[i%3] = math.NaN()
		}
		if i%5 == 0 {
			times[i] = math.NaN()
		}
		copy(xyz[3*i:], p[:])
		copy(colors[3*i:], []float32{random.Float32(), float32(x / length), 0.25})
	}
	cloud := geom.NewCloud(xyz)
	cloud.Colors, cloud.Attributes = colors, []geom.NamedArray{attributeOf("classification", classes), attributeOf("gps_time", times)}
	return cloud
}

// square is two triangles that cover [0,side]², and rise by 1 along x.
func square(side float64) *geom.Mesh {
	return &geom.Mesh{Vertices: *geom.NewCloud([]float64{0, 0, 0, side, 0, 1, side, side, 1, 0, side, 0}), Triangles: []uint32{0, 1, 2, 0, 2, 3}}
}

type cell = [3]int32

// membersOf lists the rows of the points in each cell of a grid.
func membersOf(cloud *geom.Cloud, grid *geom.Voxels) map[cell][]int {
	members := map[cell][]int{}
	for row := range cloud.Len() {
		if p := cloud.Point(row).Sub(grid.Origin); p.IsFinite() {
			c := cell{int32(math.Floor(p[0] / grid.Size)), int32(math.Floor(p[1] / grid.Size)), int32(math.Floor(p[2] / grid.Size))}
			members[c] = append(members[c], row)
		}
	}
	return members
}

// shown returns a layer's voxels in the colours that rays see.
func shown(t *testing.T, m *Model, layer int) *geom.Voxels {
	voxels := must(m.Grid(layer).Read(t.Context()))
	if colors := m.parts[layer].paint.value.colors; colors != nil {
		voxels.Colors = must(colors.Read(t.Context()))
	}
	return voxels
}

func inside(m *Model, layer int) *grid.Grid { return opaque.Unwrap(m.Grid(layer)) }

func pickBelow(t *testing.T, m *Model, p geom.Vec3) *Pick {
	return must(m.Pick(t.Context(), p.Add(geom.Vec3{0, 0, 50}), geom.Vec3{0, 0, -2}, raycast.Window{}))
}

// eachTile visits every tile of a layer, parents first.
func eachTile(t *testing.T, m *Model, layer int, key string, visit func(Tile)) Tile {
	tile := must(m.Tile(t.Context(), layer, key))
	visit(tile)
	for octant, cells := range tile.Children {
		if cells == 0 {
			continue
		}
		if child := eachTile(t, m, layer, key+string(rune('0'+octant)), visit); len(child.Cells) != 4*cells || child.Level != tile.Level-1 {
			t.Fatalf("tile %s, of level %d, has %d cells, but its parent said %d", child.Key, child.Level, len(child.Cells)/4, cells)
		}
	}
	return tile
}

func (t Tile) center(i int) geom.Vec3 {
	return t.Corner.Add(geom.Vec3{float64(t.Cells[4*i]) + 0.5, float64(t.Cells[4*i+1]) + 0.5, float64(t.Cells[4*i+2]) + 0.5}.Scale(t.CellSize))
}

func (t Tile) color(i int) rgba {
	return rgba(t.Colors[4*i]) | rgba(t.Colors[4*i+1])<<8 | rgba(t.Colors[4*i+2])<<16 | rgba(t.Colors[4*i+3])<<24
}

// apart returns the largest difference between two colours' channels.
func apart(a, b rgba) (most int) {
	for shift := 0; shift < 32; shift += 8 {
		difference := int(a>>shift&0xff) - int(b>>shift&0xff)
		most = max(most, difference, -difference)
	}
	return most
}
