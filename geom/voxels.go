package geom

// Voxels lists the occupied cells of a grid, sorted by z, then y, then x.
// Cell (i,j,k) reaches from Origin + Size*(i,j,k), inclusive, to Origin + Size*(i+1,j+1,k+1), exclusive.
type Voxels struct {
	Origin Vec3
	Size   float64
	// Index holds i, j and k for each voxel. They may be negative.
	Index []int32
	// Colors holds mean red, green and blue from 0 to 1 for each voxel, or nothing if the points had no colour.
	Colors []float32
	// Counts holds the number of points in each voxel.
	Counts []uint32
}

// Len returns the number of voxels.
func (v *Voxels) Len() int { return len(v.Index) / 3 }

// Center returns the middle of voxel i.
func (v *Voxels) Center(i int) Vec3 {
	cell := Vec3{float64(v.Index[3*i]) + 0.5, float64(v.Index[3*i+1]) + 0.5, float64(v.Index[3*i+2]) + 0.5}
	return v.Origin.Add(cell.Scale(v.Size))
}
