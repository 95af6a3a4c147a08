package prim

// Morton interleaves the lowest 21 bits of three numbers, with x in the lowest bit.
func Morton(x, y, z uint32) uint64 { return spread(x) | spread(y)<<1 | spread(z)<<2 }

// spread puts two zeros between each two bits.
func spread(bits uint32) uint64 {
	v := uint64(bits)
	v = (v | v<<32) & 0x1f00000000ffff
	v = (v | v<<16) & 0x1f0000ff0000ff
	v = (v | v<<8) & 0x100f00f00f00f00f
	v = (v | v<<4) & 0x10c30c30c30c30c3
	return (v | v<<2) & 0x1249249249249249
}
