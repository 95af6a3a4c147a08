package workload

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

// timeOnCloud times an operation from and to the host. Its check gives the sum of the outcome.
func timeOnCloud(ctx context.Context, dev *engine.Device, name string, input *geom.Cloud,
	operate func(context.Context, *cloud.Cloud) (*cloud.Cloud, error), check func(*geom.Cloud) (float64, error),
) (Timing, error) {
	output, timing, err := measure(ctx, name, func(ctx context.Context) (_ *geom.Cloud, err error) {
		loaded, err := cloud.Load(ctx, dev, input)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, loaded.Close()) }()
		result, err := operate(ctx, loaded)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, result.Close()) }()
		return result.Read(ctx)
	}, leaveToGC)
	if err != nil {
		return Timing{}, err
	}
	if timing.Outcome.Sum, err = check(output); err != nil {
		return Timing{}, fmt.Errorf("wrong output: %w", err)
	}
	return timing, nil
}

// valuesOf returns those of an attribute, or none if the cloud lacks one of that type.
func valuesOf[T any](c *geom.Cloud, name string) []T {
	attribute, _ := c.Attribute(name)
	values, _ := attribute.Data.([]T)
	return values
}
