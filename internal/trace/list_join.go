package trace

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// tileLists gathers the lists of a query's tiles.
type tileLists struct {
	hits    atomic.Int64
	mutex   sync.Mutex
	byFirst map[int]*Intersections
	// isWhole says that one list has all rays, in the slices of the previous result.
	isWhole bool
}

func (l *tileLists) add(first int, list *Intersections, isWhole bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.byFirst == nil {
		l.byFirst = map[int]*Intersections{}
	}
	l.byFirst[first], l.isWhole = list, isWhole
	l.hits.Add(int64(len(list.T)))
}

// join returns the list of all rays.
func (l *tileLists) join(ctx context.Context, previous *Intersections, rays int) (*Intersections, error) {
	total, all := int(l.hits.Load()), l.byFirst[0]
	if total > maxListed {
		return nil, errTooManyHits
	}
	if !l.isWhole {
		all = newIntersections(previous, parallel.Reuse(previous.RaySplits, rays+1), total)
		all.RaySplits[0] = 0
		for _, first := range slices.Sorted(maps.Keys(l.byFirst)) {
			if err := all.place(ctx, first, l.byFirst[first]); err != nil {
				return nil, err
			}
			delete(l.byFirst, first)
		}
	}
	all.RayIDs = parallel.Reuse(previous.RayIDs, total)
	if err := parallel.For(ctx, rays, raysPerBlock, func(_, first, end int) {
		for i := first; i < end; i++ {
			for at := all.RaySplits[i]; at < all.RaySplits[i+1]; at++ {
				all.RayIDs[at] = uint32(i)
			}
		}
	}); err != nil {
		return nil, err
	}
	return all, nil
}

// place copies in the list of the rays from first on. Those before must be in place.
func (all *Intersections) place(ctx context.Context, first int, part *Intersections) error {
	start := all.RaySplits[first]
	return parallel.For(ctx, len(part.RaySplits)-1, 1<<14, func(_, firstRay, endRay int) {
		for i := firstRay + 1; i <= endRay; i++ {
			all.RaySplits[first+i] = start + part.RaySplits[i]
		}
		from, to := part.RaySplits[firstRay], part.RaySplits[endRay]
		copy(all.T[start+from:], part.T[from:to])
		copy(all.GeometryIDs[start+from:], part.GeometryIDs[from:to])
		copy(all.PrimitiveIDs[start+from:], part.PrimitiveIDs[from:to])
		copy(all.PrimitiveUVs[2*(start+from):], part.PrimitiveUVs[2*from:2*to])
	})
}
