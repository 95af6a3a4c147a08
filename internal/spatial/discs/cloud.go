package discs

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/downsample"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/normals"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

const (
	// cloudK neighbours lie about 2.3 spacings around a point. A random cloud has a gap that wide once in millions of points.
	cloudK = 16
	// cloudReach is how far a point looks for them, in voxels, and so mostSpacing is the widest that a size can bridge.
	cloudReach  = 16
	mostSpacing = 4
	// pointBytes is what a thinned point takes on the host, with its index, its disc and its places in lists.
	pointBytes = 160
)

// cloudOverhang is lenient, since a random cloud's gaps look like edges.
var cloudOverhang = overhang{Share: 0.45}

// FromCloud returns a new volume of a cloud's signed distance. A size of 0 follows the points' spacing and the memory.
func FromCloud(ctx context.Context, c *outofcore.Cloud, size float64) (*tsdf.Volume, error) {
	if err := c.CheckLengths(ctx); err != nil {
		return nil, err
	}
	points, err := withNeededColumns(ctx, c)
	if err != nil {
		return nil, err
	}
	defer points.Close()
	layout, err := layoutFor(ctx, points, size)
	if err != nil {
		return nil, err
	}
	found, err := coverOf(ctx, points, layout)
	if err != nil {
		return nil, err
	}
	v, err := tsdf.New(c.Device, layout)
	if err != nil {
		return nil, err
	}
	if err = found.anchor(v); err == nil {
		err = found.fuse(ctx, v)
	}
	if err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// normalsAt returns the place of the normals among some attributes, or -1.
func normalsAt(attributes []geom.NamedArray) int {
	return slices.IndexFunc(attributes, func(a geom.NamedArray) bool {
		return attribute.RoleOf(a) == geom.NormalRole && slices.Equal(a.Shape[1:], []int{3})
	})
}

// withNeededColumns returns the points that are not withheld, as one item, with their colours and normals.
func withNeededColumns(ctx context.Context, c *outofcore.Cloud) (*outofcore.Cloud, error) {
	kept, err := filter.WithoutWithheld(ctx, c)
	if err != nil {
		return nil, err
	}
	defer kept.Close()
	at := normalsAt(kept.Schema.Attributes)
	single := kept.Only(record.FirstAttribute + at + 1)
	if at <= 0 {
		return single, nil
	}
	defer single.Close()
	schema := *single.Schema
	schema.Attributes = schema.Attributes[at:]
	return single.Map(&schema, func(_ context.Context, block *device.Cloud, _ int) (*device.Cloud, error) {
		columns := []*device.Column{block.Columns[0].Share(), block.Columns[1].Share(), block.Columns[record.FirstAttribute+at].Share()}
		return device.NewCloud(&schema, block.Len, columns), nil
	}), nil
}

// coverOf thins a cloud to one point in a voxel, and gives each its disc.
func coverOf(ctx context.Context, c *outofcore.Cloud, layout tsdf.Layout) (*cover, error) {
	thinned, _, err := downsample.Cloud(ctx, c, downsample.Options{Size: layout.Size, Cells: downsample.WorldCells})
	if err != nil {
		return nil, err
	}
	defer thinned.Close()
	count, err := thinned.Count(ctx)
	if err != nil {
		return nil, err
	}
	if err := (memory.Need{Count: count, Each: pointBytes, What: "voxels of the cloud", Remedy: func(most int) string {
		return fmt.Sprintf("use a size of at least %g", cells.SizeAbove(layout.Size*math.Sqrt(2*float64(count)/float64(max(most, 1)))))
	}}).Check(c.Device.HostMemory); err != nil {
		return nil, err
	}
	host, err := thinned.Read(ctx)
	if err != nil {
		return nil, err
	}
	directions := normalsOf(host)
	if directions == nil {
		if directions, err = estimateNormals(ctx, thinned); err != nil {
			return nil, err
		}
	}
	found := &cover{points: host, scale: 1 / layout.Size, overhang: cloudOverhang}
	found.discs, err = discsOfCloud(ctx, c.Device, host, directions, layout.Size)
	return found, err
}

// normalsOf returns nil if a cloud has none. Some programs write zeros for that.
func normalsOf(c *geom.Cloud) []float32 {
	at := normalsAt(c.Attributes)
	if at < 0 {
		return nil
	}
	singles, ok := c.Attributes[at].Data.([]float32)
	if !ok {
		for _, value := range attribute.Values(c.Attributes[at]) {
			singles = append(singles, float32(value))
		}
	}
	if !slices.ContainsFunc(singles, func(value float32) bool { return value > 0 || value < 0 }) {
		return nil
	}
	return singles
}

func estimateNormals(ctx context.Context, c *outofcore.Cloud) ([]float32, error) {
	oriented, _, err := normals.Cloud(ctx, c, normals.Options{K: cloudK})
	if err != nil {
		return nil, err
	}
	defer oriented.Close()
	host, err := oriented.Read(ctx)
	if err != nil {
		return nil, err
	}
	return host.Attributes[len(host.Attributes)-1].Data.([]float32), nil
}

func discsOfCloud(ctx context.Context, dev *device.Device, host *geom.Cloud, directions []float32, size float64) ([]disc, error) {
	points, err := device.LendCloud(ctx, dev, &geom.Cloud{Points: host.Points})
	if err != nil {
		return nil, err
	}
	defer points.Close()
	given, err := device.Lend(ctx, dev, directions)
	if err != nil {
		return nil, err
	}
	defer given.Close()
	s := sizing{K: cloudK, Scale: float32(1 / size), LeastRadius: leastRadius, MostRadius: cloudReach, Spread: 1.25}
	return s.discsOf(ctx, points, given, cloudReach)
}

// anchor puts an empty volume's origin amid the discs. Strays have none, so they may lie anywhere.
func (c *cover) anchor(v *tsdf.Volume) error {
	box := geom.EmptyBox()
	for row, d := range c.discs {
		if d.radius > 0 {
			box = box.Extend(c.points.Point(row))
		}
	}
	if !box.Min.IsFinite() {
		return fmt.Errorf("the points have no surface at a size of %g: fewer than %d voxels hold any, or they lie far apart or on one line", v.Size, cloudK)
	}
	if wide := box.Max.Sub(box.Min).Length(); wide > tsdf.MaxBlock*v.Edge() {
		return fmt.Errorf("%w: the points lie up to %.3g apart; use a size of at least %g", memory.ErrTooLarge, wide, cells.SizeAbove(wide/tsdf.MaxBlock/tsdf.Side))
	}
	v.Anchor(box.Min.Add(box.Max).Scale(0.5))
	c.origin = v.Origin.Scale(-c.scale)
	return nil
}
