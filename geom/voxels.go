package geom

import (
	"errors"
	"fmt"
)

// Voxels lists the occupied cells of a grid. A voxel.Grid gives them sorted by z, then y, then x; a file, in its own order.
// Cell (i,j,k) reaches from Origin + Size*(i,j,k), inclusive, to Origin + Size*(i+1,j+1,k+1), exclusive.
type Voxels struct {
	Origin Vec3
	Size   float64
	// Index holds i, j and k for each voxel. They may be negative.
	Index []int32
	// Colors holds red, green and blue from 0 to 1 for each voxel, or nothing if the points had no colour.
	Colors []float32
	// Counts holds the number of points in each voxel, or nothing if that is not known.
	Counts []uint32
	// Georeference is the coordinate system, or nil.
	Georeference *Georeference
}

// Len returns the number of voxels.
func (v *Voxels) Len() int { return len(v.Index) / 3 }

// HasColor reports whether each voxel has a colour, by the rule of Cloud.HasColor.
func (v *Voxels) HasColor() bool { return v.Colors != nil && len(v.Colors) == 3*v.Len() }

// Center returns the middle of voxel i.
func (v *Voxels) Center(i int) Vec3 {
	cell := Vec3{float64(v.Index[3*i]) + 0.5, float64(v.Index[3*i+1]) + 0.5, float64(v.Index[3*i+2]) + 0.5}
	return v.Origin.Add(cell.Scale(v.Size))
}

// Centers returns the middle of each voxel, with its colour.
func (v *Voxels) Centers() *Cloud {
	points := make([]float64, 0, len(v.Index))
	for i := range v.Len() {
		center := v.Center(i)
		points = append(points, center[:]...)
	}
	cloud := NewCloud(points)
	cloud.Colors, cloud.Georeference = v.Colors, v.Georeference
	return cloud
}

// Validate reports voxels whose slices do not fit together.
func (v *Voxels) Validate() error {
	if v == nil {
		return errors.New("the voxels are nil")
	}
	indices, colors, counts := len(v.Index), len(v.Colors), len(v.Counts)
	if indices%3 != 0 || (colors != 0 && colors != indices) || (counts != 0 && counts != indices/3) {
		return fmt.Errorf("the voxels' %d indices, %d colour values and %d counts do not fit together", indices, colors, counts)
	}
	return nil
}
