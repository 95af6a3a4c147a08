package visibility

import (
	"context"
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// bend is the share of the way from a point to the eye at which a ray has rejoined the true line of sight.
//
// A ray from the point itself would be stopped by the noise of its own surface, so it starts at the patch's clearance.
// Going straight on from there, it would pass too high over every obstacle, and shorten long shadows by metres. At an
// eighth of the way, the true line is an eighth of the eye's height above that surface, and clear of the noise.
const bend = 0.125

func (s *surface) lookCPU(ctx context.Context, points *device.Cloud, eyes []geom.Vec3) (*device.Column, []uint32, error) {
	host, err := points.View(ctx)
	if err != nil {
		return nil, nil, err
	}
	column := device.NewHostColumn(points.Device, record.Uint16, points.Len, 1)
	visible, totals := column.Data().([]uint16), make([]uint32, 1+len(eyes))
	return column, totals, parallel.For(ctx, points.Len, max(16, coreRows/len(eyes)), func(_, start, end int) {
		w := s.takeWalker()
		defer s.walkers.Put(w)
		sights := w.sights[:end-start]
		w.locate(sights, &s.frame, host, start)
		clear(visible[start:end])
		for number, eye := range eyes {
			var seen, first uint32
			eye = s.frame.place(eye)
			for i := range sights {
				if sights[i].isFinite && w.sees(&eye, &sights[i]) {
					if seen++; visible[start+i] == 0 {
						first++
					}
					visible[start+i]++
				}
			}
			atomic.AddUint32(&totals[0], first)
			atomic.AddUint32(&totals[1+number], seen)
		}
	})
}

// sight is a point that is looked at, with the patches of its cell.
type sight struct {
	isFinite bool
	cell     [3]int32
	// index is that of the node, and at last the row of the tree, that holds the cell.
	index uint32
	// The point is at centre + offset.
	centre, offset geom.Vec3
	own            [2]packedPatch
}

// noNode is the index of a sight whose cell is not in the tree.
const noNode = math.MaxUint32

// locate fills sights from so many points. They go down the tree together, so that their fetches from memory overlap.
func (w *walker) locate(sights []sight, f *frame, points *geom.Cloud, first int) {
	for i := range sights {
		s, p := &sights[i], points.Point(first+i)
		s.isFinite, s.index = p.IsFinite(), uint32(w.Tree.Root())
		for axis := range 3 {
			x := f.along(axis, p[axis])
			s.centre[axis], s.cell[axis] = math.Floor(x)+0.5, int32(x)
			if s.offset[axis] = x - s.centre[axis]; !(x >= 0 && x < float64(w.Extent[axis])) {
				s.index = noNode
			}
		}
	}
	nodes := w.Tree.Nodes.Host
	for shift := 2 * (w.Tree.Levels - 1); shift >= 0; shift -= 2 {
		for i := range sights {
			if s := &sights[i]; s.index != noNode {
				node := nodes[grid.NodeWords*int(s.index):][:3]
				mask, bit := uint64(node[0])|uint64(node[1])<<32, grid.ChildBit(s.cell[0], s.cell[1], s.cell[2], uint(shift)&31)&63
				if s.index = node[2] + uint32(bits.OnesCount64(mask&(1<<bit-1))); mask>>bit&1 == 0 {
					s.index = noNode
				}
			}
		}
	}
	for i := range sights {
		if s := &sights[i]; s.index != noNode {
			s.own = w.patches[s.index]
		} else {
			s.own = [2]packedPatch{}
		}
	}
	for i := range sights {
		if sights[i].own[1].exists() {
			sights[i].dropFarther()
		}
	}
}

// dropFarther forgets the farther of two patches, unless the point lies where they meet. Else the ground right behind
// a rough wall would count as part of the wall, and be seen from its front.
func (s *sight) dropFarther() {
	var distances [2]float64
	for i := range s.own {
		x, y, z := s.own[i].normal()
		distances[i] = math.Abs(x*s.offset[0] + y*s.offset[1] + z*s.offset[2] - s.own[i].offset())
	}
	farther := 1
	if distances[0] > distances[1] {
		farther = 0
	}
	if p := &s.own[farther]; distances[farther] > min(2*p.thickness(), p.thickness()+0.1) {
		*p = packedPatch{}
	}
}

// departure is where a line of sight leaves a point's surfaces, relative to its cell's centre.
type departure struct {
	// foot is the point without its noise, and start is clear of that.
	foot, start geom.Vec3
	// isInDoubt says that the eye lies so nearly in a surface's plane that it may be on the other side.
	isInDoubt bool
}

// stepOff leaves a patch that the point lies on, on the eye's side. From above, only the top of a floor is seen.
func (d *departure) stepOff(p *packedPatch, point, toEye *geom.Vec3, otherSide bool) {
	x, y, z := p.normal()
	along := func(v *geom.Vec3) float64 { return x*v[0] + y*v[1] + z*v[2] }
	height, clearance := along(point)-p.offset(), p.clearance()
	if math.Abs(height) >= clearance {
		return
	}
	facing, isLevel := along(toEye), math.Abs(z) > 0.5
	isFloor := isLevel && toEye[2] >= 0
	isGrazing := facing*facing < 0.25*clearance*clearance*(toEye[0]*toEye[0]+toEye[1]*toEye[1]+toEye[2]*toEye[2])
	if isFloor || isLevel && isGrazing {
		facing = z
	}
	side, isInDoubt := -1., isGrazing && !isFloor
	if (facing >= 0) != (isInDoubt && otherSide) {
		side = 1
	}
	noise, lift := clamp(height, -0.25, 0.25), side*max(0, clearance-side*(along(&d.start)-p.offset()))
	for axis, n := range [3]float64{x, y, z} {
		d.foot[axis] -= noise * n
		d.start[axis] += lift * n
	}
	d.isInDoubt = d.isInDoubt || isInDoubt
}

func (w *walker) sees(eye *geom.Vec3, s *sight) bool {
	var toEye, fromEye, start, toBend geom.Vec3
	for axis := range 3 {
		toEye[axis] = eye[axis] - s.centre[axis] - s.offset[axis]
	}
	for _, otherSide := range [2]bool{false, true} {
		d := departure{foot: s.offset, start: s.offset}
		for i := range s.own {
			if s.own[i].exists() {
				d.stepOff(&s.own[i], &s.offset, &toEye, otherSide)
			}
		}
		for axis := range 3 {
			fromEye[axis] = (1 - bend) * (s.centre[axis] + d.foot[axis] - eye[axis])
			start[axis] = s.centre[axis] + d.start[axis]
			toBend[axis] = eye[axis] + fromEye[axis] - start[axis]
		}
		if !otherSide && w.isStoppedFromEye(eye, &fromEye) { // This leg is the same for both sides.
			return false
		}
		if isSeen := !w.isStopped(&start, &toBend); isSeen || !d.isInDoubt {
			return isSeen
		}
	}
	return false
}
