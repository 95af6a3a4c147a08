package transform

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// A new offset is a multiple of so many steps, so that tiles which are moved alike have their steps in common.
	offsetSteps = 1e6
	// firstRows are read to find out where a cloud lies.
	firstRows = 256
)

// movedReference returns c's georeference with a scale and an offset in which LAS can store the moved points.
func movedReference(ctx context.Context, c *outofcore.Cloud, a geom.Affine) (*geom.Georeference, error) {
	old := c.Schema.Georeference
	if old == nil || slices.Contains(old.Scale[:], 0) {
		return old, nil
	}
	moved := *old
	moved.Computed = true
	var place *geom.Vec3
	for axis, row := range a.Linear {
		steps := geom.Vec3{row[0] * old.Scale[0], row[1] * old.Scale[1], row[2] * old.Scale[2]}
		if along := slices.IndexFunc(row[:], isNotZero); !slices.ContainsFunc(row[along+1:], isNotZero) {
			// The steps move with the points, and so the stored integers stay as they are, but for their sign.
			moved.Scale[axis], moved.Offset[axis] = tidy(math.Abs(steps[along])), row.Dot(old.Offset)+a.Translation[axis]
			continue
		}
		if place == nil {
			first, err := firstPoint(ctx, c, old.Offset)
			if err != nil {
				return nil, err
			}
			place = &first
		}
		// Rounding to steps of the old size would add as much error as the points had.
		moved.Scale[axis] = math.Pow10(int(math.Floor(math.Log10(steps.Length() / 2))))
		unit := tidy(offsetSteps * moved.Scale[axis])
		moved.Offset[axis] = unit * math.Round((row.Dot(*place)+a.Translation[axis])/unit)
	}
	if !moved.Scale.IsFinite() || !moved.Offset.IsFinite() {
		moved.Scale, moved.Offset = geom.Vec3{}, geom.Vec3{}
	}
	return &moved, nil
}

func isNotZero(number float64) bool { return number != 0 }

// tidy takes the rounding error off a product of decimals, and leaves a number alone that is no short decimal.
func tidy(number float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 10, 64), 64) // It parses what it printed.
	if math.Abs(short-number) > 0x1p-50*number {
		return number
	}
	return short
}

// firstPoint does not go by the old offset, which is often zero and so too far away for finer steps.
func firstPoint(ctx context.Context, c *outofcore.Cloud, otherwise geom.Vec3) (geom.Vec3, error) {
	for block, err := range c.Blocks(ctx, firstRows) {
		if err != nil {
			return otherwise, err
		}
		points, err := block.View(ctx)
		if err != nil {
			return otherwise, err
		}
		for row := range points.Len() {
			if point := points.Point(row); point.IsFinite() {
				return point, nil
			}
		}
	}
	return otherwise, nil
}

// convertUnits has a cloud state the units that a scaling takes it to.
func convertUnits(schema *geom.Cloud, m geom.Mat3) {
	axes := m.Transpose()
	var dropped string
	if schema.Georeference, dropped = crs.Rescaled(schema.Georeference, axes[0].Length(), axes[2].Length()); dropped != "" {
		schema.Omitted = append(slices.Clone(schema.Omitted), dropped)
	}
}
