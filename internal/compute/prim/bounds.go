package prim

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const (
	// MaxDims is the most axes that a point has on a GPU.
	MaxDims    = 8
	boundsTile = 64 * gpu.Threads
)

// Interval is the lowest and highest value on one axis.
type Interval struct{ Low, High float64 }

// BoxOf returns the box of the first three intervals, with zeros for any further axis. It is empty if there are none.
func BoxOf(intervals []Interval) (box geom.Box) {
	if intervals == nil {
		return geom.EmptyBox()
	}
	for axis, interval := range intervals[:min(3, len(intervals))] {
		box.Min[axis], box.Max[axis] = interval.Low, interval.High
	}
	return box
}

// Bounds returns, for each axis, the interval of the points whose coordinates are all finite; nil if there are none.
func Bounds[T Float](j *gpu.Job, points *gpu.Buffer, n, dims int) ([]Interval, error) {
	j.Stage("bounds")
	tiles, sides := gpu.Groups(n, boundsTile), 2*dims
	buffer := j.Alloc(8 * sides * tiles)
	defer j.Free(buffer)
	j.Launch(boundsKernel.With("DOUBLE", IsDouble[T]()).Set("DIMS", dims), tiles, uint32(n),
		gpu.Arrays{"points": points, "tile_bounds": buffer})
	tileBounds, most := make([]uint64, sides*tiles), make([]uint64, sides)
	if err := gpu.Download(j, tileBounds, buffer); err != nil {
		return nil, err
	}
	for i, ordinal := range tileBounds {
		most[i%sides] = max(most[i%sides], ordinal)
	}
	if most[0] == 0 {
		return nil, nil
	}
	bounds := make([]Interval, dims)
	for axis := range bounds {
		bounds[axis] = Interval{fromOrdinal[T](^most[2*axis]), fromOrdinal[T](most[2*axis+1])}
	}
	return bounds, nil
}

// BoundsCPU is Bounds on the host.
func BoundsCPU[T Float](ctx context.Context, points []T, dims int) ([]Interval, error) {
	n := len(points) / dims
	blocks := make([][]Interval, parallel.Blocks(n, blockSize))
	err := parallel.For(ctx, n, blockSize, func(block, start, end int) {
		blocks[block] = boundsOf(points[start*dims:end*dims], dims)
	})
	var corners []float64
	for _, bounds := range blocks {
		for _, interval := range bounds {
			corners = append(corners, interval.Low)
		}
		for _, interval := range bounds {
			corners = append(corners, interval.High)
		}
	}
	return boundsOf(corners, dims), err
}

// skipInside passes over the leading 3D points that lie within bounds, as nearly all do after the first few.
func skipInside[T Float](points []T, bounds []Interval) []T {
	x0, x1, y0, y1, z0, z1 := T(bounds[0].Low), T(bounds[0].High), T(bounds[1].Low), T(bounds[1].High), T(bounds[2].Low), T(bounds[2].High)
	at := 0
	for ; at+3 <= len(points); at += 3 {
		p := (*[3]T)(points[at : at+3])
		if inside := p[0] >= x0 && p[0] <= x1 && p[1] >= y0 && p[1] <= y1 && p[2] >= z0 && p[2] <= z1; !inside {
			break
		}
	}
	return points[at:]
}

func boundsOf[T Float](points []T, dims int) []Interval {
	bounds := make([]Interval, dims)
	for axis := range bounds {
		bounds[axis] = Interval{math.Inf(1), math.Inf(-1)}
	}
	for ; len(points) > 0; points = points[dims:] {
		if dims == 3 {
			if points = skipInside(points, bounds); len(points) == 0 {
				break
			}
		}
		var zero T // stays 0 unless a coordinate is NaN or infinite
		for _, x := range points[:dims] {
			zero += x * 0
		}
		if zero != 0 {
			continue
		}
		for axis := range bounds {
			interval, x := &bounds[axis], float64(points[axis])
			if x < interval.Low {
				interval.Low = x
			}
			if x > interval.High {
				interval.High = x
			}
		}
	}
	if bounds[0].Low > bounds[0].High {
		return nil
	}
	return bounds
}
