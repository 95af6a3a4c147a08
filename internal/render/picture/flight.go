package picture

import (
	"cmp"
	"sort"

	"github.com/voxcast/voxcast/geom"
)

// Pose is where a frame of a fly-through is seen from. FOV is horizontal, in degrees.
type Pose struct {
	Eye, Target, Up geom.Vec3
	FOV             float64
}

// Pose returns that of a frame. Up and fov serve the viewpoints before the first that gives its own.
func (p Path) Pose(frame int, up geom.Vec3, fov float64) Pose {
	time := p.viewpoints[0].time + p.seconds()*float64(frame)/max(1, p.steps())
	last := len(p.viewpoints) - 1
	leg := sort.Search(last-1, func(i int) bool { return p.viewpoints[i+1].time > time })
	from, to := p.viewpoints[leg], p.viewpoints[min(leg+1, last)]
	span := to.time - from.time
	t := unit((time - from.time) / span)
	eased := t * t * (3 - 2*t)
	// A cubic Hermite curve: it meets each viewpoint with that viewpoint's velocity.
	curve := func(of func(viewpoint) geom.Vec3) geom.Vec3 {
		leaving, arriving := p.velocity(leg, of), p.velocity(min(leg+1, last), of)
		bend := leaving.Scale(1 - t).Sub(arriving.Scale(t)).Scale(span * t * (1 - t))
		return mix(of(from), of(to), eased).Add(bend)
	}
	fromFOV, toFOV := cmp.Or(from.fov, fov), cmp.Or(to.fov, fov)
	return Pose{
		Eye:    curve(func(v viewpoint) geom.Vec3 { return v.eye }),
		Target: curve(func(v viewpoint) geom.Vec3 { return v.target }),
		Up:     mix(cmp.Or(from.up, up), cmp.Or(to.up, up), eased),
		FOV:    fromFOV + (toFOV-fromFOV)*eased,
	}
}

// velocity returns how fast a point moves at viewpoint i: the mean of its legs' velocities, or 0 if it rests on either.
func (p Path) velocity(i int, of func(viewpoint) geom.Vec3) geom.Vec3 {
	legs := len(p.viewpoints) - 1
	if legs == 0 {
		return geom.Vec3{}
	}
	onLeg := func(leg int) geom.Vec3 {
		if p.isLoop() {
			leg = (leg + legs) % legs
		}
		leg = min(max(leg, 0), legs-1)
		from, to := p.viewpoints[leg], p.viewpoints[leg+1]
		return of(to).Sub(of(from)).Scale(1 / (to.time - from.time))
	}
	before, after := onLeg(i-1), onLeg(i)
	// Beside a much slower leg, the mean would carry the point past that leg's end.
	mean, limit := mix(before, after, 0.5), 2*min(before.Length(), after.Length())
	if speed := mean.Length(); speed > limit {
		return mean.Scale(limit / speed)
	}
	return mean
}

func mix(a, b geom.Vec3, share float64) geom.Vec3 { return a.Add(b.Sub(a).Scale(share)) }
