package op

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/isosurface"
)

type meshResult struct {
	Computed
	Vertices  int      `json:"vertices"`
	Triangles int      `json:"triangles"`
	Size      float64  `json:"voxel_size,omitempty"`
	Lost      []string `json:"lost"`
}

type meshOptions struct {
	Size      float64  `flag:"size" number:"positive" help:"mesh a cloud with voxels of size {S}; larger ones smooth more (default: the spacing of its points)"`
	Level     *float64 `flag:"level" help:"put the surface where a field or a fused volume has the value {L} (default 0, or 0.5 for occupancy)"`
	MinWeight *float64 `flag:"min-weight" number:"length" help:"mesh only the part of a fused volume that has a weight of at least {W} (default 1)"`

	// field or raster is the input, if that is one. Otherwise the job has an Input.
	field  *geom.Field
	raster *geom.Raster
	// cloudSize is that of the voxels in which a cloud was meshed.
	cloudSize float64
}

func init() {
	register(Operation{
		Name: "mesh", Usage: "IN [--size S] [--level 0] [--min-weight W] [-o OUT]",
		Summary: "Make the surface of a fused volume, a distance field, a voxel grid, a raster or a cloud",
		Example: "  voxcast mesh scan.laz -o scan.ply\n  voxcast mesh room.npz --min-weight 3 -o room.ply\n" +
			"  voxcast mesh field.npz --level 0.5 -o thicker.stl\n  voxcast grid part.stl --size 0.5 --solid then mesh -o solid.stl",
		Takes: Cloud | Grid | Volume | Arrays | Raster, Inputs: Separate,
		Output:   "write the mesh to {FILE}.ply, .obj, .stl, .glb or .npz",
		Defaults: &meshOptions{},
	})
}

func (*meshOptions) Gives(Kind) Kind             { return Mesh }
func (*meshOptions) Margin() Margin              { return Margin{Whole: "makes one surface of its whole input"} }
func (*meshOptions) Effort(bytes float64) Effort { return Effort{Scanned: bytes} }

// Columns returns nil, since whether there are colours is not known before Read.
func (*meshOptions) Columns(*Job, *geom.Cloud) (*geom.Cloud, error) { return nil, nil }

func (o *meshOptions) Read(ctx context.Context, job *Job) (err error) {
	if o.raster, err = rasterOf(ctx, job); err != nil {
		return err
	}
	if o.raster != nil {
		return o.checkRaster(job)
	}
	if o.field, err = fieldOf(ctx, job.Reader.Given, job.Entries); err != nil {
		return err
	}
	if o.field != nil {
		return o.refuseFlags(job, "a field")
	}
	if job.Input, err = job.Reader.Join(ctx, job.Entries, input.Want{Kinds: Cloud | Mesh | Grid | Volume}); errors.Is(err, format.ErrVolume) {
		return Usagef("a fused volume cannot be joined with other files; mesh it alone, or add frames to it with fuse")
	} else if err != nil {
		return err
	}
	switch {
	case job.Input.Volume != nil:
		return o.refuseFlags(job, "a fused volume")
	case job.Input.Mesh != nil && job.Input.Mesh.Len() > 0:
		return fmt.Errorf("%s is a mesh already; to make it anew in voxels, use `voxcast grid IN --size S --solid then mesh`", job.Input.Name())
	case job.Input.Voxels == nil:
		return o.checkCloud(ctx, job)
	case o.Level != nil && *o.Level != 0:
		return Usagef("%s is a voxel grid, whose surface has no level; leave out --level", job.Input.Name())
	}
	return o.refuseFlags(job, "a voxel grid")
}

func (o *meshOptions) refuseFlags(job *Job, kind string) error {
	switch {
	case o.Size != 0:
		return Usagef("%s is %s, which has its own voxels; leave out --size", job.Entries[0].Name, kind)
	case o.MinWeight != nil && (job.Input == nil || job.Input.Volume == nil):
		return Usagef("%s is %s, which has no weights; leave out --min-weight", job.Entries[0].Name, kind)
	}
	return nil
}

func (o *meshOptions) Run(ctx context.Context, job *Job) (Result, error) {
	mesh, err := o.extract(ctx, job)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", job.Entries[0].Name, err)
	}
	job.roundForSTL(mesh)
	return Result{mesh, func(context.Context) (Report, error) {
		result := meshResult{job.Computed(), mesh.Vertices.Len(), mesh.Len(), o.cloudSize, job.Lost}
		words := fmt.Sprintf("%s on %s vertices", Counted(result.Triangles, "triangle"), humanize.Comma(int64(result.Vertices)))
		if result.Size > 0 {
			words += ", from voxels of size " + job.Unit.Amount(result.Size)
		}
		return report(result, words), nil
	}}, nil
}

func (o *meshOptions) extract(ctx context.Context, job *Job) (*geom.Mesh, error) {
	switch {
	case o.raster != nil:
		return SurfaceOf(ctx, job.Device, o.raster)
	case o.field != nil:
		return o.meshField(ctx, job)
	case job.Input.Volume != nil:
		return o.meshVolume(ctx, job)
	case job.Input.Voxels == nil:
		return o.meshCloud(ctx, job)
	case job.Input.Voxels.Len() == 0:
		return nil, errors.New("the grid has no voxels, and so no surface")
	}
	return isosurface.OfVoxels(ctx, opaque.Unwrap(job.Device), job.Input.Voxels)
}

// valueRange is that of the known values of a field or a volume.
type valueRange struct {
	low, high float32
	hasAny    bool
}

func (r *valueRange) add(value float32) {
	if math.IsNaN(float64(value)) {
		return
	}
	if !r.hasAny {
		*r = valueRange{value, value, true}
	}
	r.low, r.high = min(r.low, value), max(r.high, value)
}

const levelBetween = "give a --level between those"

// noSurface says why a level gave no triangles.
func (r *valueRange) noSurface(level float64, remedy string) error {
	if !r.hasAny {
		return fmt.Errorf("there is no surface at level %g, since no value is known", level)
	}
	return fmt.Errorf("there is no surface at level %g, and the values run from %.4g to %.4g; %s", level, r.low, r.high, remedy)
}
