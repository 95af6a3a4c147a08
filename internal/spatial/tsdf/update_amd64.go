package tsdf

import (
	"math"

	"golang.org/x/sys/cpu"
)

// applyFast leaves to apply the images that are shorter than a word, or too long for offsets of 32 bits.
func (u *update) applyFast() {
	if pixels := uint64(u.Width) * uint64(u.Height); cpu.X86.HasAVX2 && pixels >= 2 && pixels <= math.MaxInt32/4 {
		applyAVX2(u)
	} else {
		u.apply()
	}
}

//go:noescape
func applyAVX2(u *update)
