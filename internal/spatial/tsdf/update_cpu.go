package tsdf

import (
	"context"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// updateOnCPU takes each block through all of its frames while it is in the cache.
func (v *Volume) updateOnCPU(ctx context.Context, batch []Frame, views []view, visits []visit) error {
	return parallel.For(ctx, len(visits), 8, func(_, start, end int) {
		for _, visit := range visits[start:end] {
			u, first := update{size: float32(v.Size), truncation: float32(v.Truncation)}, int(visit.Slot)*Samples
			u.distances, u.weights = (*[Samples]float32)(v.Distance.Host[first:]), (*[Samples]float32)(v.Weight.Host[first:])
			if v.Colored {
				u.colors = (*[3 * Samples]float32)(v.Color.Host[3*first:])
			}
			for frames := visit.Frames; frames != 0; frames &= frames - 1 {
				i := bits.TrailingZeros32(frames)
				u.face(visit.Block, &views[i], &batch[i])
				u.applyFast()
			}
		}
	})
}

// update is one frame's change to one block.
type update struct {
	distances, weights *[Samples]float32
	colors             *[3 * Samples]float32 // may be nil
	size, truncation   float32

	*view
	// terms holds, for each of the view's rows, what a sample's x, y and z add to it.
	terms          [3][3][Side]float32
	depths, pixels []byte
}

func (u *update) face(b Block, w *view, f *Frame) {
	u.view, u.depths, u.pixels = w, f.depthBytes(), f.Color
	for axis := range 3 {
		corner := float32((b[axis] - w.EyeBlock[axis]) * Side)
		across, down, ahead := w.Rows[0][axis], w.Rows[1][axis], w.Rows[2][axis]
		for i := range Side {
			x := corner + float32(i)
			u.terms[0][axis][i], u.terms[1][axis][i], u.terms[2][axis][i] = across*x, down*x, ahead*x
		}
	}
}

// A sighting is a sample that lies in a frame's image.
type sighting struct {
	sample, pixel int32
	depth         float32 // in voxels
}

// project lists the samples of a block that lie in the image.
func (u *update) project(into *[Samples]sighting) []sighting {
	across, down, ahead := &u.terms[0], &u.terms[1], &u.terms[2]
	width, height, stride := float32(u.Width), float32(u.Height), int32(u.Width)
	n := uint(0)
	for row := range uint32(Side * Side) {
		y, z := row%Side, row/Side%Side
		rowU, rowV, rowDepth := across[1][y]+across[2][z]+u.Rows[0][3], down[1][y]+down[2][z]+u.Rows[1][3], ahead[1][y]+ahead[2][z]+u.Rows[2][3]
		for i := range uint32(Side) {
			depth := ahead[0][i] + rowDepth
			inverse := 1 / depth
			column, line := (across[0][i]+rowU)*inverse, (down[0][i]+rowV)*inverse
			if depth > 0 && column >= 0 && line >= 0 && column < width && line < height {
				into[n%Samples] = sighting{int32(row*Side + i), int32(line)*stride + int32(column), depth}
				n++
			}
		}
	}
	return into[:n]
}

func (u *update) apply() {
	if u.FloatDepth != 0 {
		applyDepths(u, device.Reinterpret[float32](u.depths))
	} else {
		applyDepths(u, device.Reinterpret[uint16](u.depths))
	}
}

func applyDepths[D storedDepth](u *update, depths []D) {
	var room [Samples]sighting
	distances, weights, colors, pixels := u.distances, u.weights, u.colors, u.pixels
	size, truncation, farthest, voxelsPerStored := u.size, u.truncation, u.Farthest, u.VoxelsPerStored
	for _, s := range u.project(&room) {
		stored := float32(depths[s.pixel])
		distance := (stored*voxelsPerStored - s.depth) * size
		if !(stored > 0 && stored <= farthest && distance >= -truncation) {
			continue
		}
		i := uint(s.sample) % Samples
		weights[i]++
		share := 1 / weights[i]
		distances[i] += (min(distance, truncation) - distances[i]) * share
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
