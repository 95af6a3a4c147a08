// Package visibility counts the eyes that see each point of a cloud, whose own surfaces are the obstacles.
//
// Each voxel keeps one real point as a sample. Planes are fitted to the samples around each cell, and cut to their
// extent. A ray walks the cells' 64-tree, and is stopped only where it enters such a patch.
package visibility

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Attribute is the name of the count.
const Attribute = "visible"

// Options are cloud.VisibilityOptions.
type Options struct {
	Eyes []geom.Vec3
	Size float64
}

// Check reports options that mean nothing.
func (o Options) Check() error {
	if len(o.Eyes) == 0 || len(o.Eyes) > math.MaxUint16 {
		return fmt.Errorf("there are %d eyes; give from 1 to %d", len(o.Eyes), math.MaxUint16)
	}
	for _, eye := range o.Eyes {
		if !eye.IsFinite() {
			return fmt.Errorf("an eye is at %v; it must be finite", eye)
		}
	}
	if o.Size == 0 {
		return nil
	}
	return cells.CheckSize(o.Size)
}

// Schema returns that of the result, and the number of its array of counts, which replaces any of that name.
func Schema(in *geom.Cloud) (out *geom.Cloud, array int) {
	out = new(*in)
	counts := geom.NamedArray{Name: Attribute, Array: geom.NewArray([]uint16{}, 0)}
	at := attribute.Find(in.Attributes, Attribute)
	if out.Attributes = slices.Clone(in.Attributes); at < 0 {
		at, out.Attributes = len(in.Attributes), append(out.Attributes, counts)
	}
	out.Attributes[at] = counts
	return out, record.FirstAttribute + at
}

// View is a cloud as some eyes see it.
type View struct {
	// Points has the counts, which are found anew in each pass. The view is open for as long as it is.
	Points *outofcore.Cloud
	Size   float64
	Eyes   []Eye

	surface *surface
	places  []geom.Vec3
	tally   tally
}

// New reads c at once to find its surfaces, and keeps it open.
func New(ctx context.Context, c *outofcore.Cloud, options Options) (*View, error) {
	if err := cmp.Or(options.Check(), c.CheckLengths(ctx), ctx.Err()); err != nil {
		return nil, err
	}
	obstacles, err := obstaclesOf(ctx, c)
	if err != nil {
		return nil, err
	}
	defer obstacles.Close()
	v := &View{Size: options.Size, Eyes: make([]Eye, len(options.Eyes)), places: slices.Clone(options.Eyes)}
	if err := v.build(ctx, obstacles); err != nil {
		return nil, err
	}
	schema, array := Schema(c.Schema)
	v.Points = c.Map(schema, func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		look := v.surface.lookGPU
		if block.Device.GPU == nil {
			look = v.surface.lookCPU
		}
		counts, totals, err := look(ctx, block, v.places)
		if err != nil {
			return nil, err
		}
		v.tally.add(first, block.Len, totals)
		return block.With(schema, map[int]*device.Column{array: counts}), nil
	}).Counted(c.Len()).Owning(v.surface.close)
	return v, nil
}

// obstaclesOf returns the positions of the points that are neither withheld nor noise.
func obstaclesOf(ctx context.Context, c *outofcore.Cloud) (*outofcore.Cloud, error) {
	attributes := c.Schema.Attributes
	class := attribute.Find(attributes, "classification")
	if class < 0 || record.Width(attributes[class].Shape) != 1 {
		return filter.OnlyWithoutWithheld(ctx, c, record.Colors)
	}
	classified, err := filter.OnlyWithoutWithheld(ctx, c, record.FirstAttribute+class+1)
	if err != nil {
		return nil, err
	}
	defer classified.Close()
	solid, err := filter.Cloud(ctx, classified, filter.Options{Where: "!(classification == 7 || classification == 18)"})
	if err != nil {
		return nil, err
	}
	defer solid.Close()
	return solid.Only(record.Colors), nil
}

// stretchOf returns how many units of z are as long as one of x.
func stretchOf(schema *geom.Cloud) float64 {
	if units := crs.UnitsOf(schema.Georeference); units.AreMixed() && units.Horizontal.Metres > 0 && units.Vertical.Metres > 0 {
		return units.Horizontal.Metres / units.Vertical.Metres
	}
	return 1
}

func (v *View) build(ctx context.Context, obstacles *outofcore.Cloud) error {
	survey, err := outofcore.TakeSurvey(ctx, obstacles)
	if err != nil {
		return err
	}
	dev, stretch, bulk := obstacles.Device, stretchOf(obstacles.Schema), bulkOf(survey.Sample)
	if v.Size == 0 {
		if v.Size, err = defaultSize(ctx, survey, stretch); err != nil {
			return err
		}
	}
	if survey.Bounds == nil { // One block without samples stops no ray.
		v.surface, err = newSurface(ctx, dev, &blocks{newFrame(geom.Vec3{}, 1, 1), make([]int32, 3), make([]uint32, blockWords)})
		return err
	}
	if bulk.IsEmpty() {
		bulk = prim.BoxOf(survey.Bounds)
	}
	if survey.Bounds, err = withinReach(survey.Bounds, bulk, v.Size, stretch); err != nil {
		return err
	}
	most, err := mostBlocks(ctx, dev)
	if err != nil {
		return err
	}
	census := grid.Census{Points: survey.Points, Sample: survey.Sample}
	if survey.Points > most && census.AtLeast(2*v.Size) > float64(most) {
		return noRoom(census, v.Size, most)
	}
	sampled, err := sampleBlocks(ctx, obstacles, survey, v.Size, stretch, most)
	if errors.Is(err, errNoRoom) {
		return noRoom(census, v.Size, most)
	} else if err != nil {
		return err
	}
	if err := parallel.For(ctx, len(v.Eyes), 1, func(i, _, _ int) { v.Eyes[i] = sampled.describeEye(v.places[i], bulk) }); err != nil {
		return err
	}
	if v.surface, err = newSurface(ctx, dev, sampled); errors.Is(err, gpu.ErrTooLarge) {
		return noRoom(census, v.Size, sampled.len()/2) // Scattered blocks have more cells each than those of a surface.
	}
	return err
}

// Totals returns how many points any eye sees, and then how many each does. It takes a pass unless one has ended.
func (v *View) Totals(ctx context.Context) ([]int, error) {
	for {
		if totals, isWhole := v.tally.of(v.Points.Len(), 1+len(v.Eyes)); isWhole {
			return totals, nil
		}
		v.tally.restart()
		if err := v.Points.Each(ctx, 0, func(*device.Cloud) error { return nil }); err != nil {
			return nil, err
		}
	}
}

// tally adds up the blocks that follow on from one another, from whichever pass they come.
type tally struct {
	mutex  sync.Mutex
	rows   int
	totals []int
}

func (t *tally) add(first, rows int, totals []uint32) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if first != t.rows {
		return
	}
	if t.rows += rows; first == 0 {
		t.totals = make([]int, len(totals))
	}
	for i, total := range totals {
		t.totals[i] += int(total)
	}
}

func (t *tally) restart() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.rows = 0
}

func (t *tally) of(points, length int) (totals []int, isWhole bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	totals = make([]int, length)
	copy(totals, t.totals)
	return totals, t.rows == points
}
