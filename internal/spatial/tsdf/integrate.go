package tsdf

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxcast/voxcast/geom"
)

const (
	// BatchFrames is the most that are fused in one pass over the blocks: one for each bit of a visit.
	BatchFrames = 32
	batchBytes  = 64 << 20
	// waitingBytes is the most that the copies of waiting frames take.
	waitingBytes = 16 << 20
)

// Integrate fuses valid frames, in their order. The host picks each frame's blocks, from a sixteenth of its pixels, so
// they are the same on every device and are known to fit before anything changes. The device updates their samples.
//
// A frame takes a GPU far less time than a round trip does, so a few small ones are copied and wait for more. See Flush.
func (v *Volume) Integrate(ctx context.Context, frames []Frame) error {
	for len(frames) > 0 {
		some := frames[:v.batchLen(frames)]
		err := v.integrateSome(ctx, some)
		if refusal, ok := errors.AsType[*TooLarge](err); ok {
			forecast := NewForecast(v, refusal)
			return cmp.Or(forecast.Add(ctx, frames), error(forecast.Refusal()))
		} else if err != nil {
			return err
		}
		frames = frames[len(some):]
	}
	return nil
}

func (v *Volume) integrateSome(ctx context.Context, frames []Frame) error {
	size, room := imageBytes(frames), v.roomFor(waitingBytes)
	waits := v.Device.GPU != nil && 2*size <= room
	if !waits || len(v.waiting.views)+len(frames) > BatchFrames || len(v.waiting.copies)+size > room {
		if err := v.Flush(ctx); err != nil {
			return err
		}
	}
	v.Anchor(frames[0].Camera.Eye)
	var copies []byte
	if waits {
		copies = v.waiting.spare(size, room)
	}
	strips, err := v.find(ctx, frames, copies)
	if err == nil {
		err = v.addMissing(ctx, strips)
	}
	if err != nil {
		return err
	}
	if camera := frames[0].Camera; v.FirstCamera == nil {
		v.FirstCamera = &geom.Pose{Rotation: camera.Rotation.Transpose(), Position: camera.Eye}
	}
	v.waiting.add(v, frames, strips)
	if waits {
		v.waiting.copies = v.waiting.copies[:len(v.waiting.copies)+size]
		return nil
	}
	defer v.waiting.empty()
	if v.Device.GPU == nil {
		views, visits := v.waiting.plan()
		return v.updateOnCPU(ctx, frames, views, visits)
	}
	return v.updateOnGPU(ctx, imagesOf(frames)...)
}

// Flush fuses the frames that wait. It comes before any use of the samples. After an error they still wait.
func (v *Volume) Flush(ctx context.Context) error {
	if len(v.waiting.views) == 0 {
		return nil
	}
	err := v.updateOnGPU(ctx, v.waiting.copies)
	if err == nil {
		v.waiting.empty()
	}
	return err
}

// batchLen returns how many of the first frames go together.
func (v *Volume) batchLen(frames []Frame) int {
	room := v.roomFor(batchBytes)
	for i := range frames {
		if room -= imageBytes(frames[i : i+1]); room < 0 || i == BatchFrames {
			return max(i, 1)
		}
	}
	return len(frames)
}

// roomFor returns so many bytes for images, or fewer on a small GPU.
func (v *Volume) roomFor(bytes int64) int {
	if v.Device.GPU != nil {
		bytes = min(bytes, v.Device.GPU.Budget()/16)
	}
	return int(bytes)
}
