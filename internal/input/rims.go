package input

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// ShareRims lets one reading of a tile serve all those among some that borrow from it. Their rims wait in at most so
// many bytes, and one that finds no room is read again in each pass.
func ShareRims(borrowers []*Buffered, bytes int64) {
	room, lenders := semaphore.NewWeighted(bytes), map[string]*lender{}
	for _, b := range borrowers {
		b.lenders = make([]*lender, len(b.Tiles))
		for i, tile := range b.Tiles {
			if lenders[tile.Path] == nil {
				lenders[tile.Path] = &lender{room: room, rims: map[*Buffered]*rim{}}
			}
			if i != b.Own {
				b.lenders[i] = lenders[tile.Path]
				b.lenders[i].waiting = append(b.lenders[i].waiting, b)
			}
		}
	}
}

// lender is a tile whose points near its neighbours are wanted.
type lender struct {
	room *semaphore.Weighted
	// mutex guards the borrowers whose rims have yet to be read, and the rims that have yet to be taken.
	mutex   sync.Mutex
	waiting []*Buffered
	rims    map[*Buffered]*rim
}

// rim is the points that one tile lends to another.
type rim struct {
	rows int
	// pieces have the columns that the lender got when it was read. They are all there if isHeld.
	pieces  []*geom.Cloud
	isHeld  bool
	columns string
	// isMisplaced says that the lender's points do not lie where its file says.
	isMisplaced bool

	room  *semaphore.Weighted
	bytes int64
}

func (r *rim) add(piece *geom.Cloud) {
	r.rows += piece.Len()
	switch bytes := int64(piece.Len()) * int64(record.Plain(piece).Stride); {
	case !r.isHeld || bytes == 0:
	case r.room.TryAcquire(bytes):
		r.pieces, r.bytes = append(r.pieces, piece), r.bytes+bytes
	default:
		r.drop()
	}
}

// drop frees the points. A nil rim is left alone.
func (r *rim) drop() {
	if r != nil {
		r.room.Release(r.bytes)
		r.pieces, r.isHeld, r.bytes = nil, false, 0
	}
}

// lend returns a borrower's rim, which is the borrower's to drop. Tile reads the lender with the borrower's columns.
func (l *lender) lend(ctx context.Context, to *Buffered, tile *record.Reader) (*rim, error) {
	schema, err := tile.Schema(ctx)
	if err != nil {
		return nil, err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	ready, columns := l.rims[to], columnsOf(schema)
	if delete(l.rims, to); ready != nil && ready.columns == columns {
		return ready, nil
	}
	ready.drop()
	borrowers := append(slices.DeleteFunc(l.waiting, func(b *Buffered) bool { return b == to }), to)
	l.waiting = nil
	rims, err := l.read(ctx, tile, borrowers, rim{columns: columns})
	if errors.Is(err, record.ErrMissed) {
		rims, err = l.read(ctx, tile, borrowers, rim{columns: columns, isMisplaced: true})
	}
	if err != nil {
		return nil, err
	}
	for i, b := range borrowers[:len(borrowers)-1] {
		l.rims[b] = rims[i]
	}
	return rims[len(rims)-1], nil
}

// read makes one pass, and gives each borrower a rim like the empty one.
func (l *lender) read(ctx context.Context, tile *record.Reader, borrowers []*Buffered, empty rim) (rims []*rim, err error) {
	empty.room, empty.isHeld = l.room, true
	for range borrowers {
		rims = append(rims, new(empty))
	}
	for piece, err := range piecesNear(ctx, tile, borrowers, empty.isMisplaced) {
		if err != nil {
			for _, r := range rims {
				r.drop()
			}
			return nil, err
		}
		parallel.Do(len(rims), func(i int) { rims[i].add(borrowers[i].rimOf(piece)) })
	}
	return rims, nil
}

// piecesNear yields at least the points of a tile that some borrowers are lent.
func piecesNear(ctx context.Context, tile *record.Reader, borrowers []*Buffered, isMisplaced bool) iter.Seq2[*geom.Cloud, error] {
	near, err := tile, error(nil)
	if !isMisplaced {
		near, err = tile.Within(ctx, func(box geom.Box) bool {
			return slices.ContainsFunc(borrowers, func(b *Buffered) bool { return b.area().Distance(areaOf(box)) <= b.Distance })
		})
	}
	switch {
	case err != nil:
		return func(yield func(*geom.Cloud, error) bool) { yield(nil, err) }
	case near.Len == 0: // Its points were found to be near, so its header is wrong.
		near = tile
	}
	return near.Source().Pieces(ctx)
}

// rimOf copies the points of a neighbour's piece that b is lent.
func (b *Buffered) rimOf(piece *geom.Cloud) *geom.Cloud {
	if xyz, ok := piece.Points.Data.([]float32); ok {
		return rowsWhere(piece, isNear(xyz, b.area(), b.Distance))
	}
	return rowsWhere(piece, isNear(piece.Points.Data.([]float64), b.area(), b.Distance))
}

// isNear is Area.Distance without its cost, which is that of NaN.
func isNear[T float32 | float64](xyz []T, a Area, distance float64) func(row int) bool {
	return func(row int) bool {
		x, y := float64(xyz[3*row]), float64(xyz[3*row+1])
		return a.Min[0]-x <= distance && x-a.Max[0] <= distance && a.Min[1]-y <= distance && y-a.Max[1] <= distance
	}
}

// columnsOf is the same for two sets of tiles only if a tile's points get the same values in both.
func columnsOf(schema *geom.Cloud) string {
	text := fmt.Sprintf("%T %v", schema.Points.Data, schema.HasColor())
	for _, a := range schema.Attributes {
		if text += fmt.Sprintf(" %q %T %v %v", a.Name, a.Data, a.Shape, a.Role); a.NoData != nil {
			text += fmt.Sprint(" ", *a.NoData)
		}
	}
	return text
}
