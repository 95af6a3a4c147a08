package raycast

import "github.com/voxcast/voxcast/internal/trace"

// InvalidID is the geometry and primitive id of a ray that hit nothing.
const InvalidID uint32 = trace.InvalidID

// Fields is a set of the arrays of Hits.
type Fields uint

// Each field chooses the array of Hits with its name. Join them with |.
const (
	FieldT            = Fields(trace.FieldT)
	FieldGeometryIDs  = Fields(trace.FieldGeometryIDs)
	FieldPrimitiveIDs = Fields(trace.FieldPrimitiveIDs)
	FieldPrimitiveUVs = Fields(trace.FieldPrimitiveUVs)
	FieldNormals      = Fields(trace.FieldNormals)
	FieldVoxelIndex   = Fields(trace.FieldVoxelIndex)
	FieldColors       = Fields(trace.FieldColors)
)

// Hits holds the nearest hit of each ray, in the rays' order. Arrays that were not asked for are nil.
type Hits struct {
	// Shape is that of the rays without their last axis; for a camera, height and width.
	Shape []int
	// T is the hit's distance in units of the ray's direction, or +Inf for a miss.
	T []float32
	// GeometryIDs is the place of the geometry among the arguments of NewScene, or InvalidID.
	GeometryIDs []uint32
	// PrimitiveIDs is the triangle's row in its mesh, the voxel's row in what Grid.Read returns, or InvalidID.
	PrimitiveIDs []uint32
	// PrimitiveUVs holds two values for each ray: on a triangle a, b, c the hit is (1-u-v)a + ub + vc.
	// They are 0 for a voxel and for a miss.
	PrimitiveUVs []float32
	// Normals holds three values for each ray: unit (b-a)×(c-a) whichever side was hit, the outward normal of
	// the face by which the ray's line enters a voxel, or zeros for a miss.
	Normals []float32
	// VoxelIndex holds three values for each ray: the voxel's cell in its grid, or -1s for a triangle or a miss.
	VoxelIndex []int32
	// Colors holds three values for each ray: the voxel's colour or the blend of the triangle's vertex colours,
	// or zeros for a miss or a geometry without colour.
	Colors []float32
	// Sun and Sky are the shares of the sun's disc and of the sky that each hit sees, from 0 to 1; a miss sees all.
	// They are filled if CastOptions.Light is set.
	Sun, Sky []float32
}
