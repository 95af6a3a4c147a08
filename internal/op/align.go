package op

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/transform"
	rigid "github.com/voxcast/voxcast/register"
)

type alignResult struct {
	Computed
	// Transformation takes the source to the target, so the result can serve as --matrix or --init.
	Transformation [4][4]float64 `json:"transformation"`
	Fitness        float64       `json:"fitness"`
	InlierRMSE     float64       `json:"inlier_rmse"`
	InlierDistance float64       `json:"inlier_distance"`
	Converged      bool          `json:"converged"`
	FreeSlides     []geom.Vec3   `json:"free_slides"`
	FreeTurns      []geom.Vec3   `json:"free_turns"`
	Thinned        bool          `json:"thinned"`
	Lost           []string      `json:"lost"`
}

func init() {
	register(Operation{
		Name: "align", Usage: "SOURCE TARGET [--init FILE] [--max-distance D] [--method plane|point|gicp] [-o OUT]",
		Summary: "Move a scan onto another scan or a mesh that it nearly matches",
		Example: "  voxcast align june.laz may.laz -o june_aligned.laz\n" +
			"  voxcast align scan.ply part.stl --json > pose.json",
		Takes: Cloud | Mesh, LastArgument: "target", InputWords: "a source and a target",
		Output:   "write the moved source to {FILE}, in the target's coordinate system",
		Defaults: &alignOptions{Method: "plane"},
	})
}

var alignMethods = []string{rigid.PointToPlane: "plane", rigid.PointToPoint: "point", rigid.Generalized: "gicp"}

type alignOptions struct {
	Target      Data[cloudFiles] `flag:"target" required:"true" help:"align to {TARGET}, which is a cloud, a folder of tiles or a mesh (default: the last argument)"`
	Initial     Data[Matrix]     `flag:"init" help:"start from the 4x4 matrix in {FILE}, which is text or the JSON of align or transform"`
	MaxDistance float64          `flag:"max-distance" number:"positive" help:"match only points within {D} of each other, and refine only the starting pose (default: chosen from the data)"`
	Method      string           `flag:"method" oneof:"plane point gicp" help:"the {ERROR} to minimise: plane (point to plane), point (point to point) or gicp (generalized ICP); the default is plane"`

	target *input.Item
}

func (*alignOptions) Gives(in Kind) Kind          { return in }
func (*alignOptions) Effort(bytes float64) Effort { return Effort{Scanned: 2 * bytes} }

func (*alignOptions) Margin() Margin {
	return Margin{Whole: "would move each tile by itself; give it the folder of tiles as one source, without batch"}
}

func (*alignOptions) Check(job *Job) error {
	if input.HasExtension(job.Output, ".json") {
		return Usagef("the output is the moved source, which %s cannot hold; for the matrix, use --json > FILE, or a batch's report", job.Output)
	}
	return nil
}

func (o *alignOptions) Read(ctx context.Context, job *Job) (err error) {
	if o.target, err = job.Reader.Join(ctx, input.Files(o.Target.Value.paths...), input.Want{Kinds: Cloud | Mesh}); err != nil {
		return err
	}
	job.Reader.Unit = o.target.Units(ctx).Horizontal
	return cmp.Or(job.Input.CheckLengths(ctx), o.target.CheckLengths(ctx))
}

func (o *alignOptions) Run(ctx context.Context, job *Job) (Result, error) {
	fit, err := o.fit(ctx, job)
	if err != nil {
		return Result{}, fmt.Errorf("aligning %s to %s: %w", job.Input.Name(), o.target.Name(), err)
	}
	result := alignResult{
		Transformation: rowsOf(fit.Transformation), Fitness: fit.Fitness, InlierRMSE: fit.InlierRMSE, InlierDistance: fit.Distance,
		Converged: fit.Converged, FreeSlides: freeAxes(fit, false), FreeTurns: freeAxes(fit, true), Thinned: fit.Thinned,
	}
	if !fit.Converged {
		job.Warnf("%s", o.fault(job, fit))
	}
	moved, err := o.move(ctx, job, fit.Transformation)
	return Result{moved, func(context.Context) (Report, error) {
		result.Computed, result.Lost = job.Computed(), job.Lost
		return report(result, result.words(job.Unit)), nil
	}}, job.Input.Blame(err)
}

