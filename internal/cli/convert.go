package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

type convertResult struct {
	// Points and Triangles are those that were read.
	Points    int      `json:"points"`
	Triangles int      `json:"triangles"`
	Lost      []string `json:"lost"`
}

func (a *app) convertCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:     "convert IN -o OUT",
		Short:   "Rewrite a cloud or mesh in another format, keeping precision and attributes",
		Example: "  voxcast convert scan.laz -o scan.ply",
		Args:    oneFile,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := checkOutput(output, &geom.Mesh{}, paths...); err != nil {
				return err
			}
			if err := a.checkDeviceFlag(ctx); err != nil {
				return err
			}
			return a.convert(ctx, paths[0], output)
		}),
	}
	command.Flags().FuncP("output", "o", "write `FILE`.ply, .pcd, .las, .xyz, .txt, .csv, .obj, .stl, .npy or .npz", into(&output, parsePath))
	require(command, "output")
	return command
}

func (a *app) convert(ctx context.Context, input, output string) error {
	var mesh *geom.Mesh
	var isMesh bool
	err := a.withInput(ctx, input, format.Options{}, func(file *format.File) (err error) {
		a.warnOfGrid(input, file)
		mesh, err = file.Mesh(ctx)
		isMesh = file.IsMesh()
		return err
	})
	if err != nil {
		return err
	}
	result := convertResult{Points: mesh.Vertices.Len(), Triangles: mesh.Len()}
	value, words := any(&mesh.Vertices), counted(result.Points, "point")
	if isMesh {
		value, words = mesh, words+" and "+counted(result.Triangles, "triangle")
	}
	if err := writeOutput(ctx, output, value); err != nil {
		return err
	}
	result.Lost = a.warnOfLosses(output, value)
	return a.report(result, fmt.Sprintf("Read %s\nWrote %s", words, oneLine(output)))
}
