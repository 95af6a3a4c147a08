package worker

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// A frame is the magic, the version in one byte, the length of the body in four, and the body, which is JSON.
// A frame without a body only passes the turn.
const (
	magic      = "VXW"
	version    = 1
	headerSize = len(magic) + 1 + 4
	maxBody    = 64 << 20
)

var errOtherVersion = errors.New("the voxcast package and its program are of different versions; install the package again")

func readFrame(from io.Reader) (body []byte, err error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return nil, err
	}
	if string(header[:len(magic)]) != magic || header[len(magic)] != version {
		return nil, errOtherVersion
	}
	length := binary.LittleEndian.Uint32(header[len(magic)+1:])
	if length > maxBody {
		return nil, fmt.Errorf("the call's names and options take over %d MiB; give a folder or a glob for so many files", maxBody>>20)
	}
	body = make([]byte, length)
	_, err = io.ReadFull(from, body)
	return body, err
}

func writeFrame(to io.Writer, body []byte) error {
	header := binary.LittleEndian.AppendUint32(append([]byte(magic), version), uint32(len(body)))
	_, err := to.Write(append(header, body...))
	return err
}

// layout describes an array whose values travel beside the frame, with the last axis varying fastest.
type layout struct {
	Name string `json:"name"`
	// Type is NumPy's code, such as "f4". The byte order is the machine's.
	Type  string `json:"type"`
	Shape []int  `json:"shape"`
}

// element is what can be done with slices of one type.
type element struct {
	size     int
	slice    reflect.Type
	view     func(data []byte) any
	bytes    func(values any) []byte
	allocate func(n int) any
}

func elementOf[T geom.Element]() element {
	return element{
		size: int(reflect.TypeFor[T]().Size()), slice: reflect.TypeFor[[]T](),
		view:     func(data []byte) any { return device.Reinterpret[T](data) },
		bytes:    func(values any) []byte { return device.Reinterpret[byte](values.([]T)) },
		allocate: func(n int) any { return memory.Large[T](n) },
	}
}

var elements = map[string]element{
	"b1": elementOf[bool](), "f4": elementOf[float32](), "f8": elementOf[float64](),
	"i1": elementOf[int8](), "i2": elementOf[int16](), "i4": elementOf[int32](), "i8": elementOf[int64](),
	"u1": elementOf[uint8](), "u2": elementOf[uint16](), "u4": elementOf[uint32](), "u8": elementOf[uint64](),
}

// describe returns an array's layout, and its values as bytes.
func describe(array geom.NamedArray) (layout, []byte, error) {
	if err := array.Validate(); err != nil {
		return layout{}, nil, fmt.Errorf("%s: %w", array.Name, err)
	}
	for code, element := range elements {
		if element.slice == reflect.TypeOf(array.Data) {
			return layout{array.Name, code, append([]int{}, array.Shape...)}, element.bytes(array.Data), nil
		}
	}
	return layout{}, nil, fmt.Errorf("%s: NumPy has no type for %T", array.Name, array.Data)
}

// alignment is that of each array in a window.
const alignment = 64

func aligned(size int) int { return (size + alignment - 1) / alignment * alignment }

// measure returns the bytes of each array, and the room that they would take together in a window.
func measure(layouts []layout) (sizes []int, room int, err error) {
	const most = math.MaxInt / 4
	for _, l := range layouts {
		size := elements[l.Type].size
		if size == 0 {
			return nil, 0, fmt.Errorf("an array cannot hold the type %q", l.Type)
		}
		for _, length := range l.Shape {
			if length < 0 || length > 0 && size > (most-room)/length {
				return nil, 0, fmt.Errorf("shape %v has a negative or overflowing length", l.Shape)
			}
			size *= length
		}
		sizes, room = append(sizes, size), room+aligned(size)
	}
	return sizes, room, nil
}
