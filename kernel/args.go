package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/custom"
	"github.com/voxcast/voxcast/tensor"
)

// Args gives a value for each of a kernel's variables, by name:
//
//	var<storage, read>        a *tensor.Array of its type; without one, the cloud's column of that name
//	var<storage, read_write>  an Output
//	var<uniform>              a number, or an array or a slice of them; a struct takes each member as "NAME.MEMBER"
//
// A tensor of bool is an array of u32, each 0 or 1.
type Args map[string]any

// Cloud is the key in [Args] of the geom.Source that [Kernel.Run] reads. All its points must fit on the device.
const Cloud = "(cloud)"

// Output is a new tensor that a kernel writes. A run that succeeds sets the variable that the Output points to, and the
// caller closes that tensor.
type Output struct {
	array   func(*device.Device) (*custom.Array, error)
	deliver func(*device.Device, *custom.Array)
}

// Zeros is an Output of a shape, which starts as zeros. Without a shape it is one value.
func Zeros[T float32 | float64 | int32 | uint32 | int64](result **tensor.Array[T], shape ...int) Output {
	shape = slices.Clone(shape)
	return output(result, shape, func(*device.Device) (*custom.Array, error) {
		count := 1
		for _, length := range shape {
			if length < 0 {
				return nil, fmt.Errorf("the shape %v has a negative length", shape)
			}
			count = min(count*min(length, device.MaxElements+1), device.MaxElements+1)
		}
		if count > device.MaxElements {
			return nil, fmt.Errorf("%w: the shape is %v, but an array holds at most %d values", engine.ErrTooLarge, shape, device.MaxElements)
		}
		return &custom.Array{Type: record.ElementType([]T(nil)), Len: count}, nil
	})
}

// Copy is an Output that starts as a copy of a tensor, for a kernel that works in place.
func Copy[T float32 | float64 | int32 | uint32 | int64](result **tensor.Array[T], start *tensor.Array[T]) Output {
	return output(result, start.Shape(), func(dev *device.Device) (*custom.Array, error) { return arrayOf(dev, start) })
}

func output[T tensor.Element](result **tensor.Array[T], shape []int, start func(*device.Device) (*custom.Array, error)) Output {
	if result == nil {
		return Output{}
	}
	return Output{start, func(dev *device.Device, array *custom.Array) {
		*result = opaque.Fill(new(tensor.Array[T]), &device.Array[T]{Device: dev, Len: array.Len, Shape: slices.Clone(shape), Buffer: array.Made})
	}}
}

func arrayOf[T tensor.Element](dev *device.Device, a *tensor.Array[T]) (*custom.Array, error) {
	inside := opaque.Unwrap(a)
	if err := inside.Check(); err != nil {
		return nil, err
	}
	if inside.Device.GPU != dev.GPU {
		return nil, errors.New("the tensor is on another device than the kernel")
	}
	return &custom.Array{Type: record.ElementType([]T(nil)), Len: inside.Len, Buffer: inside.Buffer, Check: inside.Check}, nil
}

// inside returns the arguments with a *custom.Array for each tensor and Output.
func (args Args) inside(dev *device.Device) (bound custom.Args, failure error) {
	bound = custom.Args{}
	for name, value := range args {
		var err error
		if bound[name], err = insideOf(dev, value); err != nil {
			failure = cmp.Or(failure, fmt.Errorf("%s: %w", name, err))
		}
	}
	return bound, failure
}

func insideOf(dev *device.Device, value any) (any, error) {
	switch value := value.(type) {
	case *tensor.Array[float32]:
		return arrayOf(dev, value)
	case *tensor.Array[float64]:
		return arrayOf(dev, value)
	case *tensor.Array[int32]:
		return arrayOf(dev, value)
	case *tensor.Array[uint32]:
		return arrayOf(dev, value)
	case *tensor.Array[int64]:
		return arrayOf(dev, value)
	case *tensor.Array[bool]:
		return arrayOf(dev, value)
	case Output:
		if value.array == nil {
			return nil, errors.New("the output has no variable to set; make it with kernel.Zeros or kernel.Copy")
		}
		array, err := value.array(dev)
		if err == nil {
			array.IsOutput = true
		}
		return array, err
	}
	return value, nil
}
