package bvh

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// ErrUnusual says that meshes have to go through Check and a SoupBuilder, which name or mend what is wrong.
var ErrUnusual = errors.New("the meshes need a closer look")

// errStray says that a vertex on a face of the box belongs to no triangle.
var errStray = errors.New("the box is too large")

// These are the findings of wgsl/bvh/centers.wgsl.
const outermostAreUsed, unusual = 1<<6 - 1, 1 << 6

// BuildDirect builds on a GPU from meshes that have not been checked, of which any may be nil. They go straight into
// staging memory, and the host keeps no copy. It takes the box of all vertices for that of the triangles, and leaves
// it to the GPU to confirm that, to check the indices and to look for triangles that are lines.
func BuildDirect(ctx context.Context, dev *device.Device, meshes []*geom.Mesh) (*Tree, error) {
	m := join(meshes)
	if m.hasWrongShape || m.vertices() == 0 || m.checkSize() != nil {
		return nil, ErrUnusual
	}
	t := &Tree{Soup: m.outline(), device: dev, hostMutex: new(sync.Mutex)}
	t.unseen = make([]uint32, parallel.Blocks(t.Len(), 32))
	if t.checkRoom(ctx) != nil {
		return nil, ErrUnusual // a fault in a mesh is told first
	}
	err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		box, outermost, ok := m.outermost(j.Spread)
		if !ok {
			return ErrUnusual
		}
		return t.buildWithin(j, m, box, outermost, outermostAreUsed)
	})
	if errors.Is(err, errStray) {
		var box geom.Box
		if box, err = m.boxOfTriangles(ctx); err == nil {
			err = dev.GPU.Run(ctx, func(j *gpu.Job) error { return t.buildWithin(j, m, box, [6]uint32{}, 0) })
		}
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// buildWithin uploads and builds in the frame of a box, which stands if the GPU has the required findings.
func (t *Tree) buildWithin(j *gpu.Job, m *joined, box geom.Box, outermost [6]uint32, required uint32) error {
	t.Bounds, t.Origin = box, geom.Vec3{}
	t.chooseFrame()
	a := gpu.Arrays{"vertices": gpu.UploadMade(j, 3*t.vertices, func(local []float32, first int) { m.fillVertices(t.Soup, local, first) })}
	a["corners"] = gpu.UploadMade(j, 3*t.Len(), m.fillCorners)
	t.Slender = isSlender(j.Spread, t.Len(), func(i int) [3]Vec { return m.triangle(t.Soup, i) })
	if t.buildGPU(j, a, outermost); t.HasColors {
		t.Buffers["vertex_colors"] = gpu.UploadMade(j, 3*t.vertices, m.fillColors)
	}
	t.deferred = &deferredSoup{vertices: a["vertices"], corners: a["corners"]}
	j.Keep(append(slices.Collect(maps.Values(t.Buffers)), a["vertices"], a["corners"])...)
	switch findings, err := j.ReadWords(a["findings"], 0, 1); {
	case err != nil:
		return err
	case findings[0]&unusual != 0:
		return ErrUnusual
	case findings[0]&required != required:
		return errStray
	}
	return nil
}

// deferredSoup is the arrays of a soup, on a GPU until the host needs them.
type deferredSoup struct {
	mutex             sync.Mutex
	vertices, corners *gpu.Buffer
}

// Fetch makes sure that the host has the soup's Vertices and Corners.
func (t *Tree) Fetch(ctx context.Context) error {
	d := t.deferred
	if d == nil {
		return nil
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if t.Corners != nil {
		return nil
	}
	if err := (memory.Need{Count: t.Len(), Each: 12 + 12*t.vertices/t.Len(), What: "triangles"}).Check(t.device.HostMemory); err != nil {
		return err
	}
	vertices, corners := make([]float32, 3*t.vertices), make([]uint32, 3*t.Len())
	if err := t.device.GPU.Run(ctx, func(j *gpu.Job) error {
		return j.Read(gpu.Into(vertices, d.vertices), gpu.Into(corners, d.corners))
	}); err != nil {
		return err
	}
	t.Vertices, t.Corners = vertices, corners
	if d.vertices.Free(); !t.HasColors { // which are found through the corners
		d.corners.Free()
	}
	return nil
}
