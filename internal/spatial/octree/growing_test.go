package octree

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

// grow returns the node of each point, which is nil if it has none.
func grow(t *testing.T, g *Growing, s Space, points []float64, blockRows int) (keys []*Key) {
	t.Helper()
	var b Block
	for xyz := range slices.Chunk(points, 3*blockRows) {
		codes := make([]Code, len(xyz)/3)
		s.Encoder().Encode(codes, xyz)
		if err := b.Sort(t.Context(), nil, codes); err != nil {
			t.Fatal(err)
		}
		g.Add(&b)
		shares, shareOf := b.Shares(s)
		for row, index := range shareOf {
			if index == NoShare {
				keys = append(keys, nil)
				continue
			}
			share, p := &shares[index], geom.Vec3(xyz[3*row:])
			if isInside(p, s.Cube(Key{})) && (!isInside(p, share.Box) || !isInside(p, s.Cube(share.Key))) {
				t.Fatalf("%v is in %v, whose box is %v", p, share.Key, share.Box)
			}
			keys, share.Count = append(keys, &share.Key), share.Count-1
		}
		if slices.ContainsFunc(shares, func(s Share) bool { return s.Count != 0 }) {
			t.Fatal("a share's count is not that of its rows")
		}
	}
	return keys
}

// slope has so many points on a tilted square of side 100, in the order of y or in none.
func slope(count int, isOrdered bool) (points []float64) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		x, y := 100*r.Float64()-50, 100*r.Float64()-50
		if isOrdered {
			y = 100*float64(i)/float64(count) - 50
		}
		points = append(points, x, y, x/9+y/7)
	}
	return points
}

func spaceOf(t *testing.T, points []float64) Space {
	t.Helper()
	bounds, _ := geom.NewCloud(points).Bounds()
	s, err := SpaceAround(bounds, points)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAGrowingRootTakesTheFirstPointOfEachCell(t *testing.T) {
	for _, isOrdered := range []bool{true, false} {
		points := slope(100_000, isOrdered)
		s := spaceOf(t, points)
		s.Spacing *= 4 // Such a grid is not hashed.
		seen := map[[3]int32]bool{}
		for row, key := range grow(t, NewGrowing(s), s, points, 30_001) {
			cell := s.cellOf(geom.Vec3(points[3*row:]), s.Spacing)
			if (key.Level == 0) == seen[cell] {
				t.Fatalf("point %d is at level %d, and an earlier one in its cell: %v", row, key.Level, seen[cell])
			}
			seen[cell] = true
		}
	}
}

func TestGrowingNodesStayOfAUsefulSizeWithFewSets(t *testing.T) {
	for _, isOrdered := range []bool{true, false} {
		points := slope(600_000, isOrdered)
		s, counts := spaceOf(t, points), map[Key]int{}
		g := NewGrowing(s)
		g.mostSets = 4
		for _, key := range grow(t, g, s, points, 40_000) {
			counts[*key]++
		}
		for key, count := range counts {
			if count > 2*leafPoints || len(g.withSets) > g.mostSets || len(counts) > 100 {
				t.Fatalf("%v, of %d nodes with %d sets, has %d points", key, len(counts), len(g.withSets), count)
			}
		}
	}
}

func TestStraysGoToTheRootAndOthersNowhere(t *testing.T) {
	points := slope(90_000, false)
	s := spaceOf(t, points)
	cube := s.Cube(Key{})
	points[3*80_000], points[3*80_001+1], points[3*80_002+2] = cube.Max[0], math.Nextafter(cube.Min[1], math.Inf(-1)), math.NaN()
	if keys := grow(t, NewGrowing(s), s, points, 90_000)[80_000:]; *keys[0] != (Key{}) || *keys[1] != (Key{}) || keys[2] != nil {
		t.Errorf("the nodes are %v, %v and %v", keys[0], keys[1], keys[2])
	}
}
