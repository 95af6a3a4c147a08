package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

type voxelizeResult struct {
	computed
	Items  int `json:"items"`
	Points int `json:"points"`
	// Dropped points are not finite or lie outside the range. Kept points are those left after the caps too.
	Dropped int `json:"dropped_points"`
	Kept    int `json:"kept_points"`
	Voxels  int `json:"voxels"`
}

func (a *app) voxelizeCommand() *cobra.Command {
	var options voxel.Options
	var extras voxelizeExtras
	var output string
	command := &cobra.Command{
		Use:   "voxelize IN... --size S [-o OUT.npz]",
		Short: "Group points by voxel, as Open3D's batched voxelize does",
		Example: "  voxcast voxelize scan.ply --size 0.05 -o voxels.npz\n" +
			"  voxcast voxelize a.npy b.npy --size 0.05,0.05,0.1 --min=0,-40,-3 --max=70.4,40,1 --max-points 5 -o batch.npz",
		Args: someFiles,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := checkOutput(output, []geom.NamedArray{}, paths...); err != nil {
				return err
			}
			if err := cmp.Or(extras.check(options), checkCorners(options.Min, options.Max)); err != nil {
				return err
			}
			read := func(ctx context.Context) (*geom.Cloud, error) {
				return a.readBatch(ctx, paths, len(options.Size) == 1, &extras)
			}
			return withSuitedDevice(ctx, a, paths, nil, read, func(dev *engine.Device, cloud *geom.Cloud) error {
				if err := checkAxes(options, paths[0], cloud.Dims()); err != nil {
					return err
				}
				return a.voxelize(ctx, dev, cloud, options, extras, output)
			})
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the voxel's edge `S`, or one for each axis", into(&options.Size, listOf(parseSize)))
	flags.Func("min", "the range's lower corner `V` (default: the finite points' minimum)", into(&options.Min, listOf(parseFinite)))
	flags.Func("max", "the range's upper corner `V` (default: the finite points' maximum)", into(&options.Max, listOf(parseFinite)))
	flags.Func("max-points", "keep the first `N` points of each voxel", into(&options.MaxPoints, optional(parseCap)))
	flags.Func("max-voxels", "keep the first `N` voxels of each item", into(&options.MaxVoxels, optional(parseCap)))
	extras.register(flags)
	flags.FuncP("output", "o", "write the arrays to `FILE`.npz", into(&output, parsePath))
	require(command, "size")
	return command
}

// checkAxes reports vectors that do not suit the points, in the words of the flags.
func checkAxes(options voxel.Options, path string, dims int) error {
	for i, values := range [][]float64{options.Size, options.Min, options.Max} {
		if len(values) > 1 && len(values) != dims {
			return usagef("%s has %d values, but %s has %s; give one value, or one for each",
				[]string{"--size", "--min", "--max"}[i], len(values), path, counted(dims, "dimension"))
		}
	}
	return nil
}

// checkCorners leaves vectors of unlike lengths to checkAxes.
func checkCorners(lower, upper []float64) error {
	if len(lower) != len(upper) && min(len(lower), len(upper)) != 1 {
		return nil
	}
	for axis := range max(len(lower), len(upper)) {
		if low, high := lower[axis%len(lower)], upper[axis%len(upper)]; low > high {
			return usagef("--min %g lies above --max %g on axis %d; swap them", low, high, axis)
		}
	}
	return nil
}

// readBatch joins files into one batch. Each is one item, or the items that its row splits mark.
// It gives extras their features.
func (a *app) readBatch(ctx context.Context, paths []string, cubes bool, extras *voxelizeExtras) (*geom.Cloud, error) {
	clouds, err := a.readCloudsWith(ctx, paths, format.Options{SkipAttributes: !extras.padded})
	if err != nil {
		return nil, err
	}
	splits := []int64{0}
	for i, cloud := range clouds {
		if cloud.Dims() != clouds[0].Dims() {
			return nil, fmt.Errorf("%s has points of %d dimensions, but %s has %d; voxelize them separately",
				paths[i], cloud.Dims(), paths[0], clouds[0].Dims())
		}
		if cubes {
			a.warnOfDegrees(ctx, paths[i], cloud)
		}
		own := cloud.RowSplits
		if own == nil {
			own = []int64{0, int64(cloud.Len())}
		}
		if len(own) == 0 || own[0] != 0 || own[len(own)-1] != int64(cloud.Len()) || !slices.IsSorted(own) {
			return nil, fmt.Errorf("%s: row_splits must rise from 0 to the number of points, %d", paths[i], cloud.Len())
		}
		offset := splits[len(splits)-1]
		for _, split := range own[1:] {
			splits = append(splits, offset+split)
		}
	}
	return &geom.Cloud{Points: joinPoints(clouds), RowSplits: splits}, extras.collect(paths, clouds)
}

func (a *app) voxelize(ctx context.Context, dev *engine.Device, cloud *geom.Cloud, options voxel.Options, extras voxelizeExtras, output string) error {
	options.RowSplits = cloud.RowSplits
	batch, err := voxel.VoxelizeHost(ctx, dev, cloud.Points, options)
	if err != nil {
		return err
	}
	more, err := extras.arrays(ctx, cloud, batch, options)
	if err != nil {
		return err
	}
	voxels := len(batch.Coords) / batch.Dims
	if err := writeOutput(ctx, output, append([]geom.NamedArray{
		named("voxel_coords", batch.Coords, voxels, batch.Dims),
		named("voxel_point_indices", batch.PointIndices, len(batch.PointIndices)),
		named("voxel_point_row_splits", batch.PointRowSplits, len(batch.PointRowSplits)),
		named("voxel_batch_splits", batch.BatchSplits, len(batch.BatchSplits)),
	}, more...)); err != nil {
		return err
	}
	result := voxelizeResult{
		computed: a.computedOn(dev), Items: len(batch.BatchSplits) - 1,
		Points: cloud.Len(), Dropped: batch.Dropped, Kept: len(batch.PointIndices), Voxels: voxels,
	}
	if batch.Dropped > 0 {
		a.warnf("dropped %s: not finite, or outside the range", counted(batch.Dropped, "point"))
	}
	words := fmt.Sprintf("%s holding %s of %s in %s", counted(voxels, "voxel"),
		humanize.Comma(int64(result.Kept)), counted(result.Points, "point"), counted(result.Items, "item"))
	return a.report(result, result.summary(words, output))
}
