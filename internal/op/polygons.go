package op

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
)

// Polygons is the value of a Data option that is an area in x and y.
type Polygons []geom.Polygon

// Load reads a GeoJSON file, and refuses a polygon that crosses itself.
func (p *Polygons) Load(ctx context.Context, reader *input.Reader, path string) (err error) {
	if *p, err = reader.Given.ReadPolygons(path); err != nil {
		return err
	}
	if err := polygons.CheckSimple(ctx, *p); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
