package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

type rasterResult struct {
	Computed
	Points   int        `json:"points"`
	Used     int        `json:"used_points"`
	Rows     int        `json:"rows"`
	Columns  int        `json:"columns"`
	CellSize float64    `json:"cell_size"`
	Origin   [2]float64 `json:"origin"`
	Cells    int        `json:"cells"`
	Filled   int        `json:"filled_cells"`
	Lost     []string   `json:"lost"`
}

func init() {
	register(Operation{
		Name: "raster", Usage: "IN... --size S [--stat max|min|mean|count] [--of ATTRIBUTE] [--fill] -o OUT",
		Summary: "Make a map of a cloud's heights, its density or any attribute",
		Example: "  voxcast raster tiles/ --size 0.5 -o surface.tif\n" +
			"  voxcast filter scan.laz --where 'classification == 2' then raster --size 1 --stat mean --fill -o terrain.tif\n" +
			"  voxcast raster scan.laz --size 1 --fill -o relief.png",
		Takes:  Cloud,
		Output: "write the raster to {FILE}.tif (GeoTIFF), .npz, or .png as shaded relief", NeedsOutput: true,
		Defaults: &rasterOptions{},
	})
}

type rasterOptions struct {
	Size      float64 `flag:"size" number:"positive" required:"true" help:"the cell size {S}, in the cloud's unit"`
	Statistic string  `flag:"stat" oneof:"max min mean count" help:"the {STATISTIC} of a cell's points: max, min, mean or count (default max)"`
	Of        string  `flag:"of" help:"take the values of an {ATTRIBUTE}, such as intensity, instead of z"`
	Fill      bool    `flag:"fill" help:"interpolate the empty cells that lie within the data"`
}

// statistics are the words of --stat, in the order of rasterize.Statistic.
var statistics = []string{"max", "min", "mean", "count"}

func (o *rasterOptions) options() rasterize.MapOptions {
	return rasterize.MapOptions{Size: o.Size, Statistic: rasterize.Statistic(max(0, slices.Index(statistics, o.Statistic))), Of: o.Of, Fill: o.Fill}
}

func (*rasterOptions) Gives(Kind) Kind { return Raster }

// Margin leaves out the gaps that are filled, since only the data tells their width. Run warns of those.
func (o *rasterOptions) Margin() Margin { return Margin{Reach: o.Size} }

// Effort takes filling for two more scans, which holds for about as many cells as points.
func (o *rasterOptions) Effort(bytes float64) Effort {
	if o.Fill {
		bytes *= 3
	}
	return Effort{Scanned: bytes}
}

func (o *rasterOptions) Check(*Job) error {
	if o.Fill && o.Statistic == "count" {
		return Usagef("--stat count leaves no gaps, since an empty cell has 0; leave out --fill")
	}
	if err := o.options().Check(nil); err != nil {
		return Usagef("--size: %w", err)
	}
	return nil
}

func (o *rasterOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	if err := o.options().Check(in); err != nil {
		return nil, Usagef("--of: %w", err)
	}
	return nil, nil
}

func (o *rasterOptions) Run(ctx context.Context, job *Job) (Result, error) {
	if err := job.Input.CheckLengths(ctx); err != nil {
		return Result{}, err
	}
	points, err := outofcore.Open(ctx, opaque.Unwrap(job.Device), job.Input.Points)
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	defer points.Close()
	m, err := rasterize.NewMap(ctx, points, o.options())
	if job.Tile != nil && errors.Is(err, rasterize.ErrNoPoints) { // A survey may have a tile of nothing but water.
		job.Warnf("the tile and its buffer have no point to use, so its raster is one empty cell")
	} else if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	o.warn(job, m)
	r := m.Raster
	result := rasterResult{Points: m.Points, Used: m.Used, Rows: r.Rows(), Columns: r.Columns(), CellSize: r.CellSize, Origin: r.Origin, Cells: m.Cells, Filled: m.Filled}
	return Result{r, func(context.Context) (Report, error) {
		result.Computed, result.Lost = job.Computed(), job.Lost
		return report(result, o.words(job, result)), nil
	}}, nil
}

func (o *rasterOptions) warn(job *Job, m rasterize.Map) {
	attributes := job.Schema().Attributes
	if at := attribute.Find(attributes, o.Of); at >= 0 && attribute.RoleOf(attributes[at]) == geom.ClassRole && (o.Fill || o.Statistic == "mean") {
		job.Warnf("%s names classes, and a value between two of them means nothing; use --stat max or min, without --fill", o.Of)
	}
	if job.Tile != nil && m.Filled > 0 {
		if needed := job.Tile.BufferForGaps(m.Measured, m.Raster); needed > job.Tile.Distance {
			job.Warnf("a filled gap reaches further than --buffer %g, so a seam may show in it; try --buffer %g", job.Tile.Distance, needed)
		}
	}
}

func (o *rasterOptions) words(job *Job, r rasterResult) string {
	content := cmp.Or(o.Statistic, "max") + " of " + cmp.Or(o.Of, "z") + " from"
	if o.Statistic == "count" {
		content = "count of"
	}
	words := fmt.Sprintf("%s × %s cells of size %s with the %s %s", humanize.Comma(int64(r.Columns)), humanize.Comma(int64(r.Rows)),
		job.Unit.Amount(r.CellSize), content, Counted(r.Used, "point"))
	if r.Used < r.Points {
		words += fmt.Sprintf(" (%s left out)", humanize.Comma(int64(r.Points-r.Used)))
	}
	if o.Fill {
		words += fmt.Sprintf("; %s filled", Counted(r.Filled, "cell"))
	}
	if empty := r.Rows*r.Columns - r.Cells - r.Filled; empty > 0 {
		words += fmt.Sprintf("; %s empty", Counted(empty, "cell"))
	}
	return words
}
