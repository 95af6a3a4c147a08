package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/height"
)

type heightResult struct {
	Computed
	Points int      `json:"points"`
	Ground int      `json:"ground_points"`
	Lost   []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "height", Usage: "IN... [--size S] [-o OUT]",
		Summary: "Add each point's height above the ground",
		Example: "  voxcast height classified.laz -o heights.laz\n" +
			"  voxcast ground tiles/ then height then raster --of height_above_ground --size 1 -o canopy.tif",
		Takes:    Cloud,
		Output:   "write the cloud to {FILE}; its extension picks the format",
		Defaults: &heightOptions{},
	})
}

type heightOptions struct {
	Size float64 `flag:"size" number:"positive" help:"average the ground in cells of size {S}, in the cloud's unit (default 0.5 metres, or more for very sparse ground)"`
}

func (*heightOptions) Gives(Kind) Kind             { return Cloud }
func (*heightOptions) Effort(bytes float64) Effort { return Effort{Grouped: bytes} }

// Margin is enough for open ground and trees. A roof needs its own width.
func (o *heightOptions) Margin() Margin {
	const cells = 20
	return Margin{Reach: cells * cmp.Or(o.Size, height.DefaultMetres)}
}

func (*heightOptions) Columns(job *Job, in *geom.Cloud) (*geom.Cloud, error) {
	out, err := height.Schema(in)
	return out, withHeightAdvice(job, err)
}

func (*heightOptions) Read(ctx context.Context, job *Job) error { return job.Input.CheckLengths(ctx) }

func withHeightAdvice(job *Job, err error) error {
	switch {
	case errors.Is(err, cloud.ErrNoGround) && slices.ContainsFunc(job.Earlier, func(s *Step) bool { return s.Name == "ground" }):
		return fmt.Errorf("%w; ground changes only points of class 0, 1 or 2 that are not withheld, so check the classes with voxcast info, and that no step removes the ground", err)
	case errors.Is(err, cloud.ErrNoGround):
		return fmt.Errorf("%w; find it first, as in: voxcast ground IN then height -o OUT", err)
	case errors.Is(err, engine.ErrTooLarge):
		return fmt.Errorf("%w (--size sets the cells of the ground, and twice the size takes a quarter of the memory)", err)
	}
	return err
}

func (o *heightOptions) Run(ctx context.Context, job *Job) (Result, error) {
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	measured, summary, err := cloud.Height(ctx, points, cloud.HeightOptions{Size: o.Size})
	if err != nil {
		return Result{}, job.Input.Blame(withHeightAdvice(job, err))
	}
	job.Own(measured)
	return Result{measured, func(context.Context) (Report, error) {
		words := fmt.Sprintf("Measured the height of %s above %s", Counted(measured.Len(), "point"), Counted(summary.Ground, "ground point"))
		return report(heightResult{job.Computed(), measured.Len(), summary.Ground, job.Lost}, words), nil
	}}, nil
}
