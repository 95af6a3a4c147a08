package bvh

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

type testRay struct {
	origin    Vec
	direction geom.Vec3
	near, far float32
}

// sideBySide returns rays around a ray through a corner of a triangle, by their places in a packet. They fan out from one
// point or run in parallel, and some have a window.
func sideBySide(tree *Tree, random *rand.Rand) map[int]testRay {
	_, along := rayAt(tree, random)
	corner := tree.triangles[random.IntN(tree.Len())].corners[0].wide()
	distance, width := math.Ldexp(halfWidth, random.IntN(12)-8), math.Ldexp(halfWidth, -4-random.IntN(24))
	fansOut, hasWindows, rays := random.IntN(2) == 0, random.IntN(3) == 0, map[int]testRay{}
	for _, place := range random.Perm(PacketSize)[:fewestInBeam+random.IntN(PacketSize-fewestInBeam+1)] {
		origin, direction, aside := corner.Sub(along.Scale(distance)), along, gaussian(random).Scale(width*float64(random.IntN(8)))
		if fansOut {
			direction = direction.Add(aside.Scale(1 / distance))
		} else {
			origin = origin.Add(aside)
		}
		longest := Longest(&direction)
		r := testRay{narrow(origin), geom.Vec3{direction[0] / longest, direction[1] / longest, direction[2] / longest}, 0, math.MaxFloat32}
		if hasWindows {
			r.near, r.far = float32(distance*random.Float64()), float32(distance*(1+float64(random.IntN(2))))
		}
		rays[place] = r
	}
	return rays
}

func (p *Packet) addAll(rays map[int]testRay) {
	for _, place := range slices.Sorted(maps.Keys(rays)) {
		r := rays[place]
		p.Add(place, &r.origin, &r.direction, r.near, r.far)
	}
}

// firstOf keeps the nearest crossing within a ray's window, and of equals the lowest triangle.
type firstOf struct {
	testRay
	found     bool
	primitive uint32
}

func (f *firstOf) visit(c *Crossing) float32 {
	if t := float32(c.T); t >= f.near && (t < f.far || (t == f.far && (!f.found || c.Primitive < f.primitive))) {
		f.far, f.found, f.primitive = t, true, c.Primitive
	}
	return f.far
}

func TestAPacketFindsWhatItsRaysFindAlone(t *testing.T) {
	ended, givenUp := 0, 0
	for name, tree := range sampleTrees(t) {
		random, packet, hits := rand.New(rand.NewPCG(7, 0)), tree.NewPacket(), 0
		for range 200 {
			rays := sideBySide(tree, random)
			var got [PacketSize]firstOf
			for place, r := range rays {
				got[place].testRay = r
			}
			packet.addAll(rays)
			packet.rest, packet.resting = 1, 0
			packet.Trace(t.Context(), func(place int, c *Crossing) float32 { return got[place].visit(c) })
			ended, givenUp = ended+oneIf(packet.rest == 0), givenUp+oneIf(packet.rest > 1)
			for place, r := range rays {
				want := firstOf{testRay: r}
				tree.Trace(r.origin, r.direction, r.near, r.far, false, func(c Crossing) float32 { return want.visit(&c) })
				if hits += oneIf(want.found); got[place] != want {
					t.Fatalf("%s, %+v: got %+v, want %+v", name, r, got[place], want)
				}
			}
		}
		if hits < 500 {
			t.Errorf("%s: only %d hits", name, hits)
		}
	}
	if ended < 300 || givenUp < 30 {
		t.Errorf("%d beams came to their end, and %d were given up", ended, givenUp)
	}
}

func TestBothFormsOfSiftLeaveTheSameCandidates(t *testing.T) {
	for name, tree := range sampleTrees(t) {
		random, packet, left := rand.New(rand.NewPCG(8, 0)), tree.NewPacket(), 0
		for range 100 {
			packet.moving = packet.moving[:0]
			if packet.addAll(sideBySide(tree, random)); !packet.beam.surround(packet.moving) {
				continue
			}
			b := &packet.beam
			b.start(tree)
			for packs := 0; packs < 50 && b.top > 0; packs++ {
				if tree.descendFast([]*walk{&b.walk}); b.top == 0 {
					break
				}
				pack := tree.unpack(b.links[b.top])
				b.top--
				wantRays := b.sift(&packet.walks, pack)
				want := b.candidates
				clear(b.candidates[:])
				if got := b.siftFast(&packet.walks, pack); got != wantRays {
					t.Fatalf("%s: the rays are %b, want %b", name, got, wantRays)
				}
				for place, got := range b.candidates {
					if wantRays>>place&1 == 1 {
						if left++; got != want[place] {
							t.Fatalf("%s, ray %d: the candidates are %b, want %b", name, place, got, want[place])
						}
					}
				}
			}
		}
		if left < 100 {
			t.Errorf("%s: only %d rays had candidates", name, left)
		}
	}
}
