package icp

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// A term says how a pair's offset counts. The numbers are those of wgsl/lib/icp.wgsl.
type term uint32

const (
	planeTerm term = iota
	pointTerm
	gicpTerm
	// shapeTerm and motionTerm only measure: what holds the source in place, and how far a step moves it.
	shapeTerm
	motionTerm
	// inlierTerm counts every pair in full.
	inlierTerm
)

// What a track does next.
const (
	running uint32 = iota
	settled
	lost
)

// sums are those over a track's pairs. A step is three angles and then a shift.
type sums struct {
	// Hessian is the lower triangle, row by row.
	Hessian  [21]float32
	Gradient [6]float32
	// Residuals and Squares are weighted.
	Weight, Residuals, Squares float32
	_                          [2]float32
}

// A track is one pose on its way, as wgsl/lib/icp.wgsl lays it out.
type track struct {
	// Turn is a unit quaternion: x, y, z and w.
	Turn  [4]float32
	Shift [3]float32
	// Scale is that of the loss.
	Scale        float32
	Term         term
	State, Steps uint32
	_            uint32
	// Last is the step before: its angles and its shift, each with a word to spare.
	Last [8]float32
	Sums sums
}

func (t *track) pose() geom.Affine {
	x, y, z, w := float64(t.Turn[0]), float64(t.Turn[1]), float64(t.Turn[2]), float64(t.Turn[3])
	s := 2 / (x*x + y*y + z*z + w*w)
	return geom.Affine{Linear: geom.Mat3{
		{1 - s*(y*y+z*z), s * (x*y - z*w), s * (x*z + y*w)},
		{s * (x*y + z*w), 1 - s*(x*x+z*z), s * (y*z - x*w)},
		{s * (x*z - y*w), s * (y*z + x*w), 1 - s*(x*x+y*y)},
	}, Translation: widen(t.Shift[:])}
}

// move turns the pose about the origin, and shifts it along the same screw.
func (t *track) move(angles, shift geom.Vec3) {
	half := angles.Scale(0.5)
	screw := func(v geom.Vec3) geom.Vec3 { return angles.Cross(v).Add(shift) }
	old := widen(t.Shift[:])
	velocity := screw(old)
	t.Shift = narrow(old.Add(velocity.Add(half.Cross(velocity)).Add(half.Scale(half.Dot(velocity))).Scale(1 / (1 + half.Dot(half)))))

	axis, w := widen(t.Turn[:]), float64(t.Turn[3])
	axis, w = axis.Add(half.Scale(w)).Add(half.Cross(axis)), w-half.Dot(axis)
	length := math.Sqrt(axis.Dot(axis) + w*w)
	unit := narrow(axis.Scale(1 / length))
	t.Turn = [4]float32{unit[0], unit[1], unit[2], float32(w / length)}
}

// along returns the track after a motion.
func (t track) along(motion twist) track {
	t.move(motion.angles(), motion.shift())
	return t
}

// as returns the same pose, ready to run with a term and a scale.
func (t track) as(term term, scale float64) track {
	return track{Turn: t.Turn, Shift: t.Shift, Scale: float32(scale), Term: term}
}

// apart returns about how far two poses put a point from each other.
func (t *track) apart(other *track) float64 {
	return widen(t.Shift[:]).Sub(widen(other.Shift[:])).Length() + 2*radius*widen(t.Turn[:]).Sub(widen(other.Turn[:])).Length()
}

func widen(v []float32) geom.Vec3 { return geom.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

func narrow(v geom.Vec3) [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }

// A level says which points are paired, and how tracks go on. It is the struct Level of wgsl/lib/icp.wgsl.
type level struct {
	// There are Count queries of Width values. They seek among TargetRows from TargetFirst on.
	Width, Count, TargetFirst, TargetRows uint32
	// Spacing is that of those.
	Spacing float32
	// No pair is longer than MostReach, and no scale falls below LeastScale.
	MostReach, LeastScale float32
	// A track has settled once it moves by less than this share of its scale.
	Tolerance float32
	// Hold is added to the Hessian for each unit of weight, to keep steps out of free directions.
	Hold [24]float32
}

// reach returns the longest pair at a scale.
func (l *level) reach(scale float32) float32 { return min(l.MostReach, 2*(l.Spacing+scale)) }
