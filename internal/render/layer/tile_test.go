package layer

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// coarser merges the colours of each eight cells, taken in the order of their octants.
func coarser(level map[cell]rgba, merge func([]rgba) rgba) map[cell]rgba {
	above := map[cell]rgba{}
	for child := range level {
		parent := cell{child[0] >> 1, child[1] >> 1, child[2] >> 1}
		var colors []rgba
		for octant := range int32(8) {
			if color, ok := level[cell{2*parent[0] + octant&1, 2*parent[1] + octant>>1&1, 2*parent[2] + octant>>2}]; ok {
				colors = append(colors, color)
			}
		}
		above[parent] = merge(colors)
	}
	return above
}

func meanColor(colors []rgba) rgba {
	var mean [3]float32
	for _, color := range colors {
		for i, channel := range unpack(color) {
			mean[i] += channel / float32(len(colors))
		}
	}
	return pack(mean[:])
}

// checkTiles compares every tile with levels that were merged by brute force. Each level may round once more.
func checkTiles(t *testing.T, m *Model, merge func([]rgba) rgba, rounding int) {
	t.Helper()
	voxels, corner := shown(t, m, 0), m.Grid(0).Bounds().Min
	cellOf := func(center geom.Vec3, size float64) cell {
		p := center.Sub(corner).Scale(1 / size)
		return cell{int32(p[0]), int32(p[1]), int32(p[2])}
	}
	levels := []map[cell]rgba{{}}
	for row := range voxels.Len() {
		levels[0][cellOf(voxels.Center(row), voxels.Size)] = pack(voxels.Colors[3*row:])
	}
	edges := m.Grid(0).Bounds().Size()
	for width := math.Round(slices.Max(edges[:]) / voxels.Size); width > 64; width /= 2 {
		levels = append(levels, coarser(levels[len(levels)-1], merge))
	}
	eachTile(t, m, 0, RootKey, func(tile Tile) {
		if tile.Level != len(levels)-len(tile.Key) || tile.CellSize != voxels.Size*float64(int(1)<<tile.Level) {
			t.Fatalf("tile %s has level %d, with cells of %g", tile.Key, tile.Level, tile.CellSize)
		}
		var octants []uint8
		for i := range len(tile.Cells) / 4 {
			at, ijk := cellOf(tile.center(i), tile.CellSize), tile.Cells[4*i:][:4]
			want, ok := levels[tile.Level][at]
			if !ok || slices.Max(ijk) > 63 || ijk[3] != 0 || apart(tile.color(i), want) > rounding*(1+tile.Level) {
				t.Fatalf("tile %s has cell %v in %s; wanted: %t, in %s", tile.Key, ijk, css(tile.color(i)), ok, css(want))
			}
			delete(levels[tile.Level], at)
			octants = append(octants, ijk[0]>>5|ijk[1]>>5<<1|ijk[2]>>5<<2)
		}
		if !slices.IsSorted(octants) {
			t.Fatalf("the octants of tile %s are out of order", tile.Key)
		}
	})
	for level, missing := range levels {
		if len(missing) > 0 {
			t.Fatalf("%d cells of level %d are in no tile", len(missing), level)
		}
	}
}

func TestTilesHoldEveryLevelOnce(t *testing.T) {
	// Far points make the Morton codes as long as they get.
	scattered := hills(600, 10)
	copy(scattered.Points.Data.([]float64), []float64{mapOrigin[0] - 5e5, mapOrigin[1], 0, mapOrigin[0], mapOrigin[1] + 5e5, 4e5})
	run := func(t *testing.T, dev *engine.Device, clouds ...*geom.Cloud) {
		for _, cloud := range clouds {
			l := load(t, dev, Input{Cloud: cloud})
			checkTiles(t, build(t, dev, Look{Size: 0.5}, l), meanColor, 1)
			checkTiles(t, build(t, dev, Look{Size: 0.5, Color: "classification"}, l), mostCommon[rgba], 0)
		}
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) { run(t, dev, hills(20000, 200), hills(500, 20), scattered) })
	t.Run("segmented", func(t *testing.T) {
		dev := devicetest.Segmented(t)
		checkTiles(t, build(t, dev, Look{}, load(t, dev, Input{Voxels: slab(150)})), meanColor, 1)
	})
}

