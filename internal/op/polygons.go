package op

import (
	"context"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// Polygons is the value of a Data option that is an area in x and y.
type Polygons []geom.Polygon

// Load reads a GeoJSON file.
func (p *Polygons) Load(_ context.Context, _ *input.Reader, path string) (err error) {
	*p, err = format.ReadPolygons(path)
	return err
}
