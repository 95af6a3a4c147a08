package height

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const taskRows = 1 << 10

// task is a core's scratch memory. All but isDone are for the rows that are measured.
type task struct {
	isDone  [taskRows]bool
	rows    [taskRows]uint16
	corners [taskRows]image.Point
	shares  [taskRows][2]float32
	squares [taskRows][4]float32
}

var tasks = sync.Pool{New: func() any { return new(task) }}

func (t *terrain) measureCPU(ctx context.Context, block *geom.Cloud) (*device.Column, error) {
	column := device.NewHostColumn(t.dev.Host(), record.Float32, block.Len(), 1)
	heights, arrays := device.Reinterpret[uint32](device.Values[float32](column).Host), record.Arrays(block)
	err := t.eachLevel(ctx, func(surface *raster, isFirst bool) (bool, error) {
		var hasMissed atomic.Bool
		err := parallel.For(ctx, block.Len(), taskRows, func(_, start, end int) {
			task := tasks.Get().(*task)
			defer tasks.Put(task)
			own, isDone := heights[start:end], task.isDone[:end-start]
			if isFirst {
				t.ground.Mark(isDone, arrays, start)
				clear(own)
			} else {
				for i, height := range own {
					isDone[i] = height != missed
				}
			}
			switch points := block.Points.Data.(type) {
			case []float64:
				measureRows(task, own, points[3*start:], surface)
			case []float32:
				measureRows(task, own, points[3*start:], surface)
			}
			if slices.Contains(own, missed) {
				hasMissed.Store(true)
			}
		})
		return hasMissed.Load(), err
	})
	if err != nil {
		column.Close()
		return nil, err
	}
	return column, nil
}

// measureRows is the twin of wgsl/height/measure.wgsl. Ground and other points may come in any order, so it lists the rows without a branch.
func measureRows[P prim.Float](t *task, heights []uint32, points []P, surface *raster) {
	count, isDone := 0, device.Reinterpret[uint8](t.isDone[:len(heights)])
	for i := range heights {
		x, y, z := float64(points[3*i]), float64(points[3*i+1]), points[3*i+2]
		if math.Abs(x) < surface.Limit && math.Abs(y) < surface.Limit && z-z == 0 {
			t.rows[count] = uint16(i)
			count += 1 - int(isDone[i])
		} else {
			heights[i] = noHeight
		}
	}
	for k, row := range t.rows[:count] {
		cell, offset, _ := surface.Locate(float64(points[3*row]), float64(points[3*row+1]))
		west, south := int(math.Float32bits(offset[0])>>31), int(math.Float32bits(offset[1])>>31)
		t.corners[k], t.shares[k] = cell.Sub(image.Pt(west, south)), [2]float32{offset[0] + float32(west), offset[1] + float32(south)}
	}
	surface.Squares(t.squares[:count], t.corners[:count])
	for k, row := range t.rows[:count] {
		v, across, along := &t.squares[k], float64(t.shares[k][0]), float64(t.shares[k][1])
		ground := between(between(float64(v[0]), float64(v[1]), across), between(float64(v[2]), float64(v[3]), across), along)
		if heights[row] = math.Float32bits(float32(float64(points[3*row+2]) - ground)); ground != ground {
			heights[row] = missed
		}
	}
}

func between(a, b, share float64) float64 { return a + float64((b-a)*share) }
