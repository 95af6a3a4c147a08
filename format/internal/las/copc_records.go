package las

import (
	"encoding/binary"
	"math"
	"slices"
)

// AngleStep is the unit of the scan angle of point formats 6 to 10, in degrees.
const AngleStep = 0.006

// Point formats 0 to 5 mark overlap with a class, and the later ones with a flag.
const overlapClass, overlapFlag = 12, 1 << 3

// modernize turns whole degrees in the scan angle's first byte into steps, and flags the overlap. The class stays as it is.
func (p plan) modernize(records []byte) {
	angle, class, flags := p.column("scan_angle").Offset, p.column("classification").Offset, p.column("classification_flags").Offset
	var steps [256]uint16
	for degrees := range steps {
		steps[degrees] = uint16(int16(math.Round(float64(int8(degrees)) / AngleStep)))
	}
	for record := range slices.Chunk(records, p.bytes) {
		binary.LittleEndian.PutUint16(record[angle:], steps[record[angle]])
		if record[class] == overlapClass {
			record[flags] |= overlapFlag
		}
	}
}

// sortByTime puts records back in the order of their scan, in which they compress best. Those of one time keep their order.
func sortByTime(records []byte, stride, timeAt int) {
	// The bits of a float sort like its value once the sign, and all bits of a negative one, are flipped.
	timeOf := func(row int) uint64 {
		bits := binary.LittleEndian.Uint64(records[row*stride+timeAt:])
		return bits ^ (uint64(int64(bits)>>63) | 1<<63)
	}
	count, sorted := len(records)/stride, 1
	for sorted < count && timeOf(sorted-1) <= timeOf(sorted) {
		sorted++
	}
	if sorted >= count {
		return
	}
	order, ends := make([]timed, count), []int{}
	for row := range order {
		if order[row] = (timed{timeOf(row), row}); row > 0 && order[row].time < order[row-1].time {
			ends = append(ends, row)
		}
	}
	former := slices.Clone(records)
	for row, from := range mergeRuns(order, append(ends, count)) {
		copy(records[row*stride:], former[from.row*stride:][:stride])
	}
}

type timed struct {
	time uint64
	row  int
}

// mergeRuns sorts rows that are in order up to each of some ends. A node has few such runs: one for each leaf and strip.
func mergeRuns(rows []timed, ends []int) []timed {
	for spare := make([]timed, len(rows)); len(ends) > 1; rows, spare = spare, rows {
		merged, at := ends[:0], 0
		for pair := range slices.Chunk(ends, 2) {
			end := pair[len(pair)-1]
			a, b := rows[at:pair[0]], rows[pair[0]:end]
			for ; len(a) > 0 && len(b) > 0; at++ {
				if b[0].time < a[0].time {
					spare[at], b = b[0], b[1:]
				} else {
					spare[at], a = a[0], a[1:]
				}
			}
			at += copy(spare[at:], a)
			at += copy(spare[at:], b)
			merged = append(merged, end)
		}
		ends = merged
	}
	return rows
}
