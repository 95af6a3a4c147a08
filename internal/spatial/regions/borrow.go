package regions

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// rank orders a query's neighbours.
type rank struct {
	square float64
	row    uint32
}

func (a rank) isAfter(b rank) bool {
	return a.square > b.square || (a.square == b.square && a.row > b.row)
}

// lastRank is the furthest that any search of the job reaches.
func (c *cut) lastRank() rank {
	if radius := c.job.Search.Radius; radius > 0 {
		return rank{radius * radius, neighbors.None}
	}
	return rank{math.Inf(1), neighbors.None}
}

// firstRank is at most that of any of a node's points, from within a box.
func (n *node) firstRank(from *geom.Box) rank {
	return rank{squareBetween(from, &n.sets[0].box), n.sets[0].leastRow}
}

// borrow returns points of other nodes, among them all that a node's queries find. Its caller closes them in any case.
func (c *cut) borrow(ctx context.Context, n *node, points, queries numbered) (lent pile, err error) {
	switch {
	case n.region == c.root.region:
		return nil, nil
	case c.job.Search.K > 0:
		return c.borrowNearest(ctx, n, points, queries)
	}
	box, last := n.sets[len(c.sources)-1].box, c.lastRank()
	for _, leaf := range c.leavesAround(n, &box, last) {
		near, err := c.readWhere(ctx, leaf, func(p *geom.Box) bool { return squareBetween(p, &box) <= last.square })
		if err != nil {
			return lent, err
		}
		if lent = append(lent, near); n.count()+lent.count() > c.room {
			return lent, c.errCrowded(n)
		}
	}
	return lent, nil
}

// leavesAround returns the others of a node's item that may have points up to some rank from a box, nearest first.
func (c *cut) leavesAround(n *node, box *geom.Box, last rank) (leaves []*node) {
	var visit func(*node)
	visit = func(other *node) {
		isOfItem := other.firstItem <= n.firstItem && n.firstItem < other.endItem
		switch {
		case other == n || !isOfItem || other.sets[0].count == 0 || other.firstRank(box).isAfter(last):
		case other.low == nil:
			leaves = append(leaves, other)
		default:
			visit(other.low)
			visit(other.high)
		}
	}
	visit(c.root)
	slices.SortFunc(leaves, func(a, b *node) int {
		first, second := a.firstRank(box), b.firstRank(box)
		return cmp.Or(cmp.Compare(first.square, second.square), cmp.Compare(first.row, second.row))
	})
	return leaves
}

// readWhere returns a leaf's points that pass a test, which is given each as a box.
func (c *cut) readWhere(ctx context.Context, leaf *node, passes func(*geom.Box) bool) (numbered, error) {
	bin := leaf.open(0)
	defer bin.Close()
	whole, err := bin.Whole(ctx)
	if err != nil {
		return numbered{}, err
	}
	defer whole.Close()
	all := numbered{whole}
	places, box := all.places(), new(geom.Box)
	return all.take(ctx, rowsWhere(all.Len, func(row int) bool {
		*box = boxAt(places[row])
		return passes(box)
	}))
}
