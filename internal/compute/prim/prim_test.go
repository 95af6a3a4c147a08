package prim_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// sizes lie around the tile sizes of the kernels and the block sizes of the host.
var sizes = []int{0, 1, 31, 2047, 2048, 3584, 3585, 4095, 4096, 5376, 5377, 32768, 32769, 270_001}

func run(t *testing.T, device *engine.Device, work func(*gpu.Job) error) {
	t.Helper()
	if err := devicetest.GPU(device).Run(t.Context(), work); err != nil {
		t.Fatal(err)
	}
}

func read(j *gpu.Job, b *gpu.Buffer, n int) []uint32 {
	words, _ := j.ReadWords(b, 0, n) // the job keeps the error
	return words
}

func checkScan(t *testing.T, device *engine.Device) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range sizes {
		got, want := make([]uint32, n+1), make([]uint32, n+1)
		for i := range n {
			got[i] = random.Uint32N(1000)
			want[i+1] = want[i] + got[i]
		}
		if got[n] = 77; devicetest.GPU(device) == nil {
			prim.ScanCPU(got)
		} else {
			run(t, device, func(j *gpu.Job) error {
				b := gpu.Upload(j, got)
				prim.Scan(j, b, n)
				return gpu.Download(j, got, b)
			})
		}
		if !slices.Equal(got, want) {
			t.Errorf("the scan of %d values is wrong", n)
		}
	}
}

func TestScan(t *testing.T) {
	devicetest.Each(t, checkScan)
	t.Run("segmented", func(t *testing.T) { checkScan(t, devicetest.Segmented(t)) })
}

func sortAndFindRuns(t *testing.T, device *engine.Device, keys []uint64, bits, ignored int) (sorted []uint64, order, starts []uint32) {
	if devicetest.GPU(device) == nil {
		sorted, order, err := prim.SortCPU(t.Context(), slices.Clone(keys), bits)
		if err == nil {
			starts, err = prim.FindRunsCPU(t.Context(), sorted, ignored)
		}
		if err != nil {
			t.Fatal(err)
		}
		return sorted, order, starts
	}
	n := len(keys)
	low, high := make([]uint32, n), make([]uint32, n)
	for i, key := range keys {
		low[i], high[i] = uint32(key), uint32(key>>32)
	}
	run(t, device, func(j *gpu.Job) error {
		onDevice, positions := prim.Sort(j, prim.UploadKeys(j, low, high, bits), bits)
		runs, err := prim.FindRuns(j, onDevice, ignored)
		if err != nil {
			return err
		}
		order, starts, low = read(j, positions, n), read(j, runs.Starts, runs.Len+1), read(j, onDevice.Low, n)
		if bits > 32 {
			high = read(j, onDevice.High, n)
		}
		if runs.End != int(starts[runs.Len]) {
			t.Errorf("the runs end at %d, but their starts at %d", runs.End, starts[runs.Len])
		}
		return nil
	})
	for i := range n {
		if bits <= 32 {
			high[i] = uint32(keys[order[i]] >> 32)
		}
		sorted = append(sorted, uint64(low[i])|uint64(high[i])<<32)
	}
	return sorted, order, starts
}

func TestSortIsStableAndRunsAreFound(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		random := rand.New(rand.NewPCG(1, 2))
		var cases [][2]int
		for round, n := range slices.Concat(sizes, sizes[:len(sizes)-1]) {
			cases = append(cases, [2]int{n, []int{1, 8, 9, 29, 32, 33, 63}[round%7]})
		}
		// The last high halves that fit above the positions, and the first that do not.
		for round, c := range append(cases, [2]int{4096, 51}, [2]int{4096, 52}, [2]int{4097, 51}) {
			n, bits := c[0], c[1]
			ignored := min(bits-1, round%2*6)
			distinct := make([]uint64, []int{1, 5, n + 1}[round%3])
			for i := range distinct {
				if distinct[i] = random.Uint64N(1<<bits - 1<<ignored); random.IntN(6) == 0 {
					distinct[i] = math.MaxUint64
				}
			}
			keys, wantOrder := make([]uint64, n), make([]uint32, n)
			for i := range keys {
				keys[i], wantOrder[i] = distinct[random.IntN(len(distinct))], uint32(i)
			}
			slices.SortStableFunc(wantOrder, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
			wantKeys := slices.Sorted(slices.Values(keys))
			var wantStarts []uint32
			for i, key := range append(wantKeys, math.MaxUint64) {
				if i == 0 || key>>ignored != wantKeys[i-1]>>ignored {
					wantStarts = append(wantStarts, uint32(i))
				}
			}
			sorted, order, starts := sortAndFindRuns(t, device, keys, bits, ignored)
			if !slices.Equal(sorted, wantKeys) || !slices.Equal(order, wantOrder) || !slices.Equal(starts, wantStarts) {
				t.Errorf("%d keys of %d bits: keys right %t, order right %t, runs right %t", n, bits,
					slices.Equal(sorted, wantKeys), slices.Equal(order, wantOrder), slices.Equal(starts, wantStarts))
			}
		}
	})
}

func TestGatherCopiesTheChosenRows(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		run(t, device, func(j *gpu.Job) error {
			gather := prim.Gather{Source: gpu.Upload(j, []uint32{10, 11, 20, 21, 30, 31}), Rows: gpu.Upload(j, []uint32{2, 0, 2}), Len: 3, Width: 2}
			all, tagged := prim.Filled(j, 7, 9), prim.Filled(j, 7, 9)
			gather.Into(j, all)
			gather.Tags, gather.Tag = gpu.Upload(j, []uint32{4, 5, 4}), 5
			gather.Into(j, tagged)
			if got := append(read(j, all, 7), read(j, tagged, 7)...); !slices.Equal(got, []uint32{30, 31, 10, 11, 30, 31, 9, 9, 9, 10, 11, 9, 9, 9}) {
				t.Errorf("got %v", got)
			}
			return nil
		})
	})
}
