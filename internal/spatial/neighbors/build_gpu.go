package neighbors

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// mostLeafSize is MOST_LEAF_SIZE in wgsl/lib/neighbor_nearest.wgsl.
	mostLeafSize = 24

	pointBytes, nodeBytes, boxBytes = 16, 32, 48
)

// Shape is the struct Tree of wgsl/lib/neighbor_tree.wgsl.
type Shape struct {
	Origin           [3]float64
	Leaves, LeafSize uint32
}

// curve is the struct of that name in wgsl/lib/neighbor_keys.wgsl.
type curve struct {
	Reach, CellsPerUnit float32
	Bits, Items         uint32
}

// Tree is the index on a GPU, for kernels that walk it.
type Tree struct {
	Shape Shape

	curve  curve
	points points
	// keys and order are the points' sorted keys, and their rows.
	keys                 prim.Keys
	order                *gpu.Buffer
	sorted, nodes, boxes *gpu.Buffer
}

// Tree returns nil on cpu.
func (ix *Index) Tree() *Tree { return ix.tree }

// Kernel returns the variant of a kernel that suits the tree's points.
func (t *Tree) Kernel(kernel gpu.Kernel) gpu.Kernel { return t.points.kernel(kernel) }

// With returns the tree's WalkBuffers and some more, for a launch.
func (t *Tree) With(more gpu.Arrays) gpu.Arrays {
	all := gpu.Arrays{"points": t.points.Buffer, "sorted": t.sorted, "nodes": t.nodes, "boxes": t.boxes}
	maps.Copy(all, more)
	return all
}

func (p points) kernel(kernel gpu.Kernel) gpu.Kernel {
	return kernel.With("DOUBLE", p.Type == record.Float64)
}

func (t *Tree) buffers() []*gpu.Buffer {
	return []*gpu.Buffer{t.keys.Low, t.keys.High, t.order, t.sorted, t.nodes, t.boxes}
}

func (t *Tree) free() {
	for _, buffer := range t.buffers() {
		buffer.Free()
	}
}

func (ix *Index) buildGPU(j *gpu.Job) error {
	n, items := ix.Len(), len(ix.points.splits)-1
	sample, err := ix.points.sampleGPU(j)
	if err != nil {
		return err
	}
	origin, reach := frameOf(sample)
	leaves := 1 << bits.Len(uint(max(n-1, 0)/mostLeafSize))
	axisBits := (63 - bits.Len(uint(max(items-1, 0)))) / 3
	t := &Tree{
		Shape:  Shape{origin, uint32(leaves), uint32(parallel.Blocks(n, leaves))},
		curve:  curve{float32(reach), float32(float64(int(1)<<axisBits) / (3 * reach)), uint32(axisBits), uint32(items)},
		points: ix.points,
	}
	notFinite := j.Zeros(4)
	t.keys, t.order = t.sort(j, ix.points, notFinite)

	j.Stage("tree")
	t.sorted, t.nodes, t.boxes = j.Alloc(pointBytes*leaves*int(t.Shape.LeafSize)), j.Alloc(2*leaves*nodeBytes), j.Alloc(2*leaves*boxBytes)
	j.Launch(t.Kernel(leavesKernel), gpu.Groups(leaves, gpu.Threads), struct {
		Shape
		Count uint32
	}{t.Shape, uint32(n)}, t.With(gpu.Arrays{"order": t.order}))
	for first := leaves / 2; first > 0; first /= 2 {
		j.Launch(levelKernel, gpu.Groups(first, gpu.Threads), uint32(first), gpu.Arrays{"nodes": t.nodes, "boxes": t.boxes})
	}
	j.Keep(t.buffers()...)
	words, err := j.ReadWords(notFinite, 0, 1)
	ix.tree, ix.NotFinite = t, int(words[0])
	return err
}

// sort orders points along the tree's curve.
func (t *Tree) sort(j *gpu.Job, p points, notFinite *gpu.Buffer) (prim.Keys, *gpu.Buffer) {
	j.Stage("keys")
	keys := prim.NewKeys(j, p.Len, true)
	j.Launch(p.kernel(keysKernel), gpu.Groups(p.Len, gpu.Threads), struct {
		Shape
		Curve curve
		Count uint32
	}{t.Shape, t.curve, uint32(p.Len)}, gpu.Arrays{
		"points": p.Buffer, "splits": gpu.Upload(j, p.splits), "low": keys.Low, "high": keys.High, "not_finite": notFinite,
	})
	return prim.Sort(j, keys, 64)
}

// sampleGPU reads points from all over the cloud.
func (p points) sampleGPU(j *gpu.Job) ([][3]float64, error) {
	rows := SampleRows(p.Len, max(leastSample, min(mostSample, p.Len/1024)), 1)
	taken := j.Alloc(len(rows) * p.RowBytes())
	prim.Gather{Source: p.Buffer, Rows: gpu.Upload(j, rows), Len: len(rows), Width: p.RowBytes() / 4}.Into(j, taken)
	values := make([]byte, len(rows)*p.RowBytes())
	if err := j.Read(gpu.BytesInto(values, taken)); err != nil {
		return nil, err
	}
	sample, at := make([][3]float64, len(rows)), placesOf(p.Type, values)
	for i := range sample {
		sample[i] = at(i)
	}
	return slices.DeleteFunc(sample, func(p [3]float64) bool { return !isFinite(p) }), nil
}
