package op

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/cluster"
)

type clusterResult struct {
	Computed
	Points    int      `json:"points"`
	Clusters  int      `json:"clusters"`
	Noise     int      `json:"noise_points"`
	Withheld  int      `json:"withheld_points"`
	NotFinite int      `json:"not_finite_points"`
	Lost      []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "cluster", Usage: "IN... --radius R [--min-points 1] [-o OUT]",
		Summary: "Group the points that lie close together (DBSCAN), and number the groups",
		Example: "  voxcast cluster scan.ply --radius 0.05 --min-points 10 -o objects.ply\n" +
			"  voxcast filter survey.laz --where 'classification != 2' then cluster --radius 1 then render --color cluster_id -o objects.png",
		Takes:    Cloud,
		Output:   "write the cloud, with the attribute cluster_id, to {FILE}",
		Defaults: &clusterOptions{MinPoints: 1},
	})
}

type clusterOptions struct {
	Radius    float64 `flag:"radius" number:"positive" required:"true" help:"points that are less than {R} apart are neighbours"`
	MinPoints int     `flag:"min-points" min:"1" help:"a cluster grows only from points that have at least {N} neighbours, counting themselves (default 1)"`
}

func (*clusterOptions) Gives(Kind) Kind             { return Cloud }
func (*clusterOptions) Effort(bytes float64) Effort { return Effort{Grouped: 4 * bytes} }

func (*clusterOptions) Margin() Margin {
	return Margin{Whole: "follows clusters across the whole survey; run it on all tiles at once, without batch"}
}

func (*clusterOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	out, _ := cluster.Schema(in)
	return out, nil
}

func (*clusterOptions) Read(ctx context.Context, job *Job) error { return job.Input.CheckLengths(ctx) }

func (o *clusterOptions) Run(ctx context.Context, job *Job) (Result, error) {
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	labeled, counts, err := cloud.Cluster(ctx, points, cloud.ClusterOptions(*o))
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(labeled)
	all, radius := labeled.Len(), job.Unit.Amount(o.Radius)
	used := all - counts.Withheld - counts.NotFinite
	if used > 1 && (counts.Clusters == 0 || counts.Clusters == used) {
		job.Warnf("no points of %s form a group at the radius %s; give a larger --radius, of a few times their spacing", job.Input.Name(), radius)
	}
	return Result{labeled, func(context.Context) (Report, error) {
		words := fmt.Sprintf("Found %s in %s, with radius %s", Counted(counts.Clusters, "cluster"), Counted(all, "point"), radius)
		for _, left := range []struct {
			count int
			why   string
		}{{counts.Noise, "noise"}, {counts.Withheld, "withheld"}, {counts.NotFinite, "not finite"}} {
			if left.count > 0 {
				words += fmt.Sprintf("; %s %s", humanize.Comma(int64(left.count)), left.why)
			}
		}
		return report(clusterResult{job.Computed(), all, counts.Clusters, counts.Noise, counts.Withheld, counts.NotFinite, job.Lost}, words), nil
	}}, nil
}
