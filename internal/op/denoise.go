package op

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/denoise"
)

type denoiseResult struct {
	Computed
	Points    int      `json:"points"`
	Kept      int      `json:"kept_points"`
	Withheld  int      `json:"withheld_points"`
	NotFinite int      `json:"not_finite_points"`
	Limit     *float64 `json:"distance_limit,omitempty"`
	Lost      []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "denoise", Usage: "IN... [--k K --std-ratio X] [--radius R --min-points N] [--mark] [-o OUT]",
		Summary: "Remove stray points, or mark them as noise",
		Example: "  voxcast denoise scan.ply -o clean.ply\n" +
			"  voxcast denoise survey.laz --radius 2 --min-points 4 --mark then ground -o classified.laz",
		Takes:    Cloud,
		Output:   "write the cloud to {FILE}; its extension picks the format",
		Defaults: &denoiseOptions{},
	})
}

type denoiseOptions struct {
	K         int     `flag:"k" min:"2" max:"256" help:"judge each point by its mean distance to its {K} nearest points, counting itself (default 20)"`
	StdRatio  float64 `flag:"std-ratio" number:"positive" help:"a point is noise if its mean distance is over {X} standard deviations above the cloud's mean; a lower value removes more (default 2)"`
	Radius    float64 `flag:"radius" number:"positive" help:"judge each point by the number of other points within {R} of it, instead of by --k and --std-ratio"`
	MinPoints int     `flag:"min-points" min:"1" help:"a point is noise if fewer than {N} other points lie within --radius"`
	Mark      bool    `flag:"mark" help:"give the noise class 7 instead of removing it"`
}

func (*denoiseOptions) Gives(Kind) Kind { return Cloud }
func (*denoiseOptions) Effort(bytes float64) Effort {
	return Effort{Grouped: 4 * bytes, Scanned: bytes}
}

func (o *denoiseOptions) Margin() Margin {
	if o.Radius == 0 {
		return Margin{Whole: "holds each point against the mean of the whole cloud; give it --radius and --min-points, or all tiles at once without batch"}
	}
	return Margin{Reach: o.Radius}
}

func (o *denoiseOptions) Check(*Job) error {
	switch isByRadius := o.Radius != 0; {
	case isByRadius != (o.MinPoints != 0):
		return Usagef("--radius and --min-points go together; give both")
	case isByRadius && (o.K != 0 || o.StdRatio != 0):
		return Usagef("--radius and --min-points take the place of --k and --std-ratio; give one pair, or chain two steps with then")
	}
	if err := denoise.Options(*o).Check(); err != nil {
		return UsageError{err}
	}
	return nil
}

func (o *denoiseOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	return denoise.Options(*o).Schema(in)
}

func (*denoiseOptions) Read(ctx context.Context, job *Job) error { return job.Input.CheckLengths(ctx) }

func (o *denoiseOptions) Run(ctx context.Context, job *Job) (Result, error) {
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	denoised, found, err := cloud.Denoise(ctx, points, cloud.DenoiseOptions(*o))
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(denoised)
	if found.LimitIsWide {
		job.Warnf("some points of %s lie so far off that nearer noise passes; run denoise twice, or give --radius and --min-points", job.Input.Name())
	}
	kept := found.Points - found.Noise
	if found.Noise > found.NotFinite && kept == found.Withheld {
		job.Warnf("every point of %s is noise; give a larger --radius, or fewer --min-points", job.Input.Name())
	}
	return Result{denoised, func(context.Context) (Report, error) {
		keys := denoiseResult{job.Computed(), found.Points, kept, found.Withheld, found.NotFinite, nil, job.Lost}
		words := fmt.Sprintf("Kept %s of %s", Counted(kept, "point"), humanize.Comma(int64(found.Points)))
		if o.Mark {
			words = fmt.Sprintf("Gave class 7 to %s of %s", Counted(found.Noise, "point"), humanize.Comma(int64(found.Points)))
		}
		if len(found.Limits) == 1 && found.Limits[0] > 0 {
			keys.Limit = &found.Limits[0]
			words += ", where the mean distance may be up to " + threeDigits(found.Limits[0])
			if job.Unit.Name != "" {
				words += " " + job.Unit.Plural()
			}
		}
		if found.NotFinite > 0 {
			words += fmt.Sprintf("; the noise includes %s not finite", humanize.Comma(int64(found.NotFinite)))
		}
		if found.Withheld > 0 {
			words += fmt.Sprintf("; %s withheld, and unchanged", Counted(found.Withheld, "point"))
		}
		return report(keys, words), nil
	}}, nil
}
