package bvh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/resident"
)

// scattered returns a tree over triangles of about the given size, each around a point that place gives.
func scattered(t *testing.T, count int, size float64, place func(i int) geom.Vec3) *Tree {
	random := rand.New(rand.NewPCG(1, 0))
	var xyz []float64
	for i := range count {
		center := place(i)
		for range 3 {
			p := center.Add(gaussian(random).Scale(size))
			xyz = append(xyz, p[:]...)
		}
	}
	return treeOf(t, xyz)
}

// treeOf returns a tree over triangles that share no vertex.
func treeOf(t *testing.T, xyz []float64) *Tree {
	corners := make([]uint32, len(xyz)/3)
	for i := range corners {
		corners[i] = uint32(i)
	}
	mesh := &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: corners}
	bounds, err := Check(t.Context(), mesh)
	if err != nil {
		t.Fatal(err)
	}
	soup, err := NewSoup(t.Context(), []*geom.Mesh{mesh}, bounds)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := Build(t.Context(), new(resident.Device), soup)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func gaussian(random *rand.Rand) geom.Vec3 {
	return geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
}

func sampleTrees(t *testing.T) map[string]*Tree {
	random := rand.New(rand.NewPCG(2, 0))
	anywhere := func(int) geom.Vec3 { return gaussian(random) }
	return map[string]*Tree{
		"one":         scattered(t, 1, 1, anywhere),
		"one pack":    scattered(t, fanOut, 1, anywhere),
		"two packs":   scattered(t, fanOut+1, 1, anywhere),
		"overlapping": scattered(t, 700, 1, func(int) geom.Vec3 { return geom.Vec3{} }),
		"many blocks": scattered(t, 2*blockSize, 0.05, anywhere),
		"ribbon":      treeOf(t, ribbon(2*blockSize, 1e-5)),
		"deep":        scattered(t, 4000, 1e-5, func(i int) geom.Vec3 { return gaussian(random).Scale(math.Ldexp(1, -i%20)) }),
	}
}

// rayAt returns a ray through a triangle of the tree. Some run along an axis, or between two.
func rayAt(tree *Tree, random *rand.Rand) (origin Vec, direction geom.Vec3) {
	direction = gaussian(random)
	for range random.IntN(3) {
		direction[random.IntN(3)] = 0
	}
	direction = direction.Scale(1 / max(slices.Max(direction[:]), -slices.Min(direction[:])))
	corners := tree.triangles[random.IntN(tree.Len())].corners
	target := corners[0].wide().Add(corners[1].wide()).Add(corners[2].wide()).Scale(1.0 / 3)
	return narrow(target.Sub(direction.Scale(1000 * random.NormFloat64()))), direction
}

func TestBothFormsOfDescendTakeTheSameStepsWithinTheirRoom(t *testing.T) {
	for name, tree := range sampleTrees(t) {
		random := rand.New(rand.NewPCG(3, 0))
		for range 200 {
			var r ray
			origin, direction := rayAt(tree, random)
			r.aim(&origin, &direction)
			near, far := float32(-halfWidth*random.IntN(2)), float32(4*halfWidth)
			plain, fast := make([]stop, tree.mostPending), make([]stop, tree.mostPending)
			plain[0], fast[0] = stop{tree.wideRoot, near}, stop{tree.wideRoot, near}
			for held := 1; held > 0; far *= 0.95 {
				want, wantSome, wantHeld := r.descend(tree, plain, held, near, far)
				got, gotSome, gotHeld := r.descendFast(tree, fast, held, near, far)
				if held = wantHeld; got != want || gotSome != wantSome || !slices.Equal(fast[:gotHeld], plain[:held]) {
					t.Fatalf("%s, from %v along %v: got %#x and %v, want %#x and %v", name, origin, direction, got, fast[:gotHeld], want, plain[:held])
				}
			}
		}
	}
}

func TestTraceFindsWhatTryingEveryTriangleFinds(t *testing.T) {
	trees := sampleTrees(t)
	if most := trees["deep"].mostPending; most <= usualPending {
		t.Errorf("the deep tree needs room for only %d stops", most)
	}
	for name, tree := range trees {
		random, found := rand.New(rand.NewPCG(4, 0)), 0
		for range 50 {
			var r ray
			var got, want []uint32
			origin, direction := rayAt(tree, random)
			r.aim(&origin, &direction)
			for i := range tree.triangles {
				if r.cross(&tree.triangles[i], true, new(Crossing)) {
					want = append(want, tree.triangles[i].Primitive)
				}
			}
			tree.Trace(origin, direction, -Reach, Reach, true, func(c Crossing) float32 {
				got = append(got, c.Primitive)
				return Reach
			})
			slices.Sort(got)
			if slices.Sort(want); !slices.Equal(got, want) {
				t.Fatalf("%s, from %v along %v: got %v, want %v", name, origin, direction, got, want)
			}
			found += len(got)
		}
		if found < 40 {
			t.Errorf("%s: only %d crossings", name, found)
		}
	}
}
