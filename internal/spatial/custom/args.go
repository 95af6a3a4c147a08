package custom

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Args gives an *Array for each of a kernel's buffers, and numbers for each of its parameters.
type Args map[string]any

// Array is values on the kernel's device.
type Array struct {
	Type record.Type
	Len  int
	// Buffer is nil for an output that starts as zeros.
	Buffer *gpu.Buffer
	// Check, if set, reports that Buffer can no longer be used.
	Check func() error
	// IsOutput says that the kernel changes a copy, which a run that succeeds leaves in Made, for the caller to free.
	IsOutput bool
	Made     *gpu.Buffer
}

func (a *Array) bind(j *gpu.Job) *gpu.Buffer {
	if !a.IsOutput {
		return a.Buffer
	}
	size := a.Len * max(4, a.Type.Size())
	if a.Made = j.Zeros(size); a.Buffer != nil {
		j.Copy(a.Made, 0, a.Buffer, size)
	}
	j.Keep(a.Made)
	return a.Made
}

// scalarOf returns the WGSL type that values have in a kernel.
func scalarOf(t record.Type) string {
	kind := t.Kind()
	if kind == 'b' {
		kind = 'u'
	}
	return fmt.Sprintf("%c%d", kind, 8*max(4, t.Size()))
}

func (k *Kernel) newCall(args Args, points *outofcore.Cloud) (*call, error) {
	if points == nil {
		return k.bind(args, nil)
	}
	return k.bind(args, points.Schema)
}

// bind refuses whatever does not fit the kernel. Schema is nil if there are no points.
func (k *Kernel) bind(args Args, schema *geom.Cloud) (c *call, err error) {
	c = &call{Kernel: k, arrays: make([]*Array, len(k.Buffers)), columns: map[int]int{}}
	var names []string
	for _, buffer := range k.Buffers {
		names = append(names, buffer.Name)
	}
	for _, parameter := range k.Parameters {
		names = append(names, parameter.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !slices.Contains(names, name) {
			return nil, k.Errorf(k.Entry, "the kernel declares nothing named %q; it takes %q", name, names)
		}
	}
	for i, buffer := range k.Buffers {
		if err := c.bindBuffer(i, args[buffer.Name], schema); err != nil {
			return nil, k.Errorf(buffer.At, "%s %v", buffer.Name, err)
		}
	}
	for _, parameter := range k.Parameters {
		words, err := wordsOf(parameter, args[parameter.Name])
		if err != nil {
			return nil, k.Errorf(parameter.At, "%s %v", parameter.Name, err)
		}
		c.parameters = append(c.parameters, words...)
	}
	c.values, err = valuesOf(k.Program, schema)
	return c, err
}

// bindBuffer returns an error that follows the buffer's name in a sentence.
func (c *call) bindBuffer(i int, given any, schema *geom.Cloud) error {
	buffer := c.Buffers[i]
	array, _ := given.(*Array)
	switch {
	case given == nil && schema != nil && !buffer.Writable:
		return c.bindColumn(i, schema)
	case given == nil:
		return fmt.Errorf("is an array of %s, and nothing is bound to it", buffer.Scalar)
	case array == nil:
		return fmt.Errorf("is an array, and cannot take a %T; give a tensor", given)
	case buffer.Writable && !array.IsOutput:
		return fmt.Errorf("is read_write, but a tensor never changes; bind kernel.Zeros or kernel.Copy of %s", buffer.Scalar)
	case !buffer.Writable && array.IsOutput:
		return fmt.Errorf("is given an output, so declare it as var<storage, read_write> %s", buffer.Name)
	case scalarOf(array.Type) != buffer.Scalar:
		return fmt.Errorf("holds %s, but is given %s", buffer.Scalar, array.Type)
	case array.Len%buffer.Width != 0:
		return fmt.Errorf("holds vectors of %d, but is given %d values", buffer.Width, array.Len)
	}
	c.arrays[i] = array
	return nil
}

func (c *call) bindColumn(i int, schema *geom.Cloud) error {
	buffer := c.Buffers[i]
	number, err := columnNamed(schema, buffer.Name)
	if err != nil {
		return err
	}
	array := record.Arrays(schema)[number]
	switch stored, width := record.ElementType(array.Data), record.Width(array.Shape); {
	case scalarOf(stored) != buffer.Scalar:
		return fmt.Errorf("holds %s, but the cloud's column is %s; declare it as array<%s>, or call a function that converts it", buffer.Scalar, stored, scalarOf(stored))
	case width%buffer.Width != 0:
		return fmt.Errorf("holds vectors of %d, but the cloud's column has %d values a point", buffer.Width, width)
	}
	c.columns[i] = number
	return nil
}

// wordsOf returns an error that follows the parameter's name in a sentence.
func wordsOf(parameter shader.Parameter, given any) (words []uint32, err error) {
	if given == nil {
		return nil, fmt.Errorf("is a uniform of %s, and is given no value", parameter.Scalar)
	}
	numbers, isNumbers := numbersOf(reflect.ValueOf(given))
	switch {
	case !isNumbers:
		return nil, fmt.Errorf("is a uniform, and takes numbers, not %s", strings.Replace(fmt.Sprintf("a %T", given), "a *custom.Array", "an array", 1))
	case len(numbers) != parameter.Count:
		return nil, fmt.Errorf("takes %d of %s, but is given %d", parameter.Count, parameter.Scalar, len(numbers))
	}
	stored := map[string]record.Type{"f32": record.Float32, "i32": record.Int32, "u32": record.Uint32}[parameter.Scalar]
	for _, number := range numbers {
		bytes := stored.Store(number)
		if bytes == nil || !math.IsInf(number, 0) && math.Abs(number) > math.MaxFloat32 {
			return nil, fmt.Errorf("is %s, which cannot hold %v", parameter.Scalar, number)
		}
		words = append(words, uint32(bitsOf(bytes)))
	}
	return words, nil
}

// numbersOf flattens arrays and slices.
func numbersOf(v reflect.Value) (numbers []float64, isNumbers bool) {
	switch {
	case v.CanFloat(), v.CanInt(), v.CanUint():
		return []float64{v.Convert(reflect.TypeFor[float64]()).Float()}, true
	case v.Kind() != reflect.Array && v.Kind() != reflect.Slice:
		return nil, false
	}
	for i := range v.Len() {
		inner, isNumbers := numbersOf(v.Index(i))
		if !isNumbers {
			return nil, false
		}
		numbers = append(numbers, inner...)
	}
	return numbers, true
}
