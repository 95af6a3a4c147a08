// Package binvox reads and writes voxel grids as binvox: a cube of bits, in runs.
package binvox

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// maxSide keeps the runs of an empty cube to about half a gigabyte.
const maxSide = 4096

// Write writes the smallest cube that starts at the voxels' lowest corner and holds them all.
func Write(w io.Writer, voxels *geom.Voxels) error {
	var first [3]int64
	side := int64(1)
	for i, index := range voxels.Index {
		if i < 3 || int64(index) < first[i%3] {
			first[i%3] = int64(index)
		}
	}
	for i, index := range voxels.Index {
		side = max(side, int64(index)-first[i%3]+1)
	}
	if side > maxSide {
		return fmt.Errorf("the grid is %d voxels wide, and binvox, which stores a whole cube, is limited to %d; write .npz or .ply, or use a size of at least %.3g",
			side, maxSide, 1.01*voxels.Size*float64(side)/maxSide)
	}
	places := make([]int64, 0, voxels.Len())
	for cell := range slices.Chunk(voxels.Index, 3) { // y varies fastest, then z
		places = append(places, ((int64(cell[0])-first[0])*side+int64(cell[2])-first[2])*side+int64(cell[1])-first[1])
	}
	slices.Sort(places)
	places = slices.Compact(places)

	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	corner := voxels.Origin.Add(geom.Vec3{float64(first[0]), float64(first[1]), float64(first[2])}.Scale(voxels.Size))
	_, _ = fmt.Fprintf(out, "#binvox 1\ndim %[1]d %[1]d %[1]d\ntranslate %v %v %v\nscale %v\ndata\n", side, corner[0], corner[1], corner[2], float64(side)*voxels.Size)
	var written int64
	runTo := func(end int64, value byte) {
		for written < end {
			length := min(end-written, 255)
			_, _ = out.WriteByte(value), out.WriteByte(byte(length))
			written += length
		}
	}
	for i, place := range places {
		if i == 0 || places[i-1] != place-1 {
			runTo(place, 0)
		}
		if i+1 == len(places) || places[i+1] != place+1 {
			runTo(place+1, 1)
		}
	}
	runTo(side*side*side, 0)
	return out.Flush()
}
