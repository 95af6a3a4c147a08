package occupancy

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// The states of a cell. They are also the marks that a scan leaves, where a cell may get both.
const (
	Unknown = iota
	Free
	Occupied
)

const (
	fractionBits = 14
	cellLength   = 1 << fractionBits
)

// Beam is a segment inside a volume, in fixed-point cells. The zero Beam marks nothing.
type Beam struct {
	start, end [3]int32
	// last is the mark for the cell of end. All cells before it are marked Free.
	last int32
}

const beamWords = 7

// Beam returns the part of a segment that lies in the volume. The cell of to, if there is one, gets the mark last.
func (v *Volume) Beam(from, to geom.Vec3, last int32) Beam {
	enter, leave := 0.0, 1.0
	endsInside := true
	for axis, cells := range v.Shape {
		a, b, side := (from[axis]-v.Origin[axis])/v.Size, (to[axis]-v.Origin[axis])/v.Size, float64(cells)
		if !(math.Abs(b-a) <= math.MaxFloat64) || (a < 0 && b < 0) || (a >= side && b >= side) {
			return Beam{}
		}
		if a < 0 {
			enter = max(enter, -a/(b-a))
		} else if a >= side {
			enter = max(enter, (side-a)/(b-a))
		}
		if b < 0 {
			leave, endsInside = min(leave, -a/(b-a)), false
		} else if b >= side {
			leave, endsInside = min(leave, (side-a)/(b-a)), false
		}
		from[axis], to[axis] = a, b
	}
	if !endsInside {
		if enter >= leave {
			return Beam{}
		}
		to, last = from.Add(to.Sub(from).Scale(leave)), Free
		enter /= leave
	}
	beam := Beam{last: last}
	for axis, cells := range v.Shape {
		highest := float64(cells*cellLength - 1)
		beam.start[axis] = int32(min(max((from[axis]+float64(enter*(to[axis]-from[axis])))*cellLength, 0), highest))
		beam.end[axis] = int32(min(max(to[axis]*cellLength, 0), highest))
	}
	return beam
}

// Hit returns the cell in which a beam was reflected, if that is in the volume.
func (v *Volume) Hit(b Beam) (cell int32, ok bool) {
	return cellAt(b.end, v.strides()), b.last == Occupied
}

func cellAt(p, strides [3]int32) int32 {
	return p[0]>>fractionBits*strides[0] + p[1]>>fractionBits*strides[1] + p[2]>>fractionBits
}

// walk marks the cells of a beam. If obstacles holds states, it ends in the first occupied cell.
//
// The next face on an axis is reached at gap/span of the way. Xy is negative if that of x comes before that of y: it is
// the difference of those fractions, multiplied out, and divided by the length of a cell, of which every change is a
// multiple. Both ends lie in the middle of a fixed-point unit, so no face is met at an end, and the walk is exact.
func (b *Beam) walk(strides [3]int32, marks, obstacles packed) {
	var gap, span [3]int64
	cell, advance, steps := cellAt(b.start, strides), strides, int32(0)
	for axis, start := range b.start {
		end := b.end[axis]
		gap[axis], span[axis] = int64(2*(start%cellLength)+1), int64(max(end-start, start-end))
		if end > start {
			gap[axis] = 2*cellLength - gap[axis]
		} else {
			advance[axis] = -advance[axis]
		}
		steps += max(start, end)>>fractionBits - min(start, end)>>fractionBits
	}
	lead := func(i, j int) int64 { return (gap[i]*span[j] - gap[j]*span[i]) >> (fractionBits + 1) }
	xy, xz, yz := lead(0, 1), lead(0, 2), lead(1, 2)
	for range steps {
		marks.mark(uint32(cell), Free)
		if obstacles != nil && obstacles.at(uint32(cell))&Occupied != 0 {
			return
		}
		switch {
		case xy&xz < 0:
			cell, xy, xz = cell+advance[0], xy+span[1], xz+span[2]
		case yz < 0:
			cell, xy, yz = cell+advance[1], xy-span[0], yz+span[2]
		default:
			cell, xz, yz = cell+advance[2], xz-span[0], yz-span[1]
		}
	}
	marks.mark(uint32(cell), uint32(b.last))
}
