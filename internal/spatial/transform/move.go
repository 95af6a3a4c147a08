package transform

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const coreRows = 1 << 13

// move makes a column of vectors from another. Each product and sum is rounded to float64, from left to right.
// A vector that has no finite value in its new type becomes NaN on every axis.
type move struct {
	affine      geom.Affine
	to          record.Type
	keepsLength bool
}

func (m move) apply(ctx context.Context, from *device.Column) (*device.Column, error) {
	if from.Device.GPU != nil {
		return m.applyGPU(ctx, from)
	}
	to := device.NewHostColumn(from.Device, m.to, from.Len, 3)
	switch {
	case from.Type == record.Float64:
		return to, applyCPU[float64, float64](ctx, m, from, to)
	case m.to == record.Float64:
		return to, applyCPU[float32, float64](ctx, m, from, to)
	}
	return to, applyCPU[float32, float32](ctx, m, from, to)
}

func applyCPU[From, To prim.Float](ctx context.Context, m move, from, to *device.Column) error {
	source, moved := device.Values[From](from).Host, device.Values[To](to).Host
	a, t := &m.affine.Linear, &m.affine.Translation
	nan := To(math.Float32frombits(0x7fc00000))
	return parallel.For(ctx, from.Len, coreRows, func(_, start, end int) {
		for at := 3 * start; at < 3*end; at += 3 {
			old, made := (*[3]From)(source[at:]), (*[3]To)(moved[at:])
			x, y, z := float64(old[0]), float64(old[1]), float64(old[2])
			u := dot(a[0][0], a[0][1], a[0][2], x, y, z) + t[0]
			v := dot(a[1][0], a[1][1], a[1][2], x, y, z) + t[1]
			w := dot(a[2][0], a[2][1], a[2][2], x, y, z) + t[2]
			if m.keepsLength {
				if ratio := dot(x, y, z, x, y, z) / dot(u, v, w, u, v, w); ratio <= math.MaxFloat64 {
					factor := math.Sqrt(ratio)
					u, v, w = u*factor, v*factor, w*factor
				}
			}
			if made[0], made[1], made[2] = To(u), To(v), To(w); made[0]*0+made[1]*0+made[2]*0 != 0 { // Zero times an infinity is NaN.
				made[0], made[1], made[2] = nan, nan, nan
			}
		}
	})
}

// dot converts its products, which keeps Go from fusing them with the sums.
func dot(a, b, c, x, y, z float64) float64 { return float64(a*x) + float64(b*y) + float64(c*z) }

// moveParams mirrors wgsl/transform/move.wgsl.
type moveParams struct {
	Matrix                            [3][4]float64
	Count, SourceWords, MovedWords, _ uint32
}

func (m move) applyGPU(ctx context.Context, from *device.Column) (to *device.Column, err error) {
	params := moveParams{Count: uint32(from.Len), SourceWords: uint32(from.Type.Size() / 4), MovedWords: uint32(m.to.Size() / 4)}
	for axis, row := range m.affine.Linear {
		params.Matrix[axis] = [4]float64{row[0], row[1], row[2], m.affine.Translation[axis]}
	}
	if err := from.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("transform")
		to = device.KeepColumn(j, from.Device, j.Alloc(3*m.to.Size()*from.Len), m.to, from.Len, 3)
		j.Launch(moveKernel.With("KEEP_LENGTH", m.keepsLength), gpu.Groups(from.Len, gpu.Threads), &params, gpu.Arrays{"source": from.Buffer, "moved": to.Buffer})
		return nil
	}); err != nil {
		return nil, err
	}
	return to, nil
}
