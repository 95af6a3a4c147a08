package bvh

import (
	"context"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
)

const (
	// PacketSize is how many rays a Packet walks: one for each bit of a word.
	PacketSize = 64
	// A beam pays for fewestInBeam rays or more, and while it meets no more than packsPerRay.
	fewestInBeam, packsPerRay = 8, 1
	// longestRest is the most packets that go without a beam after beams have been given up.
	longestRest = 32
)

// Packet traces several rays at once. If they run side by side, they share one walk, as a beam. Otherwise they walk in
// turns, which hides most of their waits for memory. The crossings are the same either way.
type Packet struct {
	tree     *Tree
	walks    [PacketSize]walk
	moving   []*walk
	beam     beam
	crossing Crossing
	// Each beam in a row that is given up doubles rest, of which resting packets are left.
	rest, resting int
}

// NewPacket returns a packet for one goroutine.
func (t *Tree) NewPacket() *Packet {
	p, room := &Packet{tree: t, moving: make([]*walk, 0, PacketSize)}, t.room()
	links, entries := make([]uint32, (PacketSize+1)*room), make([]float32, (PacketSize+1)*room)
	for i := range p.walks {
		w := &p.walks[i]
		w.place, w.links, w.entries = i, links[i*room:][:room], entries[i*room:][:room]
	}
	p.beam.links, p.beam.entries = links[PacketSize*room:], entries[PacketSize*room:]
	return p
}

// Add gives a free place in the packet a ray, as Tree.Trace takes it.
func (p *Packet) Add(place int, origin *Vec, direction *geom.Vec3, near, far float32) {
	if w := &p.walks[place]; origin.reach() <= Reach {
		w.near, w.far = near, far
		w.aim(origin, direction)
		p.moving = append(p.moving, w)
	}
}

// Trace is Tree.Trace, without breaking ties, for the rays that were added, and frees their places.
// It may visit a crossing twice.
func (p *Packet) Trace(ctx context.Context, visit func(place int, c *Crossing) float32) {
	switch {
	case p.resting > 0:
		p.resting--
	case len(p.moving) < fewestInBeam || !p.beam.surround(p.moving):
	case p.traceBeam(visit):
		p.moving, p.rest = p.moving[:0], 0
	default:
		p.resting, p.rest = p.rest, min(2*p.rest+1, longestRest)
	}
	for p.startWalks(); len(p.moving) > 0 && ctx.Err() == nil; {
		p.tree.descendFast(p.moving)
		p.dropEnded()
		for _, w := range p.moving {
			for pack, candidates := w.popPack(p.tree); candidates != 0; candidates &= candidates - 1 {
				if w.cross(&pack[bits.TrailingZeros32(candidates)], false, &p.crossing) {
					w.endAt(visit(w.place, &p.crossing))
				}
			}
		}
	}
	p.moving = p.moving[:0]
}

// traceBeam reports whether it came to the end. It gives up where the triangles are too small for the beam.
func (p *Packet) traceBeam(visit func(place int, c *Crossing) float32) bool {
	b, crossed := &p.beam, uint64(0)
	b.start(p.tree)
	for alone, packs := []*walk{&b.walk}, 0; packs < packsPerRay*len(p.moving); packs++ {
		if p.tree.descendFast(alone); b.top == 0 {
			return true
		}
		pack := p.tree.unpack(b.links[b.top])
		b.top--
		rays := b.siftFast(&p.walks, pack)
		for rest := rays; rest != 0; rest &= rest - 1 {
			place := bits.TrailingZeros64(rest) % PacketSize
			for w, candidates := &p.walks[place], b.candidates[place]; candidates != 0; candidates &= candidates - 1 {
				if w.cross(&pack[bits.TrailingZeros32(candidates)], false, &p.crossing) {
					w.far = visit(place, &p.crossing)
					b.ends[place] = w.far + b.margin
				}
			}
		}
		if crossed |= rays; rays != 0 && crossed == b.rays {
			b.shorten()
		}
	}
	return false
}

func (p *Packet) startWalks() {
	for _, w := range p.moving {
		w.aimAtBoxes(w.origin.reach())
		w.start(p.tree)
	}
}

func (p *Packet) dropEnded() {
	kept := 0
	for _, w := range p.moving {
		p.moving[kept] = w
		kept += oneIf(w.top > 0)
	}
	p.moving = p.moving[:kept]
}
