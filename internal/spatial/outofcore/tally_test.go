package outofcore

import (
	"slices"
	"testing"
)

func TestATallyCountsLargeVotesAndLateRivals(t *testing.T) {
	// Each case is one voxel, in which the labels 0, 1, 2... get these votes in each of two pieces.
	for winner, votes := range [][]uint32{
		{300, 300, 1},
		{255, 256, 256, 1, 256},
		{1, 127, 128, 128},
		{1000, 200, 1000, 1001, 1001},
		{1, 2, 2, 2, 3, 3},
	} {
		table, tally, labels := newTable(), NewTally[uint8](1), []uint8{0, 1, 2, 3, 4, 5}[:len(votes)]
		table.voxels.len, table.order = 1, []uint32{0}
		table.counts.grow(1)
		for known := range uint32(2) {
			for _, count := range votes {
				table.counts.at(0)[0] += count
			}
			if err := tally.Merge(t.Context(), &Piece{table: table, slots: []uint32{0}, known: known}, labels, make([]int32, len(votes)), votes); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := tally.Finish(t.Context(), table); err != nil || !slices.Equal(got, []uint8{uint8(winner)}) {
			t.Errorf("the votes %v elect %v, %v; want %d", votes, got, err, winner)
		}
	}
}
