package bvh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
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
	_, bounds, err := Check(t.Context(), mesh)
	if err != nil {
		t.Fatal(err)
	}
	soup, err := NewSoupBuilder([]*geom.Mesh{mesh}).Build(t.Context(), bounds, true)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := Build(t.Context(), new(device.Device), soup)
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

func (w *walk) stack() (stack []uint32) {
	for i := 1; i <= w.top; i++ {
		stack = append(stack, w.links[i], math.Float32bits(w.entries[i]))
	}
	return stack
}

func TestBothFormsOfAWalkTakeTheSameStepsWithinTheirRoom(t *testing.T) {
	for name, tree := range sampleTrees(t) {
		random, plain, fast := rand.New(rand.NewPCG(3, 0)), tree.NewPacket(), tree.NewPacket()
		for _, count := range []int{1, 2, PacketSize - 1, PacketSize, PacketSize, PacketSize} {
			for place := range count {
				origin, direction := rayAt(tree, random)
				near := float32(-halfWidth * random.IntN(2))
				plain.Add(place, &origin, &direction, near, 4*halfWidth)
				fast.Add(place, &origin, &direction, near, 4*halfWidth)
			}
			plain.startWalks()
			fast.startWalks()
			for len(plain.moving) > 0 {
				tree.descend(plain.moving)
				tree.descendFast(fast.moving)
				for i, want := range plain.moving {
					got := fast.moving[i]
					if !slices.Equal(got.stack(), want.stack()) || want.top > tree.mostPending {
						t.Fatalf("%s, from %v along %v: got %x, want %x, and at most %d links", name, want.origin, want.direction, got.stack(), want.stack(), tree.mostPending)
					}
				}
				plain.dropEnded()
				fast.dropEnded()
				for i, want := range plain.moving {
					want.popPack(tree)
					if pack, got := fast.moving[i].popPack(tree); got != want.cull(pack) {
						t.Fatalf("%s, from %v along %v: the candidates are %b, want %b", name, want.origin, want.direction, got, want.cull(pack))
					}
					want.endAt(want.far * 0.95)
					fast.moving[i].endAt(want.far)
				}
			}
		}
	}
}

func TestAWalkKeepsWhatBeginsRightAtItsEnd(t *testing.T) {
	for _, far := range []float32{0, 1.0000001, -1.0000001} {
		w := walk{far: 5, links: []uint32{leaf, 1, 2, 3}, entries: []float32{0, inLane(far, 7), far + 0.001, inLane(far, 0)}, top: 3}
		if w.endAt(far); !slices.Equal(w.links[1:w.top+1], []uint32{1, 3}) {
			t.Errorf("ending at %g keeps %v", far, w.links[1:w.top+1])
		}
	}
}

func TestTraceFindsWhatTryingEveryTriangleFinds(t *testing.T) {
	trees := sampleTrees(t)
	if most := trees["deep"].room(); most <= usualRoom {
		t.Errorf("the deep tree needs room for only %d links", most)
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
