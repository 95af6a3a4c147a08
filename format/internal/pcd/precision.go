package pcd

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// harmlessMetres is how far a point may move for the sake of the readers that know only float32.
	harmlessMetres = 1e-4
	// harmlessShare of the cloud's size is a second limit, since its unit may be unknown and large, as a degree is.
	// It also holds for x and y alone, whose unit need not be that of z.
	harmlessShare = 1e-4
	// negligibleSteps is the share of its source's scale by which a point may move without a word.
	negligibleSteps = 0.01
)

type precision struct {
	coordinates    record.Type
	lost, warnings []string
}

// metresIn takes a metre for a unit that is not known.
func metresIn(unit crs.Unit) float64 {
	const degreeMetres = 111e3
	if unit.IsAngle() {
		return degreeMetres
	}
	return cmp.Or(unit.Metres, 1)
}

// choosePrecision takes float32 wherever it does no harm.
func choosePrecision(in output.Input) (precision, error) {
	if record.ElementType(in.Schema.Points.Data) == record.Float32 {
		return precision{coordinates: record.Float32}, nil
	}
	moved, movedAcross, box, points := 0.0, 0.0, geom.EmptyBox(), 0
	if err := in.Values(func(piece *geom.Cloud) {
		own, _ := piece.Bounds()
		whole, across := record.Float32Error(piece)
		moved, movedAcross, box, points = max(moved, whole), max(movedAcross, across), box.Union(own), points+piece.Len()
	}); err != nil {
		return precision{}, err
	}
	var reference geom.Georeference
	if in.Schema.Georeference != nil {
		reference = *in.Schema.Georeference
	}
	size := box.Size()
	exceeds := func(moved, size float64) bool { return in.Complete && size > 0 && moved > harmlessShare*size }
	switch {
	case points == 0:
		return precision{coordinates: record.Float64}, nil
	case moved*metresIn(crs.UnitsOf(&reference).Horizontal) > harmlessMetres ||
		exceeds(moved, size.Length()) || exceeds(movedAcross, math.Hypot(size[0], size[1])):
		return precision{coordinates: record.Float64, warnings: []string{
			"has float64 coordinates, since float32 would move the points; open3d.io reads those as zeros and PCL's point types skip them, " +
				"so for these write .ply, or first move the cloud near zero with transform --translate",
		}}, nil
	case !in.Complete:
		return precision{}, record.ErrMisfit
	case moved > negligibleSteps*slices.Min(reference.Scale[:]):
		return precision{coordinates: record.Float32, lost: []string{output.LostDigits(moved)}}, nil
	}
	return precision{coordinates: record.Float32}, nil
}
