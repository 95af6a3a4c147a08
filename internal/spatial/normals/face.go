package normals

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// Sensor returns where a cloud's sensor stood among its points, or nil. A pose that may or may not have been applied
// is taken as applied, as PCL's normals take it.
func Sensor(schema *geom.Cloud) *geom.Vec3 {
	switch v := schema.Viewpoint; {
	case v != nil && v.Coordinates == geom.WorldCoordinates:
	case v != nil && v.Coordinates == geom.SensorCoordinates, schema.Frame == geom.CameraFrame:
		return &geom.Vec3{}
	case v == nil:
		return nil
	}
	position := schema.Viewpoint.Pose.Position
	return &position
}

// face turns the normals of a cloud towards a place.
func (p *Planes) face(ctx context.Context, c *device.Cloud, toward geom.Vec3) error {
	switch {
	case c.Device.GPU != nil:
		return c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
			j.Launch(forPoints(faceKernel, c), gpu.Groups(c.Len, gpu.Threads), struct {
				Toward geom.Vec3
				Count  uint32
			}{toward, uint32(c.Len)}, gpu.Arrays{"points": c.Columns[0].Buffer, "normals": p.Normals.Buffer})
			return nil
		})
	case c.Double() != nil:
		return faceCPU(ctx, c.Double().Host, p.Normals.Host, vecOf(toward))
	}
	return faceCPU(ctx, c.Single().Host, p.Normals.Host, vecOf(toward))
}

func faceCPU[T prim.Float](ctx context.Context, xyz []T, normals []float32, toward vec) error {
	return parallel.For(ctx, len(xyz)/3, 16*coreRows, func(_, start, end int) {
		for row := uint32(start); row < uint32(end); row++ {
			if normal := vecAt(normals, row); normal.dot(toward.minus(vecAt(xyz, row))) < 0 {
				setVec(normals, row, vec{}.minus(normal))
			}
		}
	})
}
