// Package numpy reads and writes NumPy's .npy arrays and .npz archives.
package numpy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	magic          = "\x93NUMPY"
	maxHeaderBytes = 1 << 20
	maxAxes        = 64
)

var (
	descrEntry = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]*)['"]|\[)`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)

	errHeader = errors.New("the array's header is damaged; save it again with numpy.save")
	// errNotNumbers marks a sound array that an archive may carry beside a cloud.
	errNotNumbers = errors.New("save a plain array of integers or floats, such as numpy.column_stack([x, y, z])")
)

// array is a stored array whose header has been read.
type array struct {
	// open returns all of the stored bytes, of which the first headerBytes are the header.
	open        func() (io.Reader, error)
	headerBytes int64
	// borrowed holds the values of an array in memory, which has no header.
	borrowed any

	value     record.Type
	bigEndian bool
	fortran   bool
	shape     []int
	// named is set, in place of value, if the elements have named fields.
	named *namedFields
}

// plain refuses an array with named fields.
func plain(a *array, err error) (*array, error) {
	if err == nil && a.named != nil {
		return nil, fmt.Errorf("the array has named fields; %w", errNotNumbers)
	}
	return a, err
}

func (a *array) elementBytes() int {
	if a.named != nil {
		return a.named.bytes
	}
	return a.value.Size()
}

// openArray reads the header of a .npy of size bytes.
func openArray(open func() (io.Reader, error), size int64) (*array, error) {
	r, err := open()
	if err != nil {
		return nil, err
	}
	a := &array{open: open}
	dictionary, err := a.readDictionary(r)
	if err != nil {
		return nil, err
	}
	if err := a.parse(dictionary); err != nil {
		return nil, err
	}
	// Dividing the room avoids a product that could overflow.
	room := (size - a.headerBytes) / int64(a.elementBytes())
	if !slices.Contains(a.shape, 0) {
		for _, length := range a.shape {
			room /= int64(length)
		}
		if room < 1 {
			return nil, fmt.Errorf("the header promises shape %v, but %w", a.shape, table.ErrTruncated)
		}
	}
	return a, nil
}

func (a *array) readDictionary(r io.Reader) (string, error) {
	fill := table.FillFrom(r)
	var start [len(magic) + 2]byte
	if err := fill(start[:]); err != nil {
		return "", err
	}
	var length [4]byte
	lengthBytes := 4
	switch version := start[len(magic)]; {
	case string(start[:len(magic)]) != magic:
		return "", errHeader
	case version == 1:
		lengthBytes = 2
	case version != 2 && version != 3:
		return "", fmt.Errorf(".npy version %d is not supported; save it as version 1, 2 or 3", version)
	}
	if err := fill(length[:lengthBytes]); err != nil {
		return "", err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxHeaderBytes {
		return "", errHeader
	}
	dictionary := make([]byte, size)
	a.headerBytes = int64(len(start) + lengthBytes + len(dictionary))
	err := fill(dictionary)
	return string(dictionary), err
}

func (a *array) parse(dictionary string) (err error) {
	descr, order, shape := descrEntry.FindStringSubmatch(dictionary), orderEntry.FindStringSubmatch(dictionary), shapeEntry.FindStringSubmatch(dictionary)
	if descr == nil || order == nil || shape == nil {
		return errHeader
	}
	if code := descr[2]; strings.HasSuffix(descr[0], "[") {
		if a.named, err = parseFields(dictionary[descrEntry.FindStringIndex(dictionary)[1]:]); err != nil {
			return err
		}
	} else if a.value = typeOf(code); a.value == 0 {
		return fmt.Errorf("the array has dtype %.20q; %w", code, errNotNumbers)
	}
	a.bigEndian, a.fortran = descr[1] == ">", order[1] == "True"
	a.shape, err = parseShape(shape[1])
	return err
}

// typeOf returns the type of a code such as f4, or 0 if that is no number's.
func typeOf(code string) record.Type {
	if size, err := strconv.Atoi(code[min(1, len(code)):]); err == nil {
		return record.TypeOf(code[0], size)
	}
	return 0
}

func parseShape(list string) (shape []int, err error) {
	// Python 2 wrote long integers with an L.
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		length, err := strconv.Atoi(word)
		if err != nil || length < 0 || len(shape) == maxAxes {
			return nil, errHeader
		}
		shape = append(shape, length)
	}
	return shape, nil
}
