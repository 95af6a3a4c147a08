package prim

import "github.com/voxcast/voxcast/internal/compute/gpu"

// Key lists the types of sort keys on the host.
//
// The key of all ones is void: it stands for no cell. For it to sort last, every other key must be below
// 2^bits - 1, where bits is the number of bits that are sorted.
type Key interface{ uint32 | uint64 }

// Keys are sort keys on a GPU. The halves lie apart, so that a pass of the sort reads only the one that it needs.
type Keys struct {
	Low  *gpu.Buffer
	High *gpu.Buffer // nil for keys of up to 32 bits
	Len  int

	// kept is set if a sort has dropped the void keys, and tells how many others there are. What follows those is undefined.
	kept Word
}

// NewKeys allocates n keys of the given width, and the spare word that Sort needs after them.
func NewKeys(j *gpu.Job, n int, wide bool) Keys {
	keys := Keys{Low: j.Alloc(4 * (n + 1)), Len: n}
	if wide {
		keys.High = j.Alloc(4 * (n + 1))
	}
	return keys
}

// UploadKeys is NewKeys for keys of so many bits whose halves are on the host.
func UploadKeys(j *gpu.Job, low, high []uint32, bits int) Keys {
	spare := []uint32{0}
	keys := Keys{Low: gpu.Upload(j, low, spare), Len: len(low)}
	if bits > 32 {
		keys.High = gpu.Upload(j, high, spare)
	}
	return keys
}

// Wide reports whether the keys have a high half.
func (k Keys) Wide() bool { return k.High != nil }

// Free returns the keys' buffers to the pool.
func (k Keys) Free(j *gpu.Job) { j.Free(k.Low, k.High, k.kept.Buffer) }
