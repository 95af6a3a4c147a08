package op

import (
	"context"
	"fmt"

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

func (o *meshOptions) meshCloud(ctx context.Context, job *Job) (*geom.Mesh, error) {
	mesh, summary, err := fusion.MeshCloud(ctx, job.Device, job.Input.Points, fusion.CloudOptions{Size: o.Size})
	if o.cloudSize = summary.Size; err == nil && mesh.Len() == 0 {
		return nil, fmt.Errorf("the points have no surface at a size of %g; give a smaller --size", o.cloudSize)
	}
	return mesh, err
}
