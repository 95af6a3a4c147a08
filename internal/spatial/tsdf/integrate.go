package tsdf

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const (
	// BatchFrames is the most that are fused in one pass over the blocks: one for each bit of a visit.
	BatchFrames = 32
	batchBytes  = 64 << 20
)

// A visit is a block and the frames of a batch that update it, as bits.
type visit struct {
	Block        Block
	Slot, Frames uint32
	_            [3]uint32 // fills two rows of the kernel's plan
}

// Integrate fuses valid frames, in their order. The host picks each frame's blocks, from a sixteenth of its pixels, so
// they are the same on every device and are known to fit before anything changes. The device updates their samples.
func (v *Volume) Integrate(ctx context.Context, frames []Frame) error {
	for len(frames) > 0 {
		batch := frames[:v.batchLen(frames)]
		err := v.integrateBatch(ctx, batch)
		if refusal, ok := errors.AsType[*TooLarge](err); ok {
			forecast := NewForecast(v, refusal)
			return cmp.Or(forecast.Add(ctx, frames), error(forecast.Refusal()))
		} else if err != nil {
			return err
		}
		frames = frames[len(batch):]
	}
	return nil
}

func (v *Volume) integrateBatch(ctx context.Context, batch []Frame) error {
	v.Anchor(batch[0].Camera.Eye)
	views := make([]view, len(batch))
	for i := range batch {
		views[i] = newView(v.Layout, &batch[i])
	}
	// The images travel while the host looks for their blocks. Both take about as long.
	var images *gpu.Buffer
	var uploadErr error
	var upload sync.WaitGroup
	if v.Device.GPU != nil {
		upload.Go(func() { images, uploadErr = v.uploadImages(ctx, batch, views) })
	}
	defer func() {
		upload.Wait()
		images.Free()
	}()
	visits, err := v.plan(ctx, batch, upload.Wait)
	if upload.Wait(); uploadErr != nil || err != nil {
		return cmp.Or(uploadErr, err)
	}
	if camera := batch[0].Camera; v.FirstCamera == nil {
		v.FirstCamera = &geom.Pose{Rotation: camera.Rotation.Transpose(), Position: camera.Eye}
	}
	if v.Device.GPU == nil {
		return v.updateOnCPU(ctx, batch, views, visits)
	}
	return v.updateOnGPU(ctx, images, views, visits)
}

// batchLen returns how many of the first frames go together.
func (v *Volume) batchLen(frames []Frame) int {
	room := int64(batchBytes)
	if v.Device.GPU != nil {
		room = min(room, v.Device.GPU.Budget()/16)
	}
	for i := range frames {
		if room -= int64(len(frames[i].depthBytes()) + len(frames[i].Color)); room < 0 || i == BatchFrames {
			return max(i, 1)
		}
	}
	return len(frames)
}

// stripsPerFrame gives every core a share of a short batch.
func stripsPerFrame(batch []Frame) int {
	return min(12, parallel.Blocks(runtime.GOMAXPROCS(0), len(batch)))
}

// plan adds the blocks that a batch sees, and returns their visits. It calls settle before it looks at the device's room.
func (v *Volume) plan(ctx context.Context, batch []Frame, settle func()) ([]visit, error) {
	bands, err := v.bandsThatFit(ctx, batch, settle)
	if err != nil {
		return nil, err
	}
	type strip struct {
		slots   []uint32
		missing []Block
	}
	perFrame := stripsPerFrame(batch)
	strips := make([]strip, len(batch)*perFrame)
	if err := parallel.For(ctx, len(strips), 1, func(i, _, _ int) {
		b := &bands[i/perFrame]
		blocks := b.blocks(b.strip(i%perFrame, perFrame))
		s := strip{slots: make([]uint32, 0, len(blocks))}
		for _, block := range blocks {
			if slot := v.Find(block); slot >= 0 {
				s.slots = append(s.slots, uint32(slot))
			} else {
				s.missing = append(s.missing, block)
			}
		}
		strips[i] = s
	}); err != nil {
		return nil, err
	}

	missing := make([][]Block, len(batch))
	for i, s := range strips {
		missing[i/perFrame] = append(missing[i/perFrame], s.missing...)
	}
	settle()
	if err := v.addGroups(ctx, missing); err != nil {
		return nil, err
	}

	v.marks = append(v.marks, make([]uint32, v.Len()-len(v.marks))...)
	visits := make([]visit, 0, perFrame*len(strips[0].slots))
	for i, s := range strips {
		for _, block := range s.missing {
			s.slots = append(s.slots, uint32(v.Find(block)))
		}
		for _, slot := range s.slots {
			if v.marks[slot] == 0 {
				visits = append(visits, visit{Block: v.Blocks[slot], Slot: slot})
			}
			v.marks[slot] |= 1 << (i / perFrame)
		}
	}
	for i := range visits {
		visits[i].Frames, v.marks[visits[i].Slot] = v.marks[visits[i].Slot], 0
	}
	return visits, nil
}

// bandsThatFit refuses frames that have too many blocks even to list.
func (v *Volume) bandsThatFit(ctx context.Context, batch []Frame, settle func()) ([]band, error) {
	bands, perFrame := make([]band, len(batch)), stripsPerFrame(batch)
	for i := range batch {
		bands[i] = newBand(v.Layout, &batch[i])
	}
	extents, areas := make([]extent, len(batch)*perFrame), make([]float64, len(batch))
	parallel.Do(len(extents), func(i int) {
		b := &bands[i/perFrame]
		extents[i] = b.extent(b.strip(i%perFrame, perFrame))
	})
	for i, e := range extents {
		areas[i/perFrame] += e.area
	}
	area := slices.Max(areas)
	if !(area <= float64(v.capacity)) {
		settle()
		most, err := v.MostBlocks(ctx, int(min(area, MaxBlocks)))
		if err != nil {
			return nil, err
		}
		if !(area <= float64(most)) {
			return nil, &TooLarge{area, most, v.Layout}
		}
	}
	for _, e := range extents {
		if e.area > 0 && !(e.reach < MaxBlock) {
			return nil, v.tooWide(e.reach)
		}
	}
	return bands, nil
}
