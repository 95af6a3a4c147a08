package cells

import (
	"math"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// params mirrors wgsl/lib/lattice.wgsl.
type params struct {
	Axes [MaxDims]struct {
		Lowest, Highest, Origin, Size, InverseSize uint64
		FirstCell                                  int32
		Cells                                      uint32
	}
	LastCells                   [MaxDims]uint32
	Digits                      prim.Digits
	MovedBits                   uint64
	Count, Items, First, Chunks uint32
}

// paramsFor returns those that put points into the cells of axes, numbered as l numbers them.
func paramsFor[T prim.Float](l Lattice, axes []Axis) params {
	p := params{Count: uint32(l.Points()), Items: uint32(l.Items())}
	for i, axis := range axes {
		low, high := axis.Low, axis.High
		if low == 0 { // ordinals tell the two zeros apart, and both must count
			low = math.Copysign(0, -1)
		}
		if high == 0 {
			high = 0
		}
		a := &p.Axes[i]
		a.Lowest, a.Highest, a.FirstCell, a.Cells = prim.Ordinal(T(low)), prim.Ordinal(T(high)), axis.First, l.Axes[i].Cells
		p.LastCells[i] = axis.Cells - 1
		switch l.rule {
		case divided:
			a.Origin, a.Size, a.InverseSize = prim.Bits(axis.Origin), prim.Bits(axis.Size), prim.Bits(1/axis.Size)
		case scaled:
			a.InverseSize = prim.Bits(axis.factor)
		case ranged:
			a.Origin, a.InverseSize = prim.Bits(T(axis.Origin)), prim.Bits(1/T(axis.Size))
		}
	}
	return p
}

// cellParams mirrors wgsl/lib/cell_rows.wgsl.
type cellParams struct {
	Axes      [MaxDims][4]uint32
	Spans     prim.Spans
	MovedBits uint64
	VoxelsAt  uint32
}

// Sorted is points sorted into cells on a GPU. Each run of their keys is one voxel.
type Sorted struct {
	*prim.Marks
	// Order lists the points by key, then by index, up to the end of the runs.
	Order *gpu.Buffer
	// Splits is the lattice's, if that has several items.
	Splits *gpu.Buffer

	keys   prim.Keys
	params cellParams
	dims   int
}

// Sort sorts points into the lattice's cells. It does not wait, so Len and End are only upper bounds until Count is called.
func Sort[T prim.Float](j *gpu.Job, l Lattice, points *gpu.Buffer) *Sorted {
	sorter := prim.NewSorter(j, l.Points(), l.KeyBits())
	s := &Sorted{Splits: l.uploadSplits(j), dims: len(l.Axes)}
	makeKeys[T](j, l, points, s.Splits, sorter)
	s.keys, s.Order = sorter.Sort()
	s.Marks = prim.MarkRuns(j, s.keys, 0)
	s.params.Spans, s.params.MovedBits = s.Spans, sorter.MovedBits
	for i, axis := range l.Axes {
		s.params.Axes[i] = [4]uint32{axis.Cells, math.MaxUint32 / max(axis.Cells, 1), uint32(axis.First)}
	}
	return s
}

func (l Lattice) uploadSplits(j *gpu.Job) *gpu.Buffer {
	if l.Items() == 1 { // no kernel reads them
		return j.Alloc(4)
	}
	return gpu.Upload(j, l.Splits)
}

// makeKeys fills the sorter's keys, and counts them for it.
func makeKeys[T prim.Float](j *gpu.Job, l Lattice, points, splits *gpu.Buffer, sorter *prim.Sorter) {
	keys, singleMath, chunk := sorter.Keys, l.rule == ranged && !prim.IsDouble[T](), gpu.Threads
	if singleMath { // POINTS_A_THREAD in wgsl/cells/keys.wgsl
		chunk *= 4
	}
	kernel := keysKernel.Set("DIMS", len(l.Axes)).With("SINGLE_MATH", singleMath).
		With("DOUBLE", prim.IsDouble[T]()).With("DIVIDE", l.rule == divided).With("SCALE", l.rule == scaled).With("WIDE", keys.Wide())
	j.Stage("keys")
	for item, axes := range l.axesByLaunch() {
		p := paramsFor[T](l, axes)
		if l.ownAxes != nil {
			p.First, p.Count = l.Splits[item], l.Splits[item+1]
		}
		groups, chunks := prim.ShareCounting(int(p.Count-p.First), chunk)
		p.Digits, p.MovedBits, p.Chunks = sorter.Digits, sorter.MovedBits, uint32(chunks)
		j.Launch(kernel.Loaded(chunks), groups, &p,
			gpu.Arrays{"points": points, "splits": splits, "low": keys.Low, "high": keys.High, "table": sorter.Table})
	}
}

// ListWithCells is List, and also returns each voxel's cell, as int32 rows. It frees the keys.
func (s *Sorted) ListWithCells(j *gpu.Job) (voxels prim.Runs, cells *gpu.Buffer) {
	size := 4 * s.dims * s.Len
	if !j.FitsOneBinding(size) { // one kernel for both might need more bindings than a device has
		voxels = s.List(j)
		return voxels, s.Cells(j, voxels.Starts, prim.Word{Buffer: voxels.Totals, At: 1}, s.Len)
	}
	cells = j.Alloc(size)
	j.Stage("cells")
	voxels = s.ListWith(j, listKernel.Set("DIMS", s.dims).With("WIDE", s.keys.Wide()), &s.params,
		gpu.Arrays{"low": s.keys.Low, "high": s.keys.High, "cells": cells})
	s.keys.Free(j)
	return voxels, cells
}

// Cells returns the cells of the voxels that start at the given positions of Order, with room for most. It frees the keys.
func (s *Sorted) Cells(j *gpu.Job, starts *gpu.Buffer, voxels prim.Word, most int) *gpu.Buffer {
	cells := j.Alloc(4 * s.dims * most)
	s.params.VoxelsAt = uint32(voxels.At)
	j.Stage("cells")
	j.Launch(cellsKernel.Set("DIMS", s.dims).With("WIDE", s.keys.Wide()),
		gpu.Groups(most, gpu.Threads), &s.params,
		gpu.Arrays{"totals": voxels.Buffer, "starts": starts, "low": s.keys.Low, "high": s.keys.High, "cells": cells})
	s.keys.Free(j)
	return cells
}
