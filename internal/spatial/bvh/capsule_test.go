package bvh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

// ribbon returns the corners of triangles that lie side by side, across the axes, each about 2 long.
func ribbon(count int, width float64) (xyz []float64) {
	along, across := geom.Vec3{1, 0.9, 1.2}, geom.Vec3{0.7, -0.8, 0.1}
	for i := range count {
		for corner := i; corner < i+3; corner++ {
			p := across.Scale(width * float64(corner/2)).Add(along.Scale(float64(corner % 2)))
			xyz = append(xyz, p[:]...)
		}
	}
	return xyz
}

func TestASoupIsSlenderIfNeedlesAreManyOrLarge(t *testing.T) {
	floor, specks := []float64{0, 0, 0, 1e4, 0, 0, 0, 1e4, 0}, slices.Repeat([]float64{0, 0, 0, 1e-3, 0, 0, 0, 1e-3, 1e-3}, 1000)
	for name, c := range map[string]struct {
		xyz  []float64
		want bool
	}{
		"needles":                  {ribbon(3*blockSize, 1e-3), true},
		"needles on a vast floor":  {append(ribbon(100, 1e-3), floor...), true},
		"a few needles and specks": {append(ribbon(10, 1e-3), specks...), true},
		"stout triangles":          {ribbon(100, 1), false},
		"one needle among those":   {append(ribbon(1, 1e-3), ribbon(100, 1)...), false},
	} {
		if tree := treeOf(t, c.xyz); tree.Slender != c.want || (tree.capsules != nil) != c.want {
			t.Errorf("%s: slender is %t, with %d capsule nodes", name, tree.Slender, len(tree.capsules))
		}
	}
}

func crossedBy(tree *Tree, origin Vec, direction geom.Vec3) (primitives []uint32) {
	tree.Trace(origin, direction, -Reach, Reach, false, func(c Crossing) float32 {
		primitives = append(primitives, c.Primitive)
		return Reach
	})
	slices.Sort(primitives)
	return primitives
}

// The rays aim at edges, which lie on the capsules' surfaces. They come from near and far, and some run along the edges.
func TestCapsulesHideNoCrossing(t *testing.T) {
	for _, width := range []float64{1e-2, 1e-4, 1e-6} {
		tree, random, found := treeOf(t, ribbon(600, width)), rand.New(rand.NewPCG(5, 0)), 0
		boxesOnly := *tree
		boxesOnly.capsules = nil
		for i := range 10_000 {
			corners := tree.triangles[random.IntN(tree.Len())].corners
			from, direction := corners[i%3].wide(), gaussian(random)
			edge := corners[(i+1)%3].wide().Sub(from)
			if i%4 == 0 {
				direction = edge.Add(direction.Scale(math.Ldexp(1, random.IntN(24)-8)))
			}
			direction = direction.Scale(1 / max(slices.Max(direction[:]), -slices.Min(direction[:])))
			origin := narrow(from.Add(edge.Scale(random.Float64())).Sub(direction.Scale(math.Ldexp(1, random.IntN(36)))))
			got, want := crossedBy(tree, origin, direction), crossedBy(&boxesOnly, origin, direction)
			if !slices.Equal(got, want) {
				t.Fatalf("width %g, from %v along %v: got %v, want %v", width, origin, direction, got, want)
			}
			found += len(got)
		}
		if found < 5000 {
			t.Errorf("width %g: only %d crossings", width, found)
		}
	}
}

func TestARayMeetsFewOfARibbonsCapsules(t *testing.T) {
	tree, random, met := treeOf(t, ribbon(4000, 1e-3)), rand.New(rand.NewPCG(6, 0)), 0
	const rays = 100
	for range rays {
		var r ray
		origin, direction := rayAt(tree, random)
		r.aim(&origin, &direction)
		r.aimAtBoxes(origin.reach())
		for n := range tree.wide {
			for i, link := range tree.wide[n].children {
				if link >= leaf && !r.passes(&tree.capsules[n], i) {
					met++
				}
			}
		}
	}
	if met < rays || met > 10*rays {
		t.Errorf("%d rays meet the capsules of %d packs", rays, met)
	}
}
