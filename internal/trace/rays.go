package trace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// maxQueries keeps the index of every value of a ray or point within 32 bits.
const maxQueries = 1 << 29

// Rays is a set of rays. A sensor's are made on the device. Whatever is wrong with them is reported by the query.
type Rays struct {
	err   error
	shape []int
	count int
	first int // the place of a tile's rays among all
	// One of these holds the rays.
	data     any // []float32 or []float64
	resident *device.Array[float32]
	sensor   *sensor
	// origins is the box around those of resident rays, once a query has found it.
	origins *atomic.Pointer[geom.Box]
}

// FromArray returns the rays of a float32 or float64 array [...,6], without copying it.
func FromArray(array geom.Array) Rays {
	r := Rays{data: array.Data}
	r.shape, r.count, r.err = checkRows(array, "rays", 6, "origin and direction")
	return r
}

// FromResident is FromArray for rays that are already on the scene's device.
func FromResident(array *device.Array[float32]) Rays {
	r := Rays{resident: array, origins: new(atomic.Pointer[geom.Box])}
	if r.err = r.resident.Check(); r.err == nil {
		r.shape, r.count, r.err = leadingShape(array.Shape, "rays", 6, "origin and direction")
	}
	return r
}

// checkRows checks an array of floats whose last axis has the given width, and returns its other axes and their size.
func checkRows(array geom.Array, what string, width int, meaning string) (shape []int, count int, err error) {
	switch array.Data.(type) {
	case []float32, []float64:
	default:
		return nil, 0, fmt.Errorf("the %s are %T; they must be float32 or float64", what, array.Data)
	}
	if err := array.Validate(); err != nil {
		return nil, 0, err
	}
	return leadingShape(array.Shape, what, width, meaning)
}

func leadingShape(whole []int, what string, width int, meaning string) (shape []int, count int, err error) {
	last := len(whole) - 1
	if last < 0 || whole[last] != width {
		return nil, 0, fmt.Errorf("the %s have shape %v; the last axis must hold %d values, %s", what, whole, width, meaning)
	}
	size := 1.0
	for _, length := range whole[:last] {
		size *= float64(length)
	}
	if size > maxQueries {
		return nil, 0, fmt.Errorf("%w: %.0f %s, but one query takes at most %d", gpu.ErrTooLarge, size, what, maxQueries)
	}
	return slices.Clone(whole[:last]), int(size), nil
}

// Shape returns the shape of the rays without their last axis; for a sensor, height and width.
func (r Rays) Shape() []int { return slices.Clone(r.shape) }

func (r Rays) check() error {
	switch {
	case r.err != nil:
		return r.err
	case r.resident != nil:
		return r.resident.Check()
	case r.data == nil && r.sensor == nil:
		return errors.New("the rays are missing")
	}
	return nil
}

// Array returns the rays themselves, [...,6]. A sensor's are made on the device, and are float64.
// For other rays, device may be nil.
func (r Rays) Array(ctx context.Context, dev *device.Device) (geom.Array, error) {
	array := geom.Array{Shape: append(r.Shape(), 6), Data: r.data}
	err := r.check()
	if err == nil && r.resident != nil {
		array.Data, err = r.resident.Read(ctx)
	} else if err == nil && r.sensor != nil {
		array.Data, err = r.sensorValues(ctx, dev)
	}
	if err != nil {
		return geom.Array{}, err
	}
	return array, nil
}

func (r Rays) sensorValues(ctx context.Context, dev *device.Device) ([]float64, error) {
	if err := dev.Check(); err != nil {
		return nil, err
	}
	values := make([]float64, 6*r.count)
	if dev.GPU == nil {
		return values, parallel.For(ctx, r.count, 1<<13, func(_, first, end int) {
			for i := first; i < end; i++ {
				made := r.sensor.ray(i)
				copy(values[6*i:], made.origin[:])
				copy(values[6*i+3:], made.direction[:])
			}
		})
	}
	return values, eachBatch(ctx, dev, r, func(b batch) error {
		made, anchor := make([]float32, 6*b.count), [6]float64{b.anchor[0], b.anchor[1], b.anchor[2]}
		err := gpu.Download(b.Job, made, b.rays)
		for i, value := range made {
			values[6*b.first+i] = anchor[i%6] + float64(value)
		}
		return err
	})
}

// ray is one ray in world coordinates.
type ray struct{ origin, direction geom.Vec3 }

// at returns a function that gives ray i, on the host.
func (r Rays) at() func(i int) ray {
	switch data := r.data.(type) {
	case []float32:
		return rowsOf(data)
	case []float64:
		return rowsOf(data)
	}
	if r.resident != nil {
		return rowsOf(r.resident.Host)
	}
	return func(i int) ray { return r.sensor.ray(r.first + i) }
}

func rowsOf[T float32 | float64](data []T) func(int) ray {
	return func(i int) ray { return ray{vectorAt(data, 6*i), vectorAt(data, 6*i+3)} }
}

func vectorAt[T float32 | float64](data []T, at int) geom.Vec3 {
	v := data[at:][:3]
	return geom.Vec3{float64(v[0]), float64(v[1]), float64(v[2])}
}

// rowLength returns the length of the rays' last axis, at least 1.
func (r Rays) rowLength() int {
	if len(r.shape) == 0 {
		return 1
	}
	return max(1, r.shape[len(r.shape)-1])
}
