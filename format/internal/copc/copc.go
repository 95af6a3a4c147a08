// Package copc holds the octree of a Cloud Optimized Point Cloud 1.0: a LAZ 1.4 file in which each chunk is one node.
// Info and Entry have the layout of the file, for encoding/binary in little-endian order.
package copc

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

// User and an ID name COPC's two variable-length records. The info comes first, right after a header of 375 bytes.
const (
	User        = "copc"
	InfoID      = 1
	HierarchyID = 1000
)

// The sizes of an Info and an Entry in the file.
const InfoBytes, EntryBytes = 160, 32

// Info places the octree in space, and its hierarchy in the file.
type Info struct {
	// Center and HalfSize give the root's cube, in the points' coordinates.
	Center   geom.Vec3
	HalfSize float64
	// Spacing is the distance between the root's points. It halves with each level.
	Spacing float64
	// RootAt and RootBytes are where the first page of entries lies in the file.
	RootAt, RootBytes uint64
	MinTime, MaxTime  float64
	_                 [11]uint64
}

// MaxLevel is the deepest level whose cells an int32 can number.
const MaxLevel = 31

// Key names a node. It has the layout of the file.
type Key = octree.Key

// Cube returns the space that holds a node's points, and those of all below it.
func (i Info) Cube(k Key) (cube geom.Box) {
	side := math.Ldexp(2*i.HalfSize, -int(k.Level))
	for axis, cell := range k.Cell {
		corner := i.Center[axis] - i.HalfSize
		cube.Min[axis], cube.Max[axis] = corner+float64(side*float64(cell)), corner+float64(side*(float64(cell)+1))
	}
	return cube
}

// InPage, as an Entry's Points, says that the node is listed in another page, which At and Bytes then locate.
const InPage = -1

// Entry is a row of a page of the hierarchy. At and Bytes locate the node's chunk in the file, and are 0 if it has no points.
type Entry struct {
	Key    Key
	At     uint64
	Bytes  int32
	Points int32
}
