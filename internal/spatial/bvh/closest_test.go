package bvh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Queries lie on corners, where triangles tie, and at every distance from them.
func TestClosestFindsWhatTryingEveryTriangleFinds(t *testing.T) {
	for name, tree := range sampleTrees(t) {
		random := rand.New(rand.NewPCG(7, 0))
		for i := range 20 {
			corner := tree.triangles[random.IntN(tree.Len())].corners[i%3]
			query := narrow(corner.wide().Add(gaussian(random).Scale(math.Ldexp(1, 2*i-8))))
			if got, want := tree.Closest(query, nil), ClosestOf(tree.triangles, query, nil); len(got) == 0 || !slices.Equal(got, want) {
				t.Fatalf("%s, from %v: got %+v, want %+v", name, query, got, want)
			}
		}
	}
}
