package op

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/trace/visibility"
)

type visibilityResult struct {
	Computed
	Points  int         `json:"points"`
	Visible int         `json:"visible_points"`
	Eyes    []eyeResult `json:"eyes"`
	Size    float64     `json:"voxel_size"`
	Lost    []string    `json:"lost"`
}

type eyeResult struct {
	Eye     geom.Vec3 `json:"eye"`
	Visible int       `json:"visible_points"`
}

func init() {
	register(Operation{
		Name: "visibility", Usage: "IN... --eye X,Y,Z [--size S] [-o OUT]",
		Summary: "Count how many viewpoints can see each point",
		Example: "  voxcast visibility site.laz --eye 636500,849200,450 -o seen.laz\n" +
			"  voxcast visibility :demo --eye 0,0,1.7 --eye 30,0,1.7 then render --color visible -o seen.png\n" +
			"  voxcast visibility tiles/ --eye 500100,4000200,35 then filter --where 'visible == 0' -o hidden.laz",
		Takes:    Cloud,
		Output:   "write the cloud, with the attribute visible, to {FILE}",
		Defaults: &visibilityOptions{},
	})
}

type visibilityOptions struct {
	Eyes []geom.Vec3 `flag:"eye" required:"true" help:"look from {X,Y,Z}, in the cloud's coordinates (Z is not the height above the ground); repeat it for more viewpoints"`
	Size float64     `flag:"size" number:"positive" help:"treat points that are up to {S} apart as a surface that blocks the view (default: chosen from their spacing)"`
}

func (*visibilityOptions) Gives(Kind) Kind { return Cloud }

func (o *visibilityOptions) Effort(bytes float64) Effort {
	const pointBytes = 30
	return Effort{Grouped: 2 * bytes, Rays: bytes / pointBytes * float64(len(o.Eyes))}
}

func (*visibilityOptions) Margin() Margin {
	return Margin{Whole: "looks across the whole survey; run it on all tiles at once, without batch"}
}

func (*visibilityOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	out, _ := visibility.Schema(in)
	return out, nil
}

func (*visibilityOptions) Read(ctx context.Context, job *Job) error {
	return job.Input.CheckLengths(ctx)
}

func (o *visibilityOptions) Run(ctx context.Context, job *Job) (Result, error) {
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	viewshed, summary, err := cloud.Visibility(ctx, points, cloud.VisibilityOptions{Eyes: o.Eyes, Size: o.Size})
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(viewshed)
	for i, eye := range summary.Eyes {
		if eye.IsAway {
			job.Warnf("the eye at %s is far outside %s; give it in the cloud's own coordinates, which info shows", vecWords(o.Eyes[i]), job.Input.Name())
		} else if eye.Depth > 0 {
			job.Warnf("the eye at %s may be under the ground, since it is %.2f below the lowest point around it; add the ground's z to the eye's height", vecWords(o.Eyes[i]), eye.Depth)
		}
	}
	return Result{viewshed, func(ctx context.Context) (Report, error) {
		byAny, byEach, err := summary.Count(ctx)
		result := visibilityResult{Computed: job.Computed(), Points: viewshed.Len(), Visible: byAny, Size: summary.Size, Lost: job.Lost}
		for i, seen := range byEach {
			result.Eyes = append(result.Eyes, eyeResult{o.Eyes[i], seen})
		}
		eyes := "the eye"
		if len(o.Eyes) > 1 {
			eyes = "at least one of " + Counted(len(o.Eyes), "eye")
		}
		words := fmt.Sprintf("%s of %s seen from %s, with voxels of size %s", Counted(byAny, "point"), humanize.Comma(int64(result.Points)), eyes, job.Unit.Amount(summary.Size))
		return report(result, words), err
	}}, nil
}
