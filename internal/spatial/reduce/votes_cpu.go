package reduce

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// countVotesCPU counts each block of sorted points by itself, so a voxel that spans blocks has several first points.
func countVotesCPU[T gpu.Word](ctx context.Context, g Groups, labels Column[T], votes []uint32) error {
	words, width := device.Reinterpret[uint32](labels.Host), labels.Width*wordsIn[T]()
	return parallel.For(ctx, g.Order.Len, blockSize, func(_, start, end int) {
		gathered := make([]uint32, (end-start)*width)
		gatherRows(gathered, words, g.Order.Host[start:end], width)
		next, _ := slices.BinarySearch(g.Splits.Host, uint32(start+1))
		for from := start; from < end; next++ {
			to := min(end, int(g.Splits.Host[next]))
			countVoxel(votes, g.Order.Host[from:to], gathered[(from-start)*width:], width)
			from = to
		}
	})
}

// countVoxel looks for only the first few labels, so that its time stays linear. Points with others keep their votes.
func countVoxel(votes, rows, labels []uint32, width int) {
	var firsts, counts [16]int
	known := 0
	for i, row := range rows {
		label, at := labels[i*width:][:width], 0
		for at < known && !slices.Equal(labels[firsts[at]*width:][:width], label) {
			at++
		}
		switch at {
		case len(firsts):
			votes[row] = 1
		case known:
			firsts[at], counts[at], known = i, 1, known+1
		default:
			counts[at]++
		}
	}
	for at, first := range firsts[:known] {
		votes[rows[first]] = uint32(counts[at])
	}
}
