package geom

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// BlockSide is the number of samples along each edge of a Volume's block.
const BlockSide = 8

// Volume is a sparse truncated signed distance volume, as a fusion.Volume gives it and a file holds it.
// Sample (i,j,k) of block b lies at Origin + Size*(BlockSide*b + (i,j,k)). Values go block by block, with i fastest.
type Volume struct {
	Origin Vec3
	Size   float64
	// Truncation is the largest distance either way.
	Truncation float64
	// Blocks are distinct, and in any order.
	Blocks [][3]int32
	// Distances are lengths, and positive on the side that was seen.
	Distances []float32
	// Weights are 0 for the samples that are unknown.
	Weights []float32
	// Colors holds red, green and blue from 0 to 1 for each sample. It is nil for a volume without colours.
	Colors []float32
	// FirstCamera is the pose of the first depth frame, or nil. Pictures take from it which way is up and where to stand.
	FirstCamera *Pose
	// Georeference is the coordinate system, or nil.
	Georeference *Georeference
}

// Len returns the number of samples, known or not.
func (v *Volume) Len() int { return len(v.Blocks) * BlockSide * BlockSide * BlockSide }

// HasColor reports whether each sample has a colour, by the rule of Cloud.HasColor.
func (v *Volume) HasColor() bool { return v.Colors != nil && len(v.Colors) == 3*v.Len() }

// Validate reports a volume whose slices do not fit together, or that has a value which no volume can have.
func (v *Volume) Validate() error {
	if v == nil {
		return errors.New("the volume is nil")
	}
	if !v.Origin.IsFinite() || !(min(v.Size, v.Truncation) > 0 && max(v.Size, v.Truncation) <= math.MaxFloat64) {
		return fmt.Errorf("the volume has origin %v, voxel size %g and truncation %g; all must be finite, and the last two above 0", v.Origin, v.Size, v.Truncation)
	}
	if len(v.Distances) != v.Len() || len(v.Weights) != v.Len() || (len(v.Colors) != 0 && !v.HasColor()) {
		return fmt.Errorf("the volume has %d distances, %d weights and %d values of colour, which is not what its %d blocks hold",
			len(v.Distances), len(v.Weights), len(v.Colors), len(v.Blocks))
	}
	if v.FirstCamera != nil {
		if err := v.FirstCamera.Validate(); err != nil {
			return fmt.Errorf("the volume's first camera: %w", err)
		}
	}
	const roundedWhite = 1.001
	for _, field := range []struct {
		what, rule string
		values     []float32
		low, high  float32
	}{
		{"distance", "finite, with a weight of 0 where it is unknown", v.Distances, -math.MaxFloat32, math.MaxFloat32},
		{"weight", "finite and not negative", v.Weights, 0, math.MaxFloat32},
		{"colour", "from 0 to 1", v.Colors, 1 - roundedWhite, roundedWhite},
	} {
		if at := slices.IndexFunc(field.values, func(x float32) bool { return !(x >= field.low && x <= field.high) }); at >= 0 {
			return fmt.Errorf("the volume has a %s of %g; each must be %s", field.what, field.values[at], field.rule)
		}
	}
	return nil
}
