// Package octree sorts the points of a cloud of any size into levels of detail.
//
// A cube is split while it holds too many points, in all or for its grid. It then takes the first point of each
// cell that has none in a node above. The leaves keep the rest. So the levels down to any one hold exactly one point of each
// occupied cell, where they have no leaf. The tree follows from the points and their order alone.
//
// A Builder sees all points before it gives a node. A Growing tree places each block as it comes, and never moves a point.
package octree

import (
	"context"
	"fmt"
	"math"
	"runtime"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// A cube is split if it holds more than leafPoints, or more than leafBytes.
const leafPoints, leafBytes = 64_000, 16 << 20

// Format describes records that start with x, y and z as little-endian int32, in steps of Scale from Offset.
type Format struct {
	Stride        int
	Scale, Offset geom.Vec3
}

// Key names a node. The root is the zero Key, and a level has 2^Level nodes along x, y and z.
type Key struct {
	Level int32
	Cell  [3]int32
}

// Child returns one of eight. Bits 0, 1 and 2 of octant choose the upper half in x, y and z.
func (k Key) Child(octant int) Key {
	for axis := range k.Cell {
		k.Cell[axis] = 2*k.Cell[axis] + int32(octant>>axis&1)
	}
	k.Level++
	return k
}

// Above returns the node that holds this one at a level that is no deeper.
func (k Key) Above(level int32) Key {
	up := k.Level - level
	return Key{level, [3]int32{k.Cell[0] >> up, k.Cell[1] >> up, k.Cell[2] >> up}}
}

// String spells the key as COPC does.
func (k Key) String() string {
	return fmt.Sprintf("%d-%d-%d-%d", k.Level, k.Cell[0], k.Cell[1], k.Cell[2])
}

// Root is the cube of the whole tree. The faces of all nodes are exact in float64, however they are computed.
type Root struct {
	Center   geom.Vec3
	HalfSize float64
	// Spacing is the edge of the cells of the root's grid. It halves with each level.
	Spacing float64
}

// Cube returns the space of a node.
func (r Root) Cube(k Key) (cube geom.Box) {
	side := math.Ldexp(2*r.HalfSize, -int(k.Level))
	for axis, cell := range k.Cell {
		corner := r.Center[axis] - r.HalfSize
		cube.Min[axis], cube.Max[axis] = corner+float64(side*float64(cell)), corner+float64(side*(float64(cell)+1))
	}
	return cube
}

// Builder gathers records: in memory while the budget has room, and then in a temporary file.
type Builder struct {
	format   Format
	store    store
	mostLeaf int
}

// NewBuilder returns one without points. It must be closed.
func NewBuilder(format Format) *Builder {
	return &Builder{format: format, store: newStore(format.Stride), mostLeaf: min(leafPoints, leafBytes/format.Stride)}
}

// Add copies the next records.
func (b *Builder) Add(records []byte) error { return b.store.add(records) }

// Close frees the records.
func (b *Builder) Close() { b.store.close() }

// Build lends visit the records of each node, after those of all below it. It may be called once, with the bounds of the points.
// The root is always visited. A node without points is visited only if it was split.
func (b *Builder) Build(ctx context.Context, bounds geom.Box, visit func(key Key, records []byte) error) (Root, error) {
	if b.store.count == 0 {
		bounds = geom.Box{}
	}
	c, err := newCube(b.format, bounds)
	if err != nil {
		return Root{}, err
	}
	t := &tree{Builder: b, cube: c, ctx: ctx, visit: visit, workers: b.workers()}
	if t.gridBits, err = t.chooseGrid(); err != nil {
		return Root{}, err
	}
	if err := t.divide(part{count: b.store.count, runs: []run{{0, b.store.count}}}); err != nil {
		return Root{}, err
	}
	return c.root(t.gridBits), t.finish()
}

// workers is the number of cores, or of as many as have room for their buffers.
func (b *Builder) workers() int {
	const share = 4
	each := int64(share * 2 * max(batchBytes, min(b.store.count, b.mostLeaf)*b.format.Stride))
	cores := int64(runtime.GOMAXPROCS(0))
	return int(max(1, min(cores, memory.Room(0, 0)/each)))
}

// tree is a Builder at work.
type tree struct {
	*Builder
	cube
	ctx     context.Context
	visit   func(Key, []byte) error
	workers int
	// A node's grid has 2^gridBits cells along each axis.
	gridBits int32

	spares []splitBuffers
	// The first so many of leaves are waiting to be sampled.
	leaves  []leaf
	waiting int
	// last is the latest leaf that was found, if there is one.
	last *Key
	// path has the points so far of the nodes above the latest leaf that was visited, by level.
	path []ancestor
}
