package reduce

import (
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/device"
)

func TestALargeColumnIsPooledRegionByRegion(t *testing.T) {
	random, host := rand.New(rand.NewPCG(1, 2)), &device.Device{}
	values := make([]float32, 4*fewestStretches*(2*blockSize+1000))
	for i := range values {
		values[i] = random.Float32()
	}
	for _, width := range []int{1, 3, 4} {
		c := Column[float32]{Array: device.OnCPU(host, values), Width: width}
		order, splits := make([]uint32, 3*c.stretch()), []uint32{0}
		for i := range order {
			order[i] = random.Uint32N(uint32(len(values) / width))
			if i < c.stretch() && random.IntN(3) == 0 || i == len(order)-1 { // the last voxel is full
				splits = append(splits, uint32(i+1))
			}
		}
		g := Groups{Order: device.OnCPU(host, order), Splits: device.OnCPU(host, splits)}
		means, err := Mean(t.Context(), g, c)
		if err != nil {
			t.Fatal(err)
		}
		for at, got := range means.Host {
			var sum Sum
			rows := g.rows(at / width)
			for _, row := range rows {
				sum = sum.Plus(sumOf(values[int(row)*width+at%width:][:1], 1))
			}
			if want := MeanOf[float32](&sum, uint32(len(rows))); got != want {
				t.Fatalf("width %d, voxel %d: got %v, want %v", width, at/width, got, want)
			}
		}
	}
}
