package visibility

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// surface is the obstacle: up to two patches in each cell. A cell is as large as a block, and has a block's corner as
// its centre. So cells surround every point, and a surface cannot slip through a corner that holds none.
type surface struct {
	frame frame
	cells *grid.Grid
	tree  *grid.Tree
	// patches has two for each of the tree's rows, and tops a height for each node.
	patches *device.Array[uint32]
	tops    *device.Array[float32]
	walkers sync.Pool
}

func (s *surface) close() {
	s.cells.Close()
	s.patches.Close()
	s.tops.Close()
}

// newSurface needs at least one block.
func newSurface(ctx context.Context, dev *device.Device, b *blocks) (_ *surface, err error) {
	s := &surface{frame: b.frame.ofCorners(), cells: &grid.Grid{Size: 1}}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	for i, index := range b.indices {
		s.cells.Extent[i%3] = max(s.cells.Extent[i%3], index+2)
	}
	around, err := s.findCells(ctx, dev, b)
	if err != nil {
		return nil, err
	}
	defer around.Close()
	if s.tree, err = s.cells.Tree(ctx); err != nil {
		return nil, err
	}
	if dev.GPU == nil {
		return s, s.fitCPU(ctx, around, b.samples)
	}
	return s, s.fitGPU(ctx, around, b.samples)
}

// findCells returns the blocks around each cell, as 8 times a block's row plus the number of its corner.
func (s *surface) findCells(ctx context.Context, dev *device.Device, b *blocks) (around reduce.Groups, err error) {
	var bounds []prim.Interval
	for _, extent := range s.cells.Extent {
		bounds = append(bounds, prim.Interval{High: float64(extent - 1)})
	}
	l, err := cells.OfGrid(bounds, 8*b.len(), 1, &geom.Vec3{})
	if err != nil {
		return around, err
	}
	xyz, err := listCorners(ctx, dev, b.indices)
	if err != nil {
		return around, err
	}
	schema := geom.NewCloud[float32](nil)
	corners := device.NewCloud(schema, l.Points(), []*device.Column{device.ColumnOf(xyz, 3), device.EmptyColumn(dev, record.Float32, l.Points())})
	defer corners.Close()
	around, s.cells.Cells, err = reduce.ByCell(ctx, l, corners, true)
	return around, err
}

func listCorners(ctx context.Context, dev *device.Device, indices []int32) (corners *device.Array[float32], err error) {
	count := 8 * len(indices) / 3
	if dev.GPU == nil {
		xyz := memory.Large[float32](3 * count)
		return device.OnCPU(dev, xyz), parallel.For(ctx, count, 8*coreRows, func(_, start, end int) {
			for corner := start; corner < end; corner++ {
				for axis, index := range indices[corner/8*3:][:3] {
					xyz[3*corner+axis] = float32(index + int32(corner>>axis&1))
				}
			}
		})
	}
	err = dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("corners")
		corners = device.Keep[float32](j, dev, j.Alloc(12*count), 3*count)
		j.Launch(cornersKernel, gpu.Groups(count, gpu.Threads), uint32(count), gpu.Arrays{"blocks": gpu.Upload(j, indices), "corners": corners.Buffer})
		return nil
	})
	return corners, err
}

func (s *surface) fitGPU(ctx context.Context, around reduce.Groups, samples []uint32) error {
	dev, count, nodes := around.Order.Device, around.Len(), s.tree.Root()+1
	return dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("patches")
		s.patches = device.Keep[uint32](j, dev, j.Alloc(2*4*patchWords*count), 2*patchWords*count)
		s.tops = device.Keep[float32](j, dev, j.Zeros(4*nodes), nodes)
		arrays := gpu.Arrays{
			"rows": s.tree.Rows.Buffer, "nodes": s.tree.Nodes.Buffer, "cells": s.cells.Cells.Buffer, "splits": around.Splits.Buffer,
			"order": around.Order.Buffer, "samples": gpu.Upload(j, samples), "patches": s.patches.Buffer, "tops": s.tops.Buffer,
		}
		j.Launch(fitKernel, gpu.Groups(count, gpu.Threads), uint32(count), arrays.For(fitKernel))
		j.Launch(topsKernel, gpu.Groups(count, gpu.Threads), []uint32{uint32(count), uint32(s.tree.Levels), uint32(s.tree.Root())}, arrays.For(topsKernel))
		return nil
	})
}

func (s *surface) fitCPU(ctx context.Context, around reduce.Groups, samples []uint32) error {
	dev, rows := around.Order.Device, s.tree.Rows.Host
	s.patches = device.OnCPU(dev, memory.Large[uint32](2*patchWords*len(rows)))
	patches := s.pairs()
	if err := parallel.For(ctx, len(rows), coreRows, func(_, start, end int) {
		var w window
		for slot := start; slot < end; slot++ {
			w.gather(around.Order.Host[around.Splits.Host[rows[slot]]:around.Splits.Host[rows[slot]+1]], samples)
			patches[slot] = w.patches()
		}
	}); err != nil {
		return err
	}
	s.tops = device.OnCPU(dev, s.topsCPU())
	return nil
}

func (s *surface) pairs() [][2]packedPatch { return device.Reinterpret[[2]packedPatch](s.patches.Host) }

func (w *window) gather(corners, samples []uint32) {
	w.count = 0
	for _, corner := range corners {
		own := samples[corner/8*blockWords:][:blockWords]
		for voxel, sample := range own[:8] {
			if sample != 0 {
				x, y, z := sampleOffset(sample, voxel)
				w.x[w.count], w.y[w.count], w.z[w.count] = x-float64(corner&1), y-float64(corner>>1&1), z-float64(corner>>2&1)
				w.footprints[w.count] = own[8+voxel]
				w.count++
			}
		}
	}
}

// topSlack makes up for the rounding of a top.
const topSlack = 0.01

// topsCPU goes through the nodes in their order, in which the leaves come first and children precede their parents.
func (s *surface) topsCPU() []float32 {
	tops, patches, slot := make([]float32, s.tree.Root()+1), s.pairs(), 0
	for index := range tops {
		node := s.tree.Nodes.Host[grid.NodeWords*index:]
		children := bits.OnesCount32(node[0]) + bits.OnesCount32(node[1])
		if slot == len(patches) {
			tops[index] = slices.Max(tops[node[2]:][:children])
			continue
		}
		for end := slot + children; slot < end; slot++ {
			for _, p := range &patches[slot] {
				if _, high := p.sides(2); p.hasVolume() {
					tops[index] = max(tops[index], float32(s.cells.Cells.Host[3*s.tree.Rows.Host[slot]+2])+float32(0.5+high+topSlack))
				}
			}
		}
	}
	return tops
}
