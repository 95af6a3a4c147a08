package output

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// trialRows are encoded at a time.
const trialRows = 4096

// Trials finds out which of some slots hold all their values, exactly unless they round. A slot's place does not matter.
type Trials struct {
	slots  []record.Slot
	failed []bool
	index  map[record.Slot]int
}

func unplaced(s record.Slot) record.Slot {
	s.Offset = 0
	return s
}

// Add asks about a slot.
func (t *Trials) Add(s record.Slot) {
	if t.index == nil {
		t.index = map[record.Slot]int{}
	}
	if _, known := t.index[unplaced(s)]; !known {
		t.index[unplaced(s)] = len(t.slots)
		t.slots, t.failed = append(t.slots, unplaced(s)), append(t.failed, false)
	}
}

// IsEmpty reports whether nothing was asked.
func (t *Trials) IsEmpty() bool { return len(t.slots) == 0 }

// Look tries the values of a piece.
func (t *Trials) Look(piece *geom.Cloud) {
	arrays := record.Arrays(piece)
	parallel.Do(len(t.slots), func(i int) {
		if t.failed[i] {
			return
		}
		s := t.slots[i]
		layout := &record.Layout{Stride: s.Count * s.Type.Size(), Slots: []record.Slot{s}}
		records := make([]byte, min(piece.Len(), trialRows)*layout.Stride)
		for row := 0; row < piece.Len() && !t.failed[i]; row += trialRows {
			t.failed[i] = layout.Encode(records[:min(piece.Len()-row, trialRows)*layout.Stride], arrays, row) != nil
		}
	})
}

// Holds reports whether a slot that was added has held every value.
func (t *Trials) Holds(s record.Slot) bool {
	i, known := t.index[unplaced(s)]
	return known && !t.failed[i]
}

// ColorSlot returns the slot of all three channels as integers of a type, with the given level for white.
func ColorSlot(t record.Type, white float32) record.Slot {
	return record.Slot{Array: record.Colors, Count: 3, Column: record.Column{Type: t}, White: white}
}
