package icp

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// leastGrip is the share of a motion's square that must lead off the surface, or else its direction is weak.
const leastGrip = 2e-3

// sharedShape is pointToPlane with one normal from each cloud. Their noise is independent, so in a sum it cancels,
// where that of one normal squared would pass for relief.
func sharedShape(p *pair) symmetric {
	return outer(p.normal.Scale(math.Copysign(1, p.normal.Dot(p.targetNormal))), p.targetNormal)
}

// A grip says how firmly the shape that two clouds share holds them, along each of six independent motions.
type grip struct {
	shares twist
	weight float64
	// motions move the points by 1 on average, as inertia measures it.
	motions, inertia matrix
}

// probing returns a stage that measures tracks at one scale, with two of its own for each.
func (s stage) probing(tracks []track, scale float64) stage {
	s.steps, s.tracks = 0, nil
	for _, t := range tracks {
		s.tracks = append(s.tracks, t.as(shapeTerm, scale), t.as(motionTerm, scale))
	}
	return s
}

// gripOf takes such two, once they have run.
func gripOf(probes []track) (g grip) {
	shape, motion := &probes[0].Sums, &probes[1].Sums
	g.weight = float64(motion.Weight)
	perWeight := 1 / max(float64(motion.Weight), leastWeight)
	g.inertia = unpack(&motion.Hessian, perWeight)
	for i := range 3 { // A line of points does not move as it turns about itself.
		g.inertia[i][i] += 1e-6
	}
	lower, held := g.inertia.cholesky(), unpack(&shape.Hessian, perWeight)
	for range 2 {
		for i := range held {
			held[i] = lower.forward(held[i])
		}
		held = held.transposed()
	}
	g.shares, g.motions = held.eigen()
	for i, vector := range g.motions {
		g.motions[i] = lower.backward(vector)
	}
	return g
}

func (g *grip) weakest() float64 { return slices.Min(g.shares[:]) }

// weakMotions returns those with hardly any grip. Copies of one small cloud share the noise of their normals, which then
// passes for some grip, so that must also hold a little way off.
func (p *problem) weakMotions(ctx context.Context, t track, g *grip) (weak []twist, err error) {
	areCopies, way := t.Scale < 2*leastScale, 3*p.coarseSpacing
	sampled := min(1, p.fineSpacing*p.fineSpacing/(p.coarseSpacing*p.coarseSpacing))
	var doubtful []twist
	var moved []track
	for i, motion := range g.motions {
		if share := g.shares[i]; share < leastGrip {
			weak = append(weak, motion)
		} else if share < sampled*sureGrip && areCopies {
			doubtful, moved = append(doubtful, motion), append(moved, t.along(motion.times(way)))
		}
	}
	if len(doubtful) == 0 {
		return weak, nil
	}
	s := p.newStage(p.sample, targetSample, 1).probing(moved, 2*way)
	err = p.run(ctx, s)
	for i, motion := range doubtful {
		shape := &s.tracks[2*i].Sums
		if held := unpack(&shape.Hessian, 1); motion.dot(held.apply(motion)) < leastGrip/2*float64(shape.Weight) {
			weak = append(weak, motion)
		}
	}
	return weak, err
}

// freeMotions tries out the weak ones. A gentle field has hardly any grip, but a long way along it the residuals rise.
// They are held against those a short way off, where the noise of one scan no longer fits that of its copy.
func (p *problem) freeMotions(ctx context.Context, t track, g *grip) (free []twist, err error) {
	const long, rise = 0.12, 1.5
	weak, err := p.weakMotions(ctx, t, g)
	if err != nil || len(weak) == 0 {
		return nil, err
	}
	short, floor := min(max(3*p.fineSpacing, 0.005), long/4), p.fineSpacing/100+leastScale
	s := p.newStage(p.evenly(2048), wholeTarget, 1)
	s.steps, s.Hold, s.LeastScale = 4, g.hold(weak), float32(max(4*float64(t.Scale), p.fineSpacing/2, 10*leastScale))
	for _, motion := range weak {
		for _, way := range []float64{short, -1.37 * short, long, -1.13 * long} { // unequal, for points on a lattice
			s.tracks = append(s.tracks, t.along(motion.times(way)).as(planeTerm, float64(s.LeastScale)))
		}
	}
	if err := p.run(ctx, s); err != nil {
		return nil, err
	}
	for i, motion := range weak {
		residual := func(way int) float64 {
			sums := &s.tracks[4*i+way].Sums
			return float64(sums.Residuals / max(sums.Weight, leastWeight))
		}
		if min(residual(2), residual(3)) < rise*max(residual(0), residual(1))+floor {
			free = append(free, motion)
		}
	}
	return free, nil
}

// hold returns a level's Hold against some of the motions.
func (g *grip) hold(motions []twist) (lower [24]float32) {
	for _, motion := range motions {
		momentum := g.inertia.apply(motion)
		for row, at := 0, 0; row < 6; row++ {
			for column := range row + 1 {
				lower[at] += float32(10 * momentum[row] * momentum[column])
				at++
			}
		}
	}
	return lower
}

// Freedom is a motion that the shape does not resist.
type Freedom struct {
	// IsTurn tells a turn about the axis from a slide along it.
	IsTurn bool
	Axis   geom.Vec3
}

// freedoms names the free motions. Those that mix turns and slides are first taken apart.
func freedoms(free []twist) (named []Freedom) {
	var turning matrix
	for a := range free {
		for b := range free {
			turning[a][b] = free[a].angles().Dot(free[b].angles())
		}
	}
	_, mixes := turning.eigen()
	var slides, turns []geom.Vec3
	for _, mix := range mixes[:len(free)] {
		var angles, shift geom.Vec3
		for i, motion := range free {
			angles, shift = angles.Add(motion.angles().Scale(mix[i])), shift.Add(motion.shift().Scale(mix[i]))
		}
		if angles.Length() < 0.5 { // Its axis is over twice the clouds' size away.
			slides = append(slides, shift)
		} else {
			turns = append(turns, angles)
		}
	}
	for _, axis := range plainAxes(slides) {
		named = append(named, Freedom{Axis: axis})
	}
	for _, axis := range plainAxes(turns) {
		named = append(named, Freedom{IsTurn: true, Axis: axis})
	}
	return named
}

// plainAxes returns unit vectors that span what the given ones do, and lie as near to x, y and z as that allows.
func plainAxes(vectors []geom.Vec3) (axes []geom.Vec3) {
	var projection geom.Mat3
	add := func(unit geom.Vec3, sign float64) {
		for i := range projection {
			projection[i] = projection[i].Add(unit.Scale(sign * unit[i]))
		}
	}
	rank := 0
	for _, v := range vectors {
		if rest := v.Sub(projection.Apply(v)); rest.Length() > 1e-6*v.Length() {
			add(rest.Unit(), 1)
			rank++
		}
	}
	for range rank {
		nearest := 0
		for i := range projection {
			if projection[i][i] > projection[nearest][nearest]+0.01 {
				nearest = i
			}
		}
		axes = append(axes, projection[nearest].Unit())
		add(projection[nearest].Unit(), -1)
	}
	return axes
}
