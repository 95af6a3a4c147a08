package op

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
)

type filterResult struct {
	Computed
	Points int      `json:"points"`
	Kept   int      `json:"kept_points"`
	Lost   []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "filter", Usage: "IN... [--where EXPR] [--min V --max V] [--polygon FILE] [--every N] [-o OUT]",
		Summary: "Keep the points that pass a condition, or lie in a box or a polygon",
		Example: "  voxcast filter scan.laz --where 'classification == 2 && z < 130' -o ground.las\n" +
			"  voxcast filter tiles/ --polygon site.geojson -o site.las\n" +
			"  voxcast filter scan.ply --min=-1,-1,0 --max 1,1,2 --every 10 -o part.ply",
		Takes:    Cloud,
		Output:   "write the cloud to {FILE}; its extension picks the format",
		Defaults: &filterOptions{},
	})
}

type filterOptions struct {
	Where   *string        `flag:"where" help:"keep the points for which the condition {EXPR} holds; it may use x, y, z, red, green, blue, attributes, numbers, + - * /, comparisons, &&, ||, ! and brackets"`
	Min     *geom.Vec3     `flag:"min" help:"keep the points in the box from {X,Y,Z} to --max, including those on its faces"`
	Max     *geom.Vec3     `flag:"max" help:"the upper corner {X,Y,Z} of the box that starts at --min"`
	Polygon Data[Polygons] `flag:"polygon" help:"keep the points in the polygons of a GeoJSON {FILE}, which is in the cloud's coordinates"`
	Every   int            `flag:"every" min:"1" help:"keep the first of every {N} points of the input"`
}

func (*filterOptions) Gives(Kind) Kind             { return Cloud }
func (*filterOptions) Effort(bytes float64) Effort { return Effort{Scanned: bytes} }

func (o *filterOptions) Margin() Margin {
	if o.Every > 1 {
		return Margin{Whole: "counts the rows of the whole input for --every; do that in a batch without --buffer"}
	}
	return Margin{}
}

func (o *filterOptions) Check(*Job) error {
	switch {
	case o.Where == nil && o.Min == nil && o.Max == nil && !o.Polygon.IsGiven() && o.Every == 0:
		return Usagef("filter needs something to keep points by; add --where, --min and --max, --polygon or --every")
	case o.Where != nil && *o.Where == "":
		return Usagef("--where is empty; give a condition, such as 'z > 0'")
	}
	return cmp.Or(checkRange(o.Min, o.Max), o.checkWhere(nil))
}

func (o *filterOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	return in, o.checkWhere(in)
}

func (o *filterOptions) checkWhere(schema *geom.Cloud) error {
	if err := (filter.Options{Where: valueOr(o.Where, "")}).Check(schema); err != nil {
		return Usagef("--where: %w", err)
	}
	return nil
}

func (o *filterOptions) tests() cloud.FilterOptions {
	options := cloud.FilterOptions{Where: valueOr(o.Where, ""), Polygons: valueOr(o.Polygon.Value, nil), Every: o.Every}
	if o.Min != nil {
		options.Box = &geom.Box{Min: *o.Min, Max: *o.Max}
	}
	return options
}

func (o *filterOptions) Region(ctx context.Context, job *Job) (record.Region, error) {
	return filter.Options(o.tests()).Region(ctx, job.Schema())
}

func (o *filterOptions) Run(ctx context.Context, job *Job) (Result, error) {
	options := o.tests()
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	passed, err := cloud.Filter(ctx, points, options)
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(passed)
	return Result{passed, func(ctx context.Context) (Report, error) {
		kept, keptErr := passed.Count(ctx)
		all, err := points.Count(ctx)
		if all += job.Input.Skipped; kept == 0 && all > 0 && mayBeInDegrees(options.Polygons) {
			if job.Input.LiesOnMap(ctx) {
				return Report{}, fmt.Errorf("the polygon seems to be in degrees of longitude and latitude, but %s is in map coordinates; save it in the cloud's coordinate system", job.Input.Name())
			}
			job.Warnf("no point is kept; if the polygons are in degrees of longitude and latitude and the cloud is not, save them in the cloud's coordinate system")
		}
		words := fmt.Sprintf("Kept %s of %s", Counted(kept, "point"), humanize.Comma(int64(all)))
		return report(filterResult{job.Computed(), all, kept, job.Lost}, words), cmp.Or(keptErr, err)
	}}, nil
}

// mayBeInDegrees goes by the first vertex. Most tools save GeoJSON in degrees unless they are told otherwise.
func mayBeInDegrees(polygons []geom.Polygon) bool {
	return len(polygons) > 0 && math.Abs(polygons[0][0][0][0]) <= 180 && math.Abs(polygons[0][0][0][1]) <= 90
}
