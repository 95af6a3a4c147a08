package trace

import (
	"slices"
	"testing"

	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

func TestGroupsHoldEachRayOnce(t *testing.T) {
	for _, rowLength := range []int{1, 31, 32, 37, 200} {
		for _, count := range []int{0, 1, 65, 8 * rowLength, 9*rowLength + 5, 17*rowLength - 1} {
			groups, times := groupingOf(Rays{count: count, shape: []int{99, rowLength}}), make([]int, count)
			for group := range groups.len() {
				indices := groups.appendGroup(nil, group)
				if len(indices) > bvh.PacketSize {
					t.Fatalf("%d rays in rows of %d: a group has %d", count, rowLength, len(indices))
				}
				for _, i := range indices {
					times[i]++
				}
			}
			if i := slices.IndexFunc(times, func(n int) bool { return n != 1 }); i >= 0 {
				t.Errorf("%d rays in rows of %d: ray %d is in %d groups", count, rowLength, i, times[i])
			}
		}
	}
}
