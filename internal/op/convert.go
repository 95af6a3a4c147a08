package op

import (
	"context"
)

type convertResult struct {
	// Points and Triangles are those that were read.
	Points    int      `json:"points"`
	Triangles int      `json:"triangles"`
	Lost      []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "convert", Usage: "IN... -o OUT",
		Summary: "Rewrite a cloud or mesh in another format, or join clouds, keeping precision and attributes",
		Example: "  voxcast convert scan.laz -o scan.ply\n  voxcast convert tiles/ -o survey.las",
		Takes:   Cloud | Mesh, AnyDims: true, OnHost: true,
		Output: "write {FILE}.ply, .pcd, .las, .laz, .copc.laz, .xyz, .txt, .csv, .obj, .stl, .glb, .npy or .npz", NeedsOutput: true,
		Defaults: &convertOptions{},
	})
}

type convertOptions struct{}

func (*convertOptions) Gives(in Kind) Kind    { return in }
func (*convertOptions) Margin() Margin        { return Margin{} }
func (*convertOptions) Effort(float64) Effort { return Effort{} }

func (*convertOptions) Run(_ context.Context, job *Job) (Result, error) {
	item := job.Input
	var value any = item.Points
	if item.Mesh != nil {
		value = item.Mesh
	}
	return Result{value, func(ctx context.Context) (Report, error) {
		points, err := item.Count(ctx)
		result, words := convertResult{Points: points, Lost: job.Lost}, "Read "+Counted(points, "point")
		if item.Mesh != nil {
			result.Triangles = item.Mesh.Len()
			words += " and " + Counted(result.Triangles, "triangle")
		}
		return report(result, words), err
	}}, nil
}
