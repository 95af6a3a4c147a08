package neighbors

import "golang.org/x/sys/cpu"

// setLanes lists the bits that are set in each byte, so that one permutation moves the lanes of a mask to the front.
var setLanes [1 << lanes][lanes]uint8

func init() {
	for mask := range setLanes {
		set := setLanes[mask][:0]
		for lane := range uint8(lanes) {
			if mask>>lane&1 == 1 {
				set = append(set, lane)
			}
		}
	}
}

func (s *sieve) touchFast() int {
	if cpu.X86.HasAVX2 {
		return touchAVX2(s)
	}
	return s.touch()
}

func (s *sieve) siftFast(t *kdTree, leaves []uint32) int {
	if cpu.X86.HasAVX2 {
		return siftAVX2(s, t, leaves)
	}
	return s.sift(t, leaves)
}

func (s *sieve) sortFast(passed int) {
	if cpu.X86.HasAVX2 {
		sortAVX2(s, passed)
	} else {
		s.sort(passed)
	}
}

//go:noescape
func touchAVX2(s *sieve) (touched int)

//go:noescape
func siftAVX2(s *sieve, t *kdTree, leaves []uint32) (passed int)

//go:noescape
func sortAVX2(s *sieve, passed int)
