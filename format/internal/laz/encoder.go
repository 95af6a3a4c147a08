package laz

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// encoder writes one arithmetic-coded stream, which a decoder reads with the same models.
type encoder struct {
	// low is the start of the range, as the eight bytes of out from at on. Its upper four are there to take carries.
	low    uint64
	length uint32
	// out starts with four bytes that are no part of the stream.
	out []byte
	at  int
}

// start begins a stream, in the storage of the last.
func (e *encoder) start() *encoder {
	*e = encoder{length: math.MaxUint32, out: e.out}
	return e
}

// finish returns the stream, which ends with all of the range's start.
func (e *encoder) finish() []byte {
	return binary.BigEndian.AppendUint64(e.out[:e.at], e.low)[4:]
}

// isReady reports whether narrow can move the range by so much: out has room, and low takes the carry.
func (e *encoder) isReady(start uint32) bool {
	return e.at+8 <= len(e.out) && e.low+uint64(start) >= e.low
}

// prepare does the rare work that narrow leaves out, so that it is inlined.
func (e *encoder) prepare(start uint32) {
	if e.at+8 > len(e.out) {
		e.out = append(e.out, make([]byte, max(256, len(e.out)))...)
	}
	for i, carries := e.at-1, e.low+uint64(start) < e.low; carries; i-- {
		e.out[i]++
		carries = e.out[i] == 0
	}
}

// narrow moves to a part of the range and puts out the 0 to 3 bytes that widen it again, without a branch on their number.
func (e *encoder) narrow(start, length uint32) {
	low, shift := e.low+uint64(start), bits.LeadingZeros32(length|1)&24
	binary.BigEndian.PutUint64(e.out[e.at:e.at+8], low)
	e.low, e.length = low<<shift, length<<shift
	e.at += shift >> 3
}

// symbol encodes one of m's symbols, whose number must be the same in every call.
func (e *encoder) symbol(m *model, symbols, symbol uint32) {
	if m.cells == nil {
		m.start(symbols, m.updateCells)
	}
	cells, unit := m.cells[symbol:symbol+2], e.length>>symbolBits
	start, end := uint32(cells[0].start)*unit, uint32(cells[1].start)*unit
	if symbol == symbols-1 {
		end = e.length
	}
	if !e.isReady(start) {
		e.prepare(start)
	}
	e.narrow(start, end-start)
	cells[0].count++
	if m.untilUpdate--; m.untilUpdate == 0 {
		m.updateCells()
	}
}

func (e *encoder) byte(m *model, value byte) { e.symbol(m, 256, uint32(value)) }

func (e *encoder) bit(m *bitModel, bit uint32) {
	if m.total == 0 {
		m.start()
	}
	split := m.zeroShare * (e.length >> bitBits)
	if !e.isReady(split & -bit) {
		e.prepare(split & -bit)
	}
	e.narrow(split&-bit, split+(e.length-2*split)&-bit)
	m.zeros += 1 - bit
	if m.untilUpdate--; m.untilUpdate == 0 {
		m.update()
	}
}

// raw encodes the lowest bits of value without a model.
func (e *encoder) raw(count, value uint32) {
	if count > mostRawBits {
		e.raw(16, value)
		count, value = count-16, value>>16
	}
	unit := e.length >> count
	start := value & (1<<count - 1) * unit
	if !e.isReady(start) {
		e.prepare(start)
	}
	e.narrow(start, unit)
}

// correction encodes what to add to the prediction of an integer of the given width in bits.
func (e *encoder) correction(c *corrector, width, context uint32, correction int32) {
	// A class holds 1-2^class to -2^(class-1), and then 2^(class-1)+1 to 2^class.
	below := uint32(correction) - 1
	negative := -oneIf(correction <= 0)
	class := uint32(bits.Len32(below ^ negative))
	c.class = class
	e.symbol(c.classModel(context), width+1, class)
	switch place := below & (1<<class - 1); {
	case class == 0:
		e.bit(&c.small, uint32(correction))
	case class <= 8:
		e.symbol(&c.within[class], 1<<class, place)
	case class < 32:
		e.symbol(&c.within[class], 256, place>>(class-8))
		e.raw(class-8, place)
	}
}

// correction16 encodes a stored little-endian value, given its prediction.
func (e *encoder) correction16(c *corrector, context uint32, prediction uint16, field []byte) {
	e.correction(c, 16, context, int32(int16(le.Uint16(field)-prediction)))
}
