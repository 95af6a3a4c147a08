package trace

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// ResidentHits is the arrays of Hits that Open3D has too, on the device. Those that were not asked for are nil.
type ResidentHits struct {
	T, PrimitiveUVs, Normals  *device.Array[float32]
	GeometryIDs, PrimitiveIDs *device.Array[uint32]
}

// CastResident is Cast with results that stay on the device.
func (s *Scene) CastResident(ctx context.Context, rays Rays, options CastOptions) (*ResidentHits, error) {
	limits, err := s.prepare(rays, options.Window)
	if err = cmp.Or(err, options.Fields.check()); err != nil {
		return nil, err
	}
	if options.Fields&^residentFields != 0 || options.Light != nil {
		return nil, fmt.Errorf("%w: voxel indices, colours and light cannot stay on the device; use Cast", gpu.ErrUnsupported)
	}
	options.Fields = cmp.Or(options.Fields, residentFields)
	host, found := new(Hits), gpu.Arrays{}
	if s.device.GPU == nil {
		host, err = s.Cast(ctx, nil, rays, options)
	} else {
		found, err = s.castOnGPU(ctx, rays, limits)
	}
	if err != nil {
		return nil, err
	}
	return &ResidentHits{
		T:            asArray(s.device, rays, options.Fields&FieldT, host.T, found["t_hit"]),
		GeometryIDs:  asArray(s.device, rays, options.Fields&FieldGeometryIDs, host.GeometryIDs, found["geometry_ids"]),
		PrimitiveIDs: asArray(s.device, rays, options.Fields&FieldPrimitiveIDs, host.PrimitiveIDs, found["primitive_ids"]),
		PrimitiveUVs: asArray(s.device, rays, options.Fields&FieldPrimitiveUVs, host.PrimitiveUVs, found["uvs"], 2),
		Normals:      asArray(s.device, rays, options.Fields&FieldNormals, host.Normals, found["normals"], 3),
	}, nil
}

func (s *Scene) castOnGPU(ctx context.Context, rays Rays, limits window) (gpu.Arrays, error) {
	rays, skipped, err := s.nearer(ctx, rays, limits)
	if err != nil {
		return nil, err
	}
	found, err := s.castAndKeep(ctx, rays, limits)
	if err != nil || skipped == nil {
		return found, err
	}
	if err = s.device.GPU.Run(ctx, func(j *gpu.Job) error {
		t := make([]float32, rays.count)
		err := gpu.Download(j, t, found["t_hit"])
		addSkipped(t, skipped, nil)
		j.WriteBytes(found["t_hit"], 0, device.Reinterpret[byte](t))
		return err
	}); err != nil {
		for _, buffer := range found {
			buffer.Free()
		}
	}
	return found, err
}

// asArray takes over a field's values, or frees them if the field is not wanted.
func asArray[E device.Value](dev *device.Device, rays Rays, wanted Fields, host []E, buffer *gpu.Buffer, width ...int) *device.Array[E] {
	if wanted == 0 {
		buffer.Free()
		return nil
	}
	array := &device.Array[E]{Device: dev, Len: rays.count, Shape: append(rays.Shape(), width...), Host: host, Buffer: buffer}
	for _, length := range width {
		array.Len *= length
	}
	return array
}
