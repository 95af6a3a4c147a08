//go:build !amd64

package neighbors

func (s *sieve) touchFast() int { return s.touch() }

func (s *sieve) siftFast(t *kdTree, leaves []uint32) int { return s.sift(t, leaves) }

func (s *sieve) sortFast(passed int) { s.sort(passed) }
