package op

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/spatial/ground"
)

type groundResult struct {
	Computed
	Points    int      `json:"points"`
	Ground    int      `json:"ground_points"`
	Unchanged int      `json:"unchanged_points"`
	CellSize  float64  `json:"cell_size"`
	Lost      []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "ground", Usage: "IN... [--size S] [--building WIDTH] [--slope RISE] [--threshold HEIGHT] [-o OUT]",
		Summary: "Find the ground in an airborne scan, and give it class 2",
		Example: "  voxcast ground scan.laz -o classified.laz\n" +
			"  voxcast ground tiles/ then filter --where 'classification == 2' then raster --size 1 --stat mean --fill -o terrain.tif",
		Takes:    Cloud,
		Output:   "write the cloud to {FILE}; its extension picks the format",
		Defaults: &groundOptions{},
	})
}

type groundOptions struct {
	CellSize        float64 `flag:"size" number:"positive" help:"look for the ground in cells of size {S}, in the cloud's unit (default 1 metre, or more for a sparse scan)"`
	LargestBuilding float64 `flag:"building" number:"positive" help:"the {WIDTH} of the widest roof, in the cloud's unit (default 200 metres)"`
	Slope           float64 `flag:"slope" number:"positive" help:"accept bumps with a slope up to {RISE} as ground, given as rise over run; a higher value keeps more (default 0.1)"`
	Threshold       float64 `flag:"threshold" number:"positive" help:"count points up to {HEIGHT} above level ground as ground, in the unit of z (default 0.45 metres)"`
}

// Past steepestSlope nearly everything would be ground, so such a number is meant in another unit. That slope is steepestAngle degrees.
const steepestSlope, steepestAngle = 2.0, 63

func (*groundOptions) Gives(Kind) Kind             { return Cloud }
func (*groundOptions) Effort(bytes float64) Effort { return Effort{Grouped: bytes, Scanned: bytes} }

func (o *groundOptions) Margin() Margin {
	return Margin{Reach: ground.Options(*o).Reach(), Advice: func(buffer float64) string {
		if buffer < 30 {
			return "30 to 50 metres will do for most land"
		}
		return "expect them only at steep hilltops and at roofs that are wider than the buffer"
	}}
}

func (o *groundOptions) Check(*Job) error {
	if o.Slope > steepestSlope {
		const hint = "--slope is a rise over run of at most %g, not degrees or percent"
		if o.Slope > steepestAngle {
			return Usagef(hint+"; the default of 0.1 is about 6 degrees", steepestSlope)
		}
		return Usagef(hint+"; for %g degrees, give %.2f", steepestSlope, o.Slope, math.Tan(o.Slope*math.Pi/180))
	}
	if err := ground.Options(*o).Check(); err != nil {
		return UsageError{err}
	}
	return nil
}

func (*groundOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	return attribute.WithClassification(in)
}

func (*groundOptions) Read(ctx context.Context, job *Job) error { return job.Input.CheckLengths(ctx) }

func (o *groundOptions) Run(ctx context.Context, job *Job) (Result, error) {
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	classified, found, err := cloud.Ground(ctx, points, cloud.GroundOptions{Size: o.CellSize, LargestBuilding: o.LargestBuilding, Slope: o.Slope, Threshold: o.Threshold})
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(classified)
	size := job.Unit.Amount(cmp.Or(o.CellSize, math.Round(100*found.Size)/100))
	if found.SizeTooLarge {
		job.Warnf("%s spans only a few cells of size %s, too few to tell the ground; give a smaller --size, or reproject it if it is in degrees", job.Input.Name(), size)
	}
	if found.SizeTooSmall {
		job.Warnf("the points of %s lie too far apart for cells of size %s; give a --size near their spacing, or --crs if the unit is wrong", job.Input.Name(), size)
	}
	return Result{classified, func(ctx context.Context) (Report, error) {
		onGround, elsewhere, err := found.Count(ctx)
		all := classified.Len()
		unchanged := all - onGround - elsewhere
		words := fmt.Sprintf("Found %s of %s, with cells of size %s", Counted(onGround, "ground point"), humanize.Comma(int64(all)), size)
		if job.Unit.Name == "" && o.CellSize == 0 {
			words += " (the unit is taken for metres)"
		}
		if unchanged > 0 {
			words += fmt.Sprintf("; %s withheld or of other classes, and unchanged", Counted(unchanged, "point"))
		}
		return report(groundResult{job.Computed(), all, onGround, unchanged, found.Size, job.Lost}, words), err
	}}, nil
}
