package survey

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// sortedBytes of points are put in order at a time.
const sortedBytes = 64 << 20

// Table returns all of a cloud's points in the corridor, in order along the line. Their first two attributes are the
// station and the offset to the right, whose names end in the unit if there is one.
func (c *Corridor) Table(points Points, unit string) geom.Source {
	if unit != "" {
		unit = " (" + unit + ")"
	}
	return &table{c, points, unit, sortedBytes}
}

type table struct {
	corridor  *Corridor
	points    Points
	suffix    string
	mostBytes int
}

var errCrowded, errStopped = errors.New("the stretch has too many points to sort"), errors.New("no more pieces are wanted")

// Pieces makes it a geom.Source.
func (t *table) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		err := t.stretch(ctx, 0, t.corridor.length(), func(piece *geom.Cloud) error {
			if !yield(t.stationed(piece), nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// stretch hands on the points from one station to another. It cuts a stretch that has too many at their median.
func (t *table) stretch(ctx context.Context, from, to float64, use func(*geom.Cloud) error) error {
	src := t.points(t.corridor.between(from, to))
	if from == to {
		for piece, err := range src.Pieces(ctx) {
			if err == nil {
				err = use(piece)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	start := &stretchStart{table: t, source: src}
	all, err := geom.Collect(ctx, start)
	if errors.Is(err, errCrowded) {
		slices.Sort(start.stations)
		middle := min(start.stations[len(start.stations)/2], math.Nextafter(to, from))
		if err := t.stretch(ctx, from, middle, use); err != nil {
			return err
		}
		return t.stretch(ctx, math.Nextafter(middle, to), to, use)
	} else if err != nil {
		return err
	}
	rows := make([]uint32, all.Len())
	for row := range rows {
		rows[row] = uint32(row)
	}
	slices.SortFunc(rows, func(a, b uint32) int {
		if order := cmp.Compare(start.stations[a], start.stations[b]); order != 0 {
			return order
		}
		p, q := all.Point(int(a)), all.Point(int(b))
		return slices.Compare(p[:], q[:])
	})
	return use(device.TakeRows(all, rows))
}

// stretchStart notes the stations of a source's points, and fails with errCrowded once they are too many.
type stretchStart struct {
	table    *table
	source   geom.Source
	stations []float64
}

// Pieces makes it a geom.Source.
func (s *stretchStart) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range s.source.Pieces(ctx) {
			if err = cmp.Or(err, ctx.Err()); err == nil {
				for row := range piece.Len() {
					station, _, _ := s.table.corridor.locate(piece.Point(row))
					s.stations = append(s.stations, station)
				}
				if len(s.stations)*record.Plain(piece).Stride > s.table.mostBytes {
					err = errCrowded
				}
			}
			if !yield(piece, err) || err != nil {
				return
			}
		}
	}
}

func (t *table) stationed(piece *geom.Cloud) *geom.Cloud {
	const digits = 7
	decimals := decimalsOf(t.corridor.length()) + digits
	stations, offsets := make([]float64, piece.Len()), make([]float64, piece.Len())
	for row := range stations {
		station, offset, _ := t.corridor.locate(piece.Point(row))
		stations[row], offsets[row] = rounded(station, decimals), rounded(offset, decimals)+0 // The sum has no negative zero.
	}
	column := func(name string, values []float64) geom.NamedArray {
		for name += t.suffix; slices.ContainsFunc(piece.Attributes, func(a geom.NamedArray) bool { return a.Name == name }); {
			name = "profile " + name
		}
		return geom.NamedArray{Name: name, Array: geom.NewArray(values, len(values))}
	}
	with := *piece
	with.Attributes = append([]geom.NamedArray{column("station", stations), column("offset", offsets)}, piece.Attributes...)
	return &with
}
