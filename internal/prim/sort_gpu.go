package prim

import "github.com/voxcast/voxcast/internal/gpu"

const (
	sortTile     = 15 * gpu.Threads
	gpuDigitBits = 8
	// A pass over so many keys takes a fast GPU as long as the host needs to encode the other passes.
	longPass = 4 << 20
)

// digit is a range of a key's bits.
type digit struct{ shift, bits int }

// digits cuts bits into the fewest digits of at most widest bits, as evenly as can be: narrower digits leave longer
// stretches of keys that move together.
func digits(bits, widest int) []digit {
	var all []digit
	for shift, left := 0, (bits+widest-1)/widest; left > 0; left-- {
		width := (bits - shift + left - 1) / left
		all = append(all, digit{shift, width})
		shift += width
	}
	return all
}

// Sort orders keys by their lowest bits, keeping equal ones in their order. It takes over the keys' buffers, and
// returns the sorted keys and each one's former position.
func Sort(j *gpu.Job, keys Keys, bits int) (sorted Keys, order *gpu.Buffer) {
	n, tiles := keys.Len, gpu.Groups(keys.Len, sortTile)
	order = j.Alloc(4 * n)
	if n == 0 {
		return keys, order
	}
	spare, spareOrder := NewKeys(j, n, keys.Wide()), j.Alloc(4*n)
	table := j.Alloc(4 << gpuDigitBits * (tiles + 1))
	scatter := gpu.Kernel{File: "sort_scatter"}.With("WIDE", keys.Wide())
	firstPass := uint32(1)
	sortByLow := func(bits int) {
		for _, d := range digits(bits, gpuDigitBits) {
			params := []uint32{uint32(n), uint32(tiles), uint32(d.shift), 1<<d.bits - 1, firstPass}
			arrays := gpu.Arrays{
				"table": table, "keys": keys.Low, "halves": keys.High, "values": order,
				"sorted_keys": spare.Low, "sorted_halves": spare.High, "sorted_values": spareOrder,
			}
			j.Stage("sort: count")
			j.Launch(gpu.Kernel{File: "sort_count"}, tiles, params, arrays)
			j.Stage("sort: scan")
			scanRows(j, table, 1<<d.bits, tiles)
			j.Stage("sort: scatter")
			j.Launch(scatter, tiles, params, arrays)
			if firstPass == 1 && n >= longPass {
				j.Start()
			}
			keys, spare, order, spareOrder, firstPass = spare, keys, spareOrder, order, 0
		}
	}
	sortByLow(min(max(bits, 1), 32))
	if bits > 32 {
		keys.Low, keys.High = keys.High, keys.Low
		sortByLow(bits - 32)
		keys.Low, keys.High = keys.High, keys.Low
	}
	spare.Free(j)
	j.Free(spareOrder, table)
	return keys, order
}
