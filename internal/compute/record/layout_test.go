package record_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var numberTypes = []record.Type{
	record.Int8, record.Uint8, record.Int16, record.Uint16, record.Int32, record.Uint32, record.Int64, record.Uint64, record.Float32, record.Float64,
}

// randomCloud has any bits as its values.
func randomCloud(random *rand.Rand, rows int) *geom.Cloud {
	array := func(t record.Type, width int) geom.Array {
		data := t.Make(rows * width)
		for i := range record.Bytes(data) {
			record.Bytes(data)[i] = byte(random.Uint32())
		}
		return geom.Array{Shape: []int{rows, width}, Data: data}
	}
	cloud := &geom.Cloud{Points: array(numberTypes[8+random.IntN(2)], 3)}
	if random.IntN(2) == 0 {
		cloud.Colors = array(record.Float32, 3).Data.([]float32)
	}
	for range random.IntN(6) {
		cloud.Attributes = append(cloud.Attributes, geom.NamedArray{Array: array(numberTypes[random.IntN(len(numberTypes))], 1+random.IntN(4))})
	}
	return cloud
}

func sameBits(a, b *geom.Cloud) bool {
	return slices.EqualFunc(record.Arrays(a), record.Arrays(b), func(a, b geom.Array) bool { return bytes.Equal(record.Bytes(a.Data), record.Bytes(b.Data)) })
}

// scattered returns a layout of all values, in any order and with gaps.
func scattered(random *rand.Rand, cloud *geom.Cloud) *record.Layout {
	slots, layout := record.Plain(cloud).Slots, &record.Layout{}
	for _, i := range random.Perm(len(slots)) {
		for component := range slots[i].Count {
			s := slots[i]
			s.Component, s.Count, s.Offset = component, 1, layout.Stride+random.IntN(2)
			layout.Add(s)
			layout.Stride = s.Offset + s.Type.Size()
		}
	}
	return layout
}

// byTheBook encodes one value at a time.
func byTheBook(layout *record.Layout, cloud *geom.Cloud, bigEndian bool) []byte {
	records, arrays := make([]byte, cloud.Len()*layout.Stride), record.Arrays(cloud)
	for _, s := range layout.Slots {
		values, width, size := record.Bytes(arrays[s.Array].Data), record.Width(arrays[s.Array].Shape), s.Type.Size()
		for row := range cloud.Len() {
			for i := range s.Count {
				field := records[row*layout.Stride+s.Offset+i*size:][:size]
				if copy(field, values[(row*width+s.Component+i)*size:]); bigEndian {
					slices.Reverse(field)
				}
			}
		}
	}
	return records
}

func TestAnyLayoutGivesBackEveryBit(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		cloud := randomCloud(random, random.IntN(3000))
		layout, cut := scattered(random, cloud), random.IntN(cloud.Len()+1)
		records := bytes.Repeat([]byte{0xff}, cloud.Len()*layout.Stride)
		err := errors.Join(layout.Encode(records[:cut*layout.Stride], record.Arrays(cloud), 0), layout.Encode(records[cut*layout.Stride:], record.Arrays(cloud), cut))
		if err != nil || !bytes.Equal(records, byTheBook(layout, cloud, false)) {
			t.Fatalf("seed %d: the records are wrong (%v)", seed, err)
		}
		for _, bigEndian := range []bool{false, true} {
			for i := range layout.Slots {
				layout.Slots[i].BigEndian = bigEndian
			}
			records, got := byTheBook(layout, cloud, bigEndian), record.Make(cloud, cloud.Len())
			layout.Decode(record.Arrays(got), cut, records[cut*layout.Stride:])
			layout.Decode(record.Arrays(got), 0, records[:cut*layout.Stride])
			if !sameBits(got, cloud) {
				t.Fatalf("seed %d, big-endian %v: the values changed", seed, bigEndian)
			}
		}
	}
}

// alone returns the layout of one slot, and the arrays for it that hold data.
func alone(s record.Slot, data any) (*record.Layout, []geom.Array) {
	s.Count = 1
	return &record.Layout{Stride: s.Type.Size(), Slots: []record.Slot{s}}, []geom.Array{{Shape: []int{reflect.ValueOf(data).Len()}, Data: data}}
}

