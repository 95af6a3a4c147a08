// Package bvh is the bounding volume hierarchy over a scene's triangles: its build on either kind of device, and its
// queries on the host. wgsl/lib/bvh.wgsl describes the tree, and the kernels that query it explain the methods.
package bvh

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const (
	// leaf marks a link to a triangle; other links are to nodes.
	leaf = 1 << 31
	// padding and Reach are those of the shaders.
	padding = 0x1p-19
	// Reach is how far from a soup's origin, in its coordinates, a ray may start.
	Reach = 1e15
	// halfWidth bounds a soup's coordinates.
	halfWidth = 1 << 20

	keyBits = 61
	// maxDepth holds because each level takes a bit of the key, or halves a run of equal keys.
	maxDepth = keyBits + 28 + 1
)

// Tree is the hierarchy over a soup that is not empty.
type Tree struct {
	*Soup
	device *device.Device

	nodes     []node
	triangles []Triangle
	wide      []wideNode
	capsules  []capsuleNode // beside wide, if the soup is slender
	wideRoot  uint32
	// mostPending is the most links that a walk of wide can hold at once.
	mostPending int

	// Buffers holds, on a GPU, "nodes" and "triangles", and if the soup has colours what trace/mesh_colors.wgsl reads.
	Buffers gpu.Arrays

	deferred *deferredSoup // nil if the host has had the triangles from the start

	hostMutex *sync.Mutex
	host      *Tree // see OnHost
}

type node struct {
	boxes    [2]box
	children [2]uint32
}

// Triangle is a leaf of a tree on the host.
type Triangle struct {
	corners             [3]Vec
	Geometry, Primitive uint32
	unseen, dropped     bool
}

// areaNormal is in float64, where no product of the corners underflows.
func (t *Triangle) areaNormal() geom.Vec3 {
	x, y, z := t.areaNormalParts()
	return geom.Vec3{x, y, z}
}

// areaNormalParts stays in registers, which an array does not.
func (t *Triangle) areaNormalParts() (x, y, z float64) {
	bx, by, bz := t.corners[1].from(&t.corners[0])
	cx, cy, cz := t.corners[2].from(&t.corners[0])
	return (by*cz - bz*cy) / 2, (bz*cx - bx*cz) / 2, (bx*cy - by*cx) / 2
}

// Normal returns the unit normal, or zeros for a triangle without area.
func (t *Triangle) Normal() Vec {
	x, y, z := t.NormalParts()
	return Vec{x, y, z}
}

// NormalParts is Normal in registers.
func (t *Triangle) NormalParts() (x, y, z float32) {
	ax, ay, az := t.areaNormalParts()
	if length := math.Sqrt(ax*ax + ay*ay + az*az); length > 0 {
		scale := 1 / length
		return float32(ax * scale), float32(ay * scale), float32(az * scale)
	}
	return 0, 0, 0
}

// Build builds the tree on a device.
func Build(ctx context.Context, dev *device.Device, soup *Soup) (*Tree, error) {
	t := &Tree{Soup: soup, device: dev, hostMutex: new(sync.Mutex)}
	var err error
	if dev.GPU == nil {
		err = t.buildCPU(ctx)
	} else {
		err = t.buildFromSoup(ctx)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Root returns the link to the top of the tree.
func (t *Tree) Root() uint32 {
	if t.Len() == 1 {
		return leaf
	}
	return 0
}

// Close frees the tree.
func (t *Tree) Close() {
	for _, buffer := range t.Buffers {
		buffer.Free()
	}
	if t.deferred != nil {
		t.deferred.vertices.Free()
		t.deferred.corners.Free()
	}
}

// largeLength is that past which a triangle goes into the subtree of large ones.
func (t *Tree) largeLength() float32 {
	size := t.Bounds.Size()
	return float32(slices.Max(size[:]) * t.Scale / 8)
}
