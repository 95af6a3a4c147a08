package trace

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const (
	// Queries go in batches, so that device memory does not grow with their number.
	maxBatch = 1 << 21
	// budgetPerQuery leaves a batch, at up to 140 bytes a ray, about a quarter of the memory budget.
	budgetPerQuery = 512
	pixelTile      = 16
)

// batch is some consecutive rays, ready on a GPU.
type batch struct {
	*gpu.Job
	first, count int
	firstOfAll   int // first, counted from the start of the query and not of the tile
	rays         *gpu.Buffer
	offset       int // of the first ray in the buffer
	double       bool
	// anchor is what the rays' origins are relative to. With hasEye they are all zero.
	anchor geom.Vec3
	hasEye bool
	// rowLength is that of the rays' last axis.
	rowLength int
}

func batchSize(dev *device.Device) int {
	return int(max(1, min(maxBatch, dev.GPU.Budget()/budgetPerQuery)))
}

// inPieces calls work for consecutive pieces of count items, each of up to most, until all are done; work returns where
// its piece ended. A piece that finds no room beside what else is on the device is tried again at half the size.
func inPieces(dev *device.Device, count int, work func(first, most int) (end int, err error)) error {
	for first, size := 0, batchSize(dev); first < count; {
		most := min(size, count-first)
		switch end, err := work(first, most); {
		case err == nil:
			first = end
		case errors.Is(err, gpu.ErrTooLarge) && most > 1:
			size = most / 2
		default:
			return err
		}
	}
	return nil
}

func eachBatch(ctx context.Context, dev *device.Device, rays Rays, work func(batch) error) error {
	return inPieces(dev, rays.count, func(first, count int) (int, error) {
		if row := rays.rowLength(); row < count {
			count -= count % row
		}
		return first + count, dev.GPU.Run(ctx, func(j *gpu.Job) error { return work(newBatch(j, rays, first, count)) })
	})
}

func newBatch(j *gpu.Job, rays Rays, first, count int) batch {
	b := batch{Job: j, first: first, count: count, firstOfAll: rays.first + first, rowLength: rays.rowLength(), hasEye: rays.sensor.hasEye()}
	switch data := rays.data.(type) {
	case []float32:
		b.rays = gpu.Upload(j, rowsIn(data, 6, first, count))
	case []float64:
		b.rays, b.double = gpu.Upload(j, rowsIn(data, 6, first, count)), true
	default:
		if rays.resident != nil {
			b.rays, b.offset = rays.resident.Buffer, first
		} else {
			b.rays, b.anchor = rays.sensor.makeRays(j, b.firstOfAll, count), rays.sensor.position
		}
	}
	return b
}

func (s *sensor) makeRays(j *gpu.Job, first, count int) *gpu.Buffer {
	j.Stage("rays")
	arrays := gpu.Arrays{"rays": j.Alloc(24 * count)}
	if s.rows != nil {
		var rows, columns []float32
		for _, row := range s.rows {
			rows = append(rows, float32(row[0]), float32(row[1]), float32(row[2]), float32(row[3]))
		}
		for _, column := range s.columns {
			columns = append(columns, float32(column[0]), float32(column[1]))
		}
		arrays["row_angles"], arrays["column_angles"] = gpu.Upload(j, rows), gpu.Upload(j, columns)
	}
	j.Launch(sensorRaysKernel.With("SPINNING", s.rows != nil), gpu.Groups(count, gpu.Threads), &struct {
		Origins, Directions [3][4]float32
		First, Count, Width uint32
	}{byColumns(s.origins), byColumns(s.directions), uint32(first), uint32(count), uint32(s.width)}, arrays)
	return arrays["rays"]
}

func byColumns(m geom.Mat3) (columns [3][4]float32) {
	for row := range m {
		for column, value := range m[row] {
			columns[column][row] = float32(value)
		}
	}
	return columns
}

// batchParams and place mirror wgsl/lib/rays.wgsl.
type (
	batchParams struct {
		First, Count, Width, Mode uint32
		Near, Far                 float32
		Clipped, _                uint32
		ClipLow, ClipHigh         [4]float32
	}
	place [3]struct {
		Whole      float64
		High, Rest float32
	}
)

// layout returns the batch's parameters and its workgroups, which cover tiles if the rays form an image.
func (b batch) layout(w window, mode uint32) (params batchParams, workgroups int) {
	params = batchParams{First: uint32(b.offset), Count: uint32(b.count), Mode: mode, Near: w.near, Far: w.far}
	rows := gpu.Groups(b.count, b.rowLength)
	if min(rows, b.rowLength) < pixelTile {
		return params, gpu.Groups(b.count, gpu.Threads)
	}
	params.Width = uint32(b.rowLength)
	return params, gpu.Groups(b.rowLength, pixelTile) * gpu.Groups(rows, pixelTile)
}

func (b batch) placeOf(point geom.Vec3) (p place) {
	for axis, x := range point.Sub(b.anchor) {
		p[axis].Whole, p[axis].High = x, toFinite32(x)
		p[axis].Rest = toFinite32(x - float64(p[axis].High))
	}
	return p
}
