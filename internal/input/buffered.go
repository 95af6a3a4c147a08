package input

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Extent is what must be known of each tile of a survey to find its neighbours. Batches store it.
type Extent struct {
	Points int `json:"points"`
	// Area is nil without a finite point.
	Area *Area `json:"area,omitempty"`
}

// Area is a rectangle in x and y.
type Area struct {
	Min [2]float64 `json:"min"`
	Max [2]float64 `json:"max"`
}

func areaOf(box geom.Box) Area { return Area{[2]float64(box.Min[:2]), [2]float64(box.Max[:2])} }

// Distance is the greater of the gaps in x and in y, and 0 for areas that meet. It is NaN for a point that is.
func (a Area) Distance(b Area) float64 {
	return max(0, a.Min[0]-b.Max[0], b.Min[0]-a.Max[0], a.Min[1]-b.Max[1], b.Min[1]-a.Max[1])
}

func (a Area) distanceTo(point geom.Vec3) float64 {
	return a.Distance(Area{[2]float64(point[:2]), [2]float64(point[:2])})
}

// Extent reads a cloud's coordinates, since a header's bounds may be wrong.
func (r *Reader) Extent(ctx context.Context, path string) (extent Extent, err error) {
	item, err := r.Open(ctx, Entry{Name: path}, Want{Kinds: Cloud | Mesh | Grid, Bare: true})
	if err != nil {
		return extent, err
	}
	if item.Kind() != Cloud {
		return extent, fmt.Errorf("%s is a mesh or a voxel grid, and --buffer is for the tiles of a cloud", path)
	}
	box, err := item.Bounds(ctx)
	if err != nil {
		return extent, err
	}
	if !box.IsEmpty() {
		extent.Area = new(areaOf(box))
	}
	extent.Points, err = item.Count(ctx)
	return extent, err
}

// Tile is a file of a survey that has finite points.
type Tile struct {
	Path string
	Extent
}

// Buffered is the Value of an Entry for a tile with the points of its neighbours that lie within a distance of its area.
type Buffered struct {
	// Tiles are in the order of the whole survey, so that each breaks a tie as the whole would.
	Tiles []Tile
	// Own is the index of the one that is lent the others' points.
	Own      int
	Distance float64

	// lenders go by Tiles. ShareRims sets them, and must be called before the entry is opened.
	lenders []*lender
}

// tileAttribute holds the index of each point's tile. Operations carry it along as any other id, so a voxel takes that
// of one of its points, and all tiles agree on whose it is.
const tileAttribute = "buffered_tile_id"

func (b *Buffered) area() Area { return *b.Tiles[b.Own].Area }

// bufferedPoints are those of an open Buffered. Both lists go by its Tiles.
type bufferedPoints struct {
	*Buffered
	tiles []*record.Reader
	rims  []*rim
}

func (r *Reader) openBuffered(ctx context.Context, item *Item, buffered *Buffered, want Want) error {
	var paths []string
	var spans []record.Span
	for _, tile := range buffered.Tiles {
		paths, spans = append(paths, tile.Path), append(spans, record.Span{First: record.RowsOf(spans), Rows: tile.Points})
	}
	joined, err := r.Join(ctx, Files(paths...), want)
	if err != nil {
		return err
	}
	if joined.tiles.Len() != record.RowsOf(spans) {
		return fmt.Errorf("%s or a neighbour changed while the batch ran; run it again once they are complete", item.Name())
	}
	b, points := &bufferedPoints{Buffered: buffered, rims: make([]*rim, len(spans))}, spans[buffered.Own].Rows
	item.release = func() {
		for _, rim := range b.rims {
			rim.drop()
		}
	}
	for i := range spans {
		if b.tiles = append(b.tiles, record.ReaderOf(joined.tiles).Index.Only(spans[i:i+1])); i == b.Own {
			continue
		}
		if b.rims[i], err = b.lenders[i].lend(ctx, buffered, b.tiles[i]); err != nil {
			return err
		}
		points += b.rims[i].rows
	}
	own, err := r.Open(ctx, Entry{Name: item.Name()}, Want{Bare: want.Bare})
	if err != nil {
		return err
	}
	schema := withTile(joined.Schema, []uint32{})
	// Joining may have changed the tile's own scale, offset and LAS header.
	if schema.Omitted = own.Schema.Omitted; schema.Georeference != nil && own.Schema.Georeference != nil {
		made, stated := *schema.Georeference, own.Schema.Georeference
		made.Scale, made.Offset, made.LAS, schema.Georeference = stated.Scale, stated.Offset, stated.LAS, &made
	}
	reader := &record.Reader{Schema: func(context.Context) (*geom.Cloud, error) { return record.Make(schema, 0), nil }, Len: points, Runs: b.runs}
	item.Points, item.Schema = reader.Source(), joined.Schema
	return own.Close()
}

