// Package icp finds the rigid motion that takes a cloud onto another, or onto a mesh, by iterating closest points.
//
// An iteration pairs points (run), weighs each pair by an error term and a robust loss, sums, and takes a step. Several
// starts go through that side by side, from coarse to fine (search). The host picks the samples and the best start.
package icp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Method is an error term.
type Method int

// These are register's.
const (
	PointToPlane = Method(planeTerm)
	PointToPoint = Method(pointTerm)
	Generalized  = Method(gicpTerm)
)

const (
	leastPoints = 6
	// With so much overlap and grip, and such a share of normals that agree, no other start is tried. Between sparse
	// clouds, only the last tells a wrong fit from the right one.
	sureOverlap, sureGrip, sureAgreement = 0.9, 0.02, 0.5
	// A fit is loose if its mean residual is over this.
	looseResidual = 0.002
)

// Target is a mesh, or else points.
type Target struct {
	Points *outofcore.Cloud
	Mesh   *geom.Mesh
}

// Options are valid ones of package register.
type Options struct {
	Initial     geom.Affine
	MaxDistance float64
	Method      Method
}

// Result is explained by package register.
type Result struct {
	Transformation                         geom.Affine
	Fitness, InlierRMSE, Distance, Overlap float64
	Free                                   []Freedom
	IsSettled, HasRival, IsThinned         bool
}

func tooFew(cloud string, points int) error {
	return fmt.Errorf("the %s has too few points to align: %d that are finite, not withheld and not at 0,0,0, and it takes %d", cloud, points, leastPoints)
}

// Align works on the source's device, which the target's points share.
func Align(ctx context.Context, source *outofcore.Cloud, target Target, o Options) (Result, error) {
	p := &problem{dev: source.Device, scratch: newScratch()}
	defer p.close()
	err := p.prepare(ctx, source, target, o)
	result := Result{Transformation: o.Initial, Distance: cmp.Or(o.MaxDistance, p.usualDistance()), IsThinned: p.isThinned}
	if errors.Is(err, errApart) {
		return result, nil
	} else if err != nil {
		return Result{}, err
	}
	err = p.align(ctx, o, &result)
	return result, err
}

// align starts from the given pose, and from many around it if that leaves a doubt. If the shape then turns out to leave
// the source free, it starts again and holds it in those directions.
func (p *problem) align(ctx context.Context, o Options, result *Result) error {
	s, rounds := search{problem: p, term: term(o.Method), mostReach: 1, patience: 2}, fromOneStart
	if o.MaxDistance > 0 {
		s.mostReach, s.patience, rounds = min(o.MaxDistance/p.size, farthestQuery), fineRounds, withinReach
	}
	var found track
	var others []track
	var grip grip
	var isSure bool
	try := func(rounds []round, starts ...track) (err error) {
		if found, others, err = s.solve(ctx, rounds, starts...); err != nil {
			return err
		}
		result.Transformation, result.IsSettled = o.Initial.Then(p.world(found.pose())), found.State == settled
		grip, isSure, err = p.judge(ctx, found, result)
		return err
	}
	if err := try(rounds, given); err != nil {
		return err
	}
	if !isSure && o.MaxDistance == 0 {
		s.patience = fineRounds
		if err := try(fromManyStarts, p.around(found)...); err != nil {
			return err
		}
	}
	if result.Overlap == 0 {
		return nil
	}
	free, err := p.freeMotions(ctx, found, &grip)
	if err != nil {
		return err
	}
	if len(free) > 0 {
		s.hold, result.Free = grip.hold(free), freedoms(free)
		return try(rounds, given)
	}
	if !isSure && o.MaxDistance > 0 { // The other starts cannot replace this fit, but they can speak against it.
		if others, err = p.rivals(ctx, found); err != nil {
			return err
		}
	}
	result.HasRival, err = s.hasRival(ctx, found, others)
	return err
}

// usualDistance is that of an inlier, unless the caller gives one.
func (p *problem) usualDistance() float64 { return p.size * max(0.01, 2*p.fineSpacing) }

// judge sets the result's measures for a track. It returns what holds the track, and whether it is beyond doubt.
func (p *problem) judge(ctx context.Context, t track, result *Result) (_ grip, isSure bool, err error) {
	within := func(distance float64) stage {
		distance = min(distance/p.size, farthestQuery)
		return p.newStage(p.evenly(2048), wholeTarget, distance).with(t.as(inlierTerm, distance))
	}
	sample := within(result.Distance)
	whole, usual := sample.with(sample.tracks[0]), sample
	whole.queries, whole.Width, whole.Count = p.source, 3, uint32(len(p.source)/3)
	shape := p.newStage(p.sample, targetSample, 1).probing([]track{t}, max(float64(t.Scale), p.coarseSpacing/2))
	stages := []stage{sample, whole, shape}
	if result.Distance != p.usualDistance() {
		usual = within(p.usualDistance())
		stages = append(stages, usual)
	}
	err = p.run(ctx, stages...)

	inliers := &whole.tracks[0].Sums
	result.Fitness = float64(inliers.Weight) / float64(whole.Count)
	result.InlierRMSE = p.size * math.Sqrt(float64(inliers.Squares/max(inliers.Weight, 1)))
	grip := gripOf(shape.tracks)
	agreement := grip.weight / float64(shape.Count)
	overlap := func(s stage) float64 {
		share := float64(s.tracks[0].Sums.Weight) / float64(s.Count)
		if t.Sums.Residuals > looseResidual*t.Sums.Weight { // Any two shapes can be brought that near in places, but their normals do not agree there.
			share = min(share, agreement)
		}
		return min(1, share/p.mostShare)
	}
	result.Overlap = overlap(sample)
	return grip, t.State == settled && overlap(usual) >= sureOverlap && grip.weakest() >= sureGrip && agreement >= sureAgreement, err
}
