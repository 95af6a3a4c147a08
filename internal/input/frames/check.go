package frames

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// DepthHeader refuses an image that does not hold depths.
func DepthHeader(lent format.InMemory, path string) (format.ImageHeader, error) {
	header, err := lent.ReadImageHeader(path)
	switch {
	case err != nil || header.IsDepth:
		return header, err
	case header.IsGray:
		return header, fmt.Errorf("%s is an 8-bit picture, which cannot hold depths; give the camera's 16-bit grey PNGs", path)
	}
	return header, fmt.Errorf("%s is a colour picture, not a 16-bit depth image; give only the depth images as frames, and the colour ones with --color", path)
}

// HasFloats reports whether a depth image is an array of floats.
func HasFloats(lent format.InMemory, path string) bool {
	return len(lent[path]) == 1 && record.ElementType(lent[path][0].Data).Kind() == 'f'
}

// CheckHeaders refuses images of the wrong kind or size. Camera says in words where the right size comes from.
func (images Images) CheckHeaders(ctx context.Context, camera string) error {
	width, height := images.Shared.Camera.Width, images.Shared.Camera.Height
	return each(ctx, len(images.Frames), func(i int) error {
		frame := images.Frames[i]
		depth, err := DepthHeader(images.InMemory, frame.Name)
		switch {
		case err != nil:
			return err
		case depth.Width != width || depth.Height != height:
			return fmt.Errorf("%s is %dx%d, but %s is %dx%d; give --camera the intrinsics of the camera that took it, or leave the frame out",
				frame.Name, depth.Width, depth.Height, camera, width, height)
		case HasFloats(images.InMemory, frame.Name) != images.HasFloats:
			return fmt.Errorf("of %s and %s, only one has floats; give all depths in one type", images.Frames[0].Name, frame.Name)
		case frame.Color == "":
			return nil
		case images.InMemory[frame.Color] != nil:
			if _, err := images.InMemory.ReadColorImage(ctx, frame.Color); err != nil {
				return err
			}
		}
		color, err := images.InMemory.ReadImageHeader(frame.Color)
		if err == nil && (color.Width != width || color.Height != height) {
			err = fmt.Errorf("%s is %dx%d, but its depth image %s is %dx%d; give colour images that are registered to the depths, or leave out --color",
				frame.Color, color.Width, color.Height, frame.Name, width, height)
		}
		return err
	})
}

// Saturated is the stored depth that cameras write for what is too far, and says nothing.
const Saturated = math.MaxUint16

// errFound ends a search.
var errFound = errors.New("found")

type span struct{ low, high float64 }

// search returns errFound at a depth that is wanted, and else leaves the span of those that say anything.
func search[T uint16 | float32](s *span, depths []T, saturated T, isWanted func(stored float64) bool) error {
	s.low = math.Inf(1)
	for _, stored := range depths {
		if stored > 0 && stored < saturated {
			if isWanted(float64(stored)) {
				return errFound
			}
			*s = span{min(s.low, float64(stored)), max(s.high, float64(stored))}
		}
	}
	return nil
}

// CheckRange refuses frames of which none has a depth between one voxel and the farthest. It mostly decodes only the
// first few.
func (images Images) CheckRange(ctx context.Context, voxel, farthest float64) error {
	scale := images.Shared.DepthScale
	spans := make([]span, len(images.Frames))
	err := parallel.Try(ctx, len(spans), 1, func(i, _, _ int) error {
		isInRange := func(stored float64) bool { return stored/scale >= voxel && stored/scale <= farthest }
		if images.HasFloats {
			depths, err := images.floats(ctx, images.Frames[i].Name)
			return cmp.Or(err, search(&spans[i], depths, float32(math.Inf(1)), isInRange))
		}
		depths, err := readValues[uint16](ctx, images.InMemory.ReadImage, images.Frames[i].Name)
		return cmp.Or(err, search(&spans[i], depths, Saturated, isInRange))
	})
	if errors.Is(err, errFound) {
		return nil
	} else if err != nil {
		return err
	}
	first := slices.IndexFunc(spans, func(s span) bool { return s.high > 0 })
	if first < 0 {
		return fmt.Errorf("%s has no depth in any pixel, and nor has any other frame; check how the images were exported", images.Frames[0].Name)
	}
	low, high := spans[first].low, spans[first].high
	fault, remedy := fmt.Sprintf("beyond --depth-max %g", farthest), fmt.Sprintf("--depth-max %.4g", 1.01*high/scale)
	if low/scale < voxel {
		fault, remedy = fmt.Sprintf("nearer than one voxel of %g", voxel), "a smaller --size"
	}
	for _, usual := range []float64{1000, 5000} {
		if usual != scale && high/usual >= voxel && low/usual <= farthest {
			remedy = fmt.Sprintf("--depth-scale %g if that many make one unit of the poses, or else %s", usual, remedy)
			break
		}
	}
	return fmt.Errorf("no frame has a depth in range: at --depth-scale %g, those of %s go from %.4g to %.4g, which is %s; use %s",
		scale, images.Frames[first].Name, low/scale, high/scale, fault, remedy)
}
