package raycast

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/compute/device"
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
	hits, err := s.inner().CastResident(ctx, rays.inner(), options.inner())
	if err != nil {
		return nil, publicError(err)
	}
	return &ResidentHits{
		T: asTensor(hits.T), PrimitiveUVs: asTensor(hits.PrimitiveUVs), Normals: asTensor(hits.Normals),
		GeometryIDs: asTensor(hits.GeometryIDs), PrimitiveIDs: asTensor(hits.PrimitiveIDs),
	}, nil
}

func asTensor[E tensor.Element](array *device.Array[E]) *tensor.Array[E] {
	if array == nil {
		return nil
	}
	return opaque.Fill(new(tensor.Array[E]), array)
}
