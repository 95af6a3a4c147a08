package device

import (
	"math"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// side is a field of rows that lie stride bytes apart, from some row on. wgsl/lib/fields.wgsl reaches it.
type side struct {
	buffer              *gpu.Buffer
	row, stride, offset int
}

// move copies a field from rows to rows, at any alignment. The bytes that it writes must be zero beforehand.
type move struct {
	from, to side
	rows     int
	// listed, if set, holds the row to take for each.
	listed *gpu.Buffer
	// misfit is needed to encode. Its word is set if a value does not fit.
	misfit *gpu.Buffer
}

type sides struct {
	From, To struct{ Row, Stride, Offset, _ uint32 }
}

func (m move) sides() (s sides) {
	s.From.Row, s.From.Stride, s.From.Offset = uint32(m.from.row), uint32(m.from.stride), uint32(m.from.offset)
	s.To.Row, s.To.Stride, s.To.Offset = uint32(m.to.row), uint32(m.to.stride), uint32(m.to.offset)
	return s
}

// sideOf returns where a slot's values lie in a column.
func (c *Column) sideOf(s record.Slot, row int) side {
	return side{c.Buffer, row, c.RowBytes(), s.Component * c.Type.Size()}
}

// bitsParams mirrors wgsl/device/move_bits.wgsl.
type bitsParams struct {
	sides
	Threads, Bytes, FromMask, ToMask, Signed uint32
}

func (m move) bits(j *gpu.Job, p bitsParams) {
	threads := m.rows * gpu.Groups(int(p.Bytes), 4)
	p.sides, p.Threads = m.sides(), uint32(threads)
	j.Launch(moveBits.With("LISTED", m.listed != nil).With("CHECKED", p.ToMask != 0), gpu.Groups(threads, gpu.Threads), &p,
		gpu.Arrays{"source": m.from.buffer, "moved": m.to.buffer, "listed": m.listed, "misfit": m.misfit})
}

// numbersParams mirrors wgsl/lib/stored_numbers.wgsl.
type numbersParams struct {
	sides
	Scale, Inverse, Bias                                      float64
	Threads, Count, StoredBytes, Words, Signed, Color, Rounds uint32
	_                                                         uint32
}

func (m move) numbers(j *gpu.Job, kernel gpu.Kernel, s record.Slot, column record.Type, arrays gpu.Arrays) {
	p := numbersParams{
		sides: m.sides(), Scale: s.Scale, Inverse: 1 / s.Scale, Bias: s.Bias, Threads: uint32(m.rows * s.Count), Count: uint32(s.Count),
		StoredBytes: uint32(s.Type.Size()), Words: uint32(column.Size() / 4), Signed: OneIf(s.Type.Kind() == 'i'), Rounds: OneIf(s.Rounds),
	}
	if s.White != 0 {
		p.Scale, p.Inverse, p.Color = 1/float64(s.White), float64(s.White), 1
	}
	j.Launch(kernel, gpu.Groups(m.rows*s.Count, gpu.Threads), &p, arrays)
}

func (m move) decode(j *gpu.Job, s record.Slot, column record.Type) {
	if s.Scale != 0 || s.White != 0 {
		m.numbers(j, decodeNumbers, s, column, gpu.Arrays{"source": m.from.buffer, "moved": m.to.buffer})
	} else {
		m.bits(j, bitsParams{Bytes: uint32(s.Count * s.Type.Size()), FromMask: uint32(s.Mask)})
	}
}

func (m move) encode(j *gpu.Job, s record.Slot, column record.Type) {
	if s.Scale != 0 || s.White != 0 {
		m.numbers(j, encodeNumbers, s, column, gpu.Arrays{"source": m.from.buffer, "moved": m.to.buffer, "misfit": m.misfit})
	} else {
		m.bits(j, bitsParams{Bytes: uint32(s.Count * s.Type.Size()), ToMask: uint32(s.Mask)})
	}
}

func decodesOnGPU(s record.Slot, column record.Type) bool {
	switch {
	case s.White != 0 && s.Type == record.Float32:
		return s.White == 1 && s.Scale == 0 && !s.BigEndian
	case s.Scale != 0:
		return s.Type.IsInteger() && s.Type.Size() <= 4 && column == record.Float64 && isTame(s)
	}
	return column != record.Bool && encodesOnGPU(s, column) // any byte but 0 is true
}

func encodesOnGPU(s record.Slot, column record.Type) bool {
	switch {
	case s.Scale != 0:
		return s.Type == record.Int32 && column.Kind() == 'f' && isTame(s)
	case s.White != 0:
		return (s.Type == record.Uint8 || s.Type == record.Uint16) && !s.BigEndian && s.Mask == 0
	}
	return s.Type == column && !s.BigEndian && (s.Mask == 0 || s.Count == 1)
}

// isTame reports whether a scaled slot keeps clear of overflow and subnormal numbers, where GPUs differ.
func isTame(s record.Slot) bool {
	return !s.BigEndian && s.Mask == 0 && s.White == 0 && math.Abs(s.Scale) > 1e-100 && math.Abs(s.Scale) < 1e100 && math.Abs(s.Bias) < 1e100
}

// OneIf turns a condition into a kernel's parameter.
func OneIf(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}
