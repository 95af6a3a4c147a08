package neighbors

import (
	"cmp"
	"math"
	"slices"
)

// groupSearch answers queries that lie together, from one list of the leaves near them. A search for the nearest guesses
// its bound from the answers before. What the sieve cannot take, such as copies of one point, is left to a walk.
// All its queries are of one search.
type groupSearch struct {
	sieve sieve
	walk  kdSearch

	tree *kdTree
	// The sieve lists the leaves within the square reach of around. That is nil if they were too many.
	around *box
	reach  float64
	// usual follows the square of the last neighbour.
	usual float64
	// crowd is a small node nearby that has enough points for a count, if the tree has.
	crowd *kdNode
}

// start begins a group whose queries lie in a box.
func (g *groupSearch) start(t *kdTree, around *box) {
	g.tree, g.around, g.reach, g.crowd = t, around, 0, nil
}

// touch returns the leaves within a square of a query, unless the sieve cannot take them.
// If it must list leaves anew, it does so within reach.
func (g *groupSearch) touch(q *[3]float64, most, reach float64) (leaves []uint32, ok bool) {
	if !canSift(most) {
		return nil, false
	}
	list := func(around *box, reach float64) bool {
		g.sieve.leaves = 0
		return g.sieve.list(g.tree, g.tree.root(), around, reach)
	}
	if g.around != nil && most > g.reach {
		if g.reach = reach; !list(g.around, reach) {
			g.around = nil
		}
	}
	if g.around == nil && !list(&box{*q, *q}, most) {
		return nil, false
	}
	return g.sieve.touched[:g.sieve.aim(q, most)], true
}

// nearest fills rows and squares with the nearest points within a square, and returns how many it found.
func (g *groupSearch) nearest(q *[3]float64, limit float64, rows []uint32, squares []float64) int {
	found := g.siftNearest(q, limit, rows, squares)
	if found < 0 {
		found = g.walkTo(q, len(rows), limit, rows, squares)
	}
	last := limit
	if found == len(rows) {
		last = squares[found-1]
	}
	if last > 16*g.usual || !canSift(last) || !canSift(g.usual) {
		g.usual = last
	}
	g.usual = 0.75*g.usual + 0.25*last
	return found
}

// siftNearest is nearest, but gives -1 if it finds no bound that lets enough points pass, and not too many.
func (g *groupSearch) siftNearest(q *[3]float64, limit float64, rows []uint32, squares []float64) int {
	const tries = 4
	// On a surface the points within a square grow as it does, and their number varies by its root.
	k := len(rows)
	wanted := float64(k) + 1.7*math.Sqrt(float64(k))
	most := g.usual * wanted / float64(k)
	for range tries {
		most = lesser(most, limit)
		leaves, ok := g.touch(q, most, lesser(1.6*most, limit))
		if !ok {
			break
		}
		passed := g.sieve.siftFast(g.tree, leaves)
		if (passed >= k || most == limit) && passed <= min(3*k+48, mostSorted) {
			found := min(passed, k)
			g.sieve.take(g.tree, passed, rows[:found], squares)
			return found
		}
		most *= (wanted + 1) / (float64(passed) + 0.5)
	}
	return -1
}

func lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

// within fills rows and squares with the points within a square, which are known to be so many.
func (g *groupSearch) within(q *[3]float64, most float64, rows []uint32, squares []float64) {
	if len(rows) <= mostSorted {
		if leaves, ok := g.touch(q, most, most); ok {
			g.sieve.take(g.tree, g.sieve.siftFast(g.tree, leaves), rows, squares)
			return
		}
	}
	g.walkTo(q, 0, most, rows, squares)
}

func (g *groupSearch) walkTo(q *[3]float64, k int, limit float64, rows []uint32, squares []float64) int {
	// Copies of one point come side by side, and share their answer.
	if g.walk.kdTree != g.tree || g.walk.query != *q {
		g.walk = kdSearch{g.tree, *q, k, neighbor{limit, None}, g.walk.found[:0]}
		g.walk.visit(g.tree.root())
		if k == 0 {
			slices.SortFunc(g.walk.found, func(a, b neighbor) int { return cmp.Or(cmp.Compare(a.square, b.square), cmp.Compare(a.row, b.row)) })
		}
	}
	for i, found := range g.walk.found {
		rows[i], squares[i] = found.row, found.square
	}
	return len(g.walk.found)
}

// count returns how many points lie within a square, up to enough.
func (g *groupSearch) count(q *[3]float64, most float64, enough int) (count int) {
	if g.crowd == nil {
		g.crowd = g.tree.smallestNear(q, enough)
	}
	if g.crowd.len() >= enough && g.crowd.farthest(q) <= most {
		return enough
	}
	// Where the leaves are too many for a group, a walk gains by counting whole nodes.
	if g.around != nil {
		if leaves, ok := g.touch(q, most, most); ok {
			for ; len(leaves) > 0 && count < enough; leaves = leaves[min(len(leaves), lanes):] {
				count += g.sieve.siftFast(g.tree, leaves[:min(len(leaves), lanes)])
			}
			return min(count, enough)
		}
	}
	return min(g.tree.count(g.tree.root(), q, most, enough), enough)
}
