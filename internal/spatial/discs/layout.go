package discs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// layoutFor chooses or checks the size of a cloud's voxels from a sample, before any work.
func layoutFor(ctx context.Context, c *outofcore.Cloud, size float64) (tsdf.Layout, error) {
	sized := func(size float64) tsdf.Layout {
		return tsdf.Layout{Size: size, Truncation: leastRadius * size, Colored: c.Schema.Colors != nil}
	}
	if size != 0 {
		if err := cells.CheckSize(size); err != nil {
			return tsdf.Layout{}, err
		}
	}
	survey, err := outofcore.TakeSurvey(ctx, c)
	if err != nil {
		return tsdf.Layout{}, err
	}
	spacing, area, err := measure(ctx, c.Device.Host(), survey)
	if err != nil {
		return tsdf.Layout{}, err
	}
	if size != 0 && size < spacing/mostSpacing {
		return tsdf.Layout{}, fmt.Errorf("the points lie about %.2g apart, which voxels of %g cannot bridge; use a size of at least %g",
			spacing, size, cells.SizeAbove(spacing/mostSpacing))
	}
	layout := sized(cmp.Or(size, cells.SizeAbove(spacing)))
	// A surface takes a block and a half or more for each that would cover it.
	blocks := 1.5 * area / (layout.Edge() * layout.Edge())
	empty, err := tsdf.New(c.Device, layout)
	if err != nil {
		return tsdf.Layout{}, err
	}
	defer empty.Close()
	most, err := empty.MostBlocks(ctx, int(min(blocks, tsdf.MaxBlocks)))
	if err != nil {
		return tsdf.Layout{}, err
	}
	// Thinned points and rough surfaces take about as much again, so advice leaves room for those.
	refusal := &tsdf.TooLarge{Blocks: 2 * blocks, Most: most, Layout: layout}
	switch {
	case size == 0 && 4*blocks > float64(most):
		return sized(refusal.SizeThatFits()), nil
	case blocks > float64(most):
		return tsdf.Layout{}, refusal
	}
	return layout, nil
}

// measure returns the usual distance between a cloud's points, and the area of their surface. Copies of a point count once.
func measure(ctx context.Context, host *device.Device, survey *outofcore.Survey) (spacing, area float64, err error) {
	const mostQueries = 4096
	seen := make(map[geom.Vec3]bool, survey.Sample.Len())
	var xyz, asking []float64
	for row := range survey.Sample.Len() {
		if p := survey.Sample.Point(row); p.IsFinite() && !seen[p] {
			seen[p], xyz = true, append(xyz, p[:]...)
		}
	}
	if len(seen) < cloudK {
		return 0, 0, fmt.Errorf("a surface takes at least %d different points, and the cloud has %d", cloudK, len(seen))
	}
	for row := 0; row < len(seen); row += 1 + len(seen)/mostQueries {
		asking = append(asking, xyz[3*row:][:3]...)
	}
	sample, queries := device.OnHost(host, geom.NewCloud(xyz)), device.OnHost(host, geom.NewCloud(asking))
	defer sample.Close()
	defer queries.Close()
	ix, err := neighbors.Build(ctx, sample)
	if err != nil {
		return 0, 0, err
	}
	defer ix.Close()
	var areas []float64 // for each point of the sample
	if err := ix.EachTable(ctx, queries, neighbors.Search{K: cloudK}, func(t *neighbors.Table) error {
		for i := range t.Asked.Len {
			areas = append(areas, math.Pi*t.Squares.Host[(i+1)*t.K-1]/(cloudK-1))
		}
		return nil
	}); err != nil {
		return 0, 0, err
	}
	slices.Sort(areas)
	usual := areas[len(areas)/2]
	return math.Sqrt(usual * float64(survey.Sample.Len()) / float64(survey.Points)), usual * float64(len(seen)), nil
}
