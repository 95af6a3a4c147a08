package op

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/voxel"
)

type voxelizeResult struct {
	Computed
	Items  int `json:"items"`
	Points int `json:"points"`
	// Dropped points are not finite or lie outside the range. Kept points are those left after the caps too.
	Dropped int `json:"dropped_points"`
	Kept    int `json:"kept_points"`
	Voxels  int `json:"voxels"`
}

func init() {
	register(Operation{
		Name: "voxelize", Usage: "IN... --size S [-o OUT.npz]",
		Summary: "Group points by voxel, as Open3D's batched voxelize does",
		Example: "  voxcast voxelize scan.ply --size 0.05 -o voxels.npz\n" +
			"  voxcast voxelize a.npy b.npy --size 0.05,0.05,0.1 --min=0,-40,-3 --max=70.4,40,1 --max-points 5 -o batch.npz",
		Takes: Cloud, Inputs: Separate,
		Output:   "write the arrays to {FILE}.npz",
		Defaults: &voxelizeOptions{},
	})
}

type voxelizeOptions struct {
	Size      []float64 `flag:"size" number:"positive" required:"true" help:"the voxel's edge {S}, or one for each axis"`
	Min       []float64 `flag:"min" help:"the range's lower corner {V} (default: the finite points' minimum)"`
	Max       []float64 `flag:"max" help:"the range's upper corner {V} (default: the finite points' maximum)"`
	MaxPoints *int      `flag:"max-points" help:"keep the first {N} points of each voxel (default: all)"`
	MaxVoxels *int      `flag:"max-voxels" help:"keep the first {N} voxels of each item (default: all)"`
	Extras    voxelizeExtras

	// batch is the inputs' points, joined.
	batch *geom.Cloud
}

func (*voxelizeOptions) Gives(Kind) Kind             { return Arrays }
func (*voxelizeOptions) Effort(bytes float64) Effort { return Effort{Grouped: bytes} }
func (*voxelizeOptions) Margin() Margin {
	return Margin{Whole: "gives rows of its whole input; use downsample or grid"}
}

func (o *voxelizeOptions) Check(*Job) error {
	return cmp.Or(o.Extras.check(o.MaxPoints), checkCorners(o.Min, o.Max))
}

func (o *voxelizeOptions) Columns(job *Job, in *geom.Cloud) (*geom.Cloud, error) {
	if in == nil {
		return nil, nil
	}
	name, extras := job.Entries[0].Name, o.Extras
	return nil, cmp.Or(o.checkAxes(name, in.Dims()), extras.collect([]string{name}, []*geom.Cloud{in}))
}

// checkAxes reports vectors that do not suit the points, in the words of the flags.
func (o *voxelizeOptions) checkAxes(path string, dims int) error {
	for i, values := range [][]float64{o.Size, o.Min, o.Max} {
		if len(values) > 1 && len(values) != dims {
			return Usagef("%s has %d values, but %s has %s; give one value, or one for each",
				[]string{"--size", "--min", "--max"}[i], len(values), path, Counted(dims, "dimension"))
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
			return Usagef("--min %g lies above --max %g on axis %d; swap them", low, high, axis)
		}
	}
	return nil
}

// Read joins the inputs into one batch. Each is one item, or the items that its row splits mark.
func (o *voxelizeOptions) Read(ctx context.Context, job *Job) error {
	job.Reader.WarnOfTextOrder(job.Entries)
	var paths []string
	var clouds []*geom.Cloud
	for _, entry := range job.Entries {
		item, cloud, err := job.Reader.Cloud(ctx, entry, input.Want{Bare: !o.Extras.Padded, AnyDims: true})
		if err != nil {
			return err
		}
		if paths, clouds = append(paths, entry.Name), append(clouds, cloud); len(o.Size) == 1 {
			job.Reader.WarnOfDegrees(ctx, item)
		}
	}
	splits := []int64{0}
	for i, cloud := range clouds {
		if cloud.Dims() != clouds[0].Dims() {
			return fmt.Errorf("%s has points of %d dimensions, but %s has %d; voxelize them separately",
				paths[i], cloud.Dims(), paths[0], clouds[0].Dims())
		}
		own := cloud.RowSplits
		if own == nil {
			own = []int64{0, int64(cloud.Len())}
		}
		if len(own) == 0 || own[0] != 0 || own[len(own)-1] != int64(cloud.Len()) || !slices.IsSorted(own) {
			return fmt.Errorf("%s: row_splits must rise from 0 to the number of points, %d", paths[i], cloud.Len())
		}
		offset := splits[len(splits)-1]
		for _, split := range own[1:] {
			splits = append(splits, offset+split)
		}
	}
	o.batch = &geom.Cloud{Points: joinPoints(clouds), RowSplits: splits}
	return cmp.Or(o.Extras.collect(paths, clouds), o.checkAxes(paths[0], o.batch.Dims()))
}

func (o *voxelizeOptions) Run(ctx context.Context, job *Job) (Result, error) {
	options := voxel.Options{Size: o.Size, Min: o.Min, Max: o.Max, MaxPoints: o.MaxPoints, MaxVoxels: o.MaxVoxels, RowSplits: o.batch.RowSplits}
	batch, err := voxel.VoxelizeHost(ctx, job.Device, o.batch.Points, options)
	if err != nil {
		return Result{}, err
	}
	more, err := o.Extras.arrays(ctx, o.batch, batch, options)
	if err != nil {
		return Result{}, err
	}
	if batch.Dropped > 0 {
		job.Warnf("dropped %s: not finite, or outside the range", Counted(batch.Dropped, "point"))
	}
	voxels := len(batch.Coords) / batch.Dims
	arrays := append([]geom.NamedArray{
		named("voxel_coords", batch.Coords, voxels, batch.Dims),
		named("voxel_point_indices", batch.PointIndices, len(batch.PointIndices)),
		named("voxel_point_row_splits", batch.PointRowSplits, len(batch.PointRowSplits)),
		named("voxel_batch_splits", batch.BatchSplits, len(batch.BatchSplits)),
	}, more...)
	return Result{arrays, func(context.Context) (Report, error) {
		result := voxelizeResult{job.Computed(), len(batch.BatchSplits) - 1, o.batch.Len(), batch.Dropped, len(batch.PointIndices), voxels}
		return report(result, fmt.Sprintf("%s holding %s of %s in %s", Counted(voxels, "voxel"),
			humanize.Comma(int64(result.Kept)), Counted(result.Points, "point"), Counted(result.Items, "item"))), nil
	}}, nil
}
