package cells

import "fmt"

// CheckSplits returns the splits of a lattice for the row splits of n points, which are nil for one item.
func CheckSplits(rowSplits []int64, n int) ([]uint32, error) {
	if rowSplits == nil {
		return []uint32{0, uint32(n)}, nil
	}
	if len(rowSplits) == 0 {
		return nil, fmt.Errorf("the row splits are empty; they must run from 0 to the number of points, %d", n)
	}
	if first, last := rowSplits[0], rowSplits[len(rowSplits)-1]; first != 0 || last != int64(n) {
		return nil, fmt.Errorf("the row splits run from %d to %d; they must run from 0 to the number of points, %d", first, last, n)
	}
	splits := make([]uint32, len(rowSplits))
	for i, split := range rowSplits {
		if i > 0 && split < rowSplits[i-1] {
			return nil, fmt.Errorf("row split %d is %d, after %d; row splits must not decrease", i, split, rowSplits[i-1])
		}
		splits[i] = uint32(split)
	}
	return splits, nil
}
