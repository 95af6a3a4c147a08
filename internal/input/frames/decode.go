package frames

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// Frame is a depth image or a scan, with what has been paired with it.
type Frame struct {
	input.Entry
	Pose geom.Pose
	// Color is the path of a depth image's colours, if it has any.
	Color string
}

// Images are depth frames that have not been decoded.
type Images struct {
	Frames []Frame
	// Shared has the camera's intrinsics, the depth scale and the greatest depth.
	Shared fusion.Frame
	// InMemory has the images that are in no file. HasFloats says that the depths are floats, as only those can be.
	InMemory  format.InMemory
	HasFloats bool
}

// PixelBytes is about what a pixel takes while its frame is decoded, and the one before it is in use.
const PixelBytes = 20

// Decode gives use the frames in their order, a batch at a time, within about so many bytes. All cores decode the next
// batch meanwhile.
func (images Images) Decode(ctx context.Context, room int64, use func(batch []fusion.Frame) error) error {
	camera := images.Shared.Camera
	size := max(1, int(min(int64(max(tsdf.BatchFrames, 2*runtime.GOMAXPROCS(0))), room/int64(PixelBytes*camera.Width*camera.Height))))
	decodeFrom := func(first int) ([]fusion.Frame, error) {
		count := len(images.Frames)
		return images.decode(ctx, images.Frames[min(first, count):min(first+size, count)])
	}
	next, err := decodeFrom(0)
	for first := 0; err == nil && len(next) > 0; first += size {
		batch := next
		err = parallel.Both(func() error { return use(batch) }, func() (err error) {
			next, err = decodeFrom(first + size)
			return err
		})
	}
	return err
}

func (images Images) decode(ctx context.Context, frames []Frame) ([]fusion.Frame, error) {
	batch := make([]fusion.Frame, len(frames))
	for i, frame := range frames {
		batch[i] = images.Shared
		batch[i].Camera.Rotation, batch[i].Camera.Eye = frame.Pose.Rotation.Transpose(), frame.Pose.Position
	}
	// Colours take longest, so they go first and the cores end together.
	return batch, each(ctx, 2*len(frames), func(task int) (err error) {
		switch i := task % len(frames); {
		case task >= len(frames) && images.HasFloats:
			batch[i].FloatDepth, err = images.floats(ctx, frames[i].Name)
		case task >= len(frames):
			batch[i].Depth, err = readValues[uint16](ctx, images.InMemory.ReadImage, frames[i].Name)
		case frames[i].Color != "":
			batch[i].Color, err = readValues[uint8](ctx, images.InMemory.ReadColorImage, frames[i].Color)
		}
		return err
	})
}

func (images Images) floats(ctx context.Context, name string) ([]float32, error) {
	array, err := images.InMemory.ReadImage(ctx, name)
	if singles, ok := array.Data.([]float32); ok || err != nil {
		return singles, err
	}
	return record.Floats[float32](array.Data), nil
}

func readValues[T any](ctx context.Context, read func(context.Context, string) (geom.Array, error), path string) ([]T, error) {
	array, err := read(ctx, path)
	values, ok := array.Data.([]T)
	if err == nil && !ok {
		err = fmt.Errorf("%s has changed since its header was read; run again", path)
	}
	return values, err
}

// each works on all cores, and returns the error of the lowest index, so that the same fault is named every time.
func each(ctx context.Context, n int, body func(i int) error) error {
	faults := make([]error, n)
	err := parallel.Try(ctx, n, 1, func(i, _, _ int) error {
		faults[i] = body(i)
		return faults[i]
	})
	return cmp.Or(cmp.Or(faults...), err)
}