func encode(s record.Slot, data any) ([]byte, error) {
	layout, arrays := alone(s, data)
	records := make([]byte, arrays[0].Rows()*layout.Stride)
	return records, layout.Encode(records, arrays, 0)
}

func decode[T geom.Element](s record.Slot, records []byte) []T {
	values := make([]T, len(records)/s.Type.Size())
	layout, arrays := alone(s, values)
	layout.Decode(arrays, 0, records)
	return values
}

// holding returns a slice of one value of a type, or nil if the type does not have that value.
func holding(t record.Type, value *big.Float) any {
	data := t.Make(1)
	cell, got := reflect.ValueOf(data).Index(0), new(big.Float)
	switch t.Kind() {
	case 'i':
		whole, _ := value.Int64()
		cell.SetInt(whole)
		got.SetInt64(cell.Int())
	case 'u':
		whole, _ := value.Uint64()
		cell.SetUint(whole)
		got.SetUint64(cell.Uint())
	default:
		nearest, _ := value.Float64()
		cell.SetFloat(nearest)
		got.SetFloat64(cell.Float())
	}
	if got.Cmp(value) != 0 {
		return nil
	}
	return data
}

func TestAValueMisfitsExactlyIfItsSlotsTypeLacksIt(t *testing.T) {
	var values []*big.Float
	for _, power := range []int{-1, 0, 7, 8, 15, 16, 24, 31, 32, 53, 62, 200} {
		for _, sign := range []float64{-1, 1} {
			for _, beside := range []float64{-1, 0, 1} {
				values = append(values, new(big.Float).SetPrec(300).Add(big.NewFloat(math.Ldexp(sign, power)), big.NewFloat(beside)))
			}
		}
	}
	values = append(values, new(big.Float).SetInt64(math.MaxInt64), new(big.Float).SetInt64(math.MinInt64), new(big.Float).SetUint64(math.MaxUint64))
	for _, value := range values {
		for _, from := range numberTypes {
			for _, to := range numberTypes {
				data, want := holding(from, value), holding(to, value)
				if data == nil {
					continue
				}
				got, err := encode(record.Slot{Column: record.Column{Type: to}}, data)
				if errors.Is(err, record.ErrMisfit) != (want == nil) || (want != nil && !bytes.Equal(got, record.Bytes(want))) {
					t.Errorf("%v from %v to %v gives %x, %v", value, from, to, got, err)
				}
				if _, err := encode(record.Slot{Column: record.Column{Type: to}, Rounds: true}, data); err != nil {
					t.Errorf("%v from %v does not round to %v", value, from, to)
				}
			}
		}
	}
	for _, to := range numberTypes {
		if _, err := encode(record.Slot{Column: record.Column{Type: to}}, []float64{math.NaN()}); (err == nil) != (to.Kind() == 'f') {
			t.Errorf("NaN to %v gives %v", to, err)
		}
	}
}

func TestBitFieldsShareAByteWithTheBlank(t *testing.T) {
	bits := func(array int, mask uint8) record.Slot {
		return record.Slot{Array: array, Count: 1, Column: record.Column{Type: record.Uint8, Mask: mask}}
	}
	layout := &record.Layout{Stride: 1, Blank: []byte{0x40}, Slots: []record.Slot{bits(0, 0x07), bits(1, 0x38), bits(2, 0x80)}}
	for want := range 256 {
		low, middle, top := []uint8{uint8(want & 7)}, []float32{float32(want >> 3 & 7)}, []bool{want > 127}
		records := []byte{0xff}
		if err := layout.Encode(records, []geom.Array{geom.NewArray(low, 1), geom.NewArray(middle, 1), geom.NewArray(top, 1)}, 0); err != nil || records[0] != uint8(want)|0x40 {
			t.Fatalf("%#x is encoded as %#x, %v", want, records, err)
		}
		if got := decode[uint8](bits(0, 0x38), records); float32(got[0]) != middle[0] {
			t.Fatalf("the middle bits of %#x are decoded as %d", want, got)
		}
	}
	for _, data := range []any{[]uint8{0, 8}, []int8{-1}, []uint16{256}, []float64{0.5}} {
		if _, err := encode(bits(0, 0x38), data); !errors.Is(err, record.ErrMisfit) {
			t.Errorf("three bits take %v", data)
		}
	}
}

func TestScaledValuesReturnToTheirSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		exact := record.Slot{Column: record.Column{Type: record.Int32, Scale: math.Pow10(-random.IntN(7)), Bias: math.Round(random.NormFloat64() * 1e6)}}
		rounding := exact
		rounding.Rounds = true
		steps := []int32{math.MinInt32, math.MaxInt32, 0, int32(random.Uint32()), int32(random.Uint32()) >> 12}
		values := decode[float64](exact, record.Bytes(steps))
		for i, step := range steps {
			if want := float64(float64(step)*exact.Scale) + exact.Bias; values[i] != want || record.Step(want, exact.Scale, exact.Bias) != float64(step) {
				t.Fatalf("step %d of %+v is %v, want %v", step, exact, values[i], want)
			}
		}
		if got, err := encode(exact, values); err != nil || !bytes.Equal(got, record.Bytes(steps)) {
			t.Fatalf("%+v does not give back the steps %v: %v", exact, steps, err)
		}
		for i := range values {
			values[i] += exact.Scale * (0.1 + 0.3*random.Float64()) * float64(1-2*random.IntN(2))
		}
		if got, err := encode(rounding, values); err != nil || !bytes.Equal(got, record.Bytes(steps)) {
			t.Fatalf("%+v does not round to the steps %v: %v", exact, steps, err)
		}
		if _, err := encode(exact, values); !errors.Is(err, record.ErrMisfit) {
			t.Fatalf("%+v takes values between its steps", exact)
		}
		for _, value := range []float64{values[0] - exact.Scale, values[1] + exact.Scale, math.NaN(), math.Inf(1), -1e300} {
			if _, err := encode(rounding, []float64{value}); !errors.Is(err, record.ErrMisfit) {
				t.Fatalf("%+v takes %v", exact, value)
			}
		}
	}
	ties, err := encode(record.Slot{Column: record.Column{Type: record.Int32, Scale: 2}, Rounds: true}, []float32{1, 3, -1, -3})
	if err != nil || !bytes.Equal(ties, record.Bytes([]int32{0, 2, 0, -2})) {
		t.Errorf("ties give %x, %v", ties, err)
	}
}

func TestEveryColourLevelSurvives(t *testing.T) {
	for _, white := range []int{math.MaxUint8, math.MaxUint16} {
		s := record.Slot{Column: record.Column{Type: record.Uint16}, White: float32(white)}
		var levels []byte
		for level := range white + 1 {
			levels = binary.LittleEndian.AppendUint16(levels, uint16(level))
		}
		colors := decode[float32](s, levels)
		if got, err := encode(s, colors); err != nil || !bytes.Equal(got, levels) || colors[white] != 1 {
			t.Errorf("the levels up to %d changed: %v", white, err)
		}
		for color, want := range map[float32]int{0.5: white/2 + 1, -1: 0, 2: white, float32(math.NaN()): 0} {
			s.Rounds = false
			_, misfit := encode(s, []float32{color})
			s.Rounds = true
			if got, err := encode(s, []float32{color}); !errors.Is(misfit, record.ErrMisfit) || err != nil || int(binary.LittleEndian.Uint16(got)) != want {
				t.Errorf("%v of %d gives %v, and rounds to %x, %v", color, white, misfit, got, err)
			}
		}
	}
}

func TestHalvesAndBoolsAreDecoded(t *testing.T) {
	halves := decode[float64](record.Slot{Column: record.Column{Type: record.Float16, BigEndian: true}}, []byte{0x3c, 0, 0xc1, 0, 0x7c, 0})
	bools := record.DecodeAll(record.Bool, []byte{0, 1, 2})
	if !slices.Equal(halves, []float64{1, -2.5, math.Inf(1)}) || !bytes.Equal(record.Bytes(bools), []byte{0, 1, 1}) {
		t.Errorf("got %v and %v", halves, record.Bytes(bools))
	}
}
