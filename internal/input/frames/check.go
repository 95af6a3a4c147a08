package frames

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// DepthHeader refuses an image that does not hold depths.
func DepthHeader(path string) (format.ImageHeader, error) {
	header, err := format.ReadImageHeader(path)
	switch {
	case err != nil || header.IsDepth:
		return header, err
	case header.IsGray:
		return header, fmt.Errorf("%s is an 8-bit picture, which cannot hold depths; give the camera's 16-bit grey PNGs", path)
	}
	return header, fmt.Errorf("%s is a colour picture, not a 16-bit depth image; give only the depth images as frames, and the colour ones with --color", path)
}

// CheckHeaders refuses images of the wrong kind or size. Camera says in words where the right size comes from.
func (images Images) CheckHeaders(ctx context.Context, camera string) error {
	width, height := images.Shared.Camera.Width, images.Shared.Camera.Height
	return each(ctx, len(images.Frames), func(i int) error {
		frame := images.Frames[i]
		depth, err := DepthHeader(frame.Name)
		switch {
		case err != nil:
			return err
		case depth.Width != width || depth.Height != height:
			return fmt.Errorf("%s is %dx%d, but %s is %dx%d; give --camera the intrinsics of the camera that took it, or leave the frame out",
				frame.Name, depth.Width, depth.Height, camera, width, height)
		case frame.Color == "":
			return nil
		}
		color, err := format.ReadImageHeader(frame.Color)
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

// CheckRange refuses frames of which none has a depth between one voxel and the farthest. It mostly decodes only the
// first few.
func (images Images) CheckRange(ctx context.Context, voxel, farthest float64) error {
	scale := images.Shared.DepthScale
	type span struct{ low, high uint16 }
	spans := make([]span, len(images.Frames))
	err := parallel.Try(ctx, len(spans), 1, func(i, _, _ int) error {
		depths, err := readValues[uint16](ctx, format.ReadImage, images.Frames[i].Name)
		s := span{low: Saturated}
		for _, stored := range depths {
			if stored == 0 || stored == Saturated {
				continue
			}
			if depth := float64(stored) / scale; depth >= voxel && depth <= farthest {
				return errFound
			}
			s = span{min(s.low, stored), max(s.high, stored)}
		}
		spans[i] = s
		return err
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
	low, high := float64(spans[first].low), float64(spans[first].high)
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
