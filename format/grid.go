package format

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// IsGrid reports whether the file is a saved voxel grid. Read as a cloud, it gives its voxels' centres.
func (f *File) IsGrid() bool { return f.table.Grid != nil }

// Voxels reads a saved grid, in the file's order. Counts that are all 0 are left out, since that is how their
// absence is stored. So are colours that are all black, unless the file says that it has colours.
func (f *File) Voxels(ctx context.Context) (*geom.Voxels, error) {
	if !f.IsGrid() {
		return nil, inFile(f.name, errors.New("this is a cloud or a mesh, not a saved voxel grid; make one with `voxcast grid`"))
	}
	const voxelBytes = 32
	if err := (memory.Need{Count: f.Len(), Each: voxelBytes, What: "voxels", Remedy: memory.Say("make the grid with a larger size")}).Check(0); err != nil {
		return nil, inFile(f.name, err)
	}
	voxels := &geom.Voxels{Origin: f.table.Grid.Origin, Size: f.table.Grid.Size, Index: make([]int32, 0, 3*f.Len()), Georeference: f.table.Georeference}
	if f.HasColor() {
		voxels.Colors = make([]float32, 0, 3*f.Len())
	}
	for piece, err := range f.storedPieces(ctx) {
		if err == nil {
			voxels.Index, err = appendWhole(voxels.Index, piece.Points, "index", math.MinInt32, math.MaxInt32)
		}
		if err == nil && f.table.Grid.HasCounts {
			voxels.Counts, err = appendWhole(voxels.Counts, piece.Attributes[0].Array, "count", 0, math.MaxUint32)
		}
		if err != nil {
			return nil, inFile(f.name, err)
		}
		voxels.Colors = append(voxels.Colors, piece.Colors...)
	}
	voxels.Counts = unlessZeros(voxels.Counts)
	if !f.table.Grid.KeepsBlack {
		voxels.Colors = unlessZeros(voxels.Colors)
	}
	return voxels, nil
}

// gridLosses leaves out the counts, which no input had.
func gridLosses(path string, voxels *geom.Voxels) []string {
	lost, extension := []string{}, strings.ToLower(filepath.Ext(path))
	if extension == ".binvox" && voxels.HasColor() {
		lost = append(lost, "the colours")
	}
	if (extension == ".binvox" || extension == ".ply") && voxels.Georeference.System() != nil {
		lost = append(lost, "the coordinate system")
	}
	return lost
}

func unlessZeros[T uint32 | float32](values []T) []T {
	if slices.ContainsFunc(values, func(value T) bool { return value != 0 }) {
		return values
	}
	return nil
}

func appendWhole[T int32 | uint32](to []T, array geom.Array, what string, low, high float64) ([]T, error) {
	for _, value := range table.Floats(array.Data) {
		if value != math.Floor(value) || value < low || value > high {
			return nil, fmt.Errorf("a voxel's %s is %g; it must be a whole number from %.0f to %.0f", what, value, low, high)
		}
		to = append(to, T(value))
	}
	return to, nil
}

// centersOf turns a piece of indices into one of points.
func centersOf(piece *geom.Cloud, grid *table.Grid) *geom.Cloud {
	centers := table.Floats(piece.Points.Data)
	for i, index := range centers {
		centers[i] = grid.Origin[i%3] + float64((index+0.5)*grid.Size)
	}
	piece.Points.Data = centers
	for i, sum := range piece.Colors {
		piece.Colors[i] = min(sum, 1)
	}
	return piece
}
