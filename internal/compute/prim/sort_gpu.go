package prim

import (
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const (
	sortTile     = 15 * gpu.Threads
	gpuDigitBits = 8
	// With so many keys, a fast GPU needs as long for two passes as the host does to encode the rest of a job.
	longPass = 4 << 20
)

// digit is a range of a key's bits.
type digit struct{ shift, bits int }

// digits cuts keyBits into the fewest digits of at most widest bits, as evenly as can be: narrower digits leave longer
// stretches of keys that move together.
func digits(keyBits, widest int) []digit {
	var all []digit
	for shift, left := 0, (keyBits+widest-1)/widest; left > 0; left-- {
		width := (keyBits - shift + left - 1) / left
		all = append(all, digit{shift, width})
		shift += width
	}
	return all
}

// What a pass takes for the keys' values, as in wgsl/lib/sort_pass.wgsl.
const (
	storedValues = iota
	positionValues
	packedValues
)

// sorter holds the arrays that a sort moves: the words that a pass looks at, their values, and any other halves.
type sorter struct {
	job                     *gpu.Job
	n, tiles                int
	from, to                struct{ keys, values, halves *gpu.Buffer }
	table                   *gpu.Buffer
	valuesAre, positionBits int
	passes                  int
}

// Sort orders keys of so many bits, keeping equal ones in their order. It takes over the keys' buffers, and returns
// the sorted keys and each one's former position.
func Sort(j *gpu.Job, keys Keys, keyBits int) (sorted Keys, order *gpu.Buffer) {
	n := keys.Len
	alloc := func() *gpu.Buffer { return NewKeys(j, n, false).Low }
	if n == 0 {
		return keys, alloc()
	}
	s := sorter{job: j, n: n, tiles: gpu.Groups(n, sortTile), positionBits: bits.Len(uint(n - 1))}
	s.table = j.Alloc(4 << gpuDigitBits * (s.tiles + 1))
	s.from.keys, s.to.keys, s.to.values = keys.Low, alloc(), alloc()
	defer func() { j.Free(s.table, s.to.keys, s.to.values, s.to.halves) }()

	highBits := keyBits - 32
	switch {
	case !keys.Wide():
		s.from.values, s.valuesAre = alloc(), positionValues
		s.sortBy(0, max(keyBits, 1))
		return Keys{Low: s.from.keys, Len: n}, s.from.values
	case s.positionBits+highBits < 32: // the high halves fit above the positions, so two arrays move instead of three
		s.from.values, s.valuesAre = keys.High, packedValues
		s.sortBy(0, 32)
		s.from.keys, s.from.values = s.from.values, s.from.keys
		s.sortBy(s.positionBits, highBits)
		sorted, order, s.to.keys = Keys{Low: s.from.values, High: s.to.keys, Len: n}, s.from.keys, nil
		quads := gpu.Groups(n, 4)
		j.Launch(sortUnpackKernel, gpu.Groups(quads, gpu.Threads),
			[]uint32{uint32(quads), uint32(s.positionBits)}, gpu.Arrays{"order": order, "high": sorted.High})
		return sorted, order
	}
	s.from.values, s.from.halves, s.to.halves, s.valuesAre = alloc(), keys.High, alloc(), positionValues
	s.sortBy(0, 32)
	s.from.keys, s.from.halves = s.from.halves, s.from.keys
	s.sortBy(0, highBits)
	return Keys{Low: s.from.halves, High: s.from.keys, Len: n}, s.from.values
}

// sortBy records the passes for so many bits of s.from.keys, from the lowest given.
func (s *sorter) sortBy(lowest, count int) {
	j := s.job
	for _, d := range digits(count, gpuDigitBits) {
		rows, length, oneRow := 1<<d.bits, s.tiles, 0
		if rows*length <= scanTile {
			rows, length, oneRow = 1, rows*length, 1
		}
		params := []uint32{
			uint32(s.n), uint32(s.tiles), uint32(lowest + d.shift), 1<<d.bits - 1, uint32(oneRow), uint32(s.valuesAre), uint32(s.positionBits),
		}
		j.Stage("sort: count")
		j.Launch(sortCountKernel, s.tiles, params, gpu.Arrays{"table": s.table, "keys": s.from.keys})
		j.Stage("sort: scan")
		scanRows(j, s.table, rows, length)
		j.Stage("sort: scatter")
		j.Launch(sortScatterKernel.With("WIDE", s.from.halves != nil), s.tiles, params, gpu.Arrays{
			"table": s.table, "keys": s.from.keys, "values": s.from.values, "halves": s.from.halves,
			"sorted_keys": s.to.keys, "sorted_values": s.to.values, "sorted_halves": s.to.halves,
		})
		if s.passes++; s.passes == 2 && s.n >= longPass {
			j.Start()
		}
		s.from, s.to, s.valuesAre = s.to, s.from, storedValues
	}
}
