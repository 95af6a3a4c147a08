package trace

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// The voxels of a smooth surface form steps, which would show as contour lines if each face were lit by itself. So a
// picture lights a voxel as part of the sheet that it lies in, if there is one. wgsl/trace/sheets.wgsl is the twin.
const (
	// sheetReach is how many cells a sheet is followed each way, and fewestColumns how many of those must belong to it.
	sheetReach, fewestColumns = 8, 6
	// slopeUnit is twice a multiple of every distance within reach, so that slopes compare exactly on every device.
	slopeUnit = 1680
	// steepest is the slope past which another axis describes a sheet better.
	steepest = 1.2

	// hole and wall stand for the height of a column that is empty, or full, around the expected one.
	hole, wall = math.MinInt32, math.MaxInt32
)

// cellBox is the cells of a tree from low up to, and without, end.
type cellBox struct{ low, end [3]int32 }

// cellsIn returns those of the grid's cells that meet a box, which may be nil.
func (g *sceneGrid) cellsIn(box *geom.Box) cellBox {
	cells := cellBox{end: g.Extent}
	for axis := 0; box != nil && axis < 3; axis++ {
		place := func(x float64) float64 {
			return min(max((x-g.Origin[axis])/g.Size-float64(g.First[axis]), 0), float64(g.Extent[axis]))
		}
		cells.low[axis], cells.end[axis] = int32(place(box.Min[axis])), int32(math.Ceil(place(box.Max[axis])))
	}
	return cells
}

// columns sees the cells around one as columns that rise along an axis, to one side.
type columns struct {
	grid *sceneGrid
	box  cellBox
	cell [3]int32
	axis int
	side int32

	// leaves has the masks of the leaves that were looked up, by the low bits of their places. A key of 0 is none.
	leaves [64]struct{ key, mask uint64 }
}

func (c *columns) has(x, y, z int32) bool {
	if low, end := &c.box.low, &c.box.end; x < low[0] || y < low[1] || z < low[2] || x >= end[0] || y >= end[1] || z >= end[2] {
		return false
	}
	leaf, key := &c.leaves[grid.ChildBit(x, y, z, 2)&63], 1<<63|uint64(x>>2)|uint64(y>>2)<<20|uint64(z>>2)<<40
	if leaf.key != key {
		leaf.key, leaf.mask = key, leafAt(c.grid.tree, x, y, z)
	}
	return leaf.mask>>(grid.ChildBit(x, y, z, 0)&63)&1 != 0
}

// leafAt returns the mask of the leaf around a cell.
func leafAt(tree *grid.Tree, x, y, z int32) uint64 {
	for index, shift := tree.Root(), uint(2*(tree.Levels-1)); ; shift -= 2 {
		node := tree.Nodes.Host[grid.NodeWords*index:][:3]
		mask, bit := uint64(node[0])|uint64(node[1])<<32, grid.ChildBit(x, y, z, shift&31)&63
		if shift == 0 {
			return mask
		} else if mask>>bit&1 == 0 {
			return 0
		}
		index = int(node[2]) + bits.OnesCount64(mask&(1<<bit-1))
	}
}

// top returns the height of the highest voxel near an expected one, in the column at some distance along another axis.
func (c *columns) top(along int, distance, expected int32) int32 {
	up, aside, height := &axes[c.axis], &axes[along], expected+2
	dx, dy, dz := c.side*up[0], c.side*up[1], c.side*up[2]
	x, y, z := c.cell[0]+distance*aside[0], c.cell[1]+distance*aside[1], c.cell[2]+distance*aside[2]
	for !c.has(x+height*dx, y+height*dy, z+height*dz) {
		if height--; height < expected-2 {
			return hole
		}
	}
	if height == expected+2 {
		return wall
	}
	return height
}

