package bvh

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// radiiAway is how far from a node, in its own radii, its dipole stands for its triangles.
const radiiAway = 3

// Winding holds what generalised winding numbers need, for some of a tree's geometries.
type Winding struct {
	tree *Tree
	// ByWinding is 1 for each geometry that counts, and 0 for the others.
	ByWinding []uint32
	dipoles   []dipole
	// Dipoles is dipoles on a GPU.
	Dipoles *gpu.Buffer
}

type dipole struct {
	center, areaNormal Vec
	// nearSquared is the squared distance within which the node must be opened.
	nearSquared float32
}

// NewWinding sums the dipoles of a tree's nodes, on its device.
func (t *Tree) NewWinding(ctx context.Context, byWinding []uint32) (*Winding, error) {
	w := &Winding{tree: t, ByWinding: byWinding}
	if t.device.GPU == nil {
		w.dipoles = make([]dipole, len(t.nodes))
		w.sum(ctx, t.Root())
		return w, ctx.Err()
	}
	return w, t.device.GPU.Run(ctx, func(j *gpu.Job) error {
		n, groups := t.Len(), gpu.Groups(t.Len(), gpu.Threads)
		w.Dipoles = j.Alloc(spanBytes * n)
		j.Keep(w.Dipoles)
		arrays := t.With(gpu.Arrays{"by_winding": gpu.Upload(j, byWinding), "spans": j.Alloc(2 * spanBytes * n), "dipoles": w.Dipoles})
		j.Stage("dipoles")
		j.Launch(dipoleLeavesKernel, groups, uint32(n), arrays.For(dipoleLeavesKernel))
		fillSpans(j, spansLevelKernel.With("SUMS", true), arrays["spans"], n)
		j.Launch(t.Kernel(dipoleNodesKernel), groups, []uint32{uint32(n), math.Float32bits(radiiAway)}, arrays.For(dipoleNodesKernel))
		return nil
	})
}

// sum fills the dipoles below a link, and returns its moments.
func (w *Winding) sum(ctx context.Context, link uint32) (area float64, areaCentroid, areaNormal geom.Vec3) {
	if link >= leaf {
		t := &w.tree.triangles[link-leaf]
		areaNormal = t.areaNormal().Scale(float64(w.ByWinding[t.Geometry]))
		area = areaNormal.Length()
		return area, t.corners[0].wide().Add(t.corners[1].wide()).Add(t.corners[2].wide()).Scale(area / 3), areaNormal
	}
	if ctx.Err() != nil {
		return area, areaCentroid, areaNormal
	}
	n := &w.tree.nodes[link]
	for _, child := range n.children {
		a, c, normal := w.sum(ctx, child)
		area, areaCentroid, areaNormal = area+a, areaCentroid.Add(c), areaNormal.Add(normal)
	}
	d := dipole{nearSquared: -1}
	if area > 0 {
		d = dipole{center: narrow(areaCentroid.Scale(1 / area)), areaNormal: narrow(areaNormal)}
		var b box
		b.join(&n.boxes)
		for axis, x := range d.center {
			reach := radiiAway * max(x-b[0][axis], b[1][axis]-x)
			d.nearSquared += reach * reach
		}
	}
	w.dipoles[link] = d
	return area, areaCentroid, areaNormal
}

// Encloses reports whether the geometries wind around a point more than half a time, either way round.
func (w *Winding) Encloses(query Vec) bool {
	return math.Abs(w.solidAngle(w.tree.Root(), query.wide())) > 2*math.Pi
}

func (w *Winding) solidAngle(link uint32, p geom.Vec3) float64 {
	if link >= leaf {
		t := &w.tree.triangles[link-leaf]
		a, b, c := t.corners[0].wide().Sub(p), t.corners[1].wide().Sub(p), t.corners[2].wide().Sub(p)
		volume := a.Dot(b.Cross(c))
		if w.ByWinding[t.Geometry] == 0 || volume == 0 {
			return 0
		}
		la, lb, lc := a.Length(), b.Length(), c.Length()
		return 2 * math.Atan2(volume, la*lb*lc+a.Dot(b)*lc+b.Dot(c)*la+c.Dot(a)*lb)
	}
	d := &w.dipoles[link]
	offset := d.center.wide().Sub(p)
	if squared := max(offset.Dot(offset), 1e-60); squared > float64(d.nearSquared) {
		return offset.Dot(d.areaNormal.wide()) / (squared * math.Sqrt(squared))
	}
	children := w.tree.nodes[link].children
	return w.solidAngle(children[0], p) + w.solidAngle(children[1], p)
}
