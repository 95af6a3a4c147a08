package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

// merge joins the clusters of all parts. A part labels a cluster with the source's row of the first core point that it
// sees of it. A core point that is lent has a label there and another at home, and those two are of one cluster.
type merge struct {
	budget int64
	// lent holds a lent core point's row in the high half, and its label in the low.
	lent []uint64
	// parents leads from a label to a lower one of its cluster.
	parents map[uint32]uint32
	// isFirst has a bit for each row that starts a cluster, and ranks counts those before each word.
	isFirst []uint64
	ranks   []uint32
	// refusal is kept from the planner, which would answer it with smaller parts that lend even more.
	refusal error
}

var errRefused = errors.New("the merge was refused")

func (m *merge) need(count, each int) error {
	return memory.Need{Count: count, Each: each, What: "points to merge clusters through"}.Check(m.budget)
}

// addPart returns a part's labels.
func (m *merge) addPart(ctx context.Context, part *regions.Part, firsts *device.Array[uint32]) (*device.Column, error) {
	labels, err := firsts.Read(ctx)
	if err != nil {
		return nil, err
	}
	if part.Own != nil {
		if most := len(m.lent) + len(labels) - len(part.Own); most > cap(m.lent) {
			if m.refusal = m.need(most+most/4, 8); m.refusal != nil {
				return nil, errRefused
			}
			m.lent = append(make([]uint64, 0, most+most/4), m.lent...)
		}
		m.addLent(part, labels)
	}
	for row, first := range labels {
		if first != none {
			labels[row] = part.Row(first)
		}
	}
	onDevice, err := device.Lend(ctx, firsts.Device, labels)
	if err != nil {
		return nil, err
	}
	return columnOf(onDevice), nil
}

// addLent notes the lent core points of the clusters that the part has a share in.
func (m *merge) addLent(part *regions.Part, firsts []uint32) {
	isOwn, hasOwn := make([]bool, len(firsts)), make([]bool, len(firsts))
	for _, row := range part.Own {
		if isOwn[row] = true; firsts[row] != none {
			hasOwn[firsts[row]] = true
		}
	}
	for row, first := range firsts {
		if !isOwn[row] && first != none && hasOwn[first] {
			m.lent = append(m.lent, uint64(part.Row(uint32(row)))<<32|uint64(part.Row(first)))
		}
	}
}

func (m *merge) find(label uint32) uint32 {
	root := label
	for parent, has := m.parents[root]; has; parent, has = m.parents[root] {
		root = parent
	}
	for label != root {
		label, m.parents[label] = m.parents[label], root
	}
	return root
}

// finish reads all labels in order, and returns the number of clusters.
func (m *merge) finish(ctx context.Context, labels *regions.Result) (clusters int, err error) {
	const wordBytes, parentBytes = 12, 24
	words := parallel.Blocks(labels.Len(), 64)
	if err := m.need(words, wordBytes); err != nil {
		return 0, err
	}
	slices.Sort(m.lent)
	m.parents, m.isFirst, m.ranks = map[uint32]uint32{}, make([]uint64, words), make([]uint32, words+1)
	if err := eachRun(ctx, labels, func(first int, run *device.Array[uint32]) error {
		values, err := run.Read(ctx)
		if err != nil {
			return err
		}
		for i, label := range values {
			if int(label) == first+i {
				m.isFirst[label/64] |= 1 << (label % 64)
			}
		}
		for ; len(m.lent) > 0 && int(m.lent[0]>>32) < first+len(values); m.lent = m.lent[1:] {
			if a, b := m.find(uint32(m.lent[0])), m.find(values[int(m.lent[0]>>32)-first]); a != b {
				m.parents[max(a, b)] = min(a, b)
			}
		}
		return m.need(len(m.parents), parentBytes)
	}); err != nil {
		return 0, err
	}
	m.lent = nil
	for label := range m.parents {
		m.find(label)
		m.isFirst[label/64] &^= 1 << (label % 64)
	}
	for i, word := range m.isFirst {
		m.ranks[i] = uint32(bits.OnesCount64(word))
	}
	if prim.ScanCPU(m.ranks); m.ranks[words] > math.MaxInt32 {
		return 0, fmt.Errorf("%w: there are %d clusters, and an id holds %d; use a larger radius", gpu.ErrTooLarge, m.ranks[words], math.MaxInt32)
	}
	return int(m.ranks[words]), nil
}

// id changes nothing, so passes may call it at once.
func (m *merge) id(label uint32) uint32 {
	if label == none {
		return none
	}
	if m.isFirst[label/64]>>(label%64)&1 == 0 {
		label = m.parents[label]
	}
	return m.ranks[label/64] + uint32(bits.OnesCount64(m.isFirst[label/64]&(1<<(label%64)-1)))
}

// numbered returns the points with the ids of the core points, as the array of that number.
func (m *merge) numbered(labels *regions.Result, schema *geom.Cloud, array int) *outofcore.Cloud {
	return labels.Map(schema, func(ctx context.Context, block *device.Cloud, _ int, columns []*device.Column) (*device.Cloud, error) {
		ids, err := labelsOf(columns[0]).Read(ctx)
		if err != nil {
			return nil, err
		}
		for i, label := range ids {
			ids[i] = m.id(label)
		}
		onDevice, err := device.Lend(ctx, block.Device, ids)
		if err != nil {
			return nil, err
		}
		return block.With(schema, map[int]*device.Column{array: columnOf(onDevice)}), nil
	}).Counted(labels.Len())
}
