package laz

import "math/bits"

const (
	// symbolBits and bitBits are the precision of the two kinds of model.
	symbolBits = 15
	bitBits    = 13
)

// bitModel learns how often a bit is 0. The zero value has seen nothing.
type bitModel struct {
	zeroShare, zeros, total uint32
	cycle, untilUpdate      uint32
}

func (m *bitModel) start() {
	*m = bitModel{zeroShare: 1 << (bitBits - 1), zeros: 1, total: 2, cycle: 4, untilUpdate: 4}
}

func (m *bitModel) update() {
	if m.total += m.cycle; m.total > 1<<bitBits {
		m.total, m.zeros = (m.total+1)/2, (m.zeros+1)/2
		if m.zeros == m.total {
			m.total++
		}
	}
	m.zeroShare = m.zeros * (1 << 31 / m.total) >> (31 - bitBits)
	m.cycle = min(5*m.cycle/4, 64)
	m.untilUpdate = m.cycle
}

// cell is a symbol's place in the range from 0 to 2^symbolBits, and how often it has been seen.
type cell struct{ start, count uint16 }

// model learns how often each symbol comes. The zero value has seen nothing: a chunk has
// thousands of models and uses few, so each is set up by its first symbol.
type model struct {
	// The likely symbol is tried without a division. Its width is 0 if no symbol stands out.
	likely, likelyStart, likelyWidth uint32
	untilUpdate, cycle, total        uint32
	// cells ends with one that only marks the end of the range.
	cells []cell
	// guesses holds the first symbol of each 2^shift places of the range.
	guesses []uint16
	shift   uint8
}

func (m *model) startDecoding(symbols uint32) {
	guessBits := max(bits.Len32(symbols-1), 7)
	m.guesses, m.shift = make([]uint16, 1<<guessBits+1), uint8(symbolBits-guessBits)
	m.start(symbols, m.update)
}

func (m *model) start(symbols uint32, update func()) {
	m.cells = make([]cell, symbols+1)
	for i := range symbols {
		m.cells[i].count = 1
	}
	m.cells[symbols].start = 1 << symbolBits
	m.cycle = symbols
	update()
	m.cycle = (symbols + 6) / 2
	m.untilUpdate = m.cycle
}

// nextCycle returns the symbols' cells, and what a count is worth of 2^31.
func (m *model) nextCycle() (cells []cell, scale uint32) {
	cells = m.cells[:len(m.cells)-1]
	if m.total += m.cycle; m.total > 1<<symbolBits {
		m.total = 0
		for i := range cells {
			cells[i].count = (cells[i].count + 1) / 2
			m.total += uint32(cells[i].count)
		}
	}
	m.cycle = min(5*m.cycle/4, 8*uint32(len(cells)+6))
	m.untilUpdate = m.cycle
	return cells, 1 << 31 / m.total
}

// updateCells is all that an encoder needs of update.
func (m *model) updateCells() {
	cells, scale := m.nextCycle()
	sum := uint32(0)
	for i := range cells {
		cells[i].start = uint16(scale * sum >> (31 - symbolBits))
		sum += uint32(cells[i].count)
	}
}

func (m *model) update() {
	cells, scale := m.nextCycle()
	guesses, shift, sum := m.guesses, m.shift&15, uint32(0)
	clear(guesses)
	for i := range cells {
		start := scale * sum >> (31 - symbolBits)
		cells[i].start = uint16(start)
		guesses[(start+1<<shift-1)>>shift] = uint16(i)
		sum += uint32(cells[i].count)
	}
	guess := uint32(0)
	for i, marked := range guesses {
		guess = max(guess, uint32(marked))
		guesses[i] = uint16(guess)
	}

	// A symbol that has most of the range has its middle. The last one's range is cut differently.
	m.likely, m.likelyWidth = uint32(guesses[len(guesses)/2]), 0
	m.likelyStart = uint32(cells[m.likely].start)
	if width := uint32(m.cells[m.likely+1].start) - m.likelyStart; width > 7<<symbolBits/8 && int(m.likely) < len(cells)-1 {
		m.likelyWidth = width
	}
}
