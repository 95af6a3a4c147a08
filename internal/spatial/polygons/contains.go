package polygons

import (
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Contains reports whether a point lies in any of the polygons.
func (x *Index) Contains(px, py float64) bool {
	if !x.columns.holds(px) || !x.rows.holds(py) {
		return false
	}
	if state := x.cells[x.rows.part(py)*int(x.columns.Parts)+x.columns.part(px)]; state != nearEdge {
		return state == inside
	}
	return x.crossesOddly(px, py)
}

func (x *Index) crossesOddly(px, py float64) (isOdd bool) {
	band, polygon := x.bands.part(py), uint64(0)
	for _, number := range x.listed[x.starts[band]:x.starts[band+1]] {
		e := &x.edges[number]
		if isOdd && e.Polygon != polygon {
			break
		}
		if e.isCrossed(px, py) {
			isOdd, polygon = !isOdd, e.Polygon
		}
	}
	return isOdd
}

// isCrossed uses arithmetic only within the edge's box, so no rounding can reach a cell that the box does not.
func (e *edge) isCrossed(px, py float64) bool {
	if py < e.Y0 || py >= e.Y1 {
		return false
	}
	if before := px < e.X0; before == (px < e.X1) {
		return before
	}
	return (px-e.X0)*(e.Y1-e.Y0) < (py-e.Y0)*(e.X1-e.X0)
}

// OnGPU is an index in a GPU's memory.
type OnGPU struct {
	params                       containsParams
	cells, starts, listed, edges *gpu.Buffer
}

// containsParams mirrors wgsl/polygons/contains.wgsl.
type containsParams struct {
	Columns, Rows, Bands axis
	Count, _, _, _       uint32
}

// Upload returns a copy that outlives the job.
func (x *Index) Upload(j *gpu.Job) *OnGPU {
	g := &OnGPU{
		params: containsParams{Columns: x.columns, Rows: x.rows, Bands: x.bands}, cells: j.Alloc(len(x.cells)),
		starts: gpu.Upload(j, x.starts), listed: gpu.Upload(j, x.listed), edges: gpu.Upload(j, device.Reinterpret[uint32](x.edges)),
	}
	j.WriteBytes(g.cells, 0, x.cells)
	j.Keep(g.cells, g.starts, g.listed, g.edges)
	return g
}

// Contains sets a word of marks to 1 for each 3D point in any of the polygons, and to 0 for the others.
func (g *OnGPU) Contains(j *gpu.Job, points *device.Column, marks *gpu.Buffer) {
	params := g.params
	params.Count = uint32(points.Len)
	j.Launch(containsKernel.With("DOUBLE", points.Type == record.Float64), gpu.Groups(points.Len, gpu.Threads), &params,
		gpu.Arrays{"points": points.Buffer, "cells": g.cells, "starts": g.starts, "listed": g.listed, "edges": g.edges, "marks": marks})
}

// Close frees the copy. A nil one is left alone.
func (g *OnGPU) Close() {
	if g != nil {
		for _, buffer := range []*gpu.Buffer{g.cells, g.starts, g.listed, g.edges} {
			buffer.Free()
		}
	}
}
