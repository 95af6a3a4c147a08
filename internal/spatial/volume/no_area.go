package volume

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
)

// ErrNoArea matches each error that says why there was nothing to measure.
var ErrNoArea = errors.New("no area was measured")

type noAreaError struct{ error }

func (e noAreaError) Unwrap() []error { return []error{e.error, ErrNoArea} }

// explainNoArea returns the reason why nothing was measured.
func explainNoArea(ctx context.Context, surface *Surface, o Options) error {
	data := boxOf(surface.hull)
	switch {
	case surface.hull == nil || o.Base == nil && len(o.Polygons) == 0:
		return errors.New("the points lie on one line when seen from above, so they cover no area; check that z is their height")
	case o.Base != nil && o.Base.hull == nil:
		return errors.New("the base's points lie on one line when seen from above, so they cover no area; check that z is their height")
	case len(o.Polygons) == 0:
		return fmt.Errorf("the surveys do not overlap: the input lies %s, and the base %s; check that they are of one site, and in one coordinate system", words(data), words(boxOf(o.Base.hull)))
	case o.Base != nil:
		_, common, err := Measure(ctx, surface, Options{Base: o.Base})
		if err != nil {
			return err
		}
		data.Min = geom.Vec3{common.Origin[0], common.Origin[1] - float64(common.Rows())*common.CellSize}
		data.Max = geom.Vec3{common.Origin[0] + float64(common.Columns())*common.CellSize, common.Origin[1]}
	}
	asked := boxOf(o.Polygons...)
	switch {
	case polygons.NewCover(o.Polygons, [2]float64(asked.Min[:2]), 1).Area(math.Inf(-1), math.Inf(1)) == 0:
		return errors.New("the polygon has no area; give it three vertices that do not lie on one line")
	case mayBeInDegrees(asked) && !mayBeInDegrees(data):
		return fmt.Errorf("the polygon seems to be in degrees of longitude and latitude, but the data lies %s; save it in the cloud's coordinate system", words(data))
	}
	return fmt.Errorf("the polygon misses the data: it lies %s, and the data %s; draw it in the cloud's coordinate system, with x first", words(asked), words(data))
}

func mayBeInDegrees(box geom.Box) bool {
	return max(-box.Min[0], box.Max[0]) <= 180 && max(-box.Min[1], box.Max[1]) <= 90
}

func words(box geom.Box) string {
	return fmt.Sprintf("from %.9g,%.9g to %.9g,%.9g", box.Min[0], box.Min[1], box.Max[0], box.Max[1])
}

func boxOf(all ...geom.Polygon) geom.Box {
	box := geom.EmptyBox()
	for _, polygon := range all {
		for _, ring := range polygon {
			for _, vertex := range ring {
				box = box.Extend(geom.Vec3{vertex[0], vertex[1]})
			}
		}
	}
	return box
}
