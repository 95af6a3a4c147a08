package icp

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// A round takes tracks some steps further, and keeps the best.
type round struct {
	queries, target, steps, kept int
	// firstScale is the most that a track's scale starts at.
	firstScale float64
}

var (
	fromOneStart = []round{{512, targetSample, 10, 1, 0.1}, {1024, wholeTarget, 4, 1, 0.02}}
	// withinReach keeps off the target's sample, whose points may be further apart than a pair may be.
	withinReach    = []round{{1024, wholeTarget, 16, 1, 0.1}}
	fromManyStarts = []round{
		{128, targetSample, 10, 32, 0.025},
		{512, targetSample, 12, 8, 0.01},
		{1024, wholeTarget, 12, 8, 0.005},
	}
)

const (
	manyStarts, mostStartAngle = 512, 0.25
	narrowScale                = 0.006
	// fineSteps are taken between two looks at whether the track has settled, for at most fineRounds.
	fineSteps, fineRounds = 8, 16
	// leastScale is a few times the rounding of float32.
	leastScale = 2e-5
	// Another start must do so many times as well as the first.
	advantage = 1.2
)

// given is the start that the caller gave.
var given = track{Turn: [4]float32{3: 1}, Scale: 1}

// A search is what all rounds share.
type search struct {
	*problem
	term      term
	mostReach float64
	hold      [24]float32
	// patience is the most rounds of fineSteps.
	patience int
}

// around returns a first track, and starts about the given one. They are shifted most along the axes on which the source is long.
func (p *problem) around(first track) []track {
	starts := []track{first}
	random, span := rand.New(rand.NewPCG(1, 2)), p.bulk.Max.Sub(p.bulk.Min)
	inBall := func() geom.Vec3 {
		return geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.Unit().Scale(math.Pow(random.Float64(), 0.6))
	}
	for i := range manyStarts - 1 {
		start, shift := given, inBall().Scale(p.wander)
		for axis := range shift {
			shift[axis] *= math.Sqrt(max(span[axis]/max(span[0], span[1], span[2], 1e-30), 0.3))
		}
		start.move(inBall().Scale(mostStartAngle), shift)
		if i%3 > 0 { // A wide loss reaches further, but draws a narrow overlap into a wrong, larger one.
			start.Scale = narrowScale
		}
		starts = append(starts, start)
	}
	return starts
}

// solve takes starts through some rounds, and the best of them to its end. It also returns the others of the last round.
func (s search) solve(ctx context.Context, rounds []round, tracks ...track) (found track, others []track, err error) {
	for i, r := range rounds {
		stage := s.newStage(s.telling(r.queries), r.target, s.mostReach).with(tracks...)
		stage.steps, stage.Hold, stage.LeastScale, stage.Tolerance = r.steps, s.hold, float32(leastScale+float64(stage.Spacing)/50), 0.05
		for i, t := range tracks {
			tracks[i] = t.as(planeTerm, min(2*float64(t.Scale), r.firstScale, s.mostReach))
		}
		if err := s.run(ctx, stage); err != nil {
			return given, nil, err
		}
		if tracks, err = s.best(ctx, stage, r.kept, i == len(rounds)-1); err != nil {
			return given, nil, err
		}
	}
	found, err = s.refine(ctx, tracks[0])
	return found, tracks[1:], err
}

// best returns at most so many of a stage's tracks that differ, in order. The first keeps its place unless it is clearly
// beaten in the last round.
func (p *problem) best(ctx context.Context, s stage, count int, isLast bool) (kept []track, err error) {
	tracks, scales := s.tracks, []float32{}
	if len(tracks) == 1 {
		return tracks, nil
	}
	// All are measured at the narrowest scale that one with some overlap has reached.
	for _, t := range tracks {
		if t.State != lost && t.Sums.Weight > float32(s.Count)/20 {
			scales = append(scales, t.Scale)
		}
	}
	scores, err := p.score(ctx, s, float64(slices.Min(append(scales, 0.1))))
	if err != nil {
		return nil, err
	}
	if scores[0] *= advantage; !isLast {
		scores[0] = math.Inf(1)
	}
	order := make([]int, len(tracks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for _, i := range order {
		if len(kept) < count && !slices.ContainsFunc(kept, func(other track) bool { return tracks[i].apart(&other) < float64(s.Spacing) }) {
			kept = append(kept, tracks[i])
		}
	}
	return kept, nil
}

// score measures a stage's tracks. Their overlap counts, but also how it holds them in their weakest direction, since
// the most is had by sliding a floor over a floor.
func (p *problem) score(ctx context.Context, s stage, scale float64) (scores []float64, err error) {
	probes := s.probing(s.tracks, max(scale, float64(s.Spacing)/20))
	if err := p.run(ctx, probes); err != nil {
		return nil, err
	}
	for i, t := range s.tracks {
		grip := gripOf(probes.tracks[2*i:])
		// Past 40 degrees, a track has more likely laid a floor on a wall than found its place.
		farTurned := math.Pow(widen(t.Turn[:]).Length()/math.Sin(math.Pi/9), 4)
		scores = append(scores, grip.weight*math.Pow(max(grip.weakest(), leastGrip), 0.25)/(1+farTurned))
	}
	return scores, nil
}

// refine takes a track to its end, with all of the source's sample.
func (s search) refine(ctx context.Context, t track) (track, error) {
	scale := 2 * float64(t.Scale)
	if s.term == pointTerm {
		scale += s.fineSpacing
	}
	fine := s.newStage(s.sample, wholeTarget, s.mostReach).with(t.as(s.term, scale))
	fine.steps, fine.Hold, fine.LeastScale, fine.Tolerance = fineSteps, s.hold, leastScale, 0.01
	for round := 0; round < s.patience && fine.tracks[0].State == running; round++ {
		if err := s.run(ctx, fine); err != nil {
			return t, err
		}
		fine.Tolerance *= 1.2 // Pairs that change back and forth never settle exactly.
	}
	return fine.tracks[0], nil
}
