package trace

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// member is one of several devices, with its own copy of a scene, which is made when a query first needs it.
type member struct {
	device *device.Device

	mutex sync.Mutex
	scene *Scene
	err   error // why there will be no copy
}

// buildTree builds on the first device that can. A scene with grids has to stay where they are.
func (s *Scene) buildTree(ctx context.Context, soup *bvh.Soup) (err error) {
	s.meshes, err = bvh.Build(ctx, s.device, soup)
	first := err
	for err != nil && ctx.Err() == nil && len(s.grids) == 0 && len(s.members) > 1 {
		s.members[0].device.NoteFailure(err)
		s.members, s.device = s.members[1:], s.members[1].device
		s.meshes, err = bvh.Build(ctx, s.device, soup)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), first)
	}
	return nil
}

// on returns the scene as a member has it.
func (s *Scene) on(ctx context.Context, m *member) (*Scene, error) {
	if m == s.members[0] {
		return s, nil
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err := cmp.Or(s.check(), m.err); err != nil || m.scene != nil {
		return m.scene, err
	}
	copied := &Scene{device: m.device, bounds: s.bounds}
	if err := copied.copyFrom(ctx, s); err != nil {
		copied.closeCopy()
		if ctx.Err() == nil {
			m.err = err
		}
		return nil, err
	}
	m.scene = copied
	return copied, nil
}

func (s *Scene) copyFrom(ctx context.Context, original *Scene) (err error) {
	for _, from := range original.grids {
		grid := &grid.Grid{Origin: from.Origin, Size: from.Size, First: from.First, Extent: from.Extent}
		s.grids = append(s.grids, sceneGrid{Grid: grid, id: from.id, sheets: sync.OnceValue(func() *sheetMemo { return new(sheetMemo) })})
		if err := cmp.Or(
			transfer(ctx, s.device, &grid.Cells, from.Cells),
			transfer(ctx, s.device, &grid.Counts, from.Counts),
			transfer(ctx, s.device, &grid.Colors, from.Colors),
		); err != nil {
			return err
		}
		if s.grids[len(s.grids)-1].tree, err = grid.Tree(ctx); err != nil {
			return err
		}
	}
	if original.meshes != nil {
		s.meshes, err = bvh.Build(ctx, s.device, original.meshes.Soup)
	}
	return err
}

func transfer[E device.Value](ctx context.Context, dev *device.Device, to **device.Array[E], from *device.Array[E]) error {
	if from == nil {
		return nil
	}
	values, err := from.Read(ctx)
	if err == nil {
		*to, err = device.Lend(ctx, dev, values)
	}
	return err
}

// closeCopy is Close for a scene that owns its grids.
func (s *Scene) closeCopy() {
	s.Close()
	for _, grid := range s.grids {
		grid.Close()
	}
}

func (m *member) close() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.scene != nil {
		m.scene.closeCopy()
	}
}

// worth estimates how long a query must be for a member's copy and kernels to pay. What runs beside the others has to be
// done well before the end. What holds them up has to stay under 5% of the query: reading grids back from the first
// device, and all that a software GPU does, since it takes cpu's cores.
func (s *Scene) worth(m *member) time.Duration {
	const (
		besideOthers, holdingUp          = 4, 25
		buildOnOneCore, readVoxel        = time.Microsecond, 10 * time.Nanosecond
		hardwareCompile, softwareCompile = 100 * time.Millisecond, time.Second
	)
	var voxels, triangles time.Duration
	for _, grid := range s.grids {
		voxels += time.Duration(grid.Counts.Len)
	}
	if s.meshes != nil {
		triangles = time.Duration(s.meshes.Len())
	}
	reading, building := holdingUp*voxels*readVoxel, (voxels+triangles)*buildOnOneCore/time.Duration(runtime.GOMAXPROCS(0))
	switch {
	case m.device.GPU == nil:
		return reading + besideOthers*building
	case m.device.Software:
		return reading + holdingUp*(softwareCompile+building)
	}
	return reading + besideOthers*hardwareCompile
}

// sparing returns a context in which a member leaves each hardware GPU the cores that fill and drain its buffers.
func (s *Scene) sparing(ctx context.Context, m *member) context.Context {
	spare := 0
	for _, other := range s.members {
		if gpu := other.device.GPU; m.device.GPU == nil && gpu != nil && !other.device.Software && !gpu.Lost() {
			spare += max(2, runtime.GOMAXPROCS(0)/4)
		}
	}
	return parallel.WithSpareCores(ctx, spare)
}
