package neighbors

import (
	"math"
	"math/rand/v2"
	"slices"
)

// The host sorts the sample, which for a small cloud would take as long as all else.
const leastSample, mostSample = 256, 1024

// SampleRows returns up to size of n rows: one from each of equal stretches, at random, since scanners repeat themselves.
func SampleRows(n, size int, seed uint64) []uint32 {
	rows, random := make([]uint32, min(n, size)), rand.New(rand.NewPCG(seed, 0))
	for i := range rows {
		first, end := i*n/len(rows), (i+1)*n/len(rows)
		rows[i] = uint32(first + random.IntN(end-first))
	}
	return rows
}

// frameOf returns the middle of some finite points, and how far from it a GPU's curve should reach. Neither strays nor
// the copies of one point, such as beams without a return, take precision from the others.
func frameOf(sample [][3]float64) (origin [3]float64, reach float64) {
	const least, most = 0x1p-60, 0x1p60
	slices.SortFunc(sample, func(a, b [3]float64) int { return slices.Compare(a[:], b[:]) })
	if sample = slices.Compact(sample); len(sample) == 0 {
		return origin, 1
	}
	values := make([]float64, len(sample))
	for axis := range origin {
		for i, p := range sample {
			values[i] = p[axis]
		}
		slices.Sort(values)
		origin[axis] = values[len(values)/2]
	}
	for i, p := range sample {
		values[i] = max(math.Abs(p[0]-origin[0]), math.Abs(p[1]-origin[1]), math.Abs(p[2]-origin[2]))
	}
	slices.Sort(values)
	last := len(values) - 1
	return origin, min(most, max(least, min(2*values[last], 64*values[last*99/100])))
}
