package op

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxcast/voxcast/cloud"

	"github.com/voxcast/voxcast/voxel"
)

type downsampleResult struct {
	Computed
	Points   int      `json:"points"`
	Dropped  int      `json:"dropped_points"`
	Withheld int      `json:"withheld_points"`
	Voxels   int      `json:"voxels"`
	Size     float64  `json:"voxel_size"`
	Lost     []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "downsample", Usage: "IN... --size S [-o OUT]",
		Summary: "Thin a cloud to one point in each voxel, with its colour and attributes",
		Example: "  voxcast downsample scan.laz --size 0.1 -o thin.las\n" +
			"  voxcast downsample tiles/ --size 0.5 -o survey.las\n" +
			"  voxcast downsample scan.ply --size 0.1 --position nearest --feature nearest -o subset.ply",
		Takes:    Cloud,
		Output:   "write the cloud to {FILE}; its extension picks the format",
		Defaults: &downsampleOptions{Origin: "min", Position: "mean", Feature: "mean"},
		Fixes:    []Fix{{Words: "ids, flags and times come from one real point"}},
	})
}

type downsampleOptions struct {
	Size     float64 `flag:"size" number:"positive" required:"true" help:"the voxel size {S}"`
	Origin   string  `flag:"origin" oneof:"min world" help:"{WHERE} the voxels start: min (half a voxel below the points) or world (at zero, so that separate files get the same voxels); the default is min"`
	Position string  `flag:"position" oneof:"mean nearest center" help:"the {MODE} for each voxel's position: mean (of its points), nearest (the point nearest to its centre) or center (default mean)"`
	Feature  string  `flag:"feature" oneof:"mean nearest max" help:"the {MODE} for each voxel's colour and measured attributes: mean, max, or nearest (all values of the point nearest to its centre); the default is mean"`
}

var (
	poolModes = map[string]voxel.PoolMode{"mean": voxel.PoolMean, "nearest": voxel.PoolNearest, "center": voxel.PoolCenter, "max": voxel.PoolMax}
	cellRules = map[string]voxel.CellRule{"min": voxel.MinCells, "world": voxel.WorldCells}
)

func (*downsampleOptions) Gives(Kind) Kind             { return Cloud }
func (*downsampleOptions) Effort(bytes float64) Effort { return Effort{Grouped: bytes} }

func (o *downsampleOptions) Margin() Margin {
	if cellRules[o.Origin] == voxel.MinCells {
		return Margin{Whole: "starts its cells at the least of all points; add --origin world, so that all tiles have the same cells"}
	}
	return Margin{Reach: o.Size, Shift: o.Size}
}

func (*downsampleOptions) Read(ctx context.Context, job *Job) error {
	job.Reader.NoteUnits(ctx, job.Input)
	return nil
}

func (o *downsampleOptions) Run(ctx context.Context, job *Job) (Result, error) {
	options := voxel.PoolOptions{Size: o.Size, Cells: cellRules[o.Origin], Position: poolModes[o.Position], Feature: poolModes[o.Feature]}
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	thinned, left, err := cloud.Downsample(ctx, points, options)
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(thinned)
	job.warnOfDropped(job.Input.Name(), left.NotFinite)
	return Result{thinned, func(ctx context.Context) (Report, error) {
		before, beforeErr := points.Count(ctx)
		voxels, err := thinned.Count(ctx)
		words := fmt.Sprintf("%s from %s, with voxels of size %s", Counted(voxels, "point"), usedWords(before-left.NotFinite, left.Withheld), job.Unit.Amount(o.Size))
		return report(downsampleResult{job.Computed(), before, left.NotFinite, left.Withheld, voxels, o.Size, job.Lost}, words), cmp.Or(beforeErr, err)
	}}, nil
}