func (o *alignOptions) fit(ctx context.Context, job *Job) (rigid.Result, error) {
	options := rigid.Options{MaxDistance: o.MaxDistance, Method: rigid.Method(slices.Index(alignMethods, o.Method))}
	if o.Initial.Value != nil {
		options.Initial = &o.Initial.Value.Affine
	}
	if mesh := o.target.Mesh; mesh != nil && mesh.Len() > 0 {
		return rigid.AlignToMesh(ctx, job.Device, job.Input.Points, mesh, options)
	}
	return rigid.Align(ctx, job.Device, job.Input.Points, o.target.Points, options)
}

func (o *alignOptions) move(ctx context.Context, job *Job, affine geom.Affine) (any, error) {
	if job.Input.Mesh != nil {
		mesh, err := cloud.TransformMesh(ctx, job.Device, job.Input.Mesh, affine)
		if err == nil {
			transform.Restate(&mesh.Vertices, o.target.Schema.Georeference)
		}
		return mesh, err
	}
	points, err := cloud.Stream(ctx, job.Device, job.Input.Points)
	if err != nil {
		return nil, err
	}
	job.Own(points)
	moved, err := cloud.Transform(ctx, points, affine)
	if err != nil {
		return nil, err
	}
	job.Own(moved)
	placed := opaque.Fill(new(cloud.Cloud), transform.Restated(opaque.Unwrap(moved), o.target.Schema.Georeference))
	job.Own(placed)
	return placed, nil
}

// fault says why a fit has not converged.
func (o *alignOptions) fault(job *Job, fit rigid.Result) string {
	both, remedy := job.Input.Name()+" and "+o.target.Name(), "check that they are in one unit, and give a nearer start with --init"
	if o.MaxDistance > 0 {
		remedy += " or a larger --max-distance"
	}
	switch {
	case fit.Fitness == 0:
		return fmt.Sprintf("%s do not overlap, so there is no fit; %s", both, remedy)
	case fit.Overlap < rigid.LeastOverlap:
		return fmt.Sprintf("%s overlap by only %.2g%%, so the fit is poor; %s", both, 100*fit.Overlap, remedy)
	case fit.Ambiguous && o.MaxDistance > 0:
		return fmt.Sprintf("%s fit about as well or better in another place, so this one may be wrong; "+
			"give a nearer start with --init, or leave out --max-distance to take the best place", both)
	case fit.Ambiguous:
		return fmt.Sprintf("%s fit nearly as well in another place, so this one may be wrong; they may share too little, "+
			"or repeat themselves; give a near start with --init, and hold it there with a short --max-distance", both)
	case len(fit.Free) > 0:
		var motions []string
		for _, kind := range []struct {
			words  string
			isTurn bool
		}{{"slide along ", false}, {"turn about ", true}} {
			if axes := freeAxes(fit, kind.isTurn); len(axes) > 0 {
				motions = append(motions, kind.words+axesWords(axes))
			}
		}
		return fmt.Sprintf("the shape that %s share leaves the source free to %s, so the fit is poor, and it was not moved that way; %s",
			both, strings.Join(motions, " and to "), "scan something that holds it there, or set that with --init")
	}
	return fmt.Sprintf("the fit of %s did not settle, so it may be poor; %s", both, remedy)
}

func freeAxes(fit rigid.Result, isTurn bool) []geom.Vec3 {
	axes := []geom.Vec3{}
	for _, free := range fit.Free {
		if free.IsTurn == isTurn {
			axes = append(axes, free.Axis)
		}
	}
	return axes
}

func axesWords(axes []geom.Vec3) string {
	var words []string
	for _, axis := range axes {
		if along := slices.IndexFunc(axis[:], func(share float64) bool { return math.Abs(share) > 0.998 }); along >= 0 {
			words = append(words, "xyz"[along:along+1])
		} else {
			words = append(words, fmt.Sprintf("(%.2f, %.2f, %.2f)", axis[0], axis[1], axis[2]))
		}
	}
	return english.WordSeries(words, "and")
}

func (r alignResult) words(unit crs.Unit) string {
	length := func(value float64) string {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64) // It parses what it printed.
		return unit.Amount(short)
	}
	var words strings.Builder
	for _, row := range r.Transformation {
		fmt.Fprintf(&words, "%15.12f %15.12f %15.12f %16.12g\n", row[0], row[1], row[2], row[3])
	}
	verdict := map[bool]string{true: "Aligned", false: "No good fit"}[r.Converged]
	fmt.Fprintf(&words, "%s: %.1f%% of the source lies within %s of the target", verdict, 100*r.Fitness, length(r.InlierDistance))
	if r.Fitness > 0 {
		fmt.Fprintf(&words, ", at %s RMS", length(r.InlierRMSE))
	}
	if r.Thinned {
		words.WriteString(", going by a sample")
	}
	return words.String()
}
