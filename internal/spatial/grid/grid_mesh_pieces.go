package grid

import (
	"context"
	"errors"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// triangleBytes is what a triangle with vertices of its own takes on a GPU, before it touches any cell.
const triangleBytes = 96

// touchInPieces adds the cells of s to voxels, so many triangles at a time. A cell may be added many times.
func (s *surface) touchInPieces(ctx context.Context, dev *device.Device, atOnce int, voxels *geom.Voxels) error {
	for first, n := 0, len(s.triangles)/3; first < n; first += atOnce {
		piece := &surface{levels: s.levels, box: s.box}
		for t := first; t < min(n, first+atOnce); t++ {
			piece.add(s.corners(uint32(t)), [3]int32(s.blocks[3*t:]))
		}
		if err := piece.touchOrSplit(ctx, dev, voxels); err != nil {
			return err
		}
	}
	return nil
}

func (s *surface) add(corners [3][3]int64, block [3]int32) {
	for _, corner := range corners {
		s.triangles, s.vertices = append(s.triangles, uint32(len(s.triangles))), append(s.vertices, corner[:]...)
	}
	s.blocks = append(s.blocks, block[:]...)
}

// touchOrSplit halves a piece that the device has no room for. A single triangle is split by the octants of its block.
func (s *surface) touchOrSplit(ctx context.Context, dev *device.Device, voxels *geom.Voxels) error {
	const fewestLevels = 3 // a device that has no room for so small a block has none at all
	err := s.touchInto(ctx, dev, voxels)
	switch n := len(s.triangles) / 3; {
	case !errors.Is(err, gpu.ErrTooLarge) || (n == 1 && s.levels <= fewestLevels):
		return err
	case n > 1:
		return s.touchInPieces(ctx, dev, (n+1)/2, voxels)
	}
	octants := &surface{levels: s.levels - 1, box: s.box}
	for mask := touchedOctants(s.corners(0), [3]int32(s.blocks), octants.levels); mask != 0; mask &= mask - 1 {
		octants.add(s.corners(0), octantOf([3]int32(s.blocks), bits.TrailingZeros8(mask), octants.levels))
	}
	return octants.touchInPieces(ctx, dev, 1, voxels)
}

func (s *surface) touchInto(ctx context.Context, dev *device.Device, voxels *geom.Voxels) error {
	cells, counts, err := s.touchGPU(ctx, dev)
	if err != nil {
		return err
	}
	piece := &Grid{Cells: cells, Counts: counts}
	defer piece.Close()
	own, err := piece.Read(ctx)
	if err == nil {
		voxels.Index, voxels.Counts = append(voxels.Index, own.Index...), append(voxels.Counts, own.Counts...)
	}
	return err
}

// addUp sorts voxels, and makes one of those that have the same cell. Without counts, each has 1.
func addUp(ctx context.Context, cells []int32, counts []uint32) (sorted []int32, totals []uint32, err error) {
	groups, err := groupCells(ctx, cells)
	if err != nil {
		return nil, nil, err
	}
	totals = make([]uint32, len(groups.Starts)-1)
	if err := parallel.For(ctx, len(totals), blockSize, func(_, first, end int) {
		for voxel := first; voxel < end; voxel++ {
			rows := groups.Order[groups.Starts[voxel]:groups.Starts[voxel+1]]
			if counts == nil {
				totals[voxel] = uint32(len(rows))
				continue
			}
			for _, row := range rows {
				totals[voxel] += counts[row]
			}
		}
	}); err != nil {
		return nil, nil, err
	}
	sorted, err = groups.Cells(ctx, groups.Starts[:len(totals)])
	return sorted, totals, err
}
