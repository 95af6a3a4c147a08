package transform

import (
	"cmp"
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Restate gives a cloud the coordinate system and the units of a reference, which may be nil. How its points are stored
// stays its own.
func Restate(c *geom.Cloud, reference *geom.Georeference) {
	if c.Georeference == nil {
		c.Georeference = reference.System()
		return
	}
	own, system := *c.Georeference, cmp.Or(reference, new(geom.Georeference))
	own.WKT, own.GeoKeys, own.GeoDoubles, own.GeoASCII = system.WKT, system.GeoKeys, system.GeoDoubles, system.GeoASCII
	own.Unit, own.HeightUnit = system.Unit, system.HeightUnit
	c.Georeference = &own
}

// Restated is Restate for a cloud on a device.
func Restated(c *outofcore.Cloud, reference *geom.Georeference) *outofcore.Cloud {
	schema := *c.Schema
	Restate(&schema, reference)
	return c.Map(&schema, func(_ context.Context, block *device.Cloud, _ int) (*device.Cloud, error) {
		return block.With(&schema, nil), nil
	}).Counted(c.Len())
}
