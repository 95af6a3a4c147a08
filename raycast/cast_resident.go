package raycast

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/tensor"
)

// ResidentHits is the arrays of Hits that Open3D has too, on the device. Those that were not asked for are nil.
type ResidentHits struct {
	T, PrimitiveUVs, Normals  *tensor.Array[float32]
	GeometryIDs, PrimitiveIDs *tensor.Array[uint32]
}

// Close frees the arrays.
func (h *ResidentHits) Close() error {
	if h == nil {
		return nil
	}
	return errors.Join(h.T.Close(), h.PrimitiveUVs.Close(), h.Normals.Close(), h.GeometryIDs.Close(), h.PrimitiveIDs.Close())
}

// CastResident is Cast with results that stay on the device. The default fields are the five of ResidentHits.
// Asking for another, or for Light, is engine.ErrUnsupported.
func (s *Scene) CastResident(ctx context.Context, rays Rays, options CastOptions) (*ResidentHits, error) {
	limits, err := s.prepare(rays, options.Window)
	if err = cmp.Or(err, options.Fields.check()); err != nil {
		return nil, err
	}
	if options.Fields&^residentFields != 0 || options.Light != nil {
		return nil, fmt.Errorf("%w: voxel indices, colours and light cannot stay on the device; use Cast", engine.ErrUnsupported)
	}
	options.Fields = cmp.Or(options.Fields, residentFields)
	host, found := new(Hits), gpu.Arrays{}
	if s.device.GPU == nil {
		host, err = s.Cast(ctx, rays, options)
	} else {
		found, err = s.castAndKeep(ctx, rays, limits)
	}
	if err != nil {
		return nil, err
	}
	return &ResidentHits{
		T:            asTensor(s.device, rays, options.Fields&FieldT, host.T, found["t_hit"]),
		GeometryIDs:  asTensor(s.device, rays, options.Fields&FieldGeometryIDs, host.GeometryIDs, found["geometry_ids"]),
		PrimitiveIDs: asTensor(s.device, rays, options.Fields&FieldPrimitiveIDs, host.PrimitiveIDs, found["primitive_ids"]),
		PrimitiveUVs: asTensor(s.device, rays, options.Fields&FieldPrimitiveUVs, host.PrimitiveUVs, found["uvs"], 2),
		Normals:      asTensor(s.device, rays, options.Fields&FieldNormals, host.Normals, found["normals"], 3),
	}, nil
}

// asTensor takes over a field's values, or frees them if the field is not wanted.
func asTensor[E tensor.Element](dev *device.Device, rays Rays, wanted Fields, host []E, buffer *gpu.Buffer, width ...int) *tensor.Array[E] {
	if wanted == 0 {
		buffer.Free()
		return nil
	}
	array := &device.Array[E]{Device: dev, Len: rays.count, Shape: append(rays.Shape(), width...), Host: host, Buffer: buffer}
	for _, length := range width {
		array.Len *= length
	}
	return opaque.Fill(new(tensor.Array[E]), array)
}
