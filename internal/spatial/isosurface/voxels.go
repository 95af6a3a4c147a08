package isosurface

import (
	"cmp"
	"context"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// reaches says how far the surface lies from a voxel's centre, by the number of axes along which it has no neighbour.
// A row of voxels becomes a prism and a single one an octahedron, which need more than a half to keep their volume.
var reaches = [4]float64{0.5, 0.5, math.Sqrt(0.5), math.Cbrt(0.75)}

// OfVoxels returns a closed surface around voxels, with their colours. Those that share no face stay apart.
func OfVoxels(ctx context.Context, dev *device.Device, voxels *geom.Voxels) (*geom.Mesh, error) {
	if err := cmp.Or(dev.Check(), voxels.Validate()); err != nil {
		return nil, err
	}
	spacing := geom.Vec3{1, 1, 1}.Scale(voxels.Size)
	h := hostField{Field: Field{Device: dev, Origin: voxels.Origin.Add(spacing.Scale(0.5)), Spacing: spacing, ColoredInside: true}}
	var samples []uint32
	var err error
	if h.Blocks, samples, err = blocksAround(ctx, voxels); err != nil {
		return nil, err
	}
	if err := h.allot(voxels.HasColor()); err != nil {
		return nil, err
	}
	if err := h.setVoxels(ctx, voxels, samples); err != nil {
		return nil, err
	}
	mesh, err := h.extract(ctx)
	if err == nil {
		mesh.Vertices.Georeference = voxels.Georeference
	}
	return mesh, err
}

// blocksAround returns the blocks that hold the voxels and the cells that they touch, and each voxel's sample in those.
// It stops once there are more blocks than a field may have.
func blocksAround(ctx context.Context, voxels *geom.Voxels) (blocks []tsdf.Block, samples []uint32, err error) {
	slots := map[tsdf.Block]int{}
	var added []uint32 // for each block, a bit for each of its neighbours that is known to be there
	add := func(block tsdf.Block) int {
		slot, isKnown := slots[block]
		if !isKnown {
			slot, slots[block] = len(blocks), len(blocks)
			blocks, added = append(blocks, block), append(added, 1<<itself)
		}
		return slot
	}
	samples = make([]uint32, voxels.Len())
	for i := 0; i < len(samples) && len(blocks) <= tsdf.MaxBlocks; i++ {
		if i%(1<<16) == 0 && ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		x, y, z := voxels.Index[3*i], voxels.Index[3*i+1], voxels.Index[3*i+2]
		slot := add(tsdf.Block{x >> 3, y >> 3, z >> 3})
		samples[i] = uint32(slot*tsdf.Samples) + uint32(x&7|y&7<<3|z&7<<6)
		outward := func(index int32) int32 { return int32(bit(index&7 == 7)) - int32(bit(index&7 == 0)) }
		for corner := range int32(8) {
			dx, dy, dz := corner&1*outward(x), corner>>1&1*outward(y), corner>>2*outward(z)
			if neighbor := uint32(1) << (itself + dx + 3*dy + 9*dz); added[slot]&neighbor == 0 {
				add(tsdf.Block{x>>3 + dx, y>>3 + dy, z>>3 + dz})
				added[slot] |= neighbor
			}
		}
	}
	return blocks, samples, nil
}

// setVoxels gives empty cells the value 1, and voxels that at which the surface has their reach.
func (h *hostField) setVoxels(ctx context.Context, voxels *geom.Voxels, samples []uint32) error {
	filled := make([][tsdf.Side]uint64, len(h.Blocks))
	for i, sample := range samples {
		filled[sample/tsdf.Samples][sample>>6&7] |= 1 << (sample & 63)
		if h.colors != nil {
			for channel, value := range voxels.Colors[3*i:][:3] {
				h.colors[3*int(sample)+channel] = min(value, 1)
			}
		}
	}
	around, err := arrange(ctx, h.Blocks)
	if err != nil {
		return err
	}
	return parallel.For(ctx, len(around), 1, func(i, _, _ int) {
		isFilled := func(x, y, z int) bool {
			block, sample := around[i].locate(x, y, z)
			return filled[block][sample>>6]>>(sample&63)&1 == 1
		}
		values := h.values[int(around[i][itself])*tsdf.Samples:][:tsdf.Samples]
		for sample := range values {
			values[sample] = 1
		}
		for z, left := range filled[around[i][itself]] {
			for ; left != 0; left &= left - 1 {
				xy := bits.TrailingZeros64(left)
				x, y := xy&7, xy>>3
				reach := reaches[3-bit(isFilled(x-1, y, z) || isFilled(x+1, y, z))-
					bit(isFilled(x, y-1, z) || isFilled(x, y+1, z))-bit(isFilled(x, y, z-1) || isFilled(x, y, z+1))]
				values[z<<6|xy] = float32(reach / (reach - 1))
			}
		}
	})
}
