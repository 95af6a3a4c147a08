package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

type downsampleResult struct {
	computed
	Points  int      `json:"points"`
	Dropped int      `json:"dropped_points"`
	Voxels  int      `json:"voxels"`
	Size    float64  `json:"voxel_size"`
	Lost    []string `json:"lost"`
}

func (a *app) downsampleCommand() *cobra.Command {
	var options voxel.PoolOptions
	var output string
	origin, position, feature := "min", "mean", "mean"
	command := &cobra.Command{
		Use:   "downsample IN... --size S [-o OUT]",
		Short: "Keep one point a voxel, with its colour and attributes",
		Example: "  voxcast downsample scan.laz --size 0.1 -o thin.las\n" +
			"  voxcast downsample tiles/ --size 0.5 -o survey.las\n" +
			"  voxcast downsample scan.ply --size 0.1 --position nearest --feature nearest -o subset.ply",
		Args: someFiles,
		RunE: job(func(ctx context.Context, arguments []string) error {
			paths, err := a.findTiles(arguments)
			if err = cmp.Or(checkOutput(output, &geom.Cloud{}, paths...), err); err != nil {
				return err
			}
			modes := map[string]voxel.PoolMode{"mean": voxel.PoolMean, "nearest": voxel.PoolNearest, "center": voxel.PoolCenter, "max": voxel.PoolMax}
			options.Cells = map[string]voxel.CellRule{"min": voxel.MinCells, "world": voxel.WorldCells}[origin]
			options.Position, options.Feature = modes[position], modes[feature]
			input := a.newPointInput(paths, options.Cells == voxel.WorldCells)
			read := func(ctx context.Context) (*pointInput, error) { return input, a.readDownsampleInput(ctx, input) }
			err = withSuitedDevice(ctx, a, paths, nil, read, func(dev *engine.Device, input *pointInput) error {
				return a.downsample(ctx, dev, input, options, output)
			})
			return errors.Join(err, input.close())
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the voxel's edge `S`", into(&options.Size, parseSize))
	flags.Func("origin", "`WHERE` cells start: min (default; half a voxel below the points) or world (at zero)", into(&origin, oneOf("min", "world")))
	flags.Func("position", "the `MODE` for points: mean (default), nearest (to the voxel's centre) or center", into(&position, oneOf("mean", "nearest", "center")))
	flags.Func("feature", "the `MODE` for colours and attributes: mean (default), nearest or max; labels take the majority unless it is nearest",
		into(&feature, oneOf("mean", "nearest", "max")))
	flags.FuncP("output", "o", "write the cloud to `FILE`, in any format that convert writes clouds in", into(&output, parsePath))
	require(command, "size")
	return command
}

func (a *app) readDownsampleInput(ctx context.Context, input *pointInput) error {
	if !input.isOneSmallFile() {
		return a.openTiles(ctx, input, format.Options{})
	}
	clouds, err := a.readCloudsWith(ctx, input.paths, format.Options{})
	if err != nil {
		return err
	}
	input.source = clouds[0]
	a.warnOfDegrees(ctx, input.paths[0], clouds[0])
	return require3D(input.paths[0], clouds[0])
}

func (a *app) downsample(ctx context.Context, dev *engine.Device, input *pointInput, options voxel.PoolOptions, output string) error {
	thinned, dropped, err := voxel.Downsample(ctx, dev, input.source, options)
	if err != nil {
		return blame(input.name(), err)
	}
	if err := writeOutput(ctx, output, thinned); err != nil {
		return err
	}
	a.warnOfDropped(input.name(), dropped)
	result := downsampleResult{a.computedOn(dev), input.source.Len(), dropped, thinned.Len(), options.Size, []string{}}
	if output != "" {
		result.Lost = a.warnOfLosses(output, thinned)
	}
	words := fmt.Sprintf("%s from %s, with voxels of size %g", counted(result.Voxels, "point"), counted(result.Points-dropped, "point"), options.Size)
	return a.report(result, result.summary(words, output))
}
