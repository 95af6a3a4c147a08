package record

// scaledPoints is x, y and z as scaled int32 side by side in some records, as LAS has them, and as float64 in an array.
// Assembly moves all three at once. It touches more than they take, so it leaves the last row to the slots.
type scaledPoints struct {
	// slots is how many of those it stands for.
	slots   int
	records []byte
	stride  int
	values  []float64
	// The last of each only fills a register.
	scales, inverses, biases [4]float64
	// rounds has all bits set for an axis whose slot does.
	rounds [4]int64
}

// scaledPointsIn reports whether the first slots are such.
func (s stretch) scaledPointsIn(slots []Slot) (p scaledPoints, ok bool) {
	first := &slots[0]
	values, isDouble := s.arrays[first.Array].Data.([]float64)
	if !isDouble || Width(s.arrays[first.Array].Shape) != 3 {
		return p, false
	}
	for axis := 0; axis < 3; p.slots++ {
		if p.slots == len(slots) {
			return p, false
		}
		slot := &slots[p.slots]
		if slot.Array != first.Array || slot.Component != axis || slot.Offset != first.Offset+4*axis ||
			slot.Type != Int32 || slot.Scale == 0 || slot.BigEndian || slot.White != 0 {
			return p, false
		}
		for range slot.Count {
			if p.scales[axis], p.inverses[axis], p.biases[axis] = slot.Scale, 1/slot.Scale, slot.Bias; slot.Rounds {
				p.rounds[axis] = -1
			}
			axis++
		}
	}
	p.records, p.stride, p.values = s.records[first.Offset:(s.rows-1)*s.stride+first.Offset+12], s.stride, values[3*s.row:3*(s.row+s.rows)]
	return p, true
}
