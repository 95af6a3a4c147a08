package occupancy

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

type cpuStore struct {
	strides       [3]int32
	marks, states packed
	logOdds       []int32
}

func newCPUStore(v Volume, hasOdds bool) *cpuStore {
	s := &cpuStore{strides: v.strides(), marks: make(packed, v.words()), states: make(packed, v.words())}
	if hasOdds {
		s.logOdds = make([]int32, v.Cells())
	}
	return s
}

func (s *cpuStore) walk(ctx context.Context, beams []Beam, sight bool) error {
	var obstacles packed
	if sight {
		obstacles = s.states
	}
	return parallel.For(ctx, len(beams), beamsPerTask, func(_, start, end int) {
		for i := start; i < end; i++ {
			beams[i].walk(s.strides, s.marks, obstacles)
		}
	})
}

func (s *cpuStore) update(ctx context.Context) error {
	defer clear(s.marks)
	return s.marks.eachSet(ctx, func(cell int, marks uint8) {
		change, state := int32(missOdds), uint32(Free)
		if marks&Occupied != 0 {
			change = hitOdds
		}
		if s.logOdds[cell] = min(max(s.logOdds[cell]+change, lowestOdds), highestOdds); s.logOdds[cell] >= 0 {
			state = Occupied
		}
		word, shift := &s.states[cell/cellsPerWord], uint(cell)%cellsPerWord*2
		*word = *word&^(3<<shift) | state<<shift
	})
}

func (s *cpuStore) adoptMarks() { s.marks, s.states = s.states, s.marks }

func (s *cpuStore) readStates(context.Context) (packed, error) { return s.states, nil }

func (s *cpuStore) readMarks(context.Context) (packed, error) { return s.marks, nil }

func (s *cpuStore) elect(ctx context.Context, votes []Vote) (winners []int32, err error) {
	if len(votes) == 0 {
		return nil, nil
	}
	if votes, _, err = prim.SortCPU(ctx, votes, voteBits); err != nil {
		return nil, err
	}
	starts, err := prim.FindRunsCPU(ctx, votes, 0)
	if err != nil {
		return nil, err
	}
	var most uint32
	for run, start := range starts[:len(starts)-1] {
		cell, label, count := int32(votes[start]>>labelBits), int32(votes[start]&MaxLabel), starts[run+1]-start
		if last := len(winners) - 2; last < 0 || winners[last] != cell {
			winners, most = append(winners, cell, label), count
		} else if count > most {
			winners[last+1], most = label, count
		}
	}
	return winners, nil
}

func (s *cpuStore) close() {}
