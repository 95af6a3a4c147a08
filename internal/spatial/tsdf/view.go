package tsdf

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// A view takes samples into a frame's image. Its lengths are voxels from the camera's own block, so float32 is as
// precise at map coordinates as at zero. It is laid out as wgsl/tsdf/integrate.wgsl reads it.
type view struct {
	// Each row times (x,y,z,1) gives, in turn, the pixel's column times the depth, its row times the depth, and the depth.
	Rows       [3][4]float32
	EyeBlock   Block
	FloatDepth uint32
	// DepthStart and ColorStart count words in a GPU's packet.
	Width, Height, DepthStart, ColorStart uint32
	// VoxelsPerStored is the depth of a stored 1, and Farthest the greatest stored depth that says something.
	VoxelsPerStored, Farthest float32
	_                         [2]uint32
}

func newView(l Layout, f *Frame) view {
	c := f.Camera
	w := view{Width: uint32(c.Width), Height: uint32(c.Height), VoxelsPerStored: float32(1 / (f.DepthScale * l.Size)), Farthest: f.farthest()}
	if len(f.FloatDepth) > 0 {
		w.FloatDepth = 1
	}
	var eye geom.Vec3
	for axis := range eye {
		voxels := (c.Eye[axis] - l.Origin[axis]) / l.Size
		block := math.Floor(voxels / Side)
		w.EyeBlock[axis], eye[axis] = int32(block), voxels-Side*block
	}
	for i, row := range c.Intrinsic.Mul(c.Rotation) {
		w.Rows[i] = [4]float32{float32(row[0]), float32(row[1]), float32(row[2]), float32(-row.Dot(eye))}
	}
	return w
}
