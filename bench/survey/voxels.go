package main

import (
	"fmt"
	"slices"
	"sort"
	"sync/atomic"
)

const voxelSize = 0.5

// lattice is the origin of the cells. A key holds a cell's z, y and x, which take 16 bits each at most.
type lattice [3]float64

func (l lattice) cell(p point, axis int) uint64 {
	return uint64((p.position(axis) - l[axis]) / voxelSize)
}

func (l lattice) key(p point) uint64 { return l.cell(p, 2)<<32 | l.cell(p, 1)<<16 | l.cell(p, 0) }

// digest sums up voxels and their intensities, in any order.
type digest struct{ voxels, sum atomic.Uint64 }

func (d *digest) add(voxels []uint64) {
	var sum uint64
	for _, voxel := range voxels {
		sum += hash(voxel)
	}
	d.voxels.Add(uint64(len(voxels)))
	d.sum.Add(sum)
}

// checkVoxels requires one point in each occupied voxel, with its mean intensity, in the order of z, y, x.
// It makes the cloud again, strip by strip, so it needs little memory at any size.
func checkVoxels(c cloud, input, output string) error {
	return withBoth(input, output, func(in, out *lasFile) error {
		var l lattice
		for axis := range l {
			l[axis] = in.Bounds[axis].Low - voxelSize/2
		}
		var got, want digest
		if err := l.digestFile(out, &got); err != nil {
			return err
		}
		l.digestCloud(c, &want)
		if got.voxels.Load() != want.voxels.Load() {
			return fmt.Errorf("the output has %d points, but the cloud has %d voxels", got.voxels.Load(), want.voxels.Load())
		}
		if got.sum.Load() != want.sum.Load() {
			return fmt.Errorf("the output's %d points lie in other voxels than the cloud's, or have other intensities", out.points)
		}
		return nil
	})
}

func (l lattice) digestFile(f *lasFile, d *digest) error {
	return inBlocks(f.points, blockPoints, func(from, to int) error {
		points, err := f.read(from, min(f.points, to+1)) // with the next block's first, for the order
		if err != nil {
			return err
		}
		voxels := make([]uint64, len(points))
		for i, p := range points {
			if voxels[i] = l.key(p)<<16 | uint64(p.intensity); i > 0 && voxels[i]>>16 <= voxels[i-1]>>16 {
				return fmt.Errorf("the voxel of the output's point %d does not come after the one before it", from+i)
			}
		}
		d.add(voxels[:to-from])
		return nil
	})
}

func (l lattice) digestCloud(c cloud, d *digest) {
	firstOf := func(strip int) int {
		return sort.Search(c.points, func(i int) bool { return l.cell(c.point(i), 1) >= uint64(strip) })
	}
	_ = inBlocks(int(l.cell(c.point(c.points-1), 1))+1, 1, func(strip, next int) error { // it cannot fail
		from := firstOf(strip)
		points := make([]uint64, firstOf(next)-from)
		for i := range points {
			p := c.point(from + i)
			points[i] = l.key(p)<<16 | uint64(p.intensity)
		}
		slices.Sort(points)
		voxels := points[:0]
		var sum, count uint64
		for i, p := range points {
			if sum, count = sum+p&0xffff, count+1; i+1 == len(points) || points[i+1]>>16 != p>>16 {
				voxels, sum, count = append(voxels, p&^0xffff|sum/count), 0, 0
			}
		}
		d.add(voxels)
		return nil
	})
}
