package las

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// tallyRows are counted by one core at a time.
const tallyRows = 1 << 15

// tally is what the header states of the point records.
type tally struct {
	low, high [3]int32
	// byReturn counts the points of each return number, from 0 on.
	byReturn         [16]uint64
	earliest, latest float64
}

func emptyTally() tally {
	return tally{
		low: [3]int32{math.MaxInt32, math.MaxInt32, math.MaxInt32}, high: [3]int32{math.MinInt32, math.MinInt32, math.MinInt32},
		earliest: math.Inf(1), latest: math.Inf(-1),
	}
}

// add counts records on all cores. The return number has the lowest bits of its byte.
func (t *tally) add(records []byte, stride int, returnNumber record.Column) {
	var mutex sync.Mutex
	size := tallyRows * stride
	parallel.Do(parallel.Blocks(len(records), size), func(block int) {
		own := tallyOf(records[block*size:min(len(records), (block+1)*size)], stride, returnNumber)
		mutex.Lock()
		defer mutex.Unlock()
		for axis := range t.low {
			t.low[axis], t.high[axis] = min(t.low[axis], own.low[axis]), max(t.high[axis], own.high[axis])
		}
		for number, count := range own.byReturn {
			t.byReturn[number] += count
		}
	})
}

func (t *tally) addTimes(records []byte, stride int, time record.Column) {
	for at := time.Offset; at < len(records); at += stride {
		if value := math.Float64frombits(binary.LittleEndian.Uint64(records[at:])); !math.IsNaN(value) {
			t.earliest, t.latest = min(t.earliest, value), max(t.latest, value)
		}
	}
}

func tallyOf(records []byte, stride int, returnNumber record.Column) tally {
	t := emptyTally()
	// Plain variables stay in registers.
	lowX, lowY, lowZ, highX, highY, highZ := t.low[0], t.low[1], t.low[2], t.high[0], t.high[1], t.high[2]
	for at := 0; at < len(records); at += stride {
		xyz := (*[12]byte)(records[at : at+12])
		x, y, z := int32(binary.LittleEndian.Uint32(xyz[:])), int32(binary.LittleEndian.Uint32(xyz[4:])), int32(binary.LittleEndian.Uint32(xyz[8:]))
		lowX, lowY, lowZ = min(lowX, x), min(lowY, y), min(lowZ, z)
		highX, highY, highZ = max(highX, x), max(highY, y), max(highZ, z)
		t.byReturn[records[at+returnNumber.Offset]&returnNumber.Mask&15]++
	}
	t.low, t.high = [3]int32{lowX, lowY, lowZ}, [3]int32{highX, highY, highZ}
	return t
}
