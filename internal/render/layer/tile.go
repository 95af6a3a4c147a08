package layer

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// RootKey is the key of the tile that covers a whole layer. A child's key appends the digit of its octant, whose bits
// 0, 1 and 2 stand for the upper half in x, y and z.
const RootKey = "r"

var tileKey = regexp.MustCompile("^" + RootKey + "[0-7]{0,20}$")

// Tile is a cube of 64 cells a side, at one level of detail.
type Tile struct {
	Key string
	// Level is 0 for the voxels themselves. Each level above has cells twice as wide.
	Level    int
	Corner   geom.Vec3
	CellSize float64
	// Children counts the cells of each child; 0 means that there is none.
	Children [8]int
	// Cells holds i, j, k and 0 for each occupied cell, and Colors red, green, blue and 255. The cells of each octant
	// are adjacent, octant 0 first.
	Cells, Colors []uint8
}

// Tile returns a tile of a layer for which Mesh is nil. A tile in empty space has no cells.
// The first call builds the layer's levels of detail, on its device.
func (m *Model) Tile(ctx context.Context, layer int, key string) (Tile, error) {
	done, err := m.use()
	if err != nil {
		return Tile{}, err
	}
	defer done()
	if layer < 0 || layer >= len(m.parts) || m.Mesh(layer) != nil {
		return Tile{}, fmt.Errorf("layer %d has no tiles", layer)
	}
	if !tileKey.MatchString(key) {
		return Tile{}, fmt.Errorf("%.30q is not a tile's key, which is %s and a digit from 0 to 7 for each level", key, RootKey)
	}
	return m.parts[layer].tile(ctx, m.device, key)
}

func (p *part) tile(ctx context.Context, dev *device.Device, key string) (Tile, error) {
	v, err := p.drawn(ctx, dev)
	if err != nil {
		return Tile{}, err
	}
	g := v.grid
	if g.Counts.Len == 0 {
		return Tile{Key: key, Corner: g.Origin, CellSize: g.Size}, nil
	}
	pyramid, err := v.pyramid.get(func() (*grid.Pyramid, error) { return grid.NewPyramid(ctx, g) })
	if err != nil {
		return Tile{}, err
	}
	levels, err := p.paint.value.levels.get(func() (grid.Levels, error) { return p.spread(ctx, pyramid) })
	if err != nil {
		return Tile{}, err
	}
	path := []uint8(key[len(RootKey):])
	for i := range path {
		path[i] -= '0'
	}
	found, err := pyramid.Tile(ctx, levels, path)
	if err != nil {
		return Tile{}, err
	}
	tile := Tile{
		Key: key, Level: found.Level, CellSize: math.Ldexp(g.Size, found.Level), Children: found.Children,
		Cells: found.Cells, Colors: make([]uint8, 4*len(found.Words)),
	}
	for axis, first := range g.First {
		tile.Corner[axis] = g.Origin[axis] + float64(int(first)+found.Corner[axis])*g.Size
	}
	for i, shade := range found.Words {
		binary.LittleEndian.PutUint32(tile.Colors[4*i:], p.scheme.color(shade))
	}
	return tile, nil
}

// drawn returns the voxels that the part's tiles show.
func (p *part) drawn(ctx context.Context, dev *device.Device) (*voxels, error) {
	if p.surface == nil {
		return p.voxels.value, nil
	}
	made, err := p.surface.value.get(func() (*surfaceVoxels, error) { return newSurface(ctx, dev, p.input.Mesh, p.info.Bounds) })
	if err != nil {
		return nil, err
	}
	return made.voxels, nil
}

// spread returns the shades of every level of the drawn voxels.
func (p *part) spread(ctx context.Context, pyramid *grid.Pyramid) (_ grid.Levels, err error) {
	shades := p.paint.value.shades
	if p.surface != nil {
		if shades, err = p.scheme.paintSurface(ctx, p.content, p.surface.value.value); err != nil {
			return nil, err
		}
		defer shades.Close()
	}
	if p.scheme.basis == class {
		return pyramid.Spread(ctx, shades, grid.Vote)
	}
	return pyramid.Spread(ctx, shades, grid.Blend)
}
