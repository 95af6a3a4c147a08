package neighbors

// neighbor is a point's rank for some query.
type neighbor struct {
	square float64
	row    uint32
}

func (a neighbor) isBefore(b neighbor) bool {
	return a.square < b.square || a.square == b.square && a.row < b.row
}

// best returns a rank that none of the node's points comes before.
func (n *kdNode) best(q *[3]float64) neighbor { return neighbor{n.nearest(q), n.leastRow} }

// kdSearch keeps the k best points that rank no later than limit, or all of them if k is 0.
type kdSearch struct {
	*kdTree
	query [3]float64
	k     int
	limit neighbor
	found []neighbor
}

func (s *kdSearch) visit(n *kdNode) {
	if n.isLeaf() {
		for slot := n.first; slot < n.end; slot++ {
			if rank := (neighbor{s.square(slot, &s.query), s.rows[slot]}); !s.limit.isBefore(rank) {
				s.keep(rank)
			}
		}
		return
	}
	near, far := s.children(n)
	nearBest, farBest := near.best(&s.query), far.best(&s.query)
	if farBest.isBefore(nearBest) {
		near, far, nearBest, farBest = far, near, farBest, nearBest
	}
	if !s.limit.isBefore(nearBest) {
		s.visit(near)
	}
	if !s.limit.isBefore(farBest) {
		s.visit(far)
	}
}

func (s *kdSearch) keep(rank neighbor) {
	if s.k == 0 || len(s.found) < s.k {
		s.found = append(s.found, rank)
	}
	if s.k == 0 {
		return
	}
	at := len(s.found) - 1
	for ; at > 0 && rank.isBefore(s.found[at-1]); at-- {
		s.found[at] = s.found[at-1]
	}
	if s.found[at] = rank; len(s.found) == s.k {
		s.limit = s.found[s.k-1]
	}
}

// count may stop once it has enough.
func (t *kdTree) count(n *kdNode, q *[3]float64, mostSquare float64, enough int) (count int) {
	switch {
	case enough <= 0 || n.nearest(q) > mostSquare:
		return 0
	case n.farthest(q) <= mostSquare:
		return n.len()
	case !n.isLeaf():
		left, right := t.children(n)
		count = t.count(left, q, mostSquare, enough)
		return count + t.count(right, q, mostSquare, enough-count)
	}
	for slot := n.first; slot < n.end; slot++ {
		count += oneIf(t.square(slot, q) <= mostSquare)
	}
	return count
}

// smallestNear descends towards q for as long as a node has so many points.
func (t *kdTree) smallestNear(q *[3]float64, least int) *kdNode {
	n := t.root()
	for !n.isLeaf() {
		near, far := t.children(n)
		if far.nearest(q) < near.nearest(q) {
			near = far
		}
		if near.len() < least {
			break
		}
		n = near
	}
	return n
}
