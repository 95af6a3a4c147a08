package device

import (
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Value lists the types that an Array can hold. On a GPU, a bool is a word that is 0 or 1.
type Value interface{ gpu.Word | bool }

// Reinterpret returns the memory of data as values of another type.
func Reinterpret[To, From any](data []From) []To {
	size := len(data) * int(unsafe.Sizeof(*new(From)))
	if size == 0 {
		return []To{}
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&data[0])), size/int(unsafe.Sizeof(*new(To))))
}

// Upload returns a new buffer of a job that holds data.
func Upload[T Value](j *gpu.Job, data []T) *gpu.Buffer {
	flags, ok := any(data).([]bool)
	if !ok {
		return gpu.Upload(j, Reinterpret[uint32](data))
	}
	words := make([]uint32, len(flags))
	for i, flag := range Reinterpret[uint8](flags) {
		words[i] = uint32(flag)
	}
	return gpu.Upload(j, words)
}

func download[T Value](j *gpu.Job, dst []T, src *gpu.Buffer) error {
	flags, ok := any(dst).([]bool)
	if !ok {
		return gpu.Download(j, Reinterpret[uint32](dst), src)
	}
	words, err := j.ReadWords(src, 0, len(flags))
	for i, word := range words {
		flags[i] = word != 0
	}
	return err
}
