package bvh

import (
	"context"
	"math"
	"math/bits"
	"sort"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func (t *Tree) buildCPU(ctx context.Context) error {
	n, frame := t.Len(), keyFrame{large: t.largeLength()}
	centers := make([]float32, 3*n)
	if err := parallel.For(ctx, n, blockSize, func(_, first, end int) {
		for i := first; i < end; i++ {
			var b box
			b.surround(new(t.triangle(i)))
			if *(*Vec)(centers[3*i:]) = b.center(); b.longest() > frame.large {
				centers[3*i] = float32(math.NaN())
			}
		}
	}); err != nil {
		return err
	}
	bounds, err := prim.BoundsCPU(ctx, centers, 3)
	if err != nil {
		return err
	}
	frame.fit(bounds)

	keys := make([]uint64, n)
	if err := parallel.For(ctx, n, blockSize, func(_, first, end int) {
		for i := first; i < end; i++ {
			var b box
			b.surround(new(t.triangle(i)))
			keys[i] = frame.key(&b)
		}
	}); err != nil {
		return err
	}
	keys, order, err := prim.SortCPU(ctx, keys, keyBits)
	if err != nil {
		return err
	}
	// cullAVX2 reads past the end of a small pack.
	t.triangles, t.nodes = make([]Triangle, n, n+fanOut/2), make([]node, n-1)
	if err := parallel.For(ctx, n, blockSize, func(_, first, end int) {
		for i := first; i < end; i++ {
			t.triangles[i] = t.Triangle(order[i])
		}
	}); err != nil {
		return err
	}
	t.split(ctx, keys, 0, 0, n-1, new(box))
	if ctx.Err() == nil {
		t.widen(ctx)
	}
	return ctx.Err()
}

// keyFrame places triangles on the Morton curve, as wgsl/bvh/keys.wgsl does.
type keyFrame struct {
	smallLow          Vec
	smallScale, large float32
}

// fit makes the keys of small triangles span a cube around their centres.
func (f *keyFrame) fit(centers []prim.Interval) {
	longest := minExtent
	for axis, interval := range centers {
		f.smallLow[axis], longest = float32(interval.Low), max(longest, interval.High-interval.Low)
	}
	f.smallScale = float32(1 / longest)
}

func (f *keyFrame) key(b *box) (key uint64) {
	large := b.longest() > f.large
	var cell [3]uint32
	for axis, x := range b.center() {
		share := (x - f.smallLow[axis]) * f.smallScale
		if large {
			share, key = x/(2*halfWidth)+0.5, key|1<<(keyBits-1)
		}
		cell[axis] = uint32(max(0, min(share*(1<<20), 1<<20-1)))
	}
	return key | prim.Morton(cell[2], cell[1], cell[0])
}

// split builds the subtree over the triangles from first to last, sets its box, and returns the link to it.
// A node takes the index of the end of its range that is next to its sibling, so subtrees can be built side by side.
func (t *Tree) split(ctx context.Context, keys []uint64, index, first, last int, bounds *box) uint32 {
	if first == last {
		bounds.surround(&t.triangles[first].corners)
		bounds.pad()
		return leaf | uint32(first)
	}
	if last-first > blockSize/16 && ctx.Err() != nil {
		return 0
	}
	middle := (first + last) / 2
	if differing := keys[first] ^ keys[last]; differing != 0 {
		bit := uint64(1) << (bits.Len64(differing) - 1)
		middle = first + sort.Search(last-first, func(i int) bool { return keys[first+i+1]&bit != 0 })
	}
	n := &t.nodes[index]
	if last-first > blockSize {
		var left sync.WaitGroup
		left.Go(func() { n.children[0] = t.split(ctx, keys, middle, first, middle, &n.boxes[0]) })
		n.children[1] = t.split(ctx, keys, middle+1, middle+1, last, &n.boxes[1])
		left.Wait()
	} else {
		n.children[0] = t.split(ctx, keys, middle, first, middle, &n.boxes[0])
		n.children[1] = t.split(ctx, keys, middle+1, middle+1, last, &n.boxes[1])
	}
	bounds.join(&n.boxes)
	return uint32(index)
}
