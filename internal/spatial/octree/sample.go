package octree

import (
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// leaf is a part that is not split. It needs nothing of other leaves to tell which of its points the nodes above it take.
type leaf struct {
	part
	// firstLevel takes the leaf's first point, which stands for the cells that are larger than the leaf and start with it.
	firstLevel int32
	// records are those that stay, and taken those of each level above.
	records []byte
	taken   [deepestLevel][]byte
	// occupied has a bit for each cell in the leaf. Those of a grid of n cells start at bit n.
	occupied cellSet
}

// ancestor is a node that was split.
type ancestor struct {
	key     Key
	records []byte
}

func (t *tree) addLeaf(p part) error {
	if p.count > t.mostLeaf {
		if err := t.need(p.count, "points in one spot", "remove the copies with downsample").Check(0); err != nil {
			return err
		}
	}
	if t.waiting == len(t.leaves) {
		t.leaves = append(t.leaves, leaf{occupied: make(cellSet, 2<<(3*(t.gridBits-1))/64)})
	}
	l := &t.leaves[t.waiting]
	l.part, l.firstLevel = p, 0
	if t.last != nil {
		shared := min(p.key.Level, t.last.Level)
		for p.key.Above(shared) != t.last.Above(shared) {
			shared--
		}
		l.firstLevel = max(0, shared+1-t.gridBits)
	}
	t.last = &p.key
	if t.waiting++; t.waiting < t.workers && p.count <= t.mostLeaf {
		return nil
	}
	return t.visitLeaves()
}

// need allows for a copy of a node's records by whoever visits it. With more memory, the store would take some too.
func (t *tree) need(count int, what, remedy string) memory.Need {
	return memory.Need{Count: count, Each: 2 * t.format.Stride, Later: t.format.Stride, What: what, Remedy: memory.Say(remedy)}
}

func (t *tree) visitLeaves() error {
	leaves := t.leaves[:t.waiting]
	t.waiting = 0
	if err := parallel.Try(t.ctx, len(leaves), 1, func(i, _, _ int) error { return t.sample(&leaves[i]) }); err != nil {
		return err
	}
	for i := range leaves {
		l := &leaves[i]
		if err := t.moveTo(l.key); err != nil {
			return err
		}
		for level := range t.path {
			if err := t.take(&t.path[level], l.taken[level]); err != nil {
				return err
			}
		}
		if len(l.records) > 0 || l.key.Level == 0 {
			if err := t.visit(l.key, l.records); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tree) take(a *ancestor, records []byte) error {
	if size := len(a.records) + len(records); size > cap(a.records) && size > leafBytes {
		if err := t.need(size/t.format.Stride, "points of one node of the octree", "thin the cloud").Check(0); err != nil {
			return err
		}
	}
	a.records = append(a.records, records...)
	return nil
}

// moveTo visits the nodes of the path that are not above a leaf, and starts those that are.
func (t *tree) moveTo(key Key) error {
	for len(t.path) > 0 {
		a := t.path[len(t.path)-1]
		if a.key.Level < key.Level && key.Above(a.key.Level) == a.key {
			break
		}
		if err := t.visit(a.key, a.records); err != nil {
			return err
		}
		t.path = t.path[:len(t.path)-1]
	}
	for level := int32(len(t.path)); level < key.Level; level++ {
		t.path = append(t.path, ancestor{key: key.Above(level)})
	}
	return nil
}

func (t *tree) finish() error {
	if err := t.visitLeaves(); err != nil {
		return err
	}
	return t.moveTo(Key{})
}

// sample reads a leaf, and moves each point to the highest level at which it is the first of its cell.
func (t *tree) sample(l *leaf) error {
	stride, own := t.format.Stride, l.key.Level
	l.records = parallel.Reuse(l.records, l.count*stride)
	if err := t.store.read(l.records, l.runs); err != nil || own == 0 {
		return err
	}
	clear(l.occupied)
	for level := range l.taken {
		l.taken[level] = l.taken[level][:0]
	}
	kept := 0
	for at := 0; at < len(l.records); at += stride {
		record := l.records[at : at+stride]
		p, level := t.placeOf(record), own
		for bits := t.gridBits - 1; bits >= 0 && level > 0 && l.occupied.add(1<<(3*bits)|p.within(own, bits)); bits-- {
			level--
		}
		if at == 0 {
			level = l.firstLevel
		}
		if level == own {
			kept += copy(l.records[kept:], record)
		} else {
			l.taken[level] = append(l.taken[level], record...)
		}
	}
	l.records = l.records[:kept]
	return nil
}
