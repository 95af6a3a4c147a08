// Package normals fits a plane to each point's neighbours, and chooses the side that its normal faces.
package normals

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// DefaultK is Open3D's number of neighbours, among which a point counts itself.
const DefaultK = 30

// Planes are those through the neighbours of each point of a cloud.
type Planes struct {
	// Normals has three values a point, of length 1 and to either side. They are zero for a point that is not finite, or whose
	// neighbours are fewer than three or lie on one line. Generalized ICP's covariance is I - (1-ε)nnᵀ.
	Normals *device.Array[float32]
	// Curvatures are the least variance over the sum of all three: from 0 on a plane to 1/3. They are 0 without a normal.
	Curvatures *device.Array[float32]
}

// Close frees the planes.
func (p *Planes) Close() {
	p.Normals.Close()
	p.Curvatures.Close()
}

// Estimate fits the planes of a cloud, whose index is given. The search has a K.
func Estimate(ctx context.Context, c *device.Cloud, ix *neighbors.Index, s neighbors.Search) (*Planes, error) {
	p, err := newPlanes(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := ix.EachTable(ctx, nil, s, func(t *neighbors.Table) error { return p.fit(ctx, c, t) }); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// EachFit is Estimate for a caller that needs the neighbours too. It lends use each table, once its queries have their planes.
func EachFit(ctx context.Context, c *device.Cloud, ix *neighbors.Index, s neighbors.Search, use func(*Planes, *neighbors.Table) error) error {
	p, err := newPlanes(ctx, c)
	if err != nil {
		return err
	}
	defer p.Close()
	return ix.EachTable(ctx, nil, s, func(t *neighbors.Table) error {
		if err := p.fit(ctx, c, t); err != nil {
			return err
		}
		return use(p, t)
	})
}

func newPlanes(ctx context.Context, c *device.Cloud) (*Planes, error) {
	if c.Device.GPU != nil {
		return newPlanesGPU(ctx, c)
	}
	return newPlanesCPU(c)
}

// fit sets the planes of a table's queries.
func (p *Planes) fit(ctx context.Context, c *device.Cloud, t *neighbors.Table) error {
	switch {
	case c.Device.GPU != nil:
		return p.fitGPU(ctx, c, t)
	case c.Double() != nil:
		return fitCPU(ctx, p, c.Double().Host, t)
	}
	return fitCPU(ctx, p, c.Single().Host, t)
}
