package op

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

func (o *meshOptions) checkRaster(job *Job) error {
	if o.Size != 0 || o.Level != nil || o.MinWeight != nil {
		return Usagef("%s is a raster, whose surface joins its cells; leave out --size, --level and --min-weight", job.Entries[0].Name)
	}
	return nil
}

// SurfaceOf is what mesh makes of a raster.
func SurfaceOf(ctx context.Context, dev *engine.Device, raster *geom.Raster) (*geom.Mesh, error) {
	need := memory.Need{Count: raster.Rows() * raster.Columns(), Each: rasterize.SurfaceBytes, What: "cells", Remedy: memory.Say("make a raster of larger cells")}
	if err := need.Check(opaque.Unwrap(dev).HostMemory); err != nil {
		return nil, err
	}
	mesh, err := rasterize.Surface(ctx, raster, 1)
	if err == nil && mesh.Len() == 0 {
		err = errors.New("no three cells with values touch, so there is no surface; make a raster of larger cells, or add --fill")
	}
	return mesh, err
}
