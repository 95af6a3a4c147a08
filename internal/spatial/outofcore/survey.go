package outofcore

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// survey returns the true bounds of the finite points. Headers lie.
func (p *Plan) survey(ctx context.Context) (bounds []prim.Interval, err error) {
	if quick, ok := p.Source.(interface {
		Bounds(context.Context) (geom.Box, error)
	}); ok {
		box, err := quick.Bounds(ctx)
		for axis := 0; axis < 3 && !box.IsEmpty(); axis++ {
			bounds = append(bounds, prim.Interval{Low: box.Min[axis], High: box.Max[axis]})
		}
		return bounds, err
	}
	for piece, err := range p.pieces(ctx) {
		if err == nil {
			bounds, err = widened(ctx, bounds, piece)
		}
		if err != nil {
			return nil, err
		}
	}
	return bounds, nil
}

func widened(ctx context.Context, bounds []prim.Interval, cloud *geom.Cloud) (wider []prim.Interval, err error) {
	if points, ok := cloud.Points.Data.([]float32); ok {
		wider, err = prim.BoundsCPU(ctx, points, 3)
	} else {
		wider, err = prim.BoundsCPU(ctx, cloud.Points.Data.([]float64), 3)
	}
	if wider == nil {
		return bounds, err
	}
	for axis, old := range bounds {
		wider[axis] = prim.Interval{Low: min(old.Low, wider[axis].Low), High: max(old.High, wider[axis].High)}
	}
	return wider, err
}
