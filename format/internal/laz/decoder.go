package laz

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/format/internal/table"
)

const (
	windowBytes = 32 << 10
	// mostRawBits are coded in one step without a model.
	mostRawBits = 19
)

// decoder reads one arithmetic-coded stream. Any bytes decode to something, and zeros follow
// the last, so that the hot paths need no errors: check and finish report them afterwards.
type decoder struct {
	value, length uint32
	window        []byte
	at            int
	// windowAt is the window's place in source.
	windowAt int64
	source   *io.SectionReader
	err      error
}

func newDecoder(source *io.SectionReader) *decoder {
	d := &decoder{source: source, window: make([]byte, min(source.Size()+8, windowBytes))}
	d.slide()
	d.value, d.length, d.at = binary.BigEndian.Uint32(d.window), math.MaxUint32, 4
	return d
}

func (d *decoder) slide() {
	d.windowAt, d.at = d.used(), 0
	want := max(0, min(int64(len(d.window)), d.source.Size()-d.windowAt))
	n, err := d.source.ReadAt(d.window[:want], d.windowAt)
	if int64(n) < want {
		d.err = table.EndIsTruncation(err)
	}
	clear(d.window[n:])
}

func (d *decoder) used() int64 { return d.windowAt + int64(d.at) }

// check reports whether all that was decoded so far came from the stream.
func (d *decoder) check() error {
	if d.err == nil && d.used() > d.source.Size() {
		return errDamaged
	}
	return d.err
}

// finish also requires that nothing is left.
func (d *decoder) finish() error {
	if d.err == nil && d.used() != d.source.Size() {
		return errDamaged
	}
	return d.err
}

// narrow moves to a part of the range and takes in the 0 to 3 bytes that widen it again.
// A branch on their number would be mispredicted all the time. The window must hold four more bytes.
func (d *decoder) narrow(value, length uint32) {
	shift := uint(bits.LeadingZeros32(length|1)) & 24
	d.value = uint32((uint64(value)<<32 | uint64(binary.BigEndian.Uint32(d.window[d.at:]))) << shift >> 32)
	d.length = length << shift
	d.at += int(shift / 8)
}

func (d *decoder) ready() {
	if d.at+4 > len(d.window) {
		d.slide()
	}
}

// symbol decodes one of m's symbols, whose number must be the same in every call.
func (d *decoder) symbol(m *model, symbols uint32) uint32 {
	d.ready()
	symbol, unit := m.likely, d.length>>symbolBits
	value, length := d.value-m.likelyStart*unit, m.likelyWidth*unit
	if value >= length {
		if m.cells == nil {
			m.startDecoding(symbols)
		}
		place, cells := min(d.value/unit, 1<<symbolBits-1), m.cells
		symbol = uint32(m.guesses[place>>(m.shift&15)])
		for uint32(cells[symbol+1].start) <= place {
			symbol++
		}
		start, end := uint32(cells[symbol].start)*unit, uint32(cells[symbol+1].start)*unit
		if symbol == symbols-1 {
			end = d.length
		}
		value, length = d.value-start, end-start
	}
	d.narrow(value, length)
	m.cells[symbol].count++
	if m.untilUpdate--; m.untilUpdate == 0 {
		m.update()
	}
	return symbol
}

func (d *decoder) byte(m *model) byte { return byte(d.symbol(m, 256)) }

func (d *decoder) bit(m *bitModel) uint32 {
	d.ready()
	if m.total == 0 {
		m.start()
	}
	split := m.zeroShare * (d.length >> bitBits)
	bit := oneIf(d.value >= split)
	d.narrow(d.value-split&-bit, split+(d.length-2*split)&-bit)
	m.zeros += 1 - bit
	if m.untilUpdate--; m.untilUpdate == 0 {
		m.update()
	}
	return bit
}

// raw decodes up to 32 bits that have no model.
func (d *decoder) raw(count uint32) uint32 {
	if count > mostRawBits {
		low := d.raw(16)
		return d.raw(count-16)<<16 | low
	}
	d.ready()
	unit := d.length >> count
	value := d.value / unit
	d.narrow(d.value-value*unit, unit)
	return value
}

func (d *decoder) raw64() uint64 {
	low := d.raw(32)
	return uint64(d.raw(32))<<32 | uint64(low)
}

// corrector codes how far integers lie from their predictions: first a class, which is
// the number of bits in the distance, and then those bits.
type corrector struct {
	// class is that of the latest correction.
	class   uint32
	small   bitModel
	within  [32]model
	classes []model
}

func (c *corrector) classModel(context uint32) *model {
	if int(context) >= len(c.classes) {
		c.classes = append(c.classes, make([]model, int(context)+1-len(c.classes))...)
	}
	return &c.classes[context]
}

// correction returns what to add to the prediction of an integer of the given width in bits.
func (d *decoder) correction(c *corrector, width, context uint32) int32 {
	class := d.symbol(c.classModel(context), width+1)
	c.class = class
	if class == 0 {
		return int32(d.bit(&c.small))
	}
	if class >= 32 {
		return math.MinInt32
	}
	place := d.symbol(&c.within[class], 1<<min(class, 8))
	if class > 8 {
		place = place<<(class-8) | d.raw(class-8)
	}
	// The upper half of a class is positive and the lower half negative.
	return int32(place + 1 - (place>>(class-1)&1^1)<<class)
}

// correct16 and correct32 turn a stored little-endian prediction into the value.
func (d *decoder) correct16(field []byte, c *corrector, context uint32) {
	le.PutUint16(field, le.Uint16(field)+uint16(d.correction(c, 16, context)))
}

func (d *decoder) correct32(field []byte, c *corrector, context uint32) {
	add32(field, d.correction(c, 32, context))
}

var le = binary.LittleEndian

func add32(field []byte, step int32) { le.PutUint32(field, le.Uint32(field)+uint32(step)) }

func oneIf(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}
