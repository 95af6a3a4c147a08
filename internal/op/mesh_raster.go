package op

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// rasterOf returns nil unless the input is one raster.
func rasterOf(ctx context.Context, job *Job) (*geom.Raster, error) {
	lent, entries := job.Reader.Given, job.Entries
	if raster, ok := entries[0].Value.(*geom.Raster); ok {
		return raster, nil
	}
	if len(entries) > 1 || entries[0].Value != nil || !lent.MayBeArchive(entries[0].Name) {
		return nil, nil
	}
	raster, err := lent.ReadRaster(ctx, entries[0].Name)
	if errors.Is(err, format.ErrUnknownFormat) {
		return nil, nil
	}
	if err == nil && job.Reader.CRS != "" {
		raster.Georeference, _, err = crs.Assign(raster.Georeference, job.Reader.CRS)
	}
	return raster, err
}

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
