package op

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

func (o *meshOptions) meshVolume(ctx context.Context, job *Job) (*geom.Mesh, error) {
	host, options := job.Input.Volume, fusion.MeshOptions{Level: valueOr(o.Level, 0), MinWeight: valueOr(o.MinWeight, 1)}
	volume, err := fusion.VolumeFrom(ctx, job.Device, host)
	if _, isTooLarge := errors.AsType[*tsdf.TooLarge](err); isTooLarge && opaque.Unwrap(job.Device).GPU != nil {
		return nil, fmt.Errorf("%w: the volume's %s do not fit the device; raise --memory or use the cpu device", engine.ErrTooLarge, Counted(len(host.Blocks), "block"))
	} else if err != nil {
		return nil, err
	}
	mesh, err := volume.Mesh(ctx, options)
	if err = errors.Join(err, volume.Close()); err != nil || mesh.Len() > 0 {
		return mesh, err
	}
	var values valueRange
	var heaviest float32
	for i, weight := range host.Weights {
		if heaviest = max(heaviest, weight); weight > 0 && weight >= float32(options.MinWeight) {
			values.add(host.Distances[i])
		}
	}
	switch level := float32(options.Level); {
	case heaviest > 0 && !values.hasAny:
		return nil, fmt.Errorf("there is no surface of weight %g, and the weights run up to %.4g; lower --min-weight", options.MinWeight, heaviest)
	case values.low < level && level <= values.high:
		return nil, values.noSurface(options.Level, "too few voxels are known around it, so lower --min-weight, or fuse with a larger --size")
	}
	return nil, values.noSurface(options.Level, levelBetween)
}
