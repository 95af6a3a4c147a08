package numpy

import (
	"bytes"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// IsArray reports whether a file's first bytes are those of a .npy.
func IsArray(start []byte) bool { return bytes.HasPrefix(start, []byte(magic)) }

// ReadArray reads a whole .npy.
func ReadArray(file *io.SectionReader) (geom.Array, error) {
	a, err := plain(openFile(file))
	if err != nil {
		return geom.Array{}, err
	}
	return a.whole()
}

func (a *array) whole() (geom.Array, error) {
	if a.borrowed != nil {
		return geom.Array{Shape: a.shape, Data: a.borrowed}, nil
	}
	bytes := int64(a.count() * a.value.Size())
	if a.value == record.Float16 || a.value == record.Bool {
		bytes *= 3 // They are decoded into a copy.
	}
	if err := table.CheckWhole(bytes, "split the array"); err != nil {
		return geom.Array{}, err
	}
	var data any
	var packed []byte
	inPlace := a.value != record.Float16 && a.value != record.Bool
	if inPlace {
		data = a.value.Make(a.count())
		packed = record.Bytes(data)
	} else {
		packed = make([]byte, a.count()*a.value.Size())
	}
	if err := a.readAll(packed); err != nil {
		return geom.Array{}, err
	}
	if !inPlace {
		data = record.DecodeAll(a.value, packed)
	}
	result := geom.Array{Shape: a.shape, Data: data}
	return result, result.Validate()
}

func openFile(file *io.SectionReader) (*array, error) {
	return openArray(func() (io.Reader, error) { return io.NewSectionReader(file, 0, file.Size()), nil }, file.Size())
}

func (a *array) count() int {
	count := 1
	for _, length := range a.shape {
		count *= length
	}
	return count
}

// values returns the stored values with the last axis varying fastest. For that, Fortran order is read whole.
func (a *array) values() (io.Reader, error) {
	r, err := a.open()
	if err != nil {
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, r, a.headerBytes); err != nil {
		return nil, table.EndIsTruncation(err)
	}
	if !a.fortran || len(a.shape) < 2 {
		return r, nil
	}
	if err := table.CheckWhole(int64(a.count()*a.elementBytes()), "save numpy.ascontiguousarray of it, which is read in pieces"); err != nil {
		return nil, err
	}
	stored := make([]byte, a.count()*a.elementBytes())
	if err := table.FillFrom(r)(stored); err != nil {
		return nil, err
	}
	return io.MultiReader(newTransposer(stored, a.shape, a.elementBytes()), r), nil
}

// readAll fills packed with all the values, little-endian.
func (a *array) readAll(packed []byte) error {
	r, err := a.values()
	if err != nil {
		return err
	}
	if err := table.FillFrom(r)(packed); err != nil {
		return err
	}
	if a.bigEndian {
		record.SwapBytes(packed, a.value.Size(), a.value.Size())
	}
	return drain(r)
}

// drain reads to the end, where an archive verifies its checksum.
func drain(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	return table.EndIsTruncation(err)
}

// transposer reads values stored in Fortran order in C order. Reads must be of whole values.
type transposer struct {
	stored         []byte
	size           int
	shape, strides []int
	index          []int
	at, left       int
}

func newTransposer(stored []byte, shape []int, size int) *transposer {
	t := &transposer{stored: stored, size: size, shape: shape, index: make([]int, len(shape)), left: len(stored)}
	for _, length := range shape {
		t.strides = append(t.strides, size)
		size *= length
	}
	return t
}

func (t *transposer) Read(to []byte) (int, error) {
	if t.left == 0 {
		return 0, io.EOF
	}
	to = to[:min(len(to), t.left)]
	for value := range slices.Chunk(to, t.size) {
		copy(value, t.stored[t.at:])
		for axis := len(t.shape) - 1; axis >= 0; axis-- {
			t.at += t.strides[axis]
			if t.index[axis]++; t.index[axis] < t.shape[axis] {
				break
			}
			t.at -= t.shape[axis] * t.strides[axis]
			t.index[axis] = 0
		}
	}
	t.left -= len(to)
	return len(to), nil
}
