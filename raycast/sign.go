package raycast

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/bvh"
	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/parallel"
)

// Rule decides whether a point is inside the meshes.
type Rule int

const (
	// Auto uses Parity for the closed meshes and Winding for the open ones. A point that is inside by both is outside,
	// as in the overlap of two closed meshes.
	Auto Rule = iota
	// Parity is Open3D's rule: a ray from inside crosses the meshes an odd number of times. It ignores which way
	// triangles face, so a nested solid is a cavity. A hole in a mesh gives wrong signs behind it.
	Parity
	// Winding asks whether the triangles together wind around the point more than half a time, either way round.
	// It bears holes and overlaps, but needs neighbouring triangles to face the same way.
	Winding
)

// maxSignSamples is far past the point where more votes change anything.
const maxSignSamples = 999

// SignOptions adjust the queries that tell inside from outside.
type SignOptions struct {
	Rule Rule
	// Samples is how many rays vote under Parity: Open3D's nsamples. It is odd, and 1 by default.
	Samples int
}

// SignedDistance is Distance, negative inside. On the surface the sign is arbitrary.
func (s *Scene) SignedDistance(ctx context.Context, points Points, options SignOptions) ([]float32, error) {
	return s.measureSigned(ctx, points, options, true)
}

// Occupancy reports whether each point is inside. One that is not finite is outside.
func (s *Scene) Occupancy(ctx context.Context, points Points, options SignOptions) ([]bool, error) {
	answers, err := s.measureSigned(ctx, points, options, false)
	if err != nil {
		return nil, err
	}
	inside := make([]bool, len(answers))
	if err := parallel.For(ctx, len(answers), 1<<16, func(_, first, end int) {
		for i := first; i < end; i++ {
			inside[i] = math.Float32bits(answers[i])>>31 == 1
		}
	}); err != nil {
		return nil, err
	}
	return inside, nil
}

func (s *Scene) measureSigned(ctx context.Context, points Points, options SignOptions, withDistance bool) ([]float32, error) {
	samples := cmp.Or(options.Samples, 1)
	if samples%2 != 1 || samples > maxSignSamples {
		return nil, fmt.Errorf("the number of samples is %d; it must be odd, from 1 to %d", samples, maxSignSamples)
	}
	if options.Rule < Auto || options.Rule > Winding {
		return nil, fmt.Errorf("there is no rule %d; use Auto, Parity or Winding", options.Rule)
	}
	if err := s.checkPoints(points); err != nil {
		return nil, err
	}
	inside, err := s.insideTest(ctx, options.Rule, samples)
	if err != nil {
		return nil, err
	}
	return s.measure(ctx, points, withDistance, inside)
}

// OpenMeshes returns the ids of the meshes that are not closed: with coincident vertices merged, they have an edge
// that an odd number of triangles share.
func (s *Scene) OpenMeshes(ctx context.Context) ([]int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := cmp.Or(s.check(), s.findOpen(ctx)); err != nil {
		return nil, err
	}
	var ids []int
	for id, open := range s.open {
		if open == 1 {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (s *Scene) findOpen(ctx context.Context) error {
	if s.open != nil || s.meshes == nil {
		return nil
	}
	open := make([]uint32, len(s.meshes.Splits)-1)
	for id := range open {
		if closed, err := s.meshes.IsClosed(ctx, id); err != nil {
			return err
		} else if !closed {
			open[id] = 1
		}
	}
	s.open = open
	return nil
}

// insideTest is a rule, made ready for one scene.
type insideTest struct {
	byWinding  []uint32     // 1 for each geometry that winding decides, and 0 for the others
	winding    *bvh.Winding // nil if there is none, and until readyOn
	directions []bvh.Vec    // of the parity rays; nil if winding decides all
}

func (s *Scene) insideTest(ctx context.Context, rule Rule, samples int) (*insideTest, error) {
	if s.meshes == nil {
		return nil, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	test := &insideTest{byWinding: make([]uint32, len(s.meshes.Splits)-1)}
	switch rule {
	case Auto:
		if err := s.findOpen(ctx); err != nil {
			return nil, err
		}
		test.byWinding = s.open
	case Winding:
		test.byWinding = slices.Repeat([]uint32{1}, len(test.byWinding))
	}
	if slices.Contains(test.byWinding, 0) {
		test.directions = parityDirections(samples)
	}
	return test, nil
}

// kind tells apart the tests that differ in speed. The test may be nil.
func (t *insideTest) kind() any {
	if t == nil {
		return nil
	}
	return [2]any{len(t.directions), slices.Contains(t.byWinding, 1)}
}

// readyOn returns the test, which may be nil, with what it needs on the device of a scene or of its copy.
func (t *insideTest) readyOn(ctx context.Context, s *Scene) (*insideTest, error) {
	if t == nil || !slices.Contains(t.byWinding, 1) {
		return t, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.check(); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(s.windings, func(w *bvh.Winding) bool { return slices.Equal(w.ByWinding, t.byWinding) })
	if at < 0 {
		winding, err := s.meshes.NewWinding(ctx, t.byWinding)
		if err != nil {
			return nil, err
		}
		at, s.windings = len(s.windings), append(s.windings, winding)
	}
	return &insideTest{byWinding: t.byWinding, winding: s.windings[at], directions: t.directions}, nil
}

func (t *insideTest) holds(tree *bvh.Tree, point bvh.Vec) bool {
	votes := 0
	for _, d := range t.directions {
		const far = 2 * bvh.Reach
		crossings := uint32(0)
		tree.Trace(point, vectorAt(d[:], 0).Scale(1/float64(slices.Max(d[:]))), 0, far, true, func(c bvh.Crossing) float32 {
			if c.T >= 0 {
				crossings += 1 - t.byWinding[c.Geometry]
			}
			return far
		})
		votes += int(crossings & 1)
	}
	return (2*votes > len(t.directions)) != (t.winding != nil && t.winding.Encloses(point))
}

func (t *insideTest) flipSigns(tree *bvh.Tree, b *pointBatch) {
	b.arrays["by_winding"] = gpu.Upload(b.Job, t.byWinding)
	if t.directions != nil {
		var padded []float32
		for _, d := range t.directions {
			padded = append(padded, d[0], d[1], d[2], 0)
		}
		b.arrays["directions"], b.params.Samples = gpu.Upload(b.Job, padded), uint32(len(t.directions))
		b.launch("parity", tree.Kernel("inside_parity"))
	}
	if t.winding != nil {
		b.arrays["dipoles"] = t.winding.Dipoles
		b.launch("winding", tree.Kernel("inside_winding"))
	}
}

// parityDirections returns Open3D's: (1,1,1), with each component moved by up to 0.001 by a Mersenne Twister seeded
// with 42. Behind a hole in a mesh the sign depends on them.
func parityDirections(samples int) []bvh.Vec {
	const n, m = 624, 397
	state := []uint32{42}
	for i := range uint32(n - 1) {
		state = append(state, 1812433253*(state[i]^state[i]>>30)+i+1)
	}
	directions := make([]bvh.Vec, samples)
	for i := range 3 * samples {
		joined := state[i]&0x80000000 | state[i+1]&0x7fffffff
		y := state[i+m] ^ joined>>1 ^ joined&1*0x9908b0df
		state = append(state, y)
		y ^= y >> 11
		y ^= y << 7 & 0x9d2c5680
		y ^= y << 15 & 0xefc60000
		y ^= y >> 18
		directions[i/3][i%3] = float32(1 + 0.002*float64(y)*0x1p-32 - 0.001)
	}
	return directions
}
