package octree

import (
	"encoding/binary"
	"math/bits"
)

// Blocks enter a Growing tree one at a time, so it handles levels eight to a word. Only noLevel has the highest bit.
const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// markUpTo returns a bit for each of the first 64 levels that is no deeper than one.
func markUpTo(levels []uint8, deepest int32) (marks uint64) {
	if len(levels) < 64 {
		for i, level := range levels {
			if int32(level) <= deepest {
				marks |= 1 << i
			}
		}
		return marks
	}
	const packing = 0x0002040810204081 // It brings the highest bits of all bytes into the last.
	all, limits := (*[64]uint8)(levels), uint64(deepest)*lowBits|highBits
	for at := 0; at < 64; at += 8 {
		marks = marks>>8 | (limits-binary.LittleEndian.Uint64(all[at:]))&highBits*packing&(0xff<<56)
	}
	return marks
}

// countCells returns how many cubes of a level some points occupy.
func countCells(firsts []uint8, level int32) (count int) {
	for start := 0; start < len(firsts); start += 64 {
		count += bits.OnesCount64(markUpTo(firsts[start:], level))
	}
	return count
}

// takeAll gives a level to the points that have none.
func takeAll(levels []uint8, own uint8) {
	for ; len(levels) >= 8; levels = levels[8:] {
		word := binary.LittleEndian.Uint64(levels)
		binary.LittleEndian.PutUint64(levels, word^(word&highBits>>7*uint64(noLevel^own)))
	}
	for i, level := range levels {
		levels[i] = min(level, own)
	}
}
