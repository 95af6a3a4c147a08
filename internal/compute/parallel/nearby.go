package parallel

import (
	"context"
	"slices"
)

// NearbyRows is the most rows that ForNearby gives its body.
const NearbyRows = 1 << 10

// ForNearby is For over a list of rows that are to be read from a large array. Blocks are taken in the order of their first
// rows. A survey's points in the order of their voxels sweep the file once for each layer, and this way the layers share
// one sweep, and what it has brought into the cache.
func ForNearby(ctx context.Context, rows []uint32, body func(start, end int)) error {
	const blocksAtOnce = 16
	tour := make([]uint64, Blocks(len(rows), NearbyRows))
	for block := range tour {
		tour[block] = uint64(rows[block*NearbyRows])<<32 | uint64(block)
	}
	slices.Sort(tour)
	return For(ctx, len(tour), blocksAtOnce, func(_, first, end int) {
		for _, stop := range tour[first:end] {
			start := int(uint32(stop)) * NearbyRows
			body(start, min(len(rows), start+NearbyRows))
		}
	})
}

// AreNearby reports whether most blocks of ForNearby seem to keep to a small part of an array of that length.
func AreNearby(rows []uint32, length int) bool {
	const samples, smallPart = 32, 8
	near := 0
	for i := 0; i < samples && len(rows) >= NearbyRows; i++ {
		block := rows[i*(len(rows)-NearbyRows)/samples:][:NearbyRows]
		if int(slices.Max(block)-slices.Min(block)) < length/smallPart {
			near++
		}
	}
	return 2*near > samples
}
