package icp

import (
	"context"
	"slices"
)

const (
	// Poses so near each other are one place, unless the reach is too short to lead from one to the other.
	nearby = 0.02
	// A rival has over this share of the found one's score, which about parts true fits of real scans from wrong ones.
	rivalShare = 0.5
)

// rivals returns the best ends of many starts, whose pairs may be of any length.
func (p *problem) rivals(ctx context.Context, found track) ([]track, error) {
	best, others, err := search{problem: p, mostReach: 1}.solve(ctx, fromManyStarts, p.around(found)...)
	return append(others, best), err
}

// hasRival reports whether one of the others lies elsewhere than the found track, and does nearly as well. A true fit
// stands out, but one that only lays a road on a road or a wall on a wall is one of many. The caller has ruled out
// places that are well beyond reach of the start, so those count only if they do far better.
func (s search) hasRival(ctx context.Context, found track, others []track) (bool, error) {
	samePlace := max(min(nearby, s.mostReach), s.fineSpacing)
	others = slices.DeleteFunc(others, func(t track) bool { return t.apart(&found) < samePlace })
	if len(others) == 0 {
		return false, nil
	}
	scores, err := s.score(ctx, s.newStage(s.telling(1024), wholeTarget, 1).with(append(others, found)...), float64(found.Scale))
	if err != nil {
		return false, err
	}
	for i, other := range others {
		share := rivalShare
		if other.apart(&given) > max(nearby, s.mostReach)+2*found.apart(&given) {
			share = 1 / rivalShare
		}
		if scores[i] > share*scores[len(others)] {
			return true, nil
		}
	}
	return false, nil
}
