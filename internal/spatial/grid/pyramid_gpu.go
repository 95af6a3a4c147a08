package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func (p *Pyramid) buildGPU(ctx context.Context, grid *Grid, depth int) error {
	dev, voxels := grid.Cells.Device, grid.Counts.Len
	return dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("pyramid")
		keys, rows := grid.boxed().sort(j, byMorton, 3*depth)
		p.rows, p.levels[0] = device.Keep[uint32](j, dev, rows, voxels), keepLevel(j, dev, keys)
		for level := range p.Top() {
			parents, starts, err := parentsOf(j, "pyramid", keys, 3)
			if err != nil {
				return err
			}
			keys, p.levels[level+1] = parents, keepLevel(j, dev, parents)
			p.levels[level+1].children = device.Keep[uint32](j, dev, starts, parents.Len+1)
		}
		return nil
	})
}

func keepLevel(j *gpu.Job, dev *device.Device, keys prim.Keys) pyramidLevel {
	level := pyramidLevel{low: device.Keep[uint32](j, dev, keys.Low, keys.Len), len: keys.Len}
	if keys.Wide() {
		level.high = device.Keep[uint32](j, dev, keys.High, keys.Len)
	}
	return level
}

func (p *Pyramid) spreadGPU(ctx context.Context, below *device.Array[uint32], merge Merge) (above Levels, err error) {
	dev := below.Device
	err = dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("pyramid")
		for _, level := range p.levels[1:] {
			merged := j.Alloc(4 * level.len)
			j.Launch(pyramidMergeKernel, gpu.Groups(level.len, gpu.Threads), []uint32{uint32(level.len), uint32(merge)},
				gpu.Arrays{"starts": level.children.Buffer, "words": below.Buffer, "merged": merged})
			below = device.Keep[uint32](j, dev, merged, level.len)
			above = append(above, below)
		}
		return nil
	})
	return above, err
}

func (p *Pyramid) tileGPU(ctx context.Context, words *device.Array[uint32], level int, prefix uint64) (rows tileRows, err error) {
	const slots = len(octantStarts{})
	err = words.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("tile")
		found := j.Zeros(4 * 2 * slots)
		find := func(level pyramidLevel, octantBits, firstSlot int) {
			arrays := gpu.Arrays{"low": level.low.Buffer, "found": found}
			if level.high != nil {
				arrays["high"] = level.high.Buffer
			}
			j.Launch(pyramidFindKernel.With("WIDE", level.high != nil), 1,
				[]uint32{uint32(prefix), uint32(prefix >> 32), uint32(octantBits), uint32(level.len), uint32(firstSlot), 0}, arrays)
		}
		find(p.levels[level], 3*(tileBits-1), 0)
		if level > 0 {
			find(p.levels[level-1], 3*tileBits, slots)
		}
		starts, err := j.ReadWords(found, 0, 2*slots)
		if err != nil {
			return err
		}
		first, count := int(starts[0]), int(starts[slots-1]-starts[0])
		rows.below = octantStarts(starts[slots:])
		if rows.keys, err = j.ReadWords(p.levels[level].low.Buffer, first, count); err != nil {
			return err
		}
		rows.words, err = j.ReadWords(words.Buffer, first, count)
		return err
	})
	return rows, err
}
