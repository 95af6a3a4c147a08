package prim

import (
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const (
	gpuDigitBits = 8
	// These are TILE in wgsl/prim/sort_pass.wgsl.
	sortTile, roomySortTile = 14 * gpu.Threads, 21 * gpu.Threads
	// nextPlace is NEXT_PLACE in wgsl/lib/sort_table.wgsl.
	nextPlace = 0x10000
	// With so many keys, a fast GPU needs as long for one pass as the host does to encode the rest of a job.
	longPass = 4 << 20
)

// digit is a range of a key's bits.
type digit struct{ shift, bits int }

func (d digit) mask() uint32 { return 1<<d.bits - 1 }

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

// What a pass takes for the keys' values, as in wgsl/prim/sort_pass.wgsl.
const (
	storedValues = iota
	positionValues
	packedValues
)

// Sort orders keys of so many bits, keeping equal ones in their order. It takes over the keys' buffers, and returns
// the sorted keys and each one's former position.
func Sort(j *gpu.Job, keys Keys, keyBits int) (sorted Keys, order *gpu.Buffer) {
	s := newSorter(j, keys, keyBits)
	groups, chunks := ShareCounting(keys.Len, 4*gpu.Threads)
	j.Stage("sort: count")
	j.Launch(sortCountKernel.With("WIDE", keys.Wide()).Loaded(chunks), groups, &struct {
		Digits
		Count, Chunks uint32
	}{s.Digits, uint32(keys.Len), uint32(chunks)}, gpu.Arrays{"table": s.Table, "low": keys.Low, "high": keys.High})
	return s.Sort()
}

// Digits mirrors wgsl/lib/sort_plan.wgsl.
type Digits struct {
	Fields    [2][4]uint32
	PassWords [4]uint32
}

// Sorter is a sort whose keys are still to be counted into Table, by a kernel that includes wgsl/lib/sort_count.wgsl.
type Sorter struct {
	Keys   Keys
	Table  *gpu.Buffer
	Digits Digits
	// MovedBits is not 0 if the sort drops void keys. Those are then not to be counted, and these bits of all others must
	// move up by one. That leaves the last digit of the first pass to the void keys, and later passes end where it starts.
	MovedBits uint64

	job       *gpu.Job
	low, high []digit // of each half of the keys
	tiles     int
	isRoomy   bool
	// packs is set if the high halves fit above the positions, so that two arrays move instead of three.
	packs bool

	// The arrays that a pass moves: the words that it looks at, their values, and any other halves.
	from, to                struct{ keys, values, halves *gpu.Buffer }
	valuesAre, positionBits int
	passes, keptWord        int
}

// NewSorter allocates n keys of so many bits. It drops the void ones, unless that would take one more pass.
func NewSorter(j *gpu.Job, n, keyBits int) *Sorter {
	keys := NewKeys(j, n, keyBits > 32)
	if keyBits%gpuDigitBits == 0 {
		return newSorter(j, keys, keyBits)
	}
	s := newSorter(j, keys, keyBits+1)
	s.MovedBits = ^uint64(0) << (s.low[0].bits - 1)
	return s
}

func newSorter(j *gpu.Job, keys Keys, keyBits int) *Sorter {
	s := &Sorter{Keys: keys, job: j, positionBits: bits.Len(uint(max(keys.Len, 1) - 1))}
	s.packs = keys.Wide() && s.positionBits+keyBits-32 < 32
	s.tiles = gpu.Groups(keys.Len, sortTile)
	if s.isRoomy = j.IsRoomy() && (s.packs || !keys.Wide()); s.isRoomy {
		s.tiles = gpu.Groups(keys.Len, roomySortTile)
	}
	if keys.Wide() {
		s.low, s.high = digits(32, gpuDigitBits), digits(keyBits-32, gpuDigitBits)
	} else {
		s.low = digits(max(keyBits, 1), gpuDigitBits)
	}
	for half, all := range [2][]digit{s.low, s.high} {
		for i, d := range all {
			s.Digits.Fields[half][i] = d.mask()<<8 | uint32(d.shift)
		}
	}
	passWords := (s.tiles + 1) << gpuDigitBits
	s.Digits.PassWords[0] = uint32(passWords)
	s.Table = j.Zeros(4 * passWords * (len(s.low) + len(s.high)))
	return s
}

// ShareCounting returns how many workgroups should count n keys, and how many chunks of so many keys each takes.
// All of them add to the same few words, so they should be few, but enough to fill a GPU several times.
func ShareCounting(n, chunk int) (groups, chunks int) {
	const fewestKeys, mostKeys, mostGroups = 2048, 32768, 2048
	chunks = gpu.Groups(min(max(n/mostGroups, fewestKeys), mostKeys), chunk)
	return gpu.Groups(n, chunks*chunk), chunks
}

// Sort orders the keys once they are counted, and returns them and each one's former position.
func (s *Sorter) Sort() (sorted Keys, order *gpu.Buffer) {
	j, n := s.job, s.Keys.Len
	alloc := func() *gpu.Buffer { return NewKeys(j, n, false).Low }
	if n == 0 {
		j.Free(s.Table)
		return s.Keys, alloc()
	}
	j.Stage("sort: passes")
	s.from.keys, s.to.keys, s.to.values = s.Keys.Low, alloc(), alloc()
	switch {
	case !s.Keys.Wide():
		s.from.values, s.valuesAre = alloc(), positionValues
		s.sortBy(s.low, 0)
		sorted.Low, order = s.from.keys, s.from.values
	case s.packs:
		s.from.values, s.valuesAre = s.Keys.High, packedValues
		s.sortBy(s.low, 0)
		s.from.keys, s.from.values = s.from.values, s.from.keys
		s.sortBy(s.high, s.positionBits)
		sorted, order, s.to.keys = Keys{Low: s.from.values, High: s.to.keys}, s.from.keys, nil
		quads := gpu.Groups(n, 4)
		j.Launch(sortUnpackKernel, gpu.Groups(quads, gpu.Threads),
			[]uint32{uint32(quads), uint32(s.positionBits)}, gpu.Arrays{"order": order, "high": sorted.High})
	default:
		s.from.values, s.from.halves, s.to.halves, s.valuesAre = alloc(), s.Keys.High, alloc(), positionValues
		s.sortBy(s.low, 0)
		s.from.keys, s.from.halves = s.from.halves, s.from.keys
		s.sortBy(s.high, 0)
		sorted, order = Keys{Low: s.from.halves, High: s.from.keys}, s.from.values
	}
	j.Free(s.to.keys, s.to.values, s.to.halves)
	if sorted.Len = n; s.keptWord == 0 {
		j.Free(s.Table)
	} else {
		sorted.kept = Word{s.Table, s.keptWord}
	}
	return sorted, order
}

// sortBy records a pass for each digit of s.from.keys, which start at the lowest bit given.
func (s *Sorter) sortBy(all []digit, lowest int) {
	j := s.job
	for _, d := range all {
		j.Launch(sortPassKernel.With("ROOMY", s.isRoomy).With("WIDE", s.from.halves != nil), s.tiles, []uint32{
			uint32(s.Keys.Len), uint32(s.keptWord), uint32(s.passes) * s.Digits.PassWords[0],
			uint32(lowest + d.shift), d.mask(), uint32(s.valuesAre), uint32(s.positionBits),
		}, gpu.Arrays{
			"table": s.Table, "keys": s.from.keys, "values": s.from.values, "halves": s.from.halves,
			"sorted_keys": s.to.keys, "sorted_values": s.to.values, "sorted_halves": s.to.halves,
		})
		if s.passes++; s.passes == 1 && s.MovedBits != 0 {
			s.keptWord = int(d.mask())
		}
		if s.passes == 1 && s.Keys.Len >= longPass {
			j.Start()
		}
		s.from, s.to, s.valuesAre = s.to, s.from, storedValues
	}
}
