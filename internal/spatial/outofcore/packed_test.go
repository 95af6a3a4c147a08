package outofcore

import (
	"math"
	"slices"
	"testing"
)

func TestPackedRowsKeepTheirValuesAsFieldsWiden(t *testing.T) {
	values := []int64{0, -1, 127, -128, 128, -129, 1<<31 - 1, 1 << 31, -1 << 39, 1 << 55, math.MaxInt64, math.MinInt64}
	sizes := []int{0, 1, 1, 1, 2, 2, 4, 5, 5, 8, 8, 8}
	const spacing = 5000 // so that the rows lie in several pages
	rowOf := func(value int64) []int64 { return []int64{value, 0, value >> 16, value} }
	p, got := newPacked(4), make([]int64, 4)
	for i, value := range values {
		if err := p.widen(t.Context(), []uint64{magnitude(value), 0, magnitude(value >> 16), magnitude(value)}); err != nil {
			t.Fatal(err)
		}
		if p.sizes[0] != sizes[i] || p.sizes[1] != 0 {
			t.Errorf("after %d the fields take %v bytes, want %d and 0 first", value, p.sizes, sizes[i])
		}
		p.rows.grow(i*spacing + 1)
		p.store(uint32(i*spacing), rowOf(value))
		for j, earlier := range values[:i+1] {
			if p.load(uint32(j*spacing), got); !slices.Equal(got, rowOf(earlier)) {
				t.Fatalf("after %d, row %d is %v, want %v", value, j, got, rowOf(earlier))
			}
		}
	}
}
