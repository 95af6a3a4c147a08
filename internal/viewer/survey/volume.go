package survey

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
	"github.com/voxcast/voxcast/internal/spatial/volume"
	"github.com/voxcast/voxcast/raster"
)

// An outline is at most mostCells wide, and under a size that is chosen for it, between fewCells and manyCells.
const fewCells, manyCells, mostCells = 16, 1024, 4096

// margins are how many cells around the outline are read, one after the other until the volume stays the same.
// Gaps are filled from their rims, which may lie far outside it.
var margins = []float64{16, 64, 256, 1024}

// Site says where a volume is measured, and against what.
type Site struct {
	Outline []geom.Vec3
	Up      geom.Vec3
	// Base is a height. If it is nil, it is the median of the surface along the outline.
	Base *float64
	// Size is a cell's edge. If it is 0, it follows from Spacing, the distance between neighbouring points.
	Size, Spacing float64
	// Bounds holds the whole cloud, and HasGround says that this is known to have points of class 2.
	Bounds    geom.Box
	HasGround bool
}

// Volume is a measurement, and what it was taken with.
type Volume struct {
	raster.Measurement
	Base, Size float64
}

// MeasureVolume gives what raster.Volume does for the whole cloud, unless a gap in it reaches past the last of the margins.
func MeasureVolume(ctx context.Context, dev *engine.Device, points Points, site Site) (Volume, error) {
	m := &measuring{Site: site, device: dev, points: points, plan: planOf(site.Up)}
	if err := m.prepare(ctx); err != nil {
		return Volume{}, err
	}
	var last Volume
	for i, margin := range margins {
		around := rectangleOf(m.ring).grown(margin * m.Size)
		isLast := i == len(margins)-1 || around.holds(m.plan.shadow(m.Bounds))
		v, err := m.within(ctx, around)
		switch {
		case err != nil && (isLast || !errors.Is(err, raster.ErrNoPoints) && !errors.Is(err, volume.ErrNoArea)):
			return Volume{}, plainly(err)
		case err != nil:
			continue
		}
		if isLast || v.agreesWith(last) && (v.UsedGround || !m.HasGround) {
			if m.settleBase(v) {
				return m.within(ctx, around)
			}
			return v, nil
		}
		last = v
		m.settleBase(v)
	}
	return last, nil
}

// plainly rewords the errors whose remedies are for someone who has the outline in a file.
func plainly(err error) error {
	if errors.Is(err, raster.ErrNoPoints) || errors.Is(err, volume.ErrNoArea) {
		return errors.New("the points that are shown cover none of the outline; draw it on the layer, or widen the clip box and the filter")
	}
	return err
}

type measuring struct {
	Site
	device *engine.Device
	points Points
	plan   plan
	ring   [][2]float64
	level  float64
}

func (m *measuring) prepare(ctx context.Context) (err error) {
	if m.ring, err = m.plan.trace(m.Outline); err != nil {
		return err
	}
	if len(polygons.Hull(slices.Clone(m.ring))) < 3 {
		return errors.New("the outline has no area when seen from above; draw three points that do not lie on one line")
	}
	if err := polygons.CheckSimple(ctx, []geom.Polygon{{m.ring}}); err != nil {
		return errors.Join(ctx.Err(), errors.New("the outline crosses itself; draw its points in order around the area"))
	}
	box := rectangleOf(m.ring)
	width := max(box.high[0]-box.low[0], box.high[1]-box.low[1])
	if m.Size == 0 {
		m.Size = roundSize(max(min(2*m.Spacing, width/fewCells), width/manyCells))
	}
	if m.Size > 0 && width/m.Size > mostCells {
		return fmt.Errorf("the outline is over %d cells wide; give cells of %g or more", mostCells, roundSize(width/mostCells))
	}
	if m.level = m.plan.Mat3[2].Dot(m.Outline[0]); m.Base != nil {
		m.level = *m.Base
	}
	return rasterize.CheckSize(m.Size)
}

// roundSize returns the next that is 1, 2 or 5 times a power of ten.
func roundSize(size float64) float64 {
	decimals := decimalsOf(size)
	for _, factor := range []float64{1, 2, 5} {
		if round := rounded(factor*math.Pow10(-decimals), decimals); round >= size {
			return round
		}
	}
	return math.Pow10(1 - decimals)
}

func (m *measuring) within(ctx context.Context, around rectangle) (Volume, error) {
	src := m.points(func(box geom.Box) bool { return around.meets(m.plan.shadow(box)) })
	if m.plan.Mat3 != geom.Identity() {
		lying, err := cloud.Stream(ctx, m.device, src)
		if err != nil {
			return Volume{}, err
		}
		defer func() { _ = lying.Close() }() // It never fails.
		upright, err := cloud.Transform(ctx, lying, geom.Affine{Linear: m.plan.Mat3})
		if err != nil {
			return Volume{}, err
		}
		defer func() { _ = upright.Close() }() // It never fails.
		src = upright
	}
	measured, err := raster.Volume(ctx, m.device, src, raster.VolumeOptions{Size: m.Size, Level: m.level, Polygons: []geom.Polygon{{m.ring}}})
	return Volume{measured, m.level, m.Size}, err
}

// agreesWith compares the surfaces of two volumes, whatever their bases.
func (v Volume) agreesWith(other Volume) bool {
	const tolerance = 1e-6
	if other.Area == 0 || v.UsedGround != other.UsedGround || math.Abs(v.Area-other.Area) > tolerance*v.Area {
		return false
	}
	lifted := (v.Base - other.Base) * v.Area * crs.UnitsOf(v.Difference.Georeference).HeightScale()
	return math.Abs(v.Above-v.Below+lifted-(other.Above-other.Below)) <= tolerance*(v.Above+v.Below+other.Above+other.Below)
}

// settleBase moves a base that was not given to the median height along the outline, and reports whether that changed it.
func (m *measuring) settleBase(v Volume) bool {
	if m.Base != nil {
		return false
	}
	r, differences := v.Difference, v.Difference.Values.Data.([]float32)
	var heights []float32
	for i, a := range m.ring {
		b := m.ring[(i+1)%len(m.ring)]
		steps := math.Ceil(math.Hypot(b[0]-a[0], b[1]-a[1]) / m.Size)
		for step := range int(steps) {
			share := (float64(step) + 0.5) / steps
			column, row := math.Floor((a[0]+share*(b[0]-a[0])-r.Origin[0])/m.Size), math.Floor((r.Origin[1]-a[1]-share*(b[1]-a[1]))/m.Size)
			if column >= 0 && row >= 0 && column < float64(r.Columns()) && row < float64(r.Rows()) {
				heights = append(heights, differences[int(row)*r.Columns()+int(column)])
			}
		}
	}
	isEmpty := func(height float32) bool { return math.IsNaN(float64(height)) }
	if heights = slices.DeleteFunc(heights, isEmpty); len(heights) == 0 { // The outline runs around all of the data.
		heights = slices.DeleteFunc(slices.Clone(differences), isEmpty)
	}
	slices.Sort(heights)
	m.level = rounded(v.Base+float64(heights[len(heights)/2]), max(2, decimalsOf(m.Size)+2)) + 0
	return m.level != v.Base
}