// slab is a square of coloured voxels, around the origin.
func slab(side int32) *geom.Voxels {
	voxels := &geom.Voxels{Size: 1}
	for i := range side * side {
		voxels.Index = append(voxels.Index, i%side-side/2, i/side-side/2, 0)
		voxels.Colors = append(voxels.Colors, float32(i%7)/7, float32(i%side)/float32(side), 1)
	}
	return voxels
}

func TestCoarseLevelsStayOnTheRampAndPassOverMissingValues(t *testing.T) {
	const n = 128
	xyz, values := make([]float32, 3*n), make([]float64, n)
	for i := range n {
		xyz[3*i], values[i] = float32(i), []float64{0, 10, math.NaN(), 10, math.NaN(), math.NaN(), 0, 0}[i%8]
	}
	cloud := geom.NewCloud(xyz)
	cloud.Attributes = []geom.NamedArray{attributeOf("value", values)}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		m := build(t, dev, Look{Size: 1, Color: "value"}, load(t, dev, Input{Cloud: cloud}))
		root := must(m.Tile(t.Context(), 0, RootKey))
		for i, value := range []float64{5, 10, math.NaN(), 0} {
			if want := readLegend(m.Legend(), value); root.color(i) != want {
				t.Errorf("cell %d is %s, want %s", i, css(root.color(i)), css(want))
			}
		}
	})
}

func TestTilesThatDoNotExist(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		m := build(t, dev, Look{Size: 0.5}, load(t, dev, Input{Cloud: hills(500, 50)}), load(t, dev, Input{Mesh: square(1)}))
		if tile := must(m.Tile(t.Context(), 0, "r7")); len(tile.Cells) != 0 || tile.Children != [8]int{} {
			t.Errorf("a tile in empty space is %+v", tile)
		}
		for _, bad := range []struct {
			layer      int
			key, cause string
		}{
			{0, "", "not a tile's key"}, {0, "r8", "not a tile's key"}, {0, "r" + strings.Repeat("0", 999), "not a tile's key"},
			{0, "r00", "only 1"}, {1, "r", "no tiles"}, {2, "r", "no tiles"}, {-1, "r", "no tiles"},
		} {
			if _, err := m.Tile(t.Context(), bad.layer, bad.key); err == nil || !strings.Contains(err.Error(), bad.cause) || len(err.Error()) > 200 {
				t.Errorf("layer %d, key %.9q: got %v", bad.layer, bad.key, err)
			}
		}
	})
}

func TestALargeMeshHasTilesOfItsWholeSurface(t *testing.T) {
	// One triangle is a wall, and the others are specks at its foot.
	mesh := &geom.Mesh{Vertices: *geom.NewCloud([]float64{0, 0, 0, 100, 0, 0, 0, 0, 10, 0.01, 0, 0})}
	mesh.Vertices.Colors = []float32{1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0}
	mesh.Triangles = append(slices.Repeat([]uint32{0, 3, 3}, 100), 0, 1, 2)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		l := load(t, dev, Input{Mesh: mesh})
		l.info.Triangles = MaxDrawnTriangles + 1 // A real one takes a software GPU too long.
		m, area, size := build(t, dev, Look{}, l), 0.0, 0.0
		if m.Mesh(0) != nil || m.Grid(0) != nil {
			t.Fatal("it has a mesh to draw, or a grid")
		}
		eachTile(t, m, 0, RootKey, func(tile Tile) {
			for i := range len(tile.Cells) / 4 * (1 - min(tile.Level, 1)) {
				size = tile.CellSize
				p, green := tile.center(i), tile.color(i) == hex(0x00ff00)
				if area += size * size; math.Abs(p[1]) > size || p[0]/100+p[2]/10 > 1+size/10 || (p[0] > 51 && !green) || (p[0] < 33 && green) {
					t.Fatalf("there is a voxel of %s at %v", css(tile.color(i)), p)
				}
			}
		})
		if area < 500 || area > 515 || size > 0.1 {
			t.Errorf("voxels of %g cover %g, want 500", size, area)
		}
	})
}
