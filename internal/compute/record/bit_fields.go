package record

import (
	"encoding/binary"
	"math/bits"
)

// Bit fields that share a byte are moved together. The byte goes between the records and a list once, and each field is
// then shifted for eight rows at a time.

const eachByte = 0x0101010101010101

// sharingAByte counts the first slots that are bits of the same byte, and each the whole of an array of bytes.
func (s stretch) sharingAByte(slots []Slot) int {
	for i := range slots {
		slot := &slots[i]
		if slot.Mask == 0 || slot.Offset != slots[0].Offset || slot.Scale != 0 || slot.White != 0 {
			return i
		}
		if _, isBytes := s.arrays[slot.Array].Data.([]uint8); !isBytes || Width(s.arrays[slot.Array].Shape) != 1 {
			return i
		}
	}
	return len(slots)
}

func (s stretch) fieldOf(slot *Slot) (values []byte, shift uint) {
	return s.arrays[slot.Array].Data.([]uint8)[s.row:][:s.rows], uint(bits.TrailingZeros8(slot.Mask)) & 7
}

func (s stretch) decodeByte(slots []Slot) {
	var room [mostStretch]byte
	list := room[:s.rows]
	cast[uint8, uint8](stridedIn(list, 0, 1, 1, s.rows), slots[0].in(s.records, s.stride, s.rows), s.rows, false)
	for k := range slots {
		values, shift := s.fieldOf(&slots[k])
		mask, i := uint64(slots[k].Mask)*eachByte, 0
		for ; i+8 <= len(values); i += 8 {
			binary.LittleEndian.PutUint64(values[i:i+8], binary.LittleEndian.Uint64(list[i:i+8])&mask>>shift)
		}
		for ; i < len(values); i++ {
			values[i] = list[i] & byte(mask) >> shift
		}
	}
}

func (s stretch) encodeByte(slots []Slot) (fits bool) {
	var room [mostStretch]byte
	list := room[:s.rows]
	for k := range slots {
		values, shift := s.fieldOf(&slots[k])
		all, i := uint64(0), 0
		for ; i+8 <= len(values); i += 8 {
			eight := binary.LittleEndian.Uint64(values[i : i+8])
			binary.LittleEndian.PutUint64(list[i:i+8], binary.LittleEndian.Uint64(list[i:i+8])|eight<<shift)
			all |= eight
		}
		for ; i < len(values); i++ {
			list[i], all = list[i]|values[i]<<shift, all|uint64(values[i])
		}
		if all&^(uint64(slots[k].Mask>>shift)*eachByte) != 0 {
			return false
		}
	}
	stored := slots[0].in(s.records, s.stride, s.rows)
	for i, fields := range list {
		*at[uint8](stored, i) |= fields
	}
	return true
}
