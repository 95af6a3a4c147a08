// Package split cuts a cloud into square tiles.
package split

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// MaxTiles is the most tiles with points that a cloud is cut into.
const MaxTiles = 100_000

// Use is lent a tile, with its south-west corner.
type Use func(corner [2]float64, tile *outofcore.Cloud) error

// Cloud calls use for each tile that has points, from west to east and then from south to north. It returns how many
// points it left out for not being finite.
func Cloud(ctx context.Context, c *outofcore.Cloud, length float64, use Use) (dropped int, err error) {
	if err := c.Check3D(); err != nil {
		return 0, err
	}
	if cells.CheckSize(length) != nil {
		return 0, fmt.Errorf("the tiles' length is %g; it must be a positive number, from 1e-18 to 1e18", length)
	}
	s := &splitter{points: c.Only(record.FirstAttribute + len(c.Schema.Attributes)), length: length, use: use}
	defer s.points.Close()
	plan := &outofcore.Voxels{Points: s.points, Place: func(bounds []prim.Interval, splits []uint32) (cells.Lattice, error) {
		return s.place(ctx, bounds, splits)
	}}
	defer plan.Close()
	if err := plan.Each(ctx, func(part outofcore.Part) error { return s.lendPart(ctx, part) }); err != nil {
		return 0, cmp.Or(s.failure, err)
	}
	all, err := s.points.Count(ctx)
	return all - s.lent, err
}

type splitter struct {
	points *outofcore.Cloud
	length float64
	use    Use
	// lent counts the points of the tiles so far, and next is the key after theirs.
	lent int
	next uint64
	// failure is use's own, which the planner must not take for a reason to try again.
	failure error
}

func (s *splitter) place(ctx context.Context, bounds []prim.Interval, splits []uint32) (cells.Lattice, error) {
	var origin [2]float64
	if reference := s.points.Schema.Georeference; reference != nil && bounds != nil {
		for axis := range origin { // A stored point on an edge may come out a hair before it.
			origin[axis] = -record.Slack(max(-bounds[axis].Low, bounds[axis].High), reference.Scale[axis])
		}
	}
	l, err := cells.OfSquares(bounds, splits, s.length, origin)
	if err != nil {
		return l, s.refusal(bounds, "lie more than 2^30 tiles from zero")
	}
	if l.ItemKeys() > MaxTiles {
		err = s.checkOccupied(ctx, l, bounds)
	}
	return l, err
}

func (s *splitter) refusal(bounds []prim.Interval, fault string) error {
	return fmt.Errorf("tiles of length %g would %s, since the points run from %.10g,%.10g to %.10g,%.10g; use a greater length, or filter out stray points",
		s.length, fault, bounds[0].Low, bounds[1].Low, bounds[0].High, bounds[1].High)
}

// checkOccupied counts the tiles that have points, which along a road or with a stray point are few of those in the box.
// It stops as soon as there are too many.
func (s *splitter) checkOccupied(ctx context.Context, l cells.Lattice, bounds []prim.Interval) error {
	points, occupied := s.points.Only(record.Colors), map[uint64]bool{}
	defer points.Close()
	return points.Each(ctx, 0, func(block *device.Cloud) error {
		l.Splits = []uint32{0, uint32(block.Len)}
		groups, found, err := group(ctx, l, block)
		if err != nil {
			return err
		}
		groups.Close()
		for ; len(found) > 0; found = found[3:] {
			if occupied[l.Key(0, found[:3])] = true; len(occupied) > MaxTiles {
				return s.refusal(bounds, fmt.Sprintf("be more than the limit of %d", MaxTiles))
			}
		}
		return nil
	})
}

// group also returns each tile's cell, as three numbers.
func group(ctx context.Context, l cells.Lattice, points *device.Cloud) (groups reduce.Groups, found []int32, err error) {
	groups, onDevice, err := reduce.ByCell(ctx, l, points, true)
	if err != nil {
		return groups, nil, err
	}
	if found, err = onDevice.Take(ctx); err != nil {
		groups.Close()
	}
	return groups, found, err
}

func (s *splitter) lendPart(ctx context.Context, part outofcore.Part) error {
	if part.Crowd != nil {
		return s.lend(part.Lattice, part.Cell, part.Crowd)
	}
	groups, found, err := group(ctx, part.Lattice, part.Cloud)
	if err != nil {
		return err
	}
	defer groups.Close()
	starts, err := groups.Splits.Read(ctx)
	if err != nil {
		return err
	}
	sorted, err := part.Cloud.Select(ctx, groups.Order)
	if err != nil {
		return err
	}
	defer sorted.Close()
	for i := range groups.Len() {
		points, err := sorted.Slice(ctx, int(starts[i]), int(starts[i+1]-starts[i]))
		if err != nil {
			return err
		}
		tile := outofcore.Hold(points)
		err = s.lend(part.Lattice, found[3*i:][:3], tile)
		if tile.Close(); err != nil {
			return err
		}
	}
	return nil
}

// lend passes over a tile that has had its turn, since a part comes again if the device runs short in the middle of it.
func (s *splitter) lend(l cells.Lattice, cell []int32, tile *outofcore.Cloud) error {
	key := l.Key(0, cell)
	if key < s.next {
		return nil
	}
	s.lent, s.next = s.lent+tile.Len(), key+1
	if s.failure = s.use([2]float64{s.edge(cell[0]), s.edge(cell[1])}, tile); s.failure != nil {
		return errors.New("a tile was not taken")
	}
	return nil
}

// edge multiplies in decimals, so that three times 0.1 is 0.3.
func (s *splitter) edge(cell int32) float64 {
	edge, _ := strconv.ParseFloat(strconv.FormatFloat(float64(cell)*s.length, 'g', 15, 64), 64) // It parses what it printed.
	return edge
}
