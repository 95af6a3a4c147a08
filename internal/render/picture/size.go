package picture

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/voxcast/voxcast/geom"
)

// How many voxels a default size puts along the longest edge of the data: enough for a shape, and no more than a
// picture can show.
const fewestAcross, mostAcross = 24, 1024

// mostCastable stays clear, even after rounding, of the 2^20 cells an axis that rays can be cast at.
const mostCastable = 900_000

// VoxelSize returns a size at which the points close into surfaces. It has two significant digits.
func (s Survey) VoxelSize() float64 {
	// What FormatFloat writes always parses.
	size, _ := strconv.ParseFloat(strconv.FormatFloat(max(s.closingSize(), s.SmallestVoxelSize()), 'e', 1, 64), 64)
	return size
}

// IsCoarsened reports whether far outliers force VoxelSize well above what suits the other points.
func (s Survey) IsCoarsened() bool { return s.SmallestVoxelSize() > 2*s.closingSize() }

func (s Survey) closingSize() float64 {
	spacingsPerVoxel := 1.7
	if s.room != nil {
		spacingsPerVoxel = 1.2 // Seen from close by, furniture needs detail more than far walls need closing.
	}
	edge := longestEdge(s.core)
	return cmp.Or(min(max(spacingsPerVoxel*s.spacing, edge/mostAcross), edge/fewestAcross), 1)
}

// SmallestVoxelSize returns a size down to which the grid of all the points, outliers too, can be cast at.
func (s Survey) SmallestVoxelSize() float64 { return longestEdge(s.bounds) / mostCastable }

// pointSpacing estimates the distance between neighbours, in the sparser parts of the surfaces that a random sample
// of total points lies on. It sorts sample along axis.
func pointSpacing(sample []geom.Vec3, total, axis int) float64 {
	const probes, neighbours, sparserParts = 512, 8, 0.7
	thinning := math.Sqrt(float64(len(sample)) / float64(total))
	probed := slices.Clone(sample[:min(len(sample), probes)])
	slices.SortFunc(sample, func(a, b geom.Vec3) int {
		switch { // The points are finite, so this need not test for NaN as cmp.Compare does.
		case a[axis] < b[axis]:
			return -1
		case a[axis] > b[axis]:
			return 1
		}
		return slices.Compare(a[:], b[:])
	})
	sample = slices.Compact(sample)
	radii := measure(probed, func(p geom.Vec3) float64 {
		return distanceToNeighbour(sample, axis, p, min(neighbours, len(sample)-1))
	})
	// A disc of that radius holds that many points.
	return quantile(radii, sparserParts) * math.Sqrt(math.Pi/neighbours) * thinning
}

// distanceToNeighbour returns the distance from p, one of points, to its k-th nearest. Points are sorted along axis.
func distanceToNeighbour(points []geom.Vec3, axis int, p geom.Vec3, k int) float64 {
	nearest := slices.Repeat([]float64{math.Inf(1)}, k+1)
	sweep := func(i, step int) {
		for ; i >= 0 && i < len(points); i += step {
			offset := points[i].Sub(p)
			if offset[axis]*offset[axis] >= nearest[k] {
				return
			}
			if squared := offset.Dot(offset); squared < nearest[k] {
				nearest[k] = squared
				slices.Sort(nearest)
			}
		}
	}
	start, _ := slices.BinarySearchFunc(points, p[axis], func(q geom.Vec3, x float64) int { return cmp.Compare(q[axis], x) })
	sweep(start, 1)
	sweep(start-1, -1)
	return math.Sqrt(nearest[k])
}
