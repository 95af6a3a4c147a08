package voxel

import (
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// carveParams mirrors wgsl/voxel/carve.wgsl.
type carveParams struct {
	Projection              [3][4]float32
	Anchor                  [3]int32
	Count, Width, Height    uint32
	DepthUnit               float32
	KeepOutside, MarksHoles uint32
}

func (c *carving) onGPU(grid *grid.Grid) func(*gpu.Job, *gpu.Buffer) {
	return func(j *gpu.Job, marks *gpu.Buffer) {
		params := carveParams{
			Anchor: c.anchor, Count: uint32(grid.Counts.Len), Width: uint32(c.width), Height: uint32(c.height), DepthUnit: float32(c.depthUnit),
		}
		for row, step := range c.steps {
			params.Projection[row] = [4]float32{float32(step[0]), float32(step[1]), float32(step[2]), float32(c.base[row])}
		}
		if c.keepOutside {
			params.KeepOutside = 1
		}
		if c.marksHoles {
			params.MarksHoles = 1
		}
		pixels := gpu.Upload(j, c.pixels)
		j.Stage("carve")
		j.Launch(carveKernel, gpu.Groups(grid.Counts.Len, gpu.Threads), &params,
			gpu.Arrays{"cells": grid.Cells.Buffer, "pixels": pixels, "marks": marks})
		j.Free(pixels)
	}
}
