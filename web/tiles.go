package web

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// errStale ends a request for a model that has been replaced.
var errStale = errors.New("the model is stale")

// hasChangedSince reports whether a layer's tiles or mesh are other than in some model. So a slow client still gets
// a map while frames play over it.
func (m *model) hasChangedSince(serial, id int) bool {
	at := indexOf(m.shown, id)
	return serial != m.header.Model && (at < 0 || serial < m.shown[at].revision || serial > m.serial)
}

// prepareTiles encodes each layer's root, and then its descendants, level by level, until one would exceed the budget.
// Those of a layer that has not changed come from old.
func (m *model) prepareTiles(ctx context.Context, old *model, budget int) error {
	m.coarse = map[wire.TileID]layer.Tile{}
	var queue []wire.TileID
	for at, p := range m.shown {
		if m.built.Mesh(at) == nil {
			queue = append(queue, wire.TileID{Layer: p.id, Key: layer.RootKey})
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		at := indexOf(m.shown, id.Layer)
		tile, known := old.coarse[id]
		if !known || m.shown[at].revision == m.serial {
			var err error
			if tile, err = m.built.Tile(ctx, at, id.Key); err != nil {
				return err
			}
		}
		header, arrays := m.tileFrame(id.Layer, tile)
		frame, err := wire.Encode(header, arrays...)
		if err != nil {
			return err
		}
		m.preview, m.coarse[id] = append(m.preview, frame), tile
		if id.Key == layer.RootKey {
			budget -= len(tile.Cells) / 4
		}
		for octant, voxels := range tile.Children {
			if budget -= voxels; voxels > 0 && budget >= 0 {
				queue = append(queue, wire.TileID{Layer: id.Layer, Key: id.Key + strconv.Itoa(octant)})
			}
		}
	}
	return nil
}

func (m *model) tile(ctx context.Context, id wire.TileID) (*wire.Tile, []wire.Array, error) {
	at, err := m.place(id.Layer)
	if err != nil {
		return nil, nil, err
	}
	tile, err := m.built.Tile(ctx, at, id.Key)
	header, arrays := m.tileFrame(id.Layer, tile)
	return header, arrays, err
}

func (m *model) tileFrame(layerID int, tile layer.Tile) (*wire.Tile, []wire.Array) {
	header := &wire.Tile{
		Envelope: wire.Envelope{Type: "tile"}, Model: m.serial, Layer: layerID,
		Key: tile.Key, Level: tile.Level, Corner: tile.Corner, CellSize: tile.CellSize, Children: tile.Children,
	}
	return header, []wire.Array{wire.NewArray("cell", tile.Cells), wire.NewArray("color", tile.Colors)}
}

// sendTiles holds the model for one tile at a time, and never while the client reads.
func (s *session) sendTiles(ctx context.Context, r wire.Request) (reply, error) {
	if len(r.Tiles) > s.limits.Tiles {
		return reply{}, fmt.Errorf("the request names %d tiles; ask for at most %d at once", len(r.Tiles), s.limits.Tiles)
	}
	for _, id := range r.Tiles {
		var tile reply
		err := s.compute(ctx, &s.scene.turns.Others, func(m *model) (err error) {
			if m.hasChangedSince(r.Model, id.Layer) {
				return errStale
			}
			tile.header, tile.arrays, err = m.tile(ctx, id)
			return err
		})
		if err == nil {
			err = s.send(ctx, s.results, r.ID, tile)
		}
		if errors.Is(err, errStale) {
			break
		} else if err != nil {
			return reply{}, err
		}
	}
	return done(), nil
}

// drawnMesh is a mesh as it is sent.
type drawnMesh struct {
	origin geom.Vec3
	arrays []wire.Array
}

// prepareMeshes lets all clients share one copy of each mesh, which is made when the first asks.
func (m *model) prepareMeshes(old *model) {
	m.meshes = map[int]func() drawnMesh{}
	for at, p := range m.shown {
		if mesh := m.built.Mesh(at); mesh != nil && p.revision != m.serial {
			m.meshes[p.id] = old.meshes[p.id]
		} else if mesh != nil {
			m.meshes[p.id] = sync.OnceValue(func() drawnMesh { return newDrawnMesh(mesh) })
		}
	}
}

func newDrawnMesh(mesh *geom.Mesh) drawnMesh {
	vertices, origin := &mesh.Vertices, mesh.Bounds().Center()
	positions, colors := make([]float32, 0, 3*vertices.Len()), make([]uint8, 0, 4*vertices.Len())
	for i := range vertices.Len() {
		positions = appendOffset(positions, vertices.Point(i), origin)
		for _, channel := range vertices.Colors[3*i:][:3] {
			colors = append(colors, uint8(math.Round(255*float64(min(max(channel, 0), 1)))))
		}
		colors = append(colors, 255)
	}
	return drawnMesh{origin, []wire.Array{wire.NewArray("position", positions), wire.NewArray("color", colors), wire.NewArray("triangle", mesh.Triangles)}}
}

// appendOffset subtracts in float64, so that map coordinates keep their low digits.
func appendOffset(offsets []float32, p, origin geom.Vec3) []float32 {
	offset := p.Sub(origin)
	return append(offsets, float32(offset[0]), float32(offset[1]), float32(offset[2]))
}

func (s *session) sendMesh(ctx context.Context, r wire.Request) (reply, error) {
	answer := done()
	err := s.compute(ctx, &s.scene.turns.Others, func(m *model) error {
		if m.hasChangedSince(r.Model, r.Layer) {
			return nil
		}
		if m.meshes[r.Layer] == nil {
			return fmt.Errorf("no layer %d is drawn as a mesh", r.Layer)
		}
		mesh := m.meshes[r.Layer]()
		answer = reply{header: &wire.Mesh{Envelope: wire.Envelope{Type: "mesh"}, Model: r.Model, Layer: r.Layer, Origin: mesh.origin}, arrays: mesh.arrays}
		return nil
	})
	return answer, err
}
