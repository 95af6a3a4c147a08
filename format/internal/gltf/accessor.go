package gltf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	componentTypes = map[whole]record.Type{
		5120: record.Int8, 5121: record.Uint8, 5122: record.Int16, 5123: record.Uint16, 5125: record.Uint32, 5126: record.Float32,
	}
	widths = map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
)

// accessor is an array of vectors whose place in its buffer has been checked.
type accessor struct {
	count, width int
	component    record.Type
	normalized   bool
	data         []byte // nil means zeros
	stride       int
	// In a sparse accessor, the elements at the rising positions in changed have the values in changes.
	changed, changes *accessor
}

// accessor returns the accessor at index, whose type must be one of those given.
func (s *store) accessor(index whole, types ...string) (*accessor, error) {
	spec, err := lookUp(s.Accessors, index, "accessor")
	if err != nil {
		return nil, err
	}
	if !slices.Contains(types, spec.Type) {
		return nil, fmt.Errorf("accessor %d is a %.20q where a %s belongs; export the file again", index, spec.Type, types[0])
	}
	if s.accessors[index] == nil {
		if s.accessors[index], err = s.resolve(spec); err != nil {
			return nil, fmt.Errorf("accessor %d: %w", index, err)
		}
	}
	return s.accessors[index], nil
}

func (s *store) resolve(spec *accessorSpec) (*accessor, error) {
	a, err := s.locate(spec.place, spec.Count, widths[spec.Type])
	if err != nil {
		return nil, err
	}
	a.normalized = spec.Normalized
	sparse := spec.Sparse
	if sparse == nil {
		if spec.BufferView == nil {
			return a, s.checkUncompressed()
		}
		return a, nil
	}
	sparse.Values.ComponentType = spec.ComponentType
	if a.changes, err = s.locate(sparse.Values, sparse.Count, a.width); err != nil {
		return nil, err
	}
	if a.changed, err = s.locate(sparse.Indices, sparse.Count, 1); err != nil {
		return nil, err
	}
	a.changes.normalized = a.normalized
	if s.sparseValues += a.changed.count; s.sparseValues > maxElements {
		return nil, fmt.Errorf("there are more sparse values than the limit of %d; export plain accessors", maxElements)
	}
	for i, previous := 0, -1.0; i < a.changed.count; i++ {
		position := a.changed.at(i, 0)
		if !(position > previous && position < float64(a.count)) {
			return nil, errors.New("its sparse indices must rise, and stay below its count; export the file again")
		}
		previous = position
	}
	return a, nil
}

func (s *store) locate(start place, count whole, width int) (a *accessor, err error) {
	a = &accessor{count: int(count), width: width, component: componentTypes[start.ComponentType]}
	if a.component == 0 {
		return nil, fmt.Errorf("%d is not a component type of glTF; export the file again", start.ComponentType)
	}
	if start.BufferView == nil {
		// Zeros take no room, but no real file has more of them than it has bytes.
		if err := table.CheckRoom(uint64(count), "elements", 1, s.size); err != nil {
			return nil, cmp.Or(s.checkUncompressed(), err)
		}
		return a, nil
	}
	data, stride, err := s.view(*start.BufferView)
	if err != nil {
		return nil, err
	}
	size := width * a.component.Size()
	a.stride = cmp.Or(stride, size)
	room := len(data) - int(start.ByteOffset)
	// The last element needs no padding after it.
	if a.stride < size || room < 0 || a.count > (room+a.stride-size)/a.stride {
		return nil, fmt.Errorf("its %d elements do not fit in buffer view %d; export the file again", count, *start.BufferView)
	}
	a.data = data[start.ByteOffset:]
	return a, nil
}

// at returns one component of element i.
func (a *accessor) at(i, component int) float64 {
	if a.changed != nil {
		if k, found := sort.Find(a.changed.count, func(k int) int { return cmp.Compare(float64(i), a.changed.at(k, 0)) }); found {
			return a.changes.at(k, component)
		}
	}
	if a.data == nil {
		return 0
	}
	stored := a.data[i*a.stride+component*a.component.Size():]
	var value float64
	switch a.component {
	case record.Float32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(stored)))
	case record.Int8:
		value = float64(int8(stored[0]))
	case record.Uint8:
		value = float64(stored[0])
	case record.Int16:
		value = float64(int16(binary.LittleEndian.Uint16(stored)))
	case record.Uint16:
		value = float64(binary.LittleEndian.Uint16(stored))
	default:
		value = float64(binary.LittleEndian.Uint32(stored))
	}
	if a.normalized {
		return max(value/a.largest(), -1)
	}
	return value
}

// zeroTail counts the elements at the end whose stored bytes are all zero.
func (a *accessor) zeroTail() (run int) {
	if a == nil || a.data == nil || a.changed != nil {
		return 0
	}
	for size := a.width * a.component.Size(); run < a.count; run++ {
		if len(bytes.TrimRight(a.data[(a.count-1-run)*a.stride:][:size], "\x00")) > 0 {
			break
		}
	}
	return run
}

// largest returns the integer that stands for 1 when normalized.
func (a *accessor) largest() float64 {
	bits := 8 * a.component.Size()
	if a.component.Kind() == 'i' {
		bits--
	}
	return float64(uint64(1)<<bits - 1)
}

func (a *accessor) vector(i int) geom.Vec3 { return geom.Vec3{a.at(i, 0), a.at(i, 1), a.at(i, 2)} }

// color takes integers for normalized, as they must be, even if the file forgot to say so.
func (a *accessor) color(i int) geom.Vec3 {
	color := a.vector(i)
	if a.component.IsInteger() && !a.normalized {
		color = color.Scale(1 / a.largest())
	}
	return color
}
