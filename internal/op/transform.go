package op

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

type transformResult struct {
	Computed
	Points    int `json:"points"`
	Triangles int `json:"triangles"`
	// Transformation is all the flags in one matrix, so the result can serve as --matrix.
	Transformation [4][4]float64 `json:"transformation"`
	Lost           []string      `json:"lost"`
}

func init() {
	register(Operation{
		Name: "transform", Usage: "IN... [--matrix FILE] [--scale S] [--rotate X,Y,Z] [--translate V] [-o OUT]",
		Summary: "Move, turn or scale a cloud or mesh, with its normals",
		Example: "  voxcast transform scan.las --translate=-500000,-4000000,0 -o local.ply\n" +
			"  voxcast transform part.stl --scale 0.001 --rotate 90,0,0 -o part.obj\n" +
			"  voxcast transform scan.ply --matrix pose.txt -o placed.ply",
		Takes:    Cloud | Mesh,
		Output:   "write the cloud or mesh to {FILE}; its extension picks the format",
		Defaults: &transformOptions{},
	})
}

type transformOptions struct {
	Matrix    Data[Matrix] `flag:"matrix" help:"apply the 4x4 matrix in {FILE}, which is text or the JSON of align or transform, before any other change"`
	Scale     []float64    `flag:"scale" help:"multiply the coordinates by {S}, or by X,Y,Z, after any --matrix; a negative factor mirrors"`
	Rotate    *geom.Vec3   `flag:"rotate" help:"turn by {X,Y,Z} degrees about the x, y and z axes in that order, after any --scale"`
	Translate *geom.Vec3   `flag:"translate" help:"move by {X,Y,Z}, after all other changes"`

	affine geom.Affine
}

func (*transformOptions) Gives(in Kind) Kind          { return in }
func (*transformOptions) Margin() Margin              { return Margin{Shift: math.Inf(1)} }
func (*transformOptions) Effort(bytes float64) Effort { return Effort{Scanned: bytes} }

func (o *transformOptions) Check(*Job) error {
	switch {
	case !o.Matrix.IsGiven() && o.Scale == nil && o.Rotate == nil && o.Translate == nil:
		return Usagef("transform needs something to do; add --matrix, --scale, --rotate or --translate")
	case o.Scale != nil && len(o.Scale) != 1 && len(o.Scale) != 3:
		return Usagef("--scale has %d factors; give one, or one for each of x, y and z", len(o.Scale))
	case slices.Contains(o.Scale, 0):
		return Usagef("--scale 0 would flatten the points; give 1 to leave an axis as it is")
	}
	return nil
}

func (o *transformOptions) Prepare(*Job) error {
	scaling := geom.Identity()
	for axis := 0; axis < 3 && o.Scale != nil; axis++ {
		scaling[axis][axis] = o.Scale[axis%len(o.Scale)]
	}
	o.affine = valueOr(o.Matrix.Value, Matrix{geom.Affine{Linear: geom.Identity()}}).
		Then(geom.Affine{Linear: scaling}).
		Then(geom.Affine{Linear: geom.Rotation(valueOr(o.Rotate, geom.Vec3{})), Translation: valueOr(o.Translate, geom.Vec3{})})
	if err := o.affine.Validate(); err != nil {
		return Usagef("with all its flags taken together, %w", err)
	}
	return nil
}

func (o *transformOptions) Run(ctx context.Context, job *Job) (Result, error) {
	if job.Input.Mesh != nil {
		mesh, err := cloud.TransformMesh(ctx, job.Device, job.Input.Mesh, o.affine)
		return Result{mesh, func(context.Context) (Report, error) {
			return o.report(job, mesh.Vertices.Len(), mesh.Len()), nil
		}}, job.Input.Blame(err)
	}
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	moved, err := cloud.Transform(ctx, points, o.affine)
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(moved)
	return Result{moved, func(ctx context.Context) (Report, error) {
		count, err := points.Count(ctx)
		return o.report(job, count, 0), err
	}}, nil
}

func (o *transformOptions) report(job *Job, points, triangles int) Report {
	result := transformResult{Computed: job.Computed(), Points: points, Triangles: triangles, Transformation: rowsOf(o.affine), Lost: job.Lost}
	words := "Moved " + Counted(points, "point")
	if triangles > 0 {
		words += " and " + Counted(triangles, "triangle")
	}
	return report(result, words)
}
