package web

import (
	"context"
	"errors"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// rasterValue is the attribute that has a raster's values in its picture.
const rasterValue = "value"

// mostDrawnCells gives a surface few enough triangles to be sent as a mesh.
const mostDrawnCells = 900_000

// pictureOf gives a raster's surface. Values that are no heights within the box of its input, such as counts, stand on
// the floor of that box, and are flattened until they fit.
func pictureOf(ctx context.Context, raster *geom.Raster, within geom.Box) (data fetched, err error) {
	step := int(math.Ceil(math.Sqrt(float64(raster.Rows()*raster.Columns()) / mostDrawnCells)))
	if data.Mesh, err = rasterize.Surface(ctx, raster, step); err != nil {
		return data, err
	} else if data.Mesh.Len() == 0 {
		return data, errors.New("no three cells with values touch, so the raster has no surface to show; choose a larger size, or fill")
	}
	if data.units = unitsOf(ctx, data.Mesh); step > 1 {
		data.notes = append(data.notes, "the picture has only some of the raster's cells; saving and operations use all")
	}
	xyz, box := data.Mesh.Vertices.Points.Data.([]float64), data.Mesh.Bounds()
	values := make([]float64, len(xyz)/3)
	slack := within.Size()[2]/100 + 1e-6*math.Abs(within.Max[2]) // Values may be float32.
	areHeights := box.Min[2] >= within.Min[2]-slack && box.Max[2] <= within.Max[2]+slack
	scale := min(1, within.Size()[2]/max(box.Size()[2], math.SmallestNonzeroFloat32))
	for i := range values {
		if values[i] = xyz[3*i+2]; !areHeights {
			xyz[3*i+2] = within.Min[2] + scale*(values[i]-box.Min[2])
		}
	}
	if !areHeights {
		data.notes = append(data.notes, "the raster's values are no elevations, so its relief is drawn from the foot of its input; read them by colour or with Pick")
	}
	data.Mesh.Vertices.Attributes = []geom.NamedArray{{Name: rasterValue, Array: geom.NewArray(values, len(values))}}
	return data, nil
}

// unitsOf takes a mesh or a grid.
func unitsOf(ctx context.Context, value any) crs.Units {
	item, err := new(input.Reader).Open(ctx, input.Entry{Value: value}, input.Want{Kinds: input.Mesh | input.Grid})
	if err != nil {
		return crs.Units{}
	}
	return item.Units(ctx)
}
