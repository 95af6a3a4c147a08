package cloud

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/geom"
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

// VisibilitySummary tells how Visibility went about its work.
type VisibilitySummary struct {
	// Size is the edge of the voxels that were used.
	Size float64
	// Eyes are in the order of the options.
	Eyes []Eye

	view *visibility.View
}

// Eye has the signs that an eye's coordinates may be a mistake.
type Eye struct {
	// Depth is how far it lies below the lowest of the points around it, or 0 if it does not.
	Depth float64
	// IsAway says that it lies over 20 times the cloud's width away from it.
	IsAway bool
}

// Visibility returns the points with the uint16 attribute visible, which says from how many of the eyes each is seen.
// The obstacles are the surfaces that the cloud's own points lie on, without those that are withheld or are noise
// (classes 7 and 18). A surface does not hide itself.
//
// It reads c at once to find those surfaces, and fails with engine.ErrTooLarge if their voxels do not fit the device.
// Each use of the result then casts its rays anew, a block at a time; Load keeps it. The coordinates must be lengths,
// and not degrees. Heights may have another unit than x and y if the cloud states both.
func Visibility(ctx context.Context, c *Cloud, options VisibilityOptions) (*Cloud, VisibilitySummary, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, VisibilitySummary{}, err
	}
	view, err := visibility.New(ctx, inside, visibility.Options(options))
	if err != nil {
		return nil, VisibilitySummary{}, err
	}
	summary := VisibilitySummary{Size: view.Size, view: view}
	for _, eye := range view.Eyes {
		summary.Eyes = append(summary.Eyes, Eye(eye))
	}
	return wrap(view.Points), summary, nil
}

// Count returns how many points at least one eye sees, and how many each eye does. The cloud that Visibility returned
// must still be open. Count makes a pass over it, unless it has been used once already.
func (s VisibilitySummary) Count(ctx context.Context) (byAny int, byEach []int, err error) {
	if s.view == nil {
		return 0, nil, errors.New("the summary was not made by Visibility")
	}
	if err := s.view.Points.Check(); err != nil {
		return 0, nil, err
	}
	totals, err := s.view.Totals(ctx)
	if err != nil {
		return 0, nil, err
	}
	return totals[0], totals[1:], nil
}
