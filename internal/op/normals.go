package op

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/normals"
)

type normalsResult struct {
	Computed
	Points int `json:"points"`
	// Zero is the sum of the next three.
	Zero      int        `json:"zero_normals"`
	Undefined int        `json:"undefined_points"`
	NotFinite int        `json:"not_finite_points"`
	Withheld  int        `json:"withheld_points"`
	Toward    *geom.Vec3 `json:"toward"`
	Lost      []string   `json:"lost"`
}

func init() {
	register(Operation{
		Name: "normals", Usage: "IN... [--k K] [--radius R] [--toward X,Y,Z] [--curvature] [-o OUT]",
		Summary: "Add each point's normal, facing the sensor, up or outward",
		Example: "  voxcast normals statue.laz -o statue.ply\n" +
			"  voxcast normals sweep.bin --radius 1 --toward 0,0,0 --curvature -o sweep.pcd",
		Takes:    Cloud,
		Output:   "write the cloud to {FILE}; its extension picks the format",
		Defaults: &normalsOptions{K: normals.DefaultK},
	})
}

type normalsOptions struct {
	K         int        `flag:"k" min:"3" max:"256" help:"fit a plane to each point's {K} nearest points, counting itself (default 30)"`
	Radius    float64    `flag:"radius" number:"positive" help:"leave neighbours that are farther than {R} out of the fit"`
	Toward    *geom.Vec3 `flag:"toward" help:"turn the normals towards the point {X,Y,Z} (default: the sensor if the file records one, or else up on terrain and outward on objects)"`
	Curvature bool       `flag:"curvature" help:"also add the attribute curvature, which runs from 0 on a plane to 1/3 in a solid"`
}

func (*normalsOptions) Gives(Kind) Kind { return Cloud }
func (*normalsOptions) Effort(bytes float64) Effort {
	return Effort{Grouped: 5 * bytes, Scanned: bytes}
}

func (o *normalsOptions) Margin() Margin {
	if o.Radius == 0 {
		return Margin{Reach: math.Inf(1), Advice: func(float64) string {
			return "they will not if that is five times the spacing of the sparsest points, and --radius sets a limit"
		}}
	}
	return Margin{Reach: o.Radius}
}

func (o *normalsOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	return normals.Options(*o).Schema(in), nil
}

func (*normalsOptions) Read(ctx context.Context, job *Job) error { return job.Input.CheckLengths(ctx) }

func (o *normalsOptions) Run(ctx context.Context, job *Job) (Result, error) {
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	with, counts, err := cloud.Normals(ctx, points, cloud.NormalsOptions(*o))
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(with)
	if used := counts.Points - counts.NotFinite - counts.Withheld; o.Radius > 0 && 2*counts.Undefined > used {
		job.Warnf("most points of %s have too few neighbours within %s for a normal; give a larger --radius, or none", job.Input.Name(), job.Unit.Amount(o.Radius))
	}
	return Result{with, func(context.Context) (Report, error) {
		zero, toward := counts.Undefined+counts.NotFinite+counts.Withheld, cmp.Or(o.Toward, normals.Sensor(with.Schema()))
		keys := normalsResult{job.Computed(), counts.Points, zero, counts.Undefined, counts.NotFinite, counts.Withheld, toward, job.Lost}
		return report(keys, o.words(keys)), nil
	}}, nil
}

func (o *normalsOptions) words(r normalsResult) string {
	facing := "up or outward"
	if r.Toward != nil {
		facing = fmt.Sprintf("%.10g,%.10g,%.10g", r.Toward[0], r.Toward[1], r.Toward[2])
		if o.Toward == nil {
			facing = "the sensor at " + facing
		}
	}
	words := fmt.Sprintf("Found the normals of %s, facing %s", Counted(r.Points-r.Zero, "point"), facing)
	for _, kind := range []struct {
		count int
		why   string
	}{{r.Undefined, "whose neighbours define no plane"}, {r.NotFinite, "not finite"}, {r.Withheld, "withheld"}} {
		if kind.count > 0 {
			words += fmt.Sprintf("; zero for %s %s", humanize.Comma(int64(kind.count)), kind.why)
		}
	}
	return words
}
