package trace

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/spatial/shell"
)

// insideTest is a rule, made ready for one scene. It has either directions or bodies.
type insideTest struct {
	directions []bvh.Vec // of the parity rays
	*bodies
	*placedBodies // nil until readyOn
}

// bodies is what adds turns around a point, which is inside if they come to more than a half, either way round.
// Each field is nil if the scene has nothing of its kind.
type bodies struct {
	// closed holds twice the weight of each triangle of a closed shell, and 1 for each of an unoriented one.
	closed []int32
	holed  bvh.Winding
	// sheets add a turn behind them.
	sheets *bvh.Soup

	openMeshes []int
}

// placedBodies is what bodies need on one device.
type placedBodies struct {
	closedBuffer, holedBuffer *gpu.Buffer
	sheetTree                 *bvh.Tree
}

// OpenMeshes returns the ids of the meshes that are not closed.
func (s *Scene) OpenMeshes(ctx context.Context) ([]int, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	test, err := s.insideTest(ctx, SignAuto, 1)
	if test == nil {
		return nil, err
	}
	return slices.Clone(test.openMeshes), nil
}

// insideTest returns nil for a scene without triangles.
func (s *Scene) insideTest(ctx context.Context, rule SignRule, samples int) (*insideTest, error) {
	switch {
	case s.meshes == nil:
		return nil, nil
	case rule == SignParity:
		return &insideTest{directions: parityDirections(samples)}, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.bodies[rule] == nil {
		if err := s.meshes.Fetch(ctx); err != nil {
			return nil, err
		}
		found, err := findBodies(ctx, s.meshes.Soup, rule, s.device.HostMemory)
		if err != nil {
			return nil, err
		}
		s.bodies[rule] = found
	}
	return &insideTest{bodies: s.bodies[rule]}, nil
}

// checkHostRoom refuses a step that takes so many bytes for each triangle.
func checkHostRoom(soup *bvh.Soup, each int, budget int64) error {
	return memory.Need{Count: soup.Len(), Each: each, What: "triangles to sign"}.Check(budget)
}

func newWinding(ctx context.Context, soup *bvh.Soup, budget int64) (bvh.Winding, error) {
	const treeAndItemBytes = 260
	if err := checkHostRoom(soup, treeAndItemBytes, budget); err != nil {
		return nil, err
	}
	return bvh.NewWinding(ctx, soup)
}

func findBodies(ctx context.Context, soup *bvh.Soup, rule SignRule, budget int64) (*bodies, error) {
	if rule == SignWinding {
		winding, err := newWinding(ctx, soup, budget)
		return &bodies{holed: winding}, err
	}
	const classifyBytes = 130
	if err := checkHostRoom(soup, classifyBytes, budget); err != nil {
		return nil, err
	}
	triangles, err := shell.Classify(ctx, soup)
	if err != nil {
		return nil, err
	}
	b := &bodies{openMeshes: triangles.OpenMeshes}
	if triangles.Has(shell.Closed) || triangles.Has(shell.Unoriented) {
		b.closed = triangles.WeightsOf(shell.Unoriented)
		for i, weight := range triangles.WeightsOf(shell.Closed) {
			b.closed[i] += 2 * weight
		}
	}
	if triangles.Has(shell.Holed) {
		holed, err := soup.Part(ctx, triangles.WeightsOf(shell.Holed))
		if err == nil {
			b.holed, err = newWinding(ctx, holed, budget)
		}
		if err != nil {
			return nil, err
		}
	}
	if triangles.Has(shell.Sheet) {
		b.sheets, err = soup.Part(ctx, triangles.WeightsOf(shell.Sheet))
	}
	return b, err
}

// kind tells apart the tests that differ in speed. The test may be nil.
func (t *insideTest) kind() any {
	if t == nil {
		return nil
	}
	return [2]any{len(t.directions), t.bodies}
}

// readyOn returns the test, which may be nil, with what it needs on the device of a scene or of its copy.
func (t *insideTest) readyOn(ctx context.Context, s *Scene) (*insideTest, error) {
	if t == nil || t.bodies == nil {
		return t, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.check(); err != nil {
		return nil, err
	}
	if s.placed[t.bodies] == nil {
		placed, err := t.placeBeside(ctx, s)
		if err != nil {
			placed.close(s)
			return nil, err
		}
		if s.placed == nil {
			s.placed = map[*bodies]*placedBodies{}
		}
		s.placed[t.bodies] = placed
	}
	return &insideTest{bodies: t.bodies, placedBodies: s.placed[t.bodies]}, nil
}

func (b *bodies) placeBeside(ctx context.Context, s *Scene) (p *placedBodies, err error) {
	p = new(placedBodies)
	if b.sheets == s.meshes.Soup {
		p.sheetTree = s.meshes
	} else if b.sheets != nil {
		p.sheetTree, err = bvh.Build(ctx, s.device, b.sheets)
	}
	if err != nil || s.device.GPU == nil {
		return p, err
	}
	return p, s.device.GPU.Run(ctx, func(j *gpu.Job) error {
		p.closedBuffer, p.holedBuffer = gpu.Upload(j, b.closed), gpu.Upload(j, b.holed.Words())
		j.Keep(p.closedBuffer, p.holedBuffer)
		return nil
	})
}

func (p *placedBodies) close(s *Scene) {
	p.closedBuffer.Free()
	p.holedBuffer.Free()
	if p.sheetTree != nil && p.sheetTree != s.meshes {
		p.sheetTree.Close()
	}
}

// behindSheets returns 1 for each point that is behind a sheet and 0 for the others, or nil if there is no sheet.
func (t *insideTest) behindSheets(ctx context.Context, s *Scene, points Points) ([]int32, error) {
	if t == nil || t.bodies == nil || t.sheets == nil {
		return nil, nil
	}
	turns := make([]int32, points.count)
	return turns, s.eachNearest(ctx, t.sheetTree, points, func(i int, local bvh.Vec, ties []bvh.Nearest) {
		if bvh.IsBehind(local, ties) {
			turns[i] = 1
		}
	})
}
