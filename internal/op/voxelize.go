package op

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/voxel"
)

// voxelizedBytes is about the most that the host takes to voxelize one 3D point.
const voxelizedBytes = 56

type voxelizeResult struct {
	Computed
	Items  int `json:"items"`
	Points int `json:"points"`
	// Dropped points are not finite or lie outside the range. Kept points are those left after the caps too.
	Dropped  int `json:"dropped_points"`
	Withheld int `json:"withheld_points"`
	Kept     int `json:"kept_points"`
	Voxels   int `json:"voxels"`
	// CappedPoints are those that either cap removed.
	CappedPoints int `json:"capped_points"`
	CappedVoxels int `json:"capped_voxels"`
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
		Fixes:    []Fix{{Words: "no cell lies past a range of whole voxels"}},
	})
}

type voxelizeOptions struct {
	Size      []float64 `flag:"size" number:"positive" required:"true" help:"the voxel size {S}, or one for each axis"`
	Min       []float64 `flag:"min" help:"the lower corner {V} of the range; points outside the range are dropped (default: the finite points' minimum)"`
	Max       []float64 `flag:"max" help:"the upper corner {V} of the range (default: the finite points' maximum)"`
	MaxPoints *int      `flag:"max-points" help:"keep the first {N} points of each voxel (default: all)"`
	MaxVoxels *int      `flag:"max-voxels" help:"keep the first {N} voxels of each cloud in the batch (default: all)"`
	Extras    voxelizeExtras

	// batch is the inputs' points, joined. So many are withheld, and have NaN in their place.
	batch    *geom.Cloud
	withheld int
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

// axes returns how many the flags give, or 1 if they leave that to the points.
func (o *voxelizeOptions) axes() int { return max(len(o.Size), len(o.Min), len(o.Max)) }

// checkAxes reports vectors that do not suit the points, in the words of the flags.
func (o *voxelizeOptions) checkAxes(path string, dims int) error {
	if size := fmt.Sprint(o.Size[0]); o.axes() == 1 && dims > 3 {
		return Usagef("%s has %d columns; if they are x, y, z and attributes, give --size %s, and if all are axes, --size %s",
			path, dims, size+strings.Repeat(","+size, 2), size+strings.Repeat(","+size, dims-1))
	}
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
		item, cloud, err := job.Reader.Cloud(ctx, entry, input.Want{Bare: !o.Extras.Padded, AnyDims: true, ThreeAxes: o.axes() == 3, Later: voxelizedBytes})
		if err != nil {
			return err
		}
		if paths, clouds = append(paths, entry.Name), append(clouds, cloud); len(o.Size) == 1 {
			job.Reader.NoteUnits(ctx, item)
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
	if len(clouds) > 1 {
		if err := (memory.Need{Count: int(splits[len(splits)-1]), Each: 8 * clouds[0].Dims(), What: "points, joined,"}).Check(0); err != nil {
			return err
		}
	}
	o.batch = &geom.Cloud{Points: joinPoints(clouds), RowSplits: splits}
	o.withheld = blankWithheld(o.batch, clouds)
	return cmp.Or(o.Extras.collect(paths, clouds), o.checkAxes(paths[0], o.batch.Dims()))
}

// blankWithheld leaves withheld points out of the joined clouds, but keeps the numbers of all rows. It counts them.
func blankWithheld(joined *geom.Cloud, clouds []*geom.Cloud) int {
	var rows []int
	first := 0
	for _, cloud := range clouds {
		isWithheld := attribute.WithheldRows(cloud.Attributes)
		for row := 0; isWithheld != nil && row < cloud.Len(); row++ {
			if isWithheld(row) {
				rows = append(rows, first+row)
			}
		}
		first += cloud.Len()
	}
	switch values := joined.Points.Data.(type) {
	case []float32:
		joined.Points.Data = withNaN(values, joined.Dims(), rows)
	case []float64:
		joined.Points.Data = withNaN(values, joined.Dims(), rows)
	}
	return len(rows)
}

func withNaN[T float32 | float64](values []T, width int, rows []int) []T {
	if len(rows) > 0 {
		values = slices.Clone(values) // They may be the result of an earlier step.
	}
	for _, row := range rows {
		values[row*width] = T(math.NaN())
	}
	return values
}

// capWords is empty if the caps removed nothing.
func (r voxelizeResult) capWords() string {
	switch {
	case r.CappedVoxels > 0:
		return fmt.Sprintf("the caps removed %s and %s", Counted(r.CappedVoxels, "voxel"), Counted(r.CappedPoints, "point"))
	case r.CappedPoints > 0:
		return "--max-points removed " + Counted(r.CappedPoints, "point")
	}
	return ""
}

func (r voxelizeResult) words() string {
	words := fmt.Sprintf("%s holding %s of %s in %s", Counted(r.Voxels, "voxel"), humanize.Comma(int64(r.Kept)), Counted(r.Points, "point"), Counted(r.Items, "item"))
	if r.Unit != "" {
		words += ", with sizes in " + crs.Unit{Name: r.Unit}.Plural()
	}
	var left []string
	if r.Withheld > 0 {
		left = append(left, humanize.Comma(int64(r.Withheld))+" withheld")
	}
	if capped := r.capWords(); capped != "" {
		left = append(left, capped)
	}
	if left != nil {
		words += " (" + strings.Join(left, "; ") + ")"
	}
	return words
}

func (o *voxelizeOptions) Run(ctx context.Context, job *Job) (Result, error) {
	options := voxel.Options{Size: o.Size, Min: o.Min, Max: o.Max, MaxPoints: o.MaxPoints, MaxVoxels: o.MaxVoxels, RowSplits: o.batch.RowSplits}
	last := spareFor(ctx, o.batch.Len())
	batch, err := voxel.VoxelizeHostInto(ctx, last.batch, job.Device, o.batch.Points, options)
	if last.batch = batch; err != nil {
		return Result{}, err
	}
	more, err := o.Extras.arrays(ctx, job, o.batch, batch, options)
	if err != nil {
		return Result{}, err
	}
	voxels, kept := len(batch.Coords)/batch.Dims, len(batch.PointIndices)
	result := voxelizeResult{
		Items: len(batch.BatchSplits) - 1, Points: o.batch.Len(), Dropped: batch.Dropped - o.withheld, Withheld: o.withheld, Kept: kept,
		Voxels: voxels, CappedPoints: o.batch.Len() - batch.Dropped - kept, CappedVoxels: batch.CappedVoxels,
	}
	if result.Dropped > 0 {
		job.Warnf("dropped %s: not finite, or outside the range", Counted(result.Dropped, "point"))
	}
	if result.CappedVoxels > 0 {
		job.Warnf("%s; --max-voxels keeps the first voxels along the last axes, so one side of the scene is gone", result.capWords())
	} else if result.CappedPoints > 0 {
		job.Warnf("%s", result.capWords())
	}
	arrays := append([]geom.NamedArray{
		named("voxel_coords", batch.Coords, voxels, batch.Dims),
		named("voxel_point_indices", batch.PointIndices, len(batch.PointIndices)),
		named("voxel_point_row_splits", batch.PointRowSplits, len(batch.PointRowSplits)),
		named("voxel_batch_splits", batch.BatchSplits, len(batch.BatchSplits)),
	}, more...)
	return Result{arrays, func(context.Context) (Report, error) {
		result.Computed = job.Computed()
		return report(result, result.words()), nil
	}}, nil
}
