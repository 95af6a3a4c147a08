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
	LastCells           [MaxDims]uint32
	Count, Items, First uint32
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

// Groups is points sorted into cells on a GPU. Each run is one voxel.
type Groups struct {
	prim.Runs
	// Order lists the points by key, then by index. Those that were dropped come after the runs.
	Order *gpu.Buffer
	// Splits is the lattice's.
	Splits *gpu.Buffer

	keys   prim.Keys
	params params
	dims   int
}

// Group sorts points into the lattice's cells, and waits to learn how many there are.
func Group[T prim.Float](j *gpu.Job, l Lattice, points *gpu.Buffer) (g Groups, err error) {
	g = sortPoints[T](j, l, points)
	g.Runs, err = prim.FindRuns(j, g.keys, 0)
	return g, err
}

// GroupAhead does not wait, so its Len and End are only upper bounds.
func GroupAhead[T prim.Float](j *gpu.Job, l Lattice, points *gpu.Buffer) Groups {
	g := sortPoints[T](j, l, points)
	g.Runs = prim.FindRunsAhead(j, g.keys)
	return g
}

func sortPoints[T prim.Float](j *gpu.Job, l Lattice, points *gpu.Buffer) Groups {
	g := Groups{Splits: gpu.Upload(j, l.Splits), params: paramsFor[T](l, l.Axes), dims: len(l.Axes)}
	g.keys, g.Order = prim.Sort(j, keysGPU[T](j, l, points, g.Splits), l.KeyBits())
	return g
}

func keysGPU[T prim.Float](j *gpu.Job, l Lattice, points, splits *gpu.Buffer) prim.Keys {
	keys := prim.NewKeys(j, l.Points(), l.KeyBits() > 32)
	singleMath, items := l.rule == ranged && !prim.IsDouble[T](), 1
	if singleMath { // POINTS_A_THREAD in wgsl/cells/keys.wgsl
		items = 4
	}
	kernel := keysKernel.Set("DIMS", len(l.Axes)).With("SINGLE_MATH", singleMath).
		With("DOUBLE", prim.IsDouble[T]()).With("DIVIDE", l.rule == divided).With("SCALE", l.rule == scaled).With("WIDE", keys.Wide())
	j.Stage("keys")
	for item, axes := range l.axesByLaunch() {
		p := paramsFor[T](l, axes)
		if l.ownAxes != nil {
			p.First, p.Count = l.Splits[item], l.Splits[item+1]
		}
		j.Launch(kernel, gpu.Groups(int(p.Count-p.First), items*gpu.Threads), &p,
			gpu.Arrays{"points": points, "splits": splits, "low": keys.Low, "high": keys.High})
	}
	return keys
}

// Cells returns the cells of the voxels that start at the given positions of Order, as int32 rows with room for most.
// It frees the keys, so it can be called once.
func (g Groups) Cells(j *gpu.Job, starts *gpu.Buffer, voxels prim.Word, most int) *gpu.Buffer {
	cells := j.Alloc(4 * g.dims * most)
	g.params.First = uint32(voxels.At)
	j.Stage("cells")
	j.Launch(cellsKernel.Set("DIMS", g.dims).With("WIDE", g.keys.Wide()),
		gpu.Groups(most, 2*gpu.Threads), &g.params,
		gpu.Arrays{"totals": voxels.Buffer, "starts": starts, "low": g.keys.Low, "high": g.keys.High, "cells": cells})
	g.keys.Free(j)
	return cells
}
