package viewerclient

import (
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// HitMap is a hit_map frame: RGB and depth for each pixel.
type HitMap struct {
	wire.HitMap
	Color []uint8
	Depth []float32
}

// Tile is a tile frame: four bytes of place and of colour for each cell.
type Tile struct {
	wire.Tile
	Cells, Colors []uint8
}

// Cast asks for a hit map and waits for it.
func (c *Client) Cast(camera wire.Camera, mode, quality string) (HitMap, error) {
	frame, err := c.Call("cast", wire.Request{Camera: camera, Mode: mode, Quality: quality})
	if err != nil {
		return HitMap{}, err
	}
	return DecodeHitMap(frame)
}

// Tiles returns those tiles of a model, or none if the model is stale.
func (c *Client) Tiles(model int, wanted ...wire.TileID) (tiles []Tile, err error) {
	frame, err := c.Call("tiles", wire.Request{Model: model, Tiles: wanted})
	for ; err == nil && frame.Type == "tile"; frame, err = c.Reply(frame.ID) {
		tile, err := DecodeTile(frame)
		if err != nil {
			return nil, err
		}
		tiles = append(tiles, tile)
	}
	return tiles, err
}

// FirstLevel waits for the root tile that the server pushes for a model other than the stale one.
func (c *Client) FirstLevel(stale int) (Tile, error) {
	for {
		frame, err := c.Await("tile")
		if err != nil {
			return Tile{}, err
		}
		if tile, err := DecodeTile(frame); err != nil || (tile.Model != stale && tile.Key == "r") {
			return tile, err
		}
	}
}

// DecodeHitMap also checks that the arrays fit the picture.
func DecodeHitMap(frame wire.Frame) (m HitMap, err error) {
	var colorErr, depthErr error
	m.Color, colorErr = wire.Values[uint8](frame, "color")
	m.Depth, depthErr = wire.Values[float32](frame, "depth")
	err = errors.Join(frame.Unmarshal(&m.HitMap), colorErr, depthErr)
	if pixels := m.Width * m.Height; err == nil && (len(m.Depth) != pixels || len(m.Color) != 3*pixels) {
		err = fmt.Errorf("a hit map of %dx%d has %d depths and %d bytes of colour", m.Width, m.Height, len(m.Depth), len(m.Color))
	}
	return m, err
}

// DecodeTile also checks that each cell has a colour.
func DecodeTile(frame wire.Frame) (t Tile, err error) {
	var cellErr, colorErr error
	t.Cells, cellErr = wire.Values[uint8](frame, "cell")
	t.Colors, colorErr = wire.Values[uint8](frame, "color")
	err = errors.Join(frame.Unmarshal(&t.Tile), cellErr, colorErr)
	if err == nil && (len(t.Cells) != len(t.Colors) || len(t.Cells)%4 != 0) {
		err = fmt.Errorf("a tile has %d bytes of cells and %d of colour", len(t.Cells), len(t.Colors))
	}
	return t, err
}
