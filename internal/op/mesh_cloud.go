package op

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
)

func (o *meshOptions) checkCloud(ctx context.Context, job *Job) error {
	switch {
	case o.Level != nil && *o.Level != 0:
		return Usagef("%s is a cloud, whose surface has no level; leave out --level", job.Input.Name())
	case o.MinWeight != nil:
		return Usagef("%s is a cloud, which has no weights; leave out --min-weight", job.Input.Name())
	}
	return job.Input.CheckLengths(ctx)
}

func (o *meshOptions) meshCloud(ctx context.Context, job *Job) (mesh *geom.Mesh, err error) {
	points, err := cloud.Stream(ctx, job.Device, job.Input.Points)
	if err != nil {
		return nil, err
	}
	job.Own(points)
	if mesh, o.cloudSize, err = fusion.MeshCloud(ctx, points, fusion.CloudOptions{Size: o.Size}); err == nil && mesh.Len() == 0 {
		return nil, fmt.Errorf("the points have no surface at a size of %g; give a smaller --size", o.cloudSize)
	}
	return mesh, err
}
