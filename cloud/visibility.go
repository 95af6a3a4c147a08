package cloud

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/trace/visibility"
)

// VisibilityOptions say from where a cloud is seen. docs/reference/terrain.md has the method and its limits.
type VisibilityOptions struct {
	// Eyes are in the cloud's coordinates. There may be 65,535.
	Eyes []geom.Vec3
	// Size is the edge of the voxels, each of which keeps one point of the obstacles. A surface stops rays if its points
	// are no further apart than this. With 0 it is chosen from their spacing.
	Size float64
}

// Viewshed is a cloud with the uint16 attribute "visible": from how many of the eyes each point is seen.
type Viewshed struct {
	*Cloud
	// Size is that of the voxels.
	Size float64
	// Eyes are in the order of the options.
	Eyes []Eye

	view *visibility.View
}

// Eye tells of what may be a mistake in an eye's coordinates.
type Eye struct {
	// Depth is how far it lies below the lowest of the points around it, or 0 if it does not.
	Depth float64
	// IsAway says that it lies over 20 times the cloud's width away from it.
	IsAway bool
}

// Visibility finds the points that each eye sees. The obstacles are the surfaces that the cloud's own points lie on,
// without those that are withheld or are noise (classes 7 and 18). A surface does not hide itself.
//
// It reads c at once to find those surfaces, and fails with engine.ErrTooLarge if their voxels do not fit the device.
// Each use of the result then casts its rays anew, a block at a time; Load keeps it. The coordinates must be lengths,
// and not degrees. Heights may have another unit than x and y if the cloud states both.
func Visibility(ctx context.Context, c *Cloud, options VisibilityOptions) (*Viewshed, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, err
	}
	view, err := visibility.New(ctx, inside, visibility.Options(options))
	if err != nil {
		return nil, err
	}
	v := &Viewshed{Cloud: &Cloud{handle: opaque.Wrap(view.Points)}, Size: view.Size, view: view}
	for _, eye := range view.Eyes {
		v.Eyes = append(v.Eyes, Eye(eye))
	}
	return v, nil
}

// Seen returns how many points at least one eye sees, and how many each eye does. It makes a pass over the points,
// unless they have been used once already.
func (v *Viewshed) Seen(ctx context.Context) (byAny int, byEach []int, err error) {
	if _, err := v.usable(); err != nil {
		return 0, nil, err
	}
	totals, err := v.view.Totals(ctx)
	if err != nil {
		return 0, nil, err
	}
	return totals[0], totals[1:], nil
}
