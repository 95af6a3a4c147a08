package regions

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// One in so many of a node's inner points helps to bound the searches from its border. So an isolated point gets a
// close bound too.
const innerStride = 16

// askers are queries that may find points of other nodes, each with a rank that none of its neighbours is after.
type askers struct {
	numbered
	places []geom.Vec3
	lasts  []rank
}

// borrowNearest has the queries whose balls cross the border ask the leaves around, and keeps only what they find.
// Each answer shrinks the balls, so a query that starts without a bound reads only the nearest leaves.
func (c *cut) borrowNearest(ctx context.Context, n *node, points, queries numbered) (lent pile, err error) {
	a, err := c.crossing(ctx, n, points, queries)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if a.Len == 0 {
		return nil, nil
	}
	box, last := a.reach()
	unasked := 0
	for _, leaf := range c.leavesAround(n, &box, last) {
		if leaf.firstRank(&box).isAfter(last) {
			break
		}
		balls, isMet := a.ballsThatMeet(leaf)
		if !isMet {
			continue
		}
		near, err := c.readWhere(ctx, leaf, func(p *geom.Box) bool { return depthIn(&balls, &p.Min) >= 0 })
		if err != nil {
			return lent, err
		}
		if lent, unasked = append(lent, near), unasked+near.Len; unasked > c.mostOwn/4 {
			if err := c.keepFound(ctx, n, a, &lent); err != nil {
				return lent, err
			}
			_, last = a.reach()
			unasked = 0
		}
	}
	if unasked > 0 {
		err = c.keepFound(ctx, n, a, &lent)
	}
	return lent, err
}

// crossing returns a node's queries whose neighbours among its own points may not be the nearest.
func (c *cut) crossing(ctx context.Context, n *node, points, queries numbered) (*askers, error) {
	inner, err := newInterior(ctx, n.region, c.job.Search, points.places())
	if err != nil {
		return nil, err
	}
	isInner, err := inner.mark(ctx, points.places())
	if err != nil {
		return nil, err
	}
	shell, err := points.take(ctx, rowsWhere(points.Len, func(row int) bool { return !isInner[row] || row%innerStride == 0 }))
	if err != nil {
		return nil, err
	}
	defer shell.Close()
	if queries != points {
		if isInner, err = inner.mark(ctx, queries.places()); err != nil {
			return nil, err
		}
	}
	outer, err := queries.take(ctx, rowsWhere(queries.Len, func(row int) bool { return !isInner[row] }))
	if err != nil {
		return nil, err
	}
	defer outer.Close()
	a := &askers{outer, outer.places(), slices.Repeat([]rank{c.lastRank()}, outer.Len)}
	sorted, _, err := c.ask(ctx, a, pile{shell})
	if err != nil {
		return nil, err
	}
	sorted.Close()
	var lasts []rank
	crossing, err := outer.take(ctx, rowsWhere(outer.Len, func(row int) bool {
		depth := depthIn(&n.region, &a.places[row])
		if depth*depth > a.lasts[row].square {
			return false
		}
		lasts = append(lasts, a.lasts[row])
		return true
	}))
	if err != nil {
		return nil, err
	}
	return &askers{crossing, crossing.places(), lasts}, nil
}

// reach returns the box of the queries, and the last of their ranks.
func (a *askers) reach() (box geom.Box, last rank) {
	all := emptySet
	for i := range a.places {
		if all.add(&a.places[i], 0); a.lasts[i].isAfter(last) {
			last = a.lasts[i]
		}
	}
	return all.box, last
}

// ballsThatMeet returns a box around the balls of the queries that may find a point of a leaf.
func (a *askers) ballsThatMeet(leaf *node) (box geom.Box, isMet bool) {
	box = geom.EmptyBox()
	for i, place := range a.places {
		if at := boxAt(place); !leaf.firstRank(&at).isAfter(a.lasts[i]) {
			radius := math.Sqrt(a.lasts[i].square)*(1+1e-9) + 1e-150 // A square rounds, and may vanish.
			half := geom.Vec3{radius, radius, radius}
			box, isMet = joined(box, geom.Box{Min: place.Sub(half), Max: place.Add(half)}), true
		}
	}
	return box, isMet
}

// keepFound leaves of some candidates those that are among a query's nearest.
func (c *cut) keepFound(ctx context.Context, n *node, a *askers, candidates *pile) error {
	sorted, isFound, err := c.ask(ctx, a, *candidates)
	if err != nil {
		return err
	}
	defer sorted.Close()
	found, err := sorted.take(ctx, rowsWhere(sorted.Len, func(row int) bool { return isFound[row] }))
	if err != nil {
		return err
	}
	candidates.close()
	if *candidates = (pile{found}); n.count()+found.Len > c.room {
		return c.errCrowded(n)
	}
	return nil
}

// ask searches some points on the job's device, and lowers the queries' ranks by what they find. It returns the points
// in order, and which of them were found within those ranks.
func (c *cut) ask(ctx context.Context, a *askers, points pile) (sorted numbered, isFound []bool, err error) {
	if sorted, _, err = points.inOrder(ctx); err != nil {
		return sorted, nil, err
	}
	rows, isFound := sorted.rows(), make([]bool, sorted.Len)
	if err := c.eachAnswer(ctx, sorted, a.numbered, func(query uint32, found []uint32, squares []float64) {
		for i, at := range found {
			if at == neighbors.None || (rank{squares[i], rows[at]}).isAfter(a.lasts[query]) {
				return
			}
			isFound[at] = true
		}
		a.lasts[query] = rank{squares[len(found)-1], rows[found[len(found)-1]]}
	}); err != nil {
		sorted.Close()
		return numbered{}, nil, err
	}
	return sorted, isFound, nil
}

// eachAnswer lends use each query's row of a neighbors.Table.
func (c *cut) eachAnswer(ctx context.Context, points, queries numbered, use func(query uint32, found []uint32, squares []float64)) error {
	if points.Len == 0 || queries.Len == 0 {
		return nil
	}
	var placed [2]*device.Cloud
	for i, n := range []numbered{points, queries} {
		var err error
		if placed[i], err = n.lend(ctx, c.device(), record.Make(&geom.Cloud{Points: n.Schema.Points}, 0)); err != nil {
			return err
		}
		defer placed[i].Close()
	}
	index, err := neighbors.Build(ctx, placed[0])
	if err != nil {
		return err
	}
	defer index.Close()
	var asked, found []uint32
	var squares []float64
	return index.EachTable(ctx, placed[1], c.job.Search, func(t *neighbors.Table) (err error) {
		if asked, err = t.Asked.ReadInto(ctx, asked); err != nil {
			return err
		}
		if found, err = t.Rows.ReadInto(ctx, found); err != nil {
			return err
		}
		if squares, err = t.Squares.ReadInto(ctx, squares); err != nil {
			return err
		}
		for i, query := range asked {
			use(query, found[i*t.K:][:t.K], squares[i*t.K:][:t.K])
		}
		return nil
	})
}
