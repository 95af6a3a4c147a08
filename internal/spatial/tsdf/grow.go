package tsdf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// TooLarge is the memory.ErrTooLarge of a volume.
type TooLarge struct {
	// Blocks is how many were wanted, perhaps by an estimate, and Most how many there is room for.
	Blocks float64
	Most   int
	Layout Layout
}

// SizeThatFits returns a voxel size at which the same surface would take about half of the room.
func (e *TooLarge) SizeThatFits() float64 {
	return cells.SizeAbove(e.Layout.Size * math.Sqrt(2*max(e.Blocks/float64(max(e.Most, 1)), 1)))
}

func (e *TooLarge) Error() string {
	if cells.CheckSize(e.SizeThatFits()) != nil {
		return fmt.Sprintf("%v: the volume fits at no voxel size; check the poses and the scale of the depths", memory.ErrTooLarge)
	}
	mib := float64(e.Layout.BlockBytes()) / (1 << 20)
	return fmt.Sprintf("%v: with voxels of %g the volume needs about %.6g MiB, and has room to grow to %.0f MiB; use a size of %g or more, or leave out what is far away",
		memory.ErrTooLarge, e.Layout.Size, math.Ceil(e.Blocks*mib), math.Floor(float64(e.Most)*mib), e.SizeThatFits())
}

func (e *TooLarge) Unwrap() error { return memory.ErrTooLarge }

// Add returns the slots of some blocks, which may repeat. Those that the volume lacks are added in canonical order, so
// their slots do not depend on the order given, and with all values 0. After an error the volume is as it was.
// Add may run a job, so it must not be called from one.
func (v *Volume) Add(ctx context.Context, blocks []Block) (slots []uint32, err error) {
	if err := v.Check(); err != nil {
		return nil, err
	}
	if err := v.addGroups(ctx, [][]Block{blocks}); err != nil {
		return nil, err
	}
	slots = make([]uint32, len(blocks))
	for i, b := range blocks {
		slots[i] = uint32(v.Find(b))
	}
	return slots, nil
}

// addGroups adds the blocks that the volume lacks, as one call of Add for each group would, but all or none.
func (v *Volume) addGroups(ctx context.Context, groups [][]Block) error {
	var fresh Directory
	ends := make([]int, len(groups))
	for i, group := range groups {
		for _, b := range group {
			if !b.inRange() {
				return v.tooWide(math.Abs(float64(b[0])) + math.Abs(float64(b[1])) + math.Abs(float64(b[2])))
			}
			if v.Find(b) < 0 {
				fresh.Insert(b)
			}
		}
		ends[i] = fresh.Len()
	}
	if err := v.Reserve(ctx, v.Len()+fresh.Len()); err != nil {
		return err
	}
	start := 0
	for _, end := range ends {
		slices.SortFunc(fresh.Blocks[start:end], Block.Compare)
		start = end
	}
	for _, b := range fresh.Blocks {
		v.Insert(b)
	}
	return nil
}

// tooWide reports a place that lies so many blocks from the origin.
func (v *Volume) tooWide(blocks float64) error {
	return fmt.Errorf("%w: the volume would reach %.3g voxels from where it began, and can reach %d; check the poses, or use a size of at least %g",
		memory.ErrTooLarge, blocks*Side, MaxBlock*Side, cells.SizeAbove(v.Size*2*blocks/MaxBlock))
}

// Reserve makes room for so many blocks in all, or returns a *TooLarge.
func (v *Volume) Reserve(ctx context.Context, blocks int) error {
	if blocks <= v.capacity {
		return nil
	}
	most, err := v.MostBlocks(ctx, blocks)
	if err != nil {
		return err
	}
	if blocks > most {
		return &TooLarge{float64(blocks), most, v.Layout}
	}
	// Doubling keeps the copies few. The old memory and the new are held at once, so the last step comes early.
	capacity := max(blocks, 2*v.capacity)
	if capacity > most/2 && v.capacity > 0 {
		capacity = most
	}
	if err = v.resize(ctx, capacity); errors.Is(err, memory.ErrTooLarge) {
		return &TooLarge{float64(blocks), v.capacity, v.Layout}
	}
	return err
}

// MostBlocks returns how many blocks the volume could grow to now. It looks harder for room if they seem to be fewer than wanted.
func (v *Volume) MostBlocks(ctx context.Context, wanted int) (int, error) {
	each := int64(v.BlockBytes())
	var room int64
	if v.Device.GPU == nil {
		room = memory.Room(v.Device.HostMemory, int64(min(wanted, MaxBlocks))*each*3/2)
	} else {
		budget, kept, err := v.Device.GPU.Room(ctx)
		if err != nil {
			return 0, err
		}
		room = budget - kept
	}
	// A third is left for the frames and the mesh.
	return max(v.capacity, int(min(room/3*2/each, MaxBlocks))), nil
}

func (v *Volume) resize(ctx context.Context, capacity int) error {
	fields := v.fields()
	grown := make([]Field, len(fields))
	if v.Device.GPU == nil {
		for i, field := range fields {
			grown[i].Host = memory.Large[float32](capacity * field.perBlock)
			parallel.Copy(grown[i].Host, field.Host[:v.Len()*field.perBlock])
		}
	} else if err := v.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		for i, field := range fields {
			grown[i].Buffer = j.Zeros(4 * capacity * field.perBlock)
			if v.Len() > 0 {
				j.Copy(grown[i].Buffer, 0, field.Buffer, 4*v.Len()*field.perBlock)
			}
			j.Keep(grown[i].Buffer)
		}
		return nil
	}); err != nil {
		return err
	}
	for i, field := range fields {
		field.Buffer.Free()
		*field.Field = grown[i]
	}
	v.capacity = capacity
	return nil
}
