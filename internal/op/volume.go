package op

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
	"github.com/voxcast/voxcast/raster"
)

type volumeResult struct {
	Computed
	Above          float64  `json:"above"`
	Below          float64  `json:"below"`
	Area           float64  `json:"area"`
	MissingArea    float64  `json:"missing_area"`
	CellSize       float64  `json:"cell_size"`
	UsedGround     bool     `json:"used_ground"`
	BaseUsedGround bool     `json:"base_used_ground"`
	Lost           []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "volume", Usage: "IN... --base Z|FILE --size S [--stat mean|min|max] [--polygon FILE] [-o OUT]",
		Summary: "Measure the volume above and below a level, or between two surveys",
		Example: "  voxcast volume stockpile.laz --base 102.5 --size 0.25 --polygon pile.geojson\n" +
			"  voxcast volume june/ --base may/ --size 0.5 -o change.tif",
		Takes:    Cloud,
		Output:   "write the surface's height above the base to {FILE}.tif (GeoTIFF), .npz, or .png as shaded relief",
		Defaults: &volumeOptions{Statistic: "mean"},
	})
}

type volumeOptions struct {
	Base      Data[volumeBase] `flag:"base" required:"true" help:"measure against {Z|FILE}: a height, or another survey as a file, a folder or a glob"`
	Size      float64          `flag:"size" number:"positive" required:"true" help:"the cell size {S}, in the cloud's unit"`
	Statistic string           `flag:"stat" oneof:"mean min max" help:"the {STATISTIC} of a cell's heights: mean, min or max (default mean)"`
	Polygon   Data[Polygons]   `flag:"polygon" help:"measure within the polygons of a GeoJSON {FILE}, which is in the cloud's coordinates"`

	// survey is nil if the base is a level.
	survey *input.Item
}

func (*volumeOptions) Gives(Kind) Kind { return Raster }

// Effort is that of a filled raster.
func (*volumeOptions) Effort(bytes float64) Effort { return (&rasterOptions{Fill: true}).Effort(bytes) }

func (*volumeOptions) Margin() Margin {
	return Margin{Whole: "would count what the tiles share more than once; give it the folder of tiles as one input, without batch"}
}

func (o *volumeOptions) Check(*Job) error {
	if err := rasterize.CheckSize(o.Size); err != nil {
		return Usagef("--size: %w", err)
	}
	return nil
}

func (o *volumeOptions) Read(ctx context.Context, job *Job) (err error) {
	if err := job.Input.CheckLengths(ctx); err != nil || len(o.Base.Value.paths) == 0 {
		return err
	}
	if o.survey, err = job.Reader.Join(ctx, input.Files(o.Base.Value.paths...), input.Want{Kinds: Cloud}); err != nil {
		return err
	}
	return job.checkComparable(ctx, job.Input, o.survey)
}

func (o *volumeOptions) Run(ctx context.Context, job *Job) (Result, error) {
	options := raster.VolumeOptions{
		Size: o.Size, Statistic: raster.Max + raster.Statistic(slices.Index(statistics, o.Statistic)),
		Level: o.Base.Value.level, Polygons: valueOr(o.Polygon.Value, nil),
	}
	if o.survey != nil {
		options.Base = o.survey.Points
	}
	m, err := raster.Volume(ctx, job.Device, job.Input.Points, options)
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	if m.MissingArea > 0 && o.Polygon.IsGiven() {
		job.Warnf("%.3g%% of the polygon has no data, and is not in the volume", 100*m.MissingArea/(m.Area+m.MissingArea))
	}
	return Result{m.Difference, func(context.Context) (Report, error) {
		return report(volumeResult{job.Computed(), m.Above, m.Below, m.Area, m.MissingArea, o.Size, m.UsedGround, m.BaseUsedGround, job.Lost}, o.words(job.Unit, m)), nil
	}}, nil
}

func (o *volumeOptions) words(unit crs.Unit, m raster.Measurement) string {
	amount := func(value float64, power string) string {
		const digits = 5
		decimals := max(0, digits-1-int(math.Floor(math.Log10(cmp.Or(value, 1)))))
		step := math.Pow10(min(decimals, 9))
		number := humanize.Commaf(math.Round(value*step) / step)
		return number + " " + power + " " + cmp.Or(unit, crs.Unit{Name: "unit"}).Plural()
	}
	base := fmt.Sprintf("the level %.10g", o.Base.Value.level)
	if o.survey != nil {
		base = o.Base.Path
	}
	words := fmt.Sprintf("%s above %s and %s below it, over %s", amount(m.Above, "cubic"), base, amount(m.Below, "cubic"), amount(m.Area, "square"))
	if m.MissingArea > 0 {
		words += "; " + amount(m.MissingArea, "square") + " more lack data"
	}
	if units := crs.UnitsOf(m.Difference.Georeference); units.AreMixed() {
		words += "; heights were converted from " + units.Vertical.Plural()
	}
	classes := map[bool]string{true: "class 2 (ground) alone", false: "all points"}
	if words += "; from " + classes[m.UsedGround]; o.survey != nil && m.BaseUsedGround != m.UsedGround {
		words += ", and in the base from " + classes[m.BaseUsedGround]
	}
	return words
}
