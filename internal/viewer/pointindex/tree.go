package pointindex

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

// Tree is one revision of an index. Each finite point is in one node, and a node adds to those above it.
// It is safe for concurrent use, and neither it nor what it shares may be changed.
type Tree struct {
	// Revision counts from 1.
	Revision int
	// Corner and Size are the root's cube. A few strays may lie outside it, and are the root's.
	Corner geom.Vec3
	Size   float64
	// Spacing is about the distance between the root's points. It halves with each level.
	Spacing float64
	// Extent is where the points lie, apart from strays. It is an estimate until there is a Summary, and empty without points.
	Extent geom.Box
	// Schema describes the clouds that the tree gives, and has no points.
	Schema *geom.Cloud
	// IsComplete says that the nodes hold all points. Until then, a sample stands for those that are still to be read.
	IsComplete bool
	// Summary is nil until all points have been read.
	Summary *Summary

	stores []*store
	// sortedOnGPU counts blocks.
	sortedOnGPU int
}

func newTree(extent geom.Box, stores ...*store) *Tree {
	space := stores[0].space
	return &Tree{
		Corner: space.Cube(Key{}).Min, Size: 2 * space.HalfSize, Spacing: space.Spacing, Extent: extent,
		Schema: stores[0].schema(), stores: stores,
	}
}

// schema has the depth of the colours, which the source's own may lack.
func (s *store) schema() *geom.Cloud {
	schema, white := *s.source.schema, float32(0)
	for _, b := range s.blocks {
		for _, slot := range b.layout.Slots {
			white = max(white, slot.White)
		}
	}
	if schema.ColorBits == 0 && white > 1 {
		if schema.ColorBits = bits.Len(uint(white)); schema.ColorBits == 8 && schema.Georeference != nil {
			schema.Georeference = new(*schema.Georeference)
			schema.Georeference.EightBitColor = true
		}
	}
	return &schema
}

// Node describes one, without its points.
type Node struct {
	Key           Key
	Corner        geom.Vec3
	Size, Spacing float64
	// Count is that of its own points.
	Count int
	// Children has each child's, by octant. It is 0 where there is none, and 1 for one that only leads to others.
	Children [8]int
}

// Node returns one, and whether it exists. The root always does.
func (t *Tree) Node(key Key) (Node, bool) {
	count, exists := t.count(key)
	if !exists {
		return Node{}, false
	}
	n := Node{Key: key, Corner: t.cube(key).Min, Size: math.Ldexp(t.Size, -int(key.Level)), Spacing: math.Ldexp(t.Spacing, -int(key.Level)), Count: count}
	for octant := range n.Children {
		if count, exists := t.count(key.Child(octant)); exists {
			n.Children[octant] = max(1, count)
		}
	}
	return n, true
}

func (t *Tree) cube(key Key) geom.Box { return t.stores[0].space.Cube(key) }

func (t *Tree) count(key Key) (count int, exists bool) {
	for _, s := range t.stores {
		n, has := s.nodes[key]
		count, exists = count+n.count, exists || has
	}
	return count, exists
}

// Points returns those of some nodes as a new cloud, with all their values. Those of several nodes are mixed.
// It fails with fs.ErrNotExist for a key that is no node's, and may with ErrOutdated.
func (t *Tree) Points(ctx context.Context, keys ...Key) (*geom.Cloud, error) {
	reads, err := t.readsOf(keys)
	if err != nil {
		return nil, err
	}
	return t.read(ctx, reads)
}

// Some is Points, but reads no further block for a node once it has so many of its points.
// That bounds the work on a pile of points at one place, which no level can split.
func (t *Tree) Some(ctx context.Context, enough int, keys ...Key) (*geom.Cloud, error) {
	reads, err := t.readsOf(keys)
	if err != nil {
		return nil, err
	}
	taken, counts := reads[:0], map[Key]int{}
	for _, r := range reads {
		if counts[r.key] < enough {
			taken, counts[r.key] = append(taken, r), counts[r.key]+int(r.count)
		}
	}
	return t.read(ctx, taken)
}

type partRead struct {
	part
	store *store
	key   Key
}

// readsOf lists them by block, so that those which are read from the source find its pages at hand.
func (t *Tree) readsOf(keys []Key) (reads []partRead, err error) {
	for _, key := range keys {
		if _, exists := t.count(key); !exists {
			return nil, fmt.Errorf("the node %s: %w", Name(key), fs.ErrNotExist)
		}
		for _, s := range t.stores {
			for _, p := range s.nodes[key].parts {
				reads = append(reads, partRead{p, s, key})
			}
		}
	}
	slices.SortStableFunc(reads, func(a, b partRead) int { return cmp.Compare(a.block, b.block) })
	return reads, nil
}

func (t *Tree) read(ctx context.Context, reads []partRead) (*geom.Cloud, error) {
	defer t.stores[0].source.traffic.claim()()
	rows := make([]int, len(reads)+1)
	for i, r := range reads {
		rows[i+1] = rows[i] + int(r.count)
	}
	if err := record.Need(t.Schema, rows[len(reads)]).Check(0); err != nil {
		return nil, err
	}
	cloud := record.Make(t.Schema, rows[len(reads)])
	arrays := record.Arrays(cloud)
	if err := parallel.Try(ctx, len(reads), 1, func(i, _, _ int) error {
		return reads[i].store.read(ctx, reads[i].key, reads[i].part, arrays, rows[i])
	}); err != nil {
		return nil, err
	}
	return cloud, nil
}

// Coarse returns the root and as many more whole levels as have at most so many points in all, and whether that is all of the tree.
// It stops before a level that would have to be read from all over the files.
func (t *Tree) Coarse(ctx context.Context, most int) (_ *geom.Cloud, isAll bool, err error) {
	keys, level := []Key{{}}, []Key{{}}
	total, _ := t.count(Key{})
	for {
		var next []Key
		isAtHand := true
		for _, key := range level {
			for octant := range 8 {
				if count, exists := t.count(key.Child(octant)); exists {
					next, total, isAtHand = append(next, key.Child(octant)), total+count, isAtHand && t.isAtHand(key.Child(octant))
				}
			}
		}
		if next == nil || total > most || !isAtHand && t.stores[0].source.rows > most {
			cloud, err := t.Points(ctx, keys...)
			return cloud, next == nil, err
		}
		keys, level = append(keys, next...), next
	}
}

// isAtHand reports whether a node can be read without other nodes' points.
func (t *Tree) isAtHand(key Key) bool {
	s := t.stores[0]
	return !slices.ContainsFunc(s.nodes[key].parts, func(p part) bool { return !s.isKept(p) && s.blocks[p.block].LevelBytes > 0 })
}

// Key names a node. The root is the zero Key.
type Key = octree.Key

// deepestLevel is that of COPC.
const deepestLevel = 31

// Name returns "r" and then the octant at each level, in which x counts 1, y 2 and z 4.
func Name(key Key) string {
	name := []byte{'r'}
	for up := key.Level - 1; up >= 0; up-- {
		name = append(name, byte('0'+key.Cell[0]>>up&1+key.Cell[1]>>up&1<<1+key.Cell[2]>>up&1<<2))
	}
	return string(name)
}

// ParseKey undoes Name, and reports whether that is one.
func ParseKey(name string) (key Key, ok bool) {
	if name == "" || name[0] != 'r' || len(name) > 1+deepestLevel {
		return Key{}, false
	}
	for _, digit := range name[1:] {
		if digit < '0' || digit > '7' {
			return Key{}, false
		}
		key = key.Child(int(digit - '0'))
	}
	return key, true
}
