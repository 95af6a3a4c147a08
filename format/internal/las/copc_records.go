package las

import (
	"cmp"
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
	type timed struct {
		time uint64
		row  int
	}
	order := make([]timed, count)
	for row := range order {
		order[row] = timed{timeOf(row), row}
	}
	slices.SortFunc(order, func(a, b timed) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return a.row - b.row
	})
	former := slices.Clone(records)
	for row, from := range order {
		copy(records[row*stride:], former[from.row*stride:][:stride])
	}
}
