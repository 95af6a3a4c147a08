package neighbors

// Nearest returns the row of the point of an item that is nearest to a finite place, or None if its square is past the
// given one. It is for cpu, and for a caller that asks about one place at a time and knows a close bound.
func (ix *Index) Nearest(item int, place [3]float64, mostSquare float64) uint32 {
	type pending struct {
		node   *kdNode
		square float64
	}
	t, best := ix.kdTrees[item], uint32(None)
	mayHold := func(p pending) bool { return p.square < mostSquare || p.square == mostSquare && p.node.leastRow < best }
	var room [40]pending
	for stack := append(room[:0], pending{t.root(), t.root().nearest(&place)}); len(stack) > 0; {
		near := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for mayHold(near) && !near.node.isLeaf() {
			left, right := t.children(near.node)
			far := pending{right, right.nearest(&place)}
			if near = (pending{left, left.nearest(&place)}); far.square < near.square {
				near, far = far, near
			}
			if far.square <= mostSquare {
				stack = append(stack, far)
			}
		}
		if !mayHold(near) {
			continue
		}
		xs := t.columns[0][near.node.first:near.node.end]
		ys, zs := t.columns[1][near.node.first:][:len(xs)], t.columns[2][near.node.first:][:len(xs)]
		for i, x := range xs {
			if square := Square(place[0]-x, place[1]-ys[i], place[2]-zs[i]); square <= mostSquare {
				if row := t.rows[int(near.node.first)+i]; square < mostSquare || row < best {
					best, mostSquare = row, square
				}
			}
		}
	}
	return best
}
