package op

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/voxel"
)

type gridResult struct {
	Computed
	sceneCounts
	Origin geom.Vec3 `json:"origin"`
	Lost   []string  `json:"lost"`
}

type gridOptions struct {
	Size   float64    `flag:"size" number:"positive" required:"true" help:"the voxel size {S}"`
	Origin *geom.Vec3 `flag:"origin" help:"the lower corner {X,Y,Z} of voxel (0,0,0) (default: the points' minimum less half a voxel)"`
	Solid  bool       `flag:"solid" help:"set the voxels whose centre is inside the mesh, instead of those that its surface touches"`
	Color  string     `flag:"color-mode" oneof:"mean min max sum" help:"the {MODE} that combines the colours of a voxel's points: mean, min, max or sum (default mean)"`

	// mesh is the input, if that is one.
	mesh *geom.Mesh
}

// colorModes are the words of --color-mode, in the order of voxel.ColorMode.
var colorModes = []string{"mean", "min", "max", "sum"}

func init() {
	register(Operation{
		Name: "grid", Usage: "IN... --size S [-o OUT]",
		Summary: "Build a voxel grid from a cloud, its tiles or a mesh",
		Example: "  voxcast grid scan.pcd --size 0.02 -o grid.ply\n  voxcast grid tiles/ --size 0.5 -o survey.npz\n  voxcast grid part.stl --size 0.5 --solid -o part.binvox",
		Takes:   Cloud | Mesh | Grid, Bare: true,
		Output:   "write the grid to {FILE}.ply, .npz or .binvox",
		Defaults: &gridOptions{},
		Fixes:    []Fix{{Words: "overlapping bodies, doubled faces and open meshes fill rightly", With: "solid"}},
	})
}

func (*gridOptions) Gives(Kind) Kind { return Grid }

func (o *gridOptions) Margin() Margin {
	switch {
	case o.Solid:
		return Margin{Whole: "fills a whole mesh; leave out --solid"}
	case o.Origin == nil:
		return Margin{Whole: "starts its cells at the least of all points; add --origin 0,0,0, so that all tiles have the same cells"}
	}
	return Margin{Reach: o.Size, Shift: o.Size}
}

func (o *gridOptions) Effort(bytes float64) Effort {
	effort := Effort{Grouped: bytes}
	if o.mesh != nil && o.mesh.Len() > 0 {
		cells := cellsIn(o.mesh.Bounds(), o.Size)
		if effort.Triangles, effort.SurfaceVoxels = float64(o.mesh.Len()), 3*math.Pow(cells, 2.0/3); o.Solid {
			effort.SolidCells = cells
		}
	}
	return effort
}

func (o *gridOptions) Check(job *Job) error {
	switch {
	case o.Solid && len(job.Entries) > 1:
		return Usagef("--solid takes one mesh, but got %d files", len(job.Entries))
	case o.Solid && job.Kinds&Mesh == 0:
		return noInside(job.Entries[0].Name)
	}
	return nil
}

func noInside(name string) error {
	return Usagef("%s has no faces, and so no inside; give a mesh, or leave out --solid", name)
}

// Columns are those of the voxels' centres.
func (*gridOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	return input.Centers(&geom.Voxels{Colors: in.Colors}), nil
}

func (o *gridOptions) Read(ctx context.Context, job *Job) error {
	item := job.Input
	job.Reader.EmptyIfFaceless(item)
	job.Reader.NoteUnits(ctx, item)
	job.Reader.CountDroppedTriangles(item)
	switch o.mesh = item.Mesh; {
	case o.mesh == nil && o.Solid:
		return noInside(item.Name())
	case o.mesh != nil && o.Color != "":
		return Usagef("%s is a mesh, whose grid has no colours; leave out --color-mode", item.Name())
	case o.Solid && len(o.mesh.Points) > 0:
		job.Warnf("%s has %s beside its triangles; they have no inside, and are left out", item.Name(), Counted(len(o.mesh.Points), "point"))
	case item.Voxels != nil && o.Size < item.Voxels.Size:
		job.Warnf("%s is a grid of size %g, and only its voxels' centres are used, so a smaller --size leaves gaps; use the cloud or mesh that it came from",
			item.Name(), item.Voxels.Size)
	}
	return nil
}

func (o *gridOptions) Run(ctx context.Context, job *Job) (Result, error) {
	built, err := o.build(ctx, job)
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	grid := opaque.Fill(&voxel.Grid{}, built)
	var counts sceneCounts
	voxels, err := grid.Read(ctx)
	if o.mesh != nil {
		counts.addMesh(job.Input)
		counts.Voxels, counts.Size = grid.Len(), o.Size
	} else if err == nil {
		err = job.countGrid(ctx, job.Input, grid, &counts.gridCounts)
	}
	return Result{voxels, func(context.Context) (Report, error) {
		words := counts.gridCounts.words(job.Unit)
		if counts.Triangles > 0 {
			words += " from " + counts.triangleCounts.words()
		}
		return report(gridResult{job.Computed(), counts, voxels.Origin, job.Lost}, words), nil
	}}, errors.Join(err, grid.Close())
}

// build has the job's device do the work, but keeps the grid on the host, so that it need not fit under --memory.
func (o *gridOptions) build(ctx context.Context, job *Job) (*grid.Grid, error) {
	worker, host := opaque.Unwrap(job.Device), opaque.Unwrap(job.Device).Host()
	switch err := grid.CheckArguments(worker, o.Size, o.Origin); {
	case err != nil:
		return nil, err
	case o.Solid:
		return o.fillSolid(ctx, job, host)
	case o.mesh != nil:
		return grid.FromSurface(ctx, worker, host, o.mesh, o.Size, o.Origin)
	}
	mode := grid.ColorMode(max(0, slices.Index(colorModes, o.Color)))
	return grid.Points{Source: job.Input.Points, Size: o.Size, Origin: o.Origin, Mode: mode}.Grid(ctx, worker, host)
}

// fillSolid builds the solid of the input's mesh on home, and says why it may not be what was meant.
func (o *gridOptions) fillSolid(ctx context.Context, job *Job, home *device.Device) (*grid.Grid, error) {
	path, mesh := job.Input.Name(), o.mesh
	grid, isOpen, err := trace.FillSolid(ctx, opaque.Unwrap(job.Device), home, mesh, o.Size, o.Origin)
	if err != nil {
		return nil, err
	}
	if isOpen {
		job.Warnf("%s is an open mesh, so the way that its triangles face decides what is inside", path)
	}
	if grid.Counts.Len == 0 && mesh.Len() > 0 {
		job.Warnf("no voxel's centre is inside %s; use a smaller --size, or leave out --solid if the mesh is flat or open", path)
	}
	return grid, nil
}
