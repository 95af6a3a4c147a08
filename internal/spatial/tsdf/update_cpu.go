package tsdf

import (
	"context"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// updateOnCPU takes each block through all of its frames while it is in the cache.
func (v *Volume) updateOnCPU(ctx context.Context, batch []Frame, views []view, visits []visit) error {
	return parallel.For(ctx, len(visits), 8, func(_, start, end int) {
		for _, visit := range visits[start:end] {
			for frames := visit.Frames; frames != 0; frames &= frames - 1 {
				i := bits.TrailingZeros32(frames)
				if f := &batch[i]; len(f.Depth) > 0 {
					updateBlock(v, visit, &views[i], f.Depth, f.Color)
				} else {
					updateBlock(v, visit, &views[i], f.FloatDepth, f.Color)
				}
			}
		}
	})
}

// A sighting is a sample that lies in a frame's image.
type sighting struct {
	sample, pixel int32
	depth         float32 // in voxels
}

// project lists the samples of a block that lie in the image.
func (w *view) project(b Block, into *[Samples]sighting) []sighting {
	var corner [3]float32
	for axis := range corner {
		corner[axis] = float32((b[axis] - w.EyeBlock[axis]) * Side)
	}
	across, down, ahead := &w.Rows[0], &w.Rows[1], &w.Rows[2]
	width, height, stride := float32(w.Width), float32(w.Height), int32(w.Width)
	var offsets [Side][3]float32
	for i := range offsets {
		x := corner[0] + float32(i)
		offsets[i] = [3]float32{across[0] * x, down[0] * x, ahead[0] * x}
	}
	n := 0
	for row := range int32(Side * Side) {
		y, z := corner[1]+float32(row%Side), corner[2]+float32(row/Side)
		rowU, rowV, rowDepth := across[1]*y+across[2]*z+across[3], down[1]*y+down[2]*z+down[3], ahead[1]*y+ahead[2]*z+ahead[3]
		for i := range int32(Side) {
			depth := offsets[i][2] + rowDepth
			inverse := 1 / depth
			u, v := (offsets[i][0]+rowU)*inverse, (offsets[i][1]+rowV)*inverse
			if depth > 0 && u >= 0 && v >= 0 && u < width && v < height {
				into[n%Samples] = sighting{row*Side + i, int32(v)*stride + int32(u), depth}
				n++
			}
		}
	}
	return into[:n]
}

func updateBlock[D storedDepth](v *Volume, at visit, w *view, depths []D, pixels []uint8) {
	var room [Samples]sighting
	first := int(at.Slot) * Samples
	distances, weights := (*[Samples]float32)(v.Distance.Host[first:]), (*[Samples]float32)(v.Weight.Host[first:])
	var colors *[3 * Samples]float32
	if v.Colored {
		colors = (*[3 * Samples]float32)(v.Color.Host[3*first:])
	}
	size, truncation := float32(v.Size), float32(v.Truncation)
	farthest, voxelsPerStored := w.Farthest, w.VoxelsPerStored
	for _, s := range w.project(at.Block, &room) {
		stored := float32(depths[s.pixel])
		distance := (stored*voxelsPerStored - s.depth) * size
		if !(stored > 0 && stored <= farthest && distance >= -truncation) {
			continue
		}
		if distance > truncation {
			distance = truncation
		}
		i := uint(s.sample) % Samples
		weights[i]++
		share := 1 / weights[i]
		distances[i] += (distance - distances[i]) * share
		if colors != nil {
			rgb := (*[3]uint8)(pixels[3*int(s.pixel):])
			colors[3*i] += (levels[rgb[0]] - colors[3*i]) * share
			colors[3*i+1] += (levels[rgb[1]] - colors[3*i+1]) * share
			colors[3*i+2] += (levels[rgb[2]] - colors[3*i+2]) * share
		}
	}
}

// levels holds each byte of a colour as a share of the brightest.
var levels = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i) / 255
	}
	return table
}()
