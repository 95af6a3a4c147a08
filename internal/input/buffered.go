package input

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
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
		extent.Area = &Area{[2]float64(box.Min[:2]), [2]float64(box.Max[:2])}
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
}

// tileAttribute holds the index of each point's tile. Operations carry it along as any other id, so a voxel takes that
// of one of its points, and all tiles agree on whose it is.
const tileAttribute = "buffered_tile_id"

// bufferedPoints is the source of an open Buffered.
type bufferedPoints struct {
	*Buffered
	joined *Item
	// own has the tile's own scale, offset and LAS header, which joining may have changed.
	own     *geom.Georeference
	omitted []string
}

func (r *Reader) openBuffered(ctx context.Context, item *Item, buffered *Buffered, want Want) error {
	var paths []string
	points := 0
	for _, tile := range buffered.Tiles {
		paths, points = append(paths, tile.Path), points+tile.Points
	}
	joined, err := r.Join(ctx, Files(paths...), want)
	if err != nil {
		return err
	}
	if joined.tiles.Len() != points {
		return fmt.Errorf("%s or a neighbour changed while the batch ran; run it again once they are complete", item.Name())
	}
	own, err := r.Open(ctx, Entry{Name: item.Name()}, Want{Bare: want.Bare})
	if err != nil {
		return err
	}
	item.Points, item.Schema = &bufferedPoints{buffered, joined, own.Schema.Georeference, own.Schema.Omitted}, joined.Schema
	return own.Close()
}

func (b *bufferedPoints) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		tile, left, area := 0, b.Tiles[0].Points, *b.Tiles[b.Own].Area
		for piece, err := range b.joined.Points.Pieces(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			tiles := []uint32{}
			part := rowsWhere(piece, func(row int) bool {
				for ; left == 0; left = b.Tiles[tile].Points {
					tile++
				}
				left--
				isKept := tile == b.Own || area.distanceTo(piece.Point(row)) <= b.Distance
				if isKept {
					tiles = append(tiles, uint32(tile))
				}
				return isKept
			})
			part.Attributes = append(part.Attributes, geom.NamedArray{Name: tileAttribute, Array: geom.NewArray(tiles, len(tiles)), Role: geom.IDRole})
			if part.Omitted = b.omitted; part.Georeference != nil && b.own != nil {
				part.Georeference = new(*part.Georeference)
				part.Georeference.Scale, part.Georeference.Offset, part.Georeference.LAS = b.own.Scale, b.own.Offset, b.own.LAS
			}
			if !yield(part, nil) {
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
