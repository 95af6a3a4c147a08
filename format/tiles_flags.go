package format

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
)

// LAS holds four flags as the bits of one attribute, and other programs as an attribute each.
const packedFlags = "classification_flags"

// flagBit returns the place in packedFlags of the flag of that name, or -1.
func flagBit(name string) int {
	return slices.IndexFunc(attribute.FlagNames, func(flag string) bool { return attribute.Same(name, flag) })
}

// flagsFromOtherForm returns the values of a flag or of packedFlags, for a piece that has only the other form.
// Otherwise it returns nil.
func flagsFromOtherForm(piece *geom.Cloud, name string) any {
	var flags []uint8
	read := func(from string, bits func(value float64) uint8) {
		at := attribute.Find(piece.Attributes, from)
		if at < 0 || len(rowShape(piece.Attributes[at].Array)) > 0 {
			return
		}
		if flags == nil {
			flags = make([]uint8, piece.Len())
		}
		for row, value := range attribute.Values(piece.Attributes[at]) {
			if value > 0 {
				flags[row] |= bits(value)
			}
		}
	}
	if bit := flagBit(name); bit >= 0 {
		read(packedFlags, func(value float64) uint8 { return uint8(int64(value) >> bit & 1) })
	} else if attribute.Same(name, packedFlags) {
		for bit, flag := range attribute.FlagNames {
			read(flag, func(float64) uint8 { return 1 << bit })
		}
	}
	if flags == nil {
		return nil
	}
	return flags
}
