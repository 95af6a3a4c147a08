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
	// With so much overlap and grip, no other start is tried.
	sureOverlap, sureGrip = 0.9, 0.02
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
	IsSettled, IsThinned                   bool
}

func tooFew(cloud string, points int) error {
	return fmt.Errorf("the %s has too few points to align: %d that are finite, not withheld and not at 0,0,0, and it takes %d", cloud, points, leastPoints)
}

// Align works on the source's device, which the target's points share.
func Align(ctx context.Context, source *outofcore.Cloud, target Target, o Options) (Result, error) {
	p := &problem{dev: source.Device}
	defer p.close()
	err := p.prepare(ctx, source, target, o)
	result := Result{Transformation: o.Initial, Distance: cmp.Or(o.MaxDistance, p.size*max(0.01, 2*p.fineSpacing)), IsThinned: p.isThinned}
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
	var grip grip
	try := func(rounds []round, starts ...track) (err error) {
		if found, err = s.solve(ctx, rounds, starts...); err != nil {
			return err
		}
		result.Transformation, result.IsSettled = o.Initial.Then(p.world(found.pose())), found.State == settled
		grip, err = p.judge(ctx, found, result)
		return err
	}
	if err := try(rounds, given); err != nil {
		return err
	}
	if isSure := result.IsSettled && result.Overlap >= sureOverlap && grip.weakest() >= sureGrip; !isSure && o.MaxDistance == 0 {
		s.patience = fineRounds
		if err := try(fromManyStarts, append([]track{found}, p.around()...)...); err != nil {
			return err
		}
	}
	if result.Overlap == 0 {
		return nil
	}
	free, err := p.freeMotions(ctx, found, &grip)
	if len(free) == 0 {
		return err
	}
	s.hold, result.Free = grip.hold(free), freedoms(free)
	return try(rounds, given)
}

// judge sets the result's measures for a track, and returns what holds it.
func (p *problem) judge(ctx context.Context, t track, result *Result) (grip, error) {
	distance := min(result.Distance/p.size, farthestQuery)
	sample := p.newStage(p.evenly(2048), wholeTarget, distance).with(t.as(inlierTerm, distance))
	whole := sample.with(t.as(inlierTerm, distance))
	whole.queries, whole.Width, whole.Count = p.source, 3, uint32(len(p.source)/3)
	shape := p.newStage(p.sample, targetSample, 1).probing([]track{t}, max(float64(t.Scale), p.coarseSpacing/2))
	err := p.run(ctx, sample, whole, shape)

	inliers := &whole.tracks[0].Sums
	result.Fitness = float64(inliers.Weight) / float64(whole.Count)
	result.InlierRMSE = p.size * math.Sqrt(float64(inliers.Squares/max(inliers.Weight, 1)))
	result.Overlap = min(1, float64(sample.tracks[0].Sums.Weight)/float64(sample.Count)/p.mostShare)
	grip := gripOf(shape.tracks)
	if t.Sums.Residuals > looseResidual*t.Sums.Weight { // Any two shapes can be brought that near in places, but their normals do not agree there.
		result.Overlap = min(result.Overlap, grip.weight/float64(shape.Count)/p.mostShare)
	}
	return grip, err
}
