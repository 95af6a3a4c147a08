package ground

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// removeClumps tells wide clumps of low noise from real pits, which their lowest points alone cannot. It looks for
// points at the level of each pit's rim, in a pass that only a cloud with pits needs. Where those form a layer, they
// replace what lies under them in lowest.
func removeClumps(ctx context.Context, c *outofcore.Cloud, schema *geom.Cloud, lowest *rasterize.Raster[float32], planes *rasterize.Raster[plane], r *rules) (isChanged bool, err error) {
	levels, err := rimLevels(ctx, c.Device, lowest, planes, r)
	if err != nil || levels.Pages() == 0 {
		return false, err
	}
	nearRim := *r
	nearRim.Above, nearRim.Below = r.WallHeight, r.WallHeight
	judge, err := newClassifier(ctx, c, schema, levels, &nearRim)
	if err != nil {
		return false, err
	}
	marked := c.Map(schema, judge.classify).InBlocksOfAnySize(c).Owning(judge.onGPU.Close)
	defer marked.Close()
	layer, _, err := rasterize.Cloud[float32](ctx, marked, rasterize.Options{Size: lowest.Size, Statistic: rasterize.Min, Offsets: true, Classes: []uint8{2}})
	if err != nil {
		return false, err
	}
	votes, err := pits{r, levels, layer}.vote(ctx, c.Device, lowest)
	if err != nil {
		return false, err
	}
	changed := make([]bool, votes.Pages())
	err = parallel.For(ctx, len(changed), 1, func(_, page, _ int) {
		box, own := votes.Page(page, 0)
		for i, vote := range own {
			if cell := cellOf(box, i); vote != 0 && sumNearby(votes, cell) > 0 {
				for band := range lowest.Bands {
					*lowest.Address(cell, band) = layer.At(cell, band)
				}
				changed[page] = true
			}
		}
	})
	return slices.Contains(changed, true), err
}

func cellOf(page image.Rectangle, index int) image.Point {
	return page.Min.Add(image.Pt(index%rasterize.PageSide, index/rasterize.PageSide))
}

func sumNearby(votes *rasterize.Raster[int32], cell image.Point) (sum int32) {
	for y := -nearby; y <= nearby; y++ {
		for x := -nearby; x <= nearby; x++ {
			sum += votes.At(cell.Add(image.Pt(x, y)), 0)
		}
	}
	return sum
}

// pits have the level of their rims, and each cell's lowest point near that level.
type pits struct {
	*rules
	levels *rasterize.Raster[plane]
	layer  *rasterize.Raster[float32]
}

// vote gives each cell that lies deep in a pit 1 if it is covered, and else -1. The majority nearby then decides, since
// chance misleads single cells in a sparse scan and under trees.
func (p pits) vote(ctx context.Context, dev *device.Device, lowest *rasterize.Raster[float32]) (*rasterize.Raster[int32], error) {
	votes, none := rasterize.New(lowest.Size, 1, int32(0)), make([]int32, rasterize.PageCells)
	for page := range p.layer.Pages() {
		box, _ := p.layer.Page(page, rasterize.ValueBand)
		if err := votes.Put(ctx, dev, rasterize.Window{Box: box, Core: box}, 0, none); err != nil {
			return nil, err
		}
	}
	return votes, parallel.For(ctx, votes.Pages(), 1, func(_, page, _ int) {
		box, own := votes.Page(page, 0)
		for i := range own {
			cell := cellOf(box, i)
			level, _ := splitPlane(p.levels.At(cell, 0))
			if height, ok := p.steps(lowest.At(cell, rasterize.ValueBand)); ok && height < level-int(p.WallHeight) {
				if own[i] = -1; p.isCovered(cell) {
					own[i] = 1
				}
			}
		}
	})
}

// isCovered holds if most of the layer near a cell is at one height, on all sides of it. Crowns that fill a real pit
// are rough, or reach down to the least height that was looked at.
func (p pits) isCovered(cell image.Point) bool {
	const fewest = 8
	type sample struct{ above, quadrant int }
	samples := make([]sample, 0, nearbyCells)
	for y := -nearby; y <= nearby; y++ {
		for x := -nearby; x <= nearby; x++ {
			other := cell.Add(image.Pt(x, y))
			if height, ok := p.steps(p.layer.At(other, rasterize.ValueBand)); ok && x != 0 && y != 0 {
				level, _ := splitPlane(p.levels.At(other, 0))
				samples = append(samples, sample{height - level, min(max(x, 0), 1) + 2*min(max(y, 0), 1)})
			}
		}
	}
	if len(samples) < fewest {
		return false
	}
	slices.SortFunc(samples, func(a, b sample) int { return a.above - b.above })
	median, even, quadrants := samples[len(samples)/2].above, 0, [4]int{}
	for _, s := range samples {
		if abs(s.above-median) <= int(p.LevelHeight)/2 {
			even++
			quadrants[s.quadrant]++
		}
	}
	return abs(median) <= int(p.LevelHeight)*3/2 && 3*even >= 2*len(samples) && slices.Min(quadrants[:]) > 0
}

// steps returns the height of a spot at z, which is NaN for an empty cell.
func (r *rules) steps(z float32) (height int, ok bool) {
	if z != z {
		return 0, false
	}
	return int(min(max(math.Floor(float64(z)*r.stepsPerUnit), -heightLimit), heightLimit)) + zeroHeight, true
}
