//go:build !amd64

package parallel

// Stream is copy. Arm's cores see by themselves that whole lines need not be read first.
func Stream(dst, src []byte) int { return copy(dst, src) }

// StreamWidened is Widen on one core.
func StreamWidened(dst []int64, src []uint32) { widen(dst, src) }
