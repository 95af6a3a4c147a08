package reduce

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// Present returns groups without the rows in which a column has a NaN or a mark, which may be nil, and the number of the
// others. A voxel that has none keeps its first row, and so gets that value. If no row is missing it returns g itself.
func Present(ctx context.Context, g Groups, c *device.Column, mark *float64) (own Groups, present int, err error) {
	_, err = withWords(ctx, c, func(w words) (_ any, err error) {
		own, present, err = w.present(ctx, g, mark)
		return nil, err
	})
	return own, present, err
}

func (c Column[T]) present(ctx context.Context, g Groups, mark *float64) (Groups, int, error) {
	var stored T
	hasMark := mark != nil
	if hasMark { // The largest 64-bit integers are common marks, and lie a rounding below their float64.
		stored = T(*mark)
		if top := ^uint64(0) >> device.OneIf(numberOf[T]() == signed); wordsIn[T]() == 2 && numberOf[T]() != float && *mark == float64(top) {
			stored = T(top)
		}
		hasMark = numberOf[T]() == float || float64(stored) == *mark
	}
	if g.onCPU() {
		return presentCPU(ctx, g, c, func(value T) bool { return math.IsNaN(float64(value)) || hasMark && value == stored })
	}
	return presentGPU(ctx, g, c, stored, hasMark)
}

func presentCPU[T gpu.Word](ctx context.Context, g Groups, c Column[T], isMissing func(T) bool) (Groups, int, error) {
	var found atomic.Bool
	if err := parallel.For(ctx, c.Len, blockSize, func(_, start, end int) {
		if !found.Load() && slices.ContainsFunc(c.Host[start:end], isMissing) {
			found.Store(true)
		}
	}); err != nil || !found.Load() {
		return g, g.Order.Len, err
	}
	// Each voxel's rows are packed where they are, and then moved together.
	packed, splits := memory.Large[uint32](g.Order.Len), memory.Large[uint32](g.Len()+1)
	var present atomic.Int64
	if err := g.eachStretch(ctx, func(first int, starts []uint32) {
		total := 0
		for i, start := range starts[:len(starts)-1] {
			rows, kept := g.rows(first+i), packed[start:start]
			for _, row := range rows {
				if !slices.ContainsFunc(c.Host[int(row)*c.Width:][:c.Width], isMissing) {
					kept = append(kept, row)
				}
			}
			if total += len(kept); len(kept) == 0 {
				kept = append(kept, rows[0])
			}
			splits[first+i] = uint32(len(kept))
		}
		present.Add(int64(total))
	}); err != nil {
		return g, 0, err
	}
	prim.ScanCPU(splits)
	order := memory.Large[uint32](int(splits[g.Len()]))
	own := Groups{Order: device.OnCPU(c.Device, order), Splits: device.OnCPU(c.Device, splits), Points: g.Points}
	return own, int(present.Load()), parallel.For(ctx, g.Len(), blockSize, func(_, first, end int) {
		for voxel := first; voxel < end; voxel++ {
			copy(own.rows(voxel), packed[g.Splits.Host[voxel]:])
		}
	})
}

func presentGPU[T gpu.Word](ctx context.Context, g Groups, c Column[T], mark T, hasMark bool) (own Groups, present int, err error) {
	own, n := g, g.Order.Len
	params := struct {
		Mark                                  [2]uint32
		Count, Width, Words, IsFloat, HasMark uint32
		_                                     uint32
	}{Count: uint32(n), Width: uint32(c.Width), Words: uint32(wordsIn[T]()), IsFloat: device.OneIf(numberOf[T]() == float), HasMark: device.OneIf(hasMark)}
	copy(params.Mark[:], device.Reinterpret[uint32]([]T{mark}))
	err = c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("pool")
		marks, places := j.Alloc(4*(n+1)), j.Alloc(4*(n+1))
		count := func() {
			j.Copy(places, 0, marks, 4*n)
			prim.Scan(j, places, n)
		}
		j.Launch(presentKernel, gpu.Groups(n, gpu.Threads), &params, gpu.Arrays{"order": g.Order.Buffer, "values": c.Buffer, "marks": marks})
		count()
		total, err := j.ReadWords(places, n, 1)
		if present = int(total[0]); err != nil || present == n {
			return err
		}
		j.Launch(markFirstsKernel, gpu.Groups(g.Len(), gpu.Threads), uint32(g.Len()), gpu.Arrays{"splits": g.Splits.Buffer, "places": places, "marks": marks})
		count()
		positions, kept, err := prim.ListMarked(j, marks, n)
		own.Order, own.Splits = device.Keep[uint32](j, c.Device, j.Alloc(4*kept), kept), device.Keep[uint32](j, c.Device, j.Alloc(4*g.Splits.Len), g.Splits.Len)
		prim.Gather{Source: g.Order.Buffer, Rows: positions, Len: kept, Width: 1}.Into(j, own.Order.Buffer)
		prim.Gather{Source: places, Rows: g.Splits.Buffer, Len: g.Splits.Len, Width: 1}.Into(j, own.Splits.Buffer)
		return err
	})
	return own, present, err
}
