package ground

import (
	"context"
	"encoding/binary"
	"math"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// taskRows is how many points a core takes at a time.
const taskRows = 1 << 10

// task is a core's scratch memory.
type task struct {
	isSelected, isGround [taskRows]bool
	places               [taskRows]rasterize.Place
	planes               [taskRows]plane
}

var tasks = sync.Pool{New: func() any { return new(task) }}

func (c *classifier) classifyCPU(ctx context.Context, block *device.Cloud) (*device.Column, Counts, error) {
	host, err := block.View(ctx)
	if err != nil {
		return nil, Counts{}, err
	}
	arrays, size := record.Arrays(host), c.stored.Size()
	column := device.NewHostColumn(block.Device, c.stored, block.Len, 1)
	var ground, other atomic.Int64
	err = parallel.For(ctx, block.Len, taskRows, func(_, start, end int) {
		t := tasks.Get().(*task)
		defer tasks.Put(t)
		c.selector.Mark(t.isSelected[:end-start], arrays, start)
		if points, ok := host.Points.Data.([]float64); ok {
			markGround(c, t, points[3*start:3*end])
		} else {
			markGround(c, t, host.Points.Data.([]float32)[3*start:3*end])
		}
		classes := column.Bytes[start*size : end*size]
		if clear(classes); !c.isNew {
			copy(classes, record.Bytes(arrays[c.array].Data)[start*size:])
		}
		counts := c.store(classes, t.isSelected[:end-start], t.isGround[:])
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

func markGround[P float32 | float64](c *classifier, t *task, points []P) {
	const toSixteenths = 12
	places := t.places[:len(points)/3]
	rasterize.Places(&c.planes.Lattice, places, points)
	c.planes.Gather(t.planes[:], places)
	limit, stepsPerUnit, share, mostAbove, mostBelow := c.zLimit(), c.stepsPerUnit, int(c.SlopeShare), int(c.Above), int(c.Below)
	for i, place := range places {
		t.isGround[i] = false
		if z := float64(points[3*i+2]); t.planes[i] != noPlane && z < limit && z > -limit {
			height, slope := splitPlane(t.planes[i])
			height += slope.fromCentre(int(uint16(place.East)>>toSixteenths), int(uint16(place.North)>>toSixteenths))
			above := int(math.Floor(z*stepsPerUnit)) + zeroHeight - height
			t.isGround[i] = max(above-mostAbove, -above-mostBelow) <= share*slope.steepness()>>8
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
