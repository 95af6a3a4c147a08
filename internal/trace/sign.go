package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// SignRule decides whether a point is inside the meshes.
type SignRule int

// The rules: the one that suits each shell (see package shell), or parity or winding numbers for all.
const (
	SignAuto SignRule = iota
	SignParity
	SignWinding
)

// maxSignSamples is far past the point where more votes change anything.
const maxSignSamples = 999

// SignOptions adjust the queries that tell inside from outside.
type SignOptions struct {
	Rule    SignRule
	Samples int
}

// SignedDistance is Distance, negative inside. On the surface the sign is arbitrary.
func (s *Scene) SignedDistance(ctx context.Context, previous []float32, points Points, options SignOptions) ([]float32, error) {
	return s.measureSigned(ctx, previous, points, options, true)
}

// Occupancy reports whether each point is inside. One that is not finite is outside.
func (s *Scene) Occupancy(ctx context.Context, previous []bool, points Points, options SignOptions) ([]bool, error) {
	answers, err := s.measureSigned(ctx, nil, points, options, false)
	if err != nil {
		return nil, err
	}
	inside := parallel.Reuse(previous, len(answers))
	if err := parallel.For(ctx, len(answers), 1<<16, func(_, first, end int) {
		for i := first; i < end; i++ {
			inside[i] = math.Float32bits(answers[i])>>31 == 1
		}
	}); err != nil {
		return nil, err
	}
	return inside, nil
}

func (s *Scene) measureSigned(ctx context.Context, previous []float32, points Points, options SignOptions, withDistance bool) ([]float32, error) {
	samples := cmp.Or(options.Samples, 1)
	if samples%2 != 1 || samples > maxSignSamples {
		return nil, fmt.Errorf("the number of samples is %d; it must be odd, from 1 to %d", samples, maxSignSamples)
	}
	if options.Rule < SignAuto || options.Rule > SignWinding {
		return nil, fmt.Errorf("there is no rule %d; use SignAuto, SignParity or SignWinding", options.Rule)
	}
	if err := s.checkPoints(points); err != nil {
		return nil, err
	}
	inside, err := s.insideTest(ctx, options.Rule, samples)
	if err != nil {
		return nil, err
	}
	return s.measure(ctx, previous, points, withDistance, inside)
}
