package height

import (
	"context"
	"image"
	"math"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const taskRows = 1 << 12

func (t *terrain) measureCPU(ctx context.Context, block *geom.Cloud) (*device.Column, error) {
	column := device.NewHostColumn(t.dev.Host(), record.Float32, block.Len(), 1)
	heights, arrays := device.Reinterpret[uint32](device.Values[float32](column).Host), record.Arrays(block)
	err := t.eachLevel(ctx, func(surface *raster, isFirst bool) (bool, error) {
		var hasMissed atomic.Bool
		err := parallel.For(ctx, block.Len(), taskRows, func(_, start, end int) {
			var isGround []bool
			if isFirst {
				isGround = make([]bool, end-start)
				t.ground.Mark(isGround, arrays, start)
			}
			switch points := block.Points.Data.(type) {
			case []float64:
				measureRows(heights[start:end], points[3*start:], isGround, surface)
			case []float32:
				measureRows(heights[start:end], points[3*start:], isGround, surface)
			}
			if slices.Contains(heights[start:end], missed) {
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

// measureRows is the twin of wgsl/height/measure.wgsl. After the first level isGround is nil, and only missed rows are set.
func measureRows[P prim.Float](heights []uint32, points []P, isGround []bool, surface *raster) {
	for i := range heights {
		if isGround == nil && heights[i] != missed {
			continue
		}
		z := float64(points[3*i+2])
		cell, offset, ok := surface.Locate(float64(points[3*i]), float64(points[3*i+1]))
		if !ok || z-z != 0 {
			heights[i] = noHeight
			continue
		}
		if isGround != nil && isGround[i] {
			heights[i] = 0
			continue
		}
		west, south := math.Float32bits(offset[0])>>31, math.Float32bits(offset[1])>>31
		corners := surface.Square(cell.Sub(image.Pt(int(west), int(south))), 0)
		across, along := float64(offset[0])+float64(west), float64(offset[1])+float64(south)
		ground := between(between(float64(corners[0]), float64(corners[1]), across), between(float64(corners[2]), float64(corners[3]), across), along)
		if heights[i] = math.Float32bits(float32(z - ground)); ground != ground {
			heights[i] = missed
		}
	}
}

func between(a, b, share float64) float64 { return a + float64((b-a)*share) }
