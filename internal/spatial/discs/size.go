package discs

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/normals"
)

// sizing says how a point's neighbours decide its disc. Its lengths are in voxels. It is laid out as the struct Params
// of wgsl/discs/size.wgsl, after the count.
type sizing struct {
	// A point with fewer than K neighbours within the search's radius is a stray, and says nothing.
	K uint32
	// Scale is the voxels in a unit of the points.
	Scale float32
	// IsScan is 1 for points around a sensor at zero. Their normals are turned to it, and the limits below the radius's apply.
	IsScan uint32
	// The radius is Spread times the distance to the last neighbour, within these limits.
	LeastRadius, MostRadius, Spread float32
	// One ring of a scan has no plane. It is either a line, whose variance across is under about LeastWidth of that
	// along, or it bends around a corner, and then the beam meets its plane at under LeastCosine. It says nothing.
	LeastCosine, LeastWidth float32
	// A disc's roughness is the root mean square of its neighbours' heights. Past Smooth it gets the least radius. Past
	// MostRoughness they lie on different things, and it says nothing.
	Smooth, MostRoughness float32
}

// discsOf returns those of a cloud's points. Without given normals it fits them, in the same search.
func (s sizing) discsOf(ctx context.Context, c *device.Cloud, given *device.Array[float32], reach float64) ([]disc, error) {
	ix, err := neighbors.Build(ctx, c)
	if err != nil {
		return nil, err
	}
	defer ix.Close()
	found, err := device.Lend(ctx, c.Device, make([]float32, 4*c.Len))
	if err != nil {
		return nil, err
	}
	defer found.Close()
	search := neighbors.Search{K: int(s.K), Radius: reach / float64(s.Scale)}
	if given != nil {
		err = ix.EachTable(ctx, nil, search, func(t *neighbors.Table) error { return s.fill(ctx, found, c, given, t) })
	} else {
		err = normals.EachFit(ctx, c, ix, search, func(p *normals.Planes, t *neighbors.Table) error { return s.fill(ctx, found, c, p.Normals, t) })
	}
	if err != nil {
		return nil, err
	}
	values, err := found.Take(ctx)
	return device.Reinterpret[disc](values), err
}

// fill sets the discs of a table's queries.
func (s sizing) fill(ctx context.Context, found *device.Array[float32], c *device.Cloud, directions *device.Array[float32], t *neighbors.Table) error {
	if c.Device.GPU != nil {
		return c.Device.GPU.Run(ctx, func(j *gpu.Job) error {
			params := struct {
				Count uint32
				sizing
			}{uint32(t.Asked.Len), s}
			j.Launch(sizeKernel.With("DOUBLE", c.Double() != nil), gpu.Groups(t.Asked.Len, gpu.Threads), params, gpu.Arrays{
				"points": c.Columns[0].Buffer, "normals": directions.Buffer, "asked": t.Asked.Buffer, "rows": t.Rows.Buffer, "discs": found.Buffer,
			})
			return nil
		})
	}
	if c.Double() != nil {
		return fillCPU(ctx, s, device.Reinterpret[disc](found.Host), c.Double().Host, directions.Host, t)
	}
	return fillCPU(ctx, s, device.Reinterpret[disc](found.Host), c.Single().Host, directions.Host, t)
}
