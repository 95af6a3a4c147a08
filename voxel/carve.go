package voxel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// CarveOptions are the arguments of CarveSilhouette and CarveDepth.
type CarveOptions struct {
	// KeepOutside keeps the voxels that have a corner outside the image, or behind the camera.
	KeepOutside bool
	// DepthScale is a depth map's value at a depth of 1, such as 1000 for millimetres. The default is 1.
	DepthScale float64
	// CarveHoles takes a depth map's pixel without a depth for empty space, and blends it with its neighbours as 0.
	// That is Open3D's rule. It suits a rendered map, whose background is 0.
	CarveHoles bool
}

// CarveSilhouette returns a new grid of the voxels that have a corner where the mask is above 0.
//
// The mask has shape [height, width], of the camera's size, and any type. Values that are not finite count as 0.
// As in Open3D's carving, it is sampled bilinearly with pixel centres at whole numbers. A corner that lies within
// float32 rounding of a decision, measured from the camera, may fall either way on different devices.
func (g *Grid) CarveSilhouette(ctx context.Context, camera geom.Camera, mask geom.Array, options CarveOptions) (*Grid, error) {
	return g.carve(ctx, camera, mask, CarveOptions{KeepOutside: options.KeepOutside, CarveHoles: true})
}

// CarveDepth returns a new grid of the voxels that have a corner at or behind the surface that a depth map shows.
// Depth runs along the camera's axis, and is sampled like CarveSilhouette's mask.
//
// A pixel of +Inf, which is a ray's miss, shows empty space. Any other that is not above 0 is a hole, and so is 65535
// in a map of uint16. A hole says nothing, so a corner that falls on or beside one stays.
func (g *Grid) CarveDepth(ctx context.Context, camera geom.Camera, depth geom.Array, options CarveOptions) (*Grid, error) {
	options.DepthScale = cmp.Or(options.DepthScale, 1)
	if scale := options.DepthScale; !(scale >= 1e-18 && scale <= 1e18) {
		return nil, fmt.Errorf("the depth scale is %g; it must be a positive number, from 1e-18 to 1e18", scale)
	}
	return g.carve(ctx, camera, depth, options)
}

// carving is one view, as a grid's cells see it.
type carving struct {
	// Steps and base take a corner, counted from the anchor, to (u z, v z, z), where z is in voxels. The anchor is the
	// grid's corner that is nearest to the camera, so that float32 is as good at map coordinates as at zero.
	steps  geom.Mat3
	base   geom.Vec3
	anchor [3]int32

	width, height int
	pixels        []float32
	// depthUnit takes z to the pixels' units. It is 0 for a silhouette.
	depthUnit   float64
	keepOutside bool
	// marksHoles says that a pixel below 0 is a hole, and that one of 0 has no part in a blend with surfaces.
	marksHoles bool
}

// carve takes an image without a DepthScale for a silhouette.
func (g *Grid) carve(ctx context.Context, camera geom.Camera, image geom.Array, options CarveOptions) (*Grid, error) {
	voxels, err := g.inside()
	if err = cmp.Or(err, camera.Validate(), image.Validate()); err != nil {
		return nil, err
	}
	if shape := []int{camera.Height, camera.Width, 1}; !slices.Equal(image.Shape, shape[:2]) && !slices.Equal(image.Shape, shape) {
		return nil, fmt.Errorf("the image has shape %v, but a camera of %dx%d pixels needs %v; give one channel, and the camera that took it",
			image.Shape, camera.Width, camera.Height, shape[:2])
	}
	c := &carving{
		steps: camera.Intrinsic.Mul(camera.Rotation), width: camera.Width, height: camera.Height,
		pixels: record.Floats[float32](image.Data), depthUnit: voxels.Size * options.DepthScale, keepOutside: options.KeepOutside, marksHoles: !options.CarveHoles,
	}
	c.cleanPixels(record.ElementType(image.Data))
	eye := camera.Eye.Sub(voxels.Origin).Scale(1 / voxels.Size)
	for axis, first := range voxels.First {
		nearest := min(max(math.Round(eye[axis]), float64(first)), float64(first)+float64(voxels.Extent[axis]))
		c.anchor[axis], eye[axis] = int32(nearest), eye[axis]-nearest
	}
	if c.base = c.steps.Apply(eye.Scale(-1)); !(c.base.Length() < 1e30) {
		return nil, errors.New("the camera is too far from the grid to measure; check that they share one frame")
	}
	return wrapGrid(voxels.Select(ctx, grid.Test{CPU: c.onCPU(voxels), GPU: c.onGPU(voxels), Bytes: 4 * len(c.pixels)}))
}

// cleanPixels leaves only finite values, and marks the holes.
func (c *carving) cleanPixels(stored record.Type) {
	for i, value := range c.pixels {
		switch {
		case c.marksHoles && (!(value > 0) || stored == record.Uint16 && value == math.MaxUint16):
			c.pixels[i] = -1
		case !(math.Abs(float64(value)) <= math.MaxFloat32):
			c.pixels[i] = 0
		}
	}
}
