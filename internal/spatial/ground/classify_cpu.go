package ground

import (
	"context"
	"encoding/binary"
	"math"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// taskRows is how many points a core takes at a time.
const taskRows = 1 << 10

func (c *classifier) classifyCPU(ctx context.Context, block *device.Cloud) (*device.Column, Counts, error) {
	host, err := block.View(ctx)
	if err != nil {
		return nil, Counts{}, err
	}
	arrays, size := record.Arrays(host), c.stored.Size()
	column := device.NewHostColumn(block.Device, c.stored, block.Len, 1)
	var ground, other atomic.Int64
	err = parallel.For(ctx, block.Len, taskRows, func(_, start, end int) {
		var isSelected, isGround [taskRows]bool
		c.selector.Mark(isSelected[:end-start], arrays, start)
		if points, ok := host.Points.Data.([]float64); ok {
			markGround(c, isGround[:end-start], points[3*start:])
		} else {
			markGround(c, isGround[:end-start], host.Points.Data.([]float32)[3*start:])
		}
		classes := column.Bytes[start*size : end*size]
		if clear(classes); !c.isNew {
			copy(classes, record.Bytes(arrays[c.array].Data)[start*size:])
		}
		counts := c.store(classes, isSelected[:end-start], isGround[:])
		ground.Add(int64(counts.Ground))
		other.Add(int64(counts.Other))
	})
	counts := Counts{int(ground.Load()), int(other.Load())}
	if err != nil || block.Device.GPU == nil {
		return column, counts, err
	}
	defer column.Close()
	lent, err := device.LendColumn(ctx, block.Device, c.stored, 1, column.Bytes)
	return lent, counts, err
}

func markGround[P float32 | float64](c *classifier, isGround []bool, points []P) {
	var planes [taskRows]plane
	var addresses [taskRows]*plane
	var places [taskRows][2]uint8
	for i := range isGround {
		addresses[i] = &c.planes.Empty
		if cell, offset, ok := c.planes.Locate(float64(points[3*i]), float64(points[3*i+1])); ok {
			addresses[i], places[i] = c.planes.Address(cell, 0), [2]uint8{uint8(sixteenth(offset[0])), uint8(sixteenth(offset[1]))}
		}
	}
	for i, address := range addresses[:len(isGround)] {
		planes[i] = *address
	}
	limit := c.zLimit()
	for i := range isGround {
		if z := float64(points[3*i+2]); planes[i] != noPlane && math.Abs(z) < limit {
			height, slope := splitPlane(planes[i])
			above := int(math.Floor(z*c.stepsPerUnit)) + zeroHeight - height - slope.fromCentre(int(places[i][0]), int(places[i][1]))
			allowance := int(c.SlopeShare) * slope.steepness() >> 8
			isGround[i] = max(above-int(c.Above), -above-int(c.Below)) <= allowance
		}
	}
}

func (c *classifier) store(classes []byte, isSelected, isGround []bool) Counts {
	var bits [2][8]byte
	binary.LittleEndian.PutUint64(bits[0][:], c.otherBits)
	binary.LittleEndian.PutUint64(bits[1][:], c.groundBits)
	size, all, ground := c.stored.Size(), 0, 0
	for i, kind := range device.Reinterpret[uint8](isGround[:len(isSelected)]) {
		if !isSelected[i] {
			continue
		}
		if all, ground = all+1, ground+int(kind); size == 1 {
			classes[i] = bits[kind][0]
		} else {
			copy(classes[i*size:], bits[kind][:size])
		}
	}
	return Counts{ground, all - ground}
}