var axes = [3][3]int32{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

// A profile is a line through the tops of columns: its slope, its height above the middle one, and how many columns
// before and after that it rests on.
type profile struct {
	slope, offset float64
	columns       [2]int32
}

// follow goes both ways from a column of the given height, for as long as one line passes within 1.5 cells of all tops.
func (c *columns) follow(along int, own int32) (p profile) {
	var sumD, sumH, sumDD, sumDH int32
	low, high, last := int32(-2*slopeUnit), int32(2*slopeUnit), [2]int32{own, own}
	for step := int32(1); step <= sheetReach; step++ {
		for way, sign := range [2]int32{-1, 1} {
			if last[way] == wall {
				continue
			}
			height := c.top(along, sign*step, last[way])
			if height == hole {
				continue
			}
			if last[way] = height; height == wall {
				continue
			}
			rise, half := sign*(height-own), slopeUnit/2/step
			least, most := max(low, (2*rise-3)*half), min(high, (2*rise+3)*half)
			if least > most {
				last[way] = wall
				continue
			}
			low, high = least, most
			p.columns[way]++
			sumD, sumH, sumDD, sumDH = sumD+sign*step, sumH+height-own, sumDD+step*step, sumDH+step*rise
		}
	}
	n := 1 + p.columns[0] + p.columns[1]
	p.slope = float64(n*sumDH-sumD*sumH) / float64(max(1, n*sumDD-sumD*sumD))
	p.offset = (float64(sumH) - p.slope*float64(sumD)) / float64(n)
	return p
}

// A sheet has a normal, and the move in cells that takes a hit clear of its steps.
type sheet struct{ normal, lift geom.Vec3 }

// fit finds the sheet that the columns' tops form. The face that was hit is its top, or the side of a step.
func (c *columns) fit(face geom.Vec3) (s sheet, found bool) {
	own := c.top(c.axis, 0, 0)
	if own == wall || own == hole {
		return s, false
	}
	s.normal[c.axis] = float64(c.side)
	lift := float64(own) + 1
	for _, along := range [2]int{(c.axis + 1) % 3, (c.axis + 2) % 3} {
		p := c.follow(along, own)
		// A side that the sheet does not go on from is an edge.
		isEdge := face[along] < 0 && p.columns[0] < 2 || face[along] > 0 && p.columns[1] < 2
		if isEdge || p.columns[0]+p.columns[1] < fewestColumns || math.Abs(p.slope) > steepest {
			return s, false
		}
		s.normal[along], lift = -p.slope, lift+(p.offset+math.Abs(face[along]))/2
	}
	s.lift[c.axis] = float64(c.side) * min(max(lift, 0.5), 2.75)
	return s, true
}

// sheetMemo keeps what was found for the hits of late, since most voxels are hit several times in a picture and again in the
// next. An entry is a voxel's row, the face that was hit and the signs of the ray, above a packed sheet.
type sheetMemo [1 << 18]atomic.Uint64

// A packedSheet holds two slopes in 200ths, a lift in eighths, a side and an axis. It is 0 for none.
type packedSheet uint32

const sheetBits = 26

func (c *columns) pack(s sheet) packedSheet {
	slope := func(turn int) packedSheet {
		return packedSheet(256.501 + 200*s.normal[(c.axis+turn)%3])
	}
	return slope(1) | slope(2)<<9 | packedSheet(8*math.Abs(s.lift[c.axis])+0.501)<<18 | packedSheet(c.side+1)<<22 | packedSheet(c.axis)<<24
}

func (p packedSheet) unpack() (s sheet) {
	axis, side := p>>24, float64(p>>22&2)-1
	s.normal[axis], s.normal[(axis+1)%3], s.normal[(axis+2)%3] = side, (float64(p&511)-256)/200, (float64(p>>9&511)-256)/200
	s.normal, s.lift[axis] = s.normal.Unit(), side*float64(p>>18&31)/8
	return s
}

// findSheet tries each axis, from the face's own on, and from the side that the ray comes from.
func (g *sceneGrid) findSheet(h *hit, direction geom.Vec3, box cellBox) packedSheet {
	c, face, first := columns{grid: g, box: box}, Widen(h.face), 0
	for axis := range 3 {
		if c.cell[axis] = g.Cells.Host[3*int(h.primitive)+axis] - g.First[axis]; face[axis] != 0 {
			first = axis
		}
	}
	for turn := range 3 {
		if c.axis, c.side = (first+turn)%3, 1; direction[c.axis] > 0 {
			c.side = -1
		}
		if s, found := c.fit(face); found {
			return c.pack(s)
		}
	}
	return 0
}

// sheetAt returns the normal by which a picture lights a hit on the grid, and what to add to the start of its light rays.
func (g *sceneGrid) sheetAt(h *hit, direction geom.Vec3, clip *geom.Box) sheet {
	var packed packedSheet
	if clip != nil {
		packed = g.findSheet(h, direction, g.cellsIn(clip))
	} else {
		key := uint64(h.primitive)<<2 | uint64(math.Abs(float64(h.face[1]))+2*math.Abs(float64(h.face[2]))+1)
		for _, along := range direction {
			if key <<= 1; along > 0 {
				key++
			}
		}
		memo := g.sheets()
		entry := &memo[(key>>3)%uint64(len(memo)-1)]
		if known := entry.Load(); known>>sheetBits == key {
			packed = packedSheet(known & (1<<sheetBits - 1))
		} else {
			packed = g.findSheet(h, direction, g.cellsIn(nil))
			entry.Store(key<<sheetBits | uint64(packed))
		}
	}
	if packed == 0 {
		return sheet{normal: Widen(h.face)}
	}
	const leastFacing = 0.02
	s, toEye := packed.unpack(), direction.Unit().Scale(-1)
	if s.normal.Dot(toEye) < 0 && s.lift.Dot(Widen(h.face)) == 0 { // The side of a step, on a slope that is seen from below.
		s = sheet{s.normal.Scale(-1), s.lift.Scale(-1)}
	}
	// At an outline, the tops of steps are seen where their sheet has turned away.
	return sheet{s.normal.Add(toEye.Scale(max(0, leastFacing-s.normal.Dot(toEye)))).Unit(), s.lift.Scale(g.Size)}
}

// sheetParams mirrors Params in wgsl/trace/sheets.wgsl.
type sheetParams struct {
	Batch    batchParams
	First    [3]int32
	Levels   uint32
	Low      [3]int32
	Root     uint32
	End      [3]int32
	Geometry uint32
	Size     float32
}

// recordSheets is sheetAt on a GPU. It changes the hits' "normals", and adds their "lifts".
func (c *PixelCast) recordSheets(b batch, found gpu.Arrays) {
	b.Stage("sheets")
	found["lifts"] = b.Zeros(12 * b.count)
	cells := c.scene.lookUp(b, found, 0, func(g sceneGrid) *gpu.Buffer { return g.Cells.Buffer })
	defer b.Free(cells)
	for _, g := range c.scene.grids {
		box := g.cellsIn(c.clip)
		params := sheetParams{
			First: g.First, Levels: uint32(g.tree.Levels), Low: box.low, Root: uint32(g.tree.Root()), End: box.end, Geometry: g.id, Size: float32(g.Size),
		}
		params.Batch, _ = b.layout(window{}, 0)
		b.Launch(sheetsKernel, gpu.Groups(b.count, gpu.Threads), &params, gpu.Arrays{
			"rays": b.rays, "geometry_ids": found["geometry_ids"], "cells": cells, "nodes": g.tree.Nodes.Buffer,
			"normals": found["normals"], "lifts": found["lifts"],
		})
	}
}