func withTile(piece *geom.Cloud, tiles []uint32) *geom.Cloud {
	marked := *piece
	marked.Attributes = append(slices.Clip(piece.Attributes), geom.NamedArray{Name: tileAttribute, Array: geom.NewArray(tiles, len(tiles)), Role: geom.IDRole})
	return &marked
}

func (b *bufferedPoints) runs(ctx context.Context, _ int) iter.Seq2[record.Run, error] {
	return func(yield func(record.Run, error) bool) {
		for tile := range b.Tiles {
			var ids []uint32
			for piece, err := range b.piecesOf(ctx, tile) {
				if err != nil {
					yield(record.Run{}, err)
					return
				}
				rows := piece.Len()
				if len(ids) < rows {
					ids = slices.Repeat([]uint32{uint32(tile)}, rows)
				}
				if rows > 0 && !yield(record.Run{Rows: rows, Piece: withTile(piece, ids[:rows])}, nil) {
					return
				}
			}
		}
	}
}

// piecesOf yields all of the own tile, or another's rim.
func (b *bufferedPoints) piecesOf(ctx context.Context, tile int) iter.Seq2[*geom.Cloud, error] {
	if tile == b.Own {
		return b.tiles[tile].Source().Pieces(ctx)
	}
	return func(yield func(*geom.Cloud, error) bool) {
		rim := b.rims[tile]
		for _, piece := range rim.pieces {
			if !yield(piece, nil) {
				return
			}
		}
		if rim.isHeld {
			return
		}
		for piece, err := range piecesNear(ctx, b.tiles[tile], []*Buffered{b.Buffered}, rim.isMisplaced) {
			if err == nil {
				piece = b.rimOf(piece)
			}
			if !yield(piece, err) {
				return
			}
		}
	}
}

// OwnPart returns the tile's share of a geom.Source, a *geom.Voxels or a *geom.Raster that was made from it.
// Other values stay whole.
func (b *Buffered) OwnPart(value any) any {
	switch value := value.(type) {
	case *geom.Voxels:
		return b.ownVoxels(value)
	case *geom.Raster:
		return b.ownRaster(value)
	case geom.Source:
		return ownPoints{b, value}
	}
	return value
}

// isNearest decides for what does not say which tile it came from. The first of equally near tiles has it.
func (b *Buffered) isNearest(point geom.Vec3) bool {
	nearest, least := -1, math.Inf(1)
	for i, tile := range b.Tiles {
		if distance := tile.Area.distanceTo(point); distance < least {
			nearest, least = i, distance
		}
	}
	return nearest == b.Own
}

func (b *Buffered) ownVoxels(all *geom.Voxels) *geom.Voxels {
	own, centers := &geom.Voxels{Origin: all.Origin, Size: all.Size, Colors: all.Colors[:0:0], Georeference: all.Georeference}, all.Centers()
	for row := range all.Len() {
		if !b.isNearest(centers.Point(row)) {
			continue
		}
		own.Index = append(own.Index, all.Index[3*row:][:3]...)
		if len(all.Colors) > 0 {
			own.Colors = append(own.Colors, all.Colors[3*row:][:3]...)
		}
		if len(all.Counts) > 0 {
			own.Counts = append(own.Counts, all.Counts[row])
		}
	}
	return own
}

type ownPoints struct {
	*Buffered
	all geom.Source
}

func (o ownPoints) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range o.all.Pieces(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(o.ownRows(piece), nil) {
				return
			}
		}
	}
}

func (o ownPoints) ownRows(piece *geom.Cloud) *geom.Cloud {
	at := slices.IndexFunc(piece.Attributes, func(a geom.NamedArray) bool { return a.Name == tileAttribute })
	if at < 0 {
		return rowsWhere(piece, func(row int) bool { return o.isNearest(piece.Point(row)) })
	}
	tiles, unmarked := piece.Attributes[at].Data.([]uint32), *piece
	unmarked.Attributes = slices.Concat(piece.Attributes[:at], piece.Attributes[at+1:])
	return rowsWhere(&unmarked, func(row int) bool { return int(tiles[row]) == o.Own })
}
