package record

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

// surveyLike returns a layout with scaled positions and a byte of bit fields, and arrays for it.
func surveyLike(random *rand.Rand, rows int) (*Layout, []geom.Array) {
	before := random.IntN(3)
	l, arrays := &Layout{Stride: before + 13}, []geom.Array{geom.NewArray(make([]float64, 3*rows), rows, 3)}
	l.Blank = make([]byte, l.Stride)
	l.Blank[before+12] = 0x10
	for axis := range 3 {
		column := Column{Type: Int32, Offset: before + 4*axis, Scale: []float64{0.01, 0.00025}[random.IntN(2)], Bias: 4e6 * float64(random.IntN(2))}
		l.Add(Slot{Component: axis, Count: 1, Column: column, Rounds: random.IntN(2) == 0})
	}
	for _, mask := range []uint8{0x07, 0x08, 0xe0} {
		l.Add(Slot{Array: len(arrays), Count: 1, Column: Column{Type: Uint8, Offset: before + 12, Mask: mask}})
		arrays = append(arrays, geom.NewArray(make([]uint8, rows), rows))
	}
	return l, arrays
}

func TestSlotsThatMoveTogetherGiveWhatEachGivesAlone(t *testing.T) {
	misfits := 0
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows := 1 + random.IntN(1<<random.IntN(13))
		l, got := surveyLike(rand.New(rand.NewPCG(seed, 1)), rows)
		_, want := surveyLike(rand.New(rand.NewPCG(seed, 1)), rows)
		records := make([]byte, rows*l.Stride)
		for i := range records {
			records[i] = byte(random.Uint32())
		}
		l.Decode(got, 0, records)
		stretch{want, records, 0, rows, l.Stride}.decode(l.Slots)
		if !slices.EqualFunc(got, want, func(a, b geom.Array) bool { return bytes.Equal(Bytes(a.Data), Bytes(b.Data)) }) {
			t.Fatalf("seed %d: the values differ", seed)
		}

		switch value := &got[0].Data.([]float64)[random.IntN(3*rows)]; random.IntN(4) {
		case 0:
			*value = []float64{math.NaN(), math.Inf(-1), 3e7, -3e7, math.Copysign(0, -1), 1e300}[random.IntN(6)]
		case 1:
			*value += 0.00001
		case 2:
			got[1+random.IntN(3)].Data.([]uint8)[random.IntN(rows)] = 1 << random.IntN(8)
		}
		alone := bytes.Repeat(l.Blank, rows)
		fits, err := stretch{got, alone, 0, rows, l.Stride}.encode(l.Slots), l.Encode(records, got, 0)
		if fits != (err == nil) || (fits && !bytes.Equal(records, alone)) {
			t.Fatalf("seed %d: the records differ, or the error is %v where fitting is %t", seed, err, fits)
		}
		if !fits {
			misfits++
		}
	}
	if misfits < 100 || misfits > 300 {
		t.Errorf("%d of 400 do not fit", misfits)
	}
}
