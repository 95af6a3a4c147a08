package outofcore

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
)

// packed is a list of rows of signed integers. Each field takes only as many bytes as its largest value has needed,
// which for sums is about half of eight.
type packed struct {
	rows  rows[byte]
	sizes []int
}

func newPacked(fields int) packed {
	empty := newRows[byte](fields) // so a page has the same rows, however wide they become
	empty.width = 0
	return packed{empty, make([]int, fields)}
}

// magnitude has the bits that a value needs, with its sign. Those of several values may be joined by OR.
func magnitude(value int64) uint64 { return uint64(value ^ value<<1) }

func (p *packed) load(row uint32, fields []int64) {
	stored := p.rows.at(row)
	for i, size := range p.sizes {
		var word uint64
		if len(stored) >= 8 {
			word = binary.LittleEndian.Uint64(stored)
		} else {
			for at, b := range stored[:size] {
				word |= uint64(b) << (8 * at)
			}
		}
		fields[i], stored = int64(word<<(64-8*size))>>(64-8*size), stored[size:]
	}
}

// store needs fields that widen has made room for.
func (p *packed) store(row uint32, fields []int64) {
	stored := p.rows.at(row)
	for i, size := range p.sizes {
		if len(stored) >= 8 { // the later fields overwrite what is too much
			binary.LittleEndian.PutUint64(stored, uint64(fields[i]))
		} else {
			for at := range stored[:size] {
				stored[at] = byte(fields[i] >> (8 * at))
			}
		}
		stored = stored[size:]
	}
}

// widen makes room for a magnitude in each field. It replaces the pages one by one, so that they are never held twice.
func (p *packed) widen(ctx context.Context, magnitudes []uint64) error {
	wider := newPacked(len(p.sizes))
	for i, size := range p.sizes {
		wider.sizes[i] = max(size, (bits.Len64(magnitudes[i])+7)/8)
		wider.rows.width += wider.sizes[i]
	}
	if slices.Equal(wider.sizes, p.sizes) {
		return nil
	}
	fields := make([]int64, len(p.sizes))
	for page := range p.rows.pages {
		if err := ctx.Err(); err != nil {
			return err
		}
		wider.rows.grow((page + 1) << p.rows.shift)
		for row := uint32(page << p.rows.shift); row < uint32(page+1)<<p.rows.shift; row++ {
			p.load(row, fields)
			wider.store(row, fields)
		}
		p.rows.pages[page] = nil
	}
	*p = wider
	return nil
}
