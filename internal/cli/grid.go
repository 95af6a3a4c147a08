package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// gridCounts is what every command that builds grids says of them.
type gridCounts struct {
	Points  int     `json:"points"`
	Dropped int     `json:"dropped_points"`
	Voxels  int     `json:"voxels"`
	Size    float64 `json:"voxel_size"`
}

func (c gridCounts) words() string {
	return fmt.Sprintf("%s of size %g from %s", counted(c.Voxels, "voxel"), c.Size, counted(c.Points-c.Dropped, "point"))
}

type gridResult struct {
	computed
	gridCounts
	Origin geom.Vec3 `json:"origin"`
}

func (a *app) gridCommand() *cobra.Command {
	var options voxel.GridOptions
	var output string
	command := &cobra.Command{
		Use:     "grid IN --size S [-o OUT]",
		Short:   "Build a voxel grid with mean colours and point counts",
		Example: "  voxcast grid scan.pcd --size 0.02 -o grid.ply",
		Args:    oneFile,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := checkOutput(output, &geom.Voxels{}, paths...); err != nil {
				return err
			}
			read := func(ctx context.Context) ([]*geom.Cloud, error) { return a.read3D(ctx, paths) }
			return withDevice(ctx, a, read, func(dev *engine.Device, clouds []*geom.Cloud) error {
				var counts gridCounts
				grid, err := a.newGrid(ctx, dev, paths[0], clouds[0], options, &counts)
				if err != nil {
					return err
				}
				voxels, err := grid.Read(ctx)
				if err = errors.Join(err, grid.Close()); err != nil {
					return err
				}
				if err := writeOutput(ctx, output, voxels); err != nil {
					return err
				}
				result := gridResult{a.computedOn(dev), counts, voxels.Origin}
				return a.report(result, result.summary(counts.words(), output))
			})
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the voxel's edge `S`", into(&options.Size, parseSize))
	flags.Func("origin", "the lower corner `X,Y,Z` of voxel (0,0,0) (default: the points' minimum less half a voxel)",
		into(&options.Origin, optional(parseVec3)))
	flags.FuncP("output", "o", "write the grid to `FILE`.ply or .npz", into(&output, parsePath))
	require(command, "size")
	return command
}

// newGrid builds the grid of one file and adds it to counts.
func (a *app) newGrid(ctx context.Context, dev *engine.Device, path string, cloud *geom.Cloud, options voxel.GridOptions, counts *gridCounts) (*voxel.Grid, error) {
	grid, err := voxel.NewGrid(ctx, dev, cloud, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if grid.Dropped() > 0 {
		a.warnf("%s: dropped %s with a coordinate that is not finite", path, counted(grid.Dropped(), "point"))
	}
	counts.Points += cloud.Len()
	counts.Dropped += grid.Dropped()
	counts.Voxels += grid.Len()
	counts.Size = options.Size
	return grid, nil
}
