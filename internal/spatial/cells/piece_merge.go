package cells

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// merger joins sorted pieces in order of their keys.
type merger struct {
	*sortedPieces
	// next holds each piece's first entry that has not been merged.
	next []int
	GroupsCPU
	voxelKeys []uint64
}

// keyRange is the entries that are merged at once: piece by piece, with keys that count from the lowest.
type keyRange struct {
	entries   []uint32
	low, high []uint32
	bits      int
	// stops is the merger's next, after this range.
	stops []int
}

func (p *sortedPieces) merge(ctx context.Context, device *gpu.Device, axes []Axis) (GroupsCPU, error) {
	m := merger{sortedPieces: p, next: append([]int{0}, p.ends...)[:len(p.ends)]}
	m.Order = make([]uint32, 0, len(p.order))
	size := pieceSize(device, 4)
	for !slices.Equal(m.next, p.ends) {
		var r keyRange
		var order, runs []uint32
		if err := runShrinking(ctx, device, &size, func(j *gpu.Job) (err error) {
			r = m.nextRange(size)
			order, runs, err = r.sort(j)
			return err
		}); err != nil {
			return GroupsCPU{}, err
		}
		if err := m.add(ctx, r, order, runs); err != nil {
			return GroupsCPU{}, err
		}
	}
	all, keys := append(m.Starts, uint32(len(m.Order))), m.voxelKeys
	cells := func(ctx context.Context, starts []uint32) ([]int32, error) {
		voxels, voxel := make([]uint32, len(starts)), uint32(0)
		for i, start := range starts {
			for all[voxel] < start {
				voxel++
			}
			voxels[i] = voxel
		}
		return decodeKeys(ctx, axes, keys, voxels)
	}
	return GroupsCPU{Order: m.Order, Starts: all, Cells: cells}, nil
}

// upTo returns where each piece's entries pass a key, and how many of those before that are still to merge.
func (m *merger) upTo(key uint64) (stops []int, count int) {
	for piece, next := range m.next {
		own := sort.Search(m.ends[piece]-next, func(i int) bool { return m.keys[next+i] > key })
		stops, count = append(stops, next+own), count+own
	}
	return stops, count
}

// nextRange takes the lowest key that is left, and as many more as keep the entries within size.
func (m *merger) nextRange(size int) keyRange {
	lowest, highest := uint64(math.MaxUint64), uint64(0)
	for piece, next := range m.next {
		if end := m.ends[piece]; next < end {
			lowest, highest = min(lowest, m.keys[next]), max(highest, m.keys[end-1])
		}
	}
	span := uint64(sort.Search(int(highest-lowest), func(span int) bool {
		_, count := m.upTo(lowest + uint64(span) + 1)
		return count > size
	}))
	stops, count := m.upTo(lowest + span)
	r := keyRange{bits: bits.Len64(span + 1), stops: stops}
	r.entries, r.low, r.high = make([]uint32, 0, count), make([]uint32, 0, count), make([]uint32, 0, count)
	for piece, stop := range stops {
		for entry := m.next[piece]; entry < stop; entry++ {
			key := m.keys[entry] - lowest
			r.entries, r.low, r.high = append(r.entries, uint32(entry)), append(r.low, uint32(key)), append(r.high, uint32(key>>32))
		}
	}
	return r
}

// sort returns the range's positions by key, then by piece, and where each voxel starts among them.
func (r keyRange) sort(j *gpu.Job) (order, starts []uint32, err error) {
	keys, sorted := prim.Sort(j, prim.UploadKeys(j, r.low, r.high, r.bits), r.bits)
	runs, err := prim.FindRuns(j, keys, 0)
	if err != nil {
		return nil, nil, err
	}
	if order, err = j.ReadWords(sorted, 0, keys.Len); err != nil {
		return nil, nil, err
	}
	starts, err = j.ReadWords(runs.Starts, 0, runs.Len)
	return order, starts, err
}

// add appends a sorted range's voxels and their points.
func (m *merger) add(ctx context.Context, r keyRange, order, runs []uint32) error {
	places := make([]uint32, len(order)+1)
	if err := parallel.For(ctx, len(order), blockSize, func(_, first, end int) {
		for i := first; i < end; i++ {
			order[i] = r.entries[order[i]]
			places[i] = m.starts[order[i]+1] - m.starts[order[i]]
		}
	}); err != nil {
		return err
	}
	prim.ScanCPU(places)
	done := uint32(len(m.Order))
	for _, run := range runs {
		m.Starts, m.voxelKeys = append(m.Starts, done+places[run]), append(m.voxelKeys, m.keys[order[run]])
	}
	m.Order, m.next = m.Order[:done+places[len(order)]], r.stops
	return parallel.For(ctx, len(order), blockSize, func(_, first, end int) {
		for i := first; i < end; i++ {
			copy(m.Order[done+places[i]:done+places[i+1]], m.order[m.starts[order[i]]:])
		}
	})
}
