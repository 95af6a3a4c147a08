package icp

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/normals"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// So many points are drawn from each cloud, and the samples are spread from those.
	sourceDraws, targetDraws     = 1 << 14, 1 << 13
	sourceSamples, targetSamples = 1 << 13, 1 << 12
	// margin is how far from one cloud the other is looked at, as a share of the first one's diagonal.
	margin          = 0.7
	normalNeighbors = 16
)

// The items of a problem's points.
const (
	wholeTarget = iota // empty for a mesh
	targetSample
	sourceSample
)

// A problem is both clouds on the device, in float32 around the middle of what they share and in units of its size.
type problem struct {
	dev *device.Device
	*scratch
	centre geom.Vec3
	size   float64

	// points are the items above, with one index and their normals.
	points  *device.Cloud
	index   *neighbors.Index
	normals *device.Array[float32]
	mesh    *bvh.Tree

	// source is the coordinates of all that is kept of it, and sample those of its sample with their normals.
	source, sample []float32
	rarities       []float64

	// coarseSpacing is that of the target's sample, and fineSpacing that of the whole.
	coarseSpacing, fineSpacing float64
	// mostShare is the share of the source's sample that the target has the area to cover.
	mostShare float64
	// bulk is the box around the source's sample.
	bulk geom.Box
	// wander is how far from the given start others are tried.
	wander    float64
	isThinned bool
}

var unmoved = geom.Affine{Linear: geom.Identity()}

var errApart = errors.New("the clouds are far apart")

func (p *problem) close() {
	if p.index != nil {
		p.index.Close()
	}
	if p.mesh != nil {
		p.mesh.Close()
	}
	p.normals.Close()
	p.points.Close()
	p.release()
}

// item returns the first row of one, and their number.
func (p *problem) item(item int) (first, rows int) {
	splits := p.points.Schema.RowSplits
	return int(splits[item]), int(splits[item+1] - splits[item])
}

// prepare returns errApart if the target is nowhere near the source.
func (p *problem) prepare(ctx context.Context, source *outofcore.Cloud, target Target, o Options) error {
	from := gathering{motion: o.Initial, box: everywhere, most: roomFor(p.dev), scratch: p.scratch}
	to := gathering{motion: unmoved, box: everywhere, most: from.most, scratch: p.scratch}
	// A target that may have to be thinned waits until it is known where the source is.
	isSmall := target.Mesh == nil && target.Points.Len() >= 0 && target.Points.Len() <= to.most
	var sourceBox geom.Box
	if err := parallel.Both(func() error {
		if err := from.read(ctx, source); err != nil || len(from.points) < leastPoints {
			return cmp.Or(err, tooFew("source", len(from.points)))
		}
		sourceBox = p.bulkOf(from.points)
		return nil
	}, func() error {
		if isSmall {
			return to.read(ctx, target.Points)
		}
		return nil
	}); err != nil {
		return err
	}
	moving := from.points
	if p.size = diagonal(sourceBox); !(p.size > 1e-100 && p.size < 1e100) {
		return errors.New("the source has no shape to align by: its points are nearly all in one place, or too far apart to measure")
	}
	var err error
	if to.box = grown(sourceBox, margin*p.size+o.MaxDistance); target.Mesh != nil {
		to.points, err = p.takeMesh(ctx, target.Mesh, to.box)
	} else if !isSmall {
		err = to.read(ctx, target.Points)
	}
	p.isThinned = from.isThinned() || to.isThinned()
	switch fixed := p.mostlyWithin(to.points, to.box); {
	case err != nil:
		return err
	case target.Mesh == nil && to.measured < leastPoints:
		return tooFew("target", int(to.measured))
	case len(fixed) < leastPoints:
		return errApart
	default:
		return p.spread(ctx, moving, fixed, sourceBox, o.MaxDistance)
	}
}

// spread picks the samples and the coordinates, and puts the points on the device.
func (p *problem) spread(ctx context.Context, moving, fixed []geom.Vec3, sourceBox geom.Box, maxDistance float64) error {
	targetBox := p.bulkOf(fixed)
	var from, to *patchwork
	var box geom.Box
	items := [][]geom.Vec3{wholeTarget: fixed, targetSample: nil, sourceSample: nil}
	if err := parallel.Both(func() (err error) {
		shared := intersection(grown(targetBox, margin*diagonal(targetBox)+maxDistance), grown(sourceBox, 0.1*p.size))
		if from, err = p.newPatchwork(ctx, p.within(p.draw(p.mostlyWithin(moving, shared), sourceDraws, 3), shared)); err == nil {
			items[sourceSample] = from.spread(p.scratch, sourceSamples)
			box = p.bulkOf(items[sourceSample])
		}
		return err
	}, func() (err error) {
		if to, err = p.newPatchwork(ctx, p.within(p.draw(fixed, targetDraws, 4), grown(targetBox, diagonal(targetBox)))); err == nil {
			items[targetSample] = to.spread(p.scratch, targetSamples)
		}
		return err
	}); err != nil {
		return err
	}
	if p.mesh != nil {
		items[wholeTarget] = nil
	} else {
		p.fineSpacing = to.spacing(len(fixed))
	}
	p.centre, p.size = box.Min.Add(box.Max).Scale(0.5), cmp.Or(diagonal(box), p.size)
	p.bulk = geom.Box{Min: p.local(box.Min), Max: p.local(box.Max)}
	p.coarseSpacing, p.fineSpacing = to.spacing(len(items[targetSample]))/p.size, p.fineSpacing/p.size
	p.wander = min(margin, max(0.25, 0.21*diagonal(sourceBox.Union(targetBox))/p.size))
	p.mostShare = min(1, to.area/from.area)
	p.source = p.localCloud(moving).Points.Data.([]float32)
	return p.upload(ctx, items)
}

// takeMesh builds its tree, and returns points that stand for it in a box.
func (p *problem) takeMesh(ctx context.Context, mesh *geom.Mesh, box geom.Box) ([]geom.Vec3, error) {
	sound, bounds, err := bvh.Check(ctx, mesh)
	if err != nil {
		return nil, err
	}
	if sound.Len() == 0 {
		return nil, errors.New("the target has no triangle with finite corners")
	}
	p.mesh, err = buildTree(ctx, p.dev, sound, bounds)
	return scatter(sound, box, 4*targetDraws), err
}

func (p *problem) local(v geom.Vec3) geom.Vec3 { return v.Sub(p.centre).Scale(1 / p.size) }

func (p *problem) upload(ctx context.Context, items [][]geom.Vec3) (err error) {
	host := p.localCloud(items...)
	if p.points, err = device.LendCloud(ctx, p.dev, host); err != nil {
		return err
	}
	if p.index, err = neighbors.Build(ctx, p.points); err != nil {
		return err
	}
	planes, err := normals.Estimate(ctx, p.points, p.index, neighbors.Search{K: normalNeighbors})
	if err != nil {
		return err
	}
	planes.Curvatures.Close()
	p.normals = planes.Normals
	return p.readSample(ctx, host.Points.Data.([]float32))
}

func (p *problem) localCloud(items ...[]geom.Vec3) *geom.Cloud {
	const farthest = 1e9 // for strays, whose squares must stay finite
	splits := []int64{0}
	for i, item := range items {
		splits = append(splits, splits[i]+int64(len(item)))
	}
	xyz, perUnit := take[float32](p.scratch, 3*int(splits[len(items)])), 1/p.size
	for number, item := range items {
		inStretches(len(item), func(start, end int) {
			own := xyz[3*splits[number]:]
			for i := start; i < end; i++ {
				for axis, centre := range &p.centre {
					x := (item[i][axis] - centre) * perUnit
					if !(x*x < farthest*farthest) {
						x = farthest
					}
					own[3*i+axis] = float32(x)
				}
			}
		})
	}
	c := geom.NewCloud(xyz)
	c.RowSplits = splits
	return c
}

// world returns a motion of the problem's coordinates as one of the clouds' own.
func (p *problem) world(local geom.Affine) geom.Affine {
	return geom.Affine{Linear: local.Linear, Translation: p.centre.Sub(local.Linear.Apply(p.centre)).Add(local.Translation.Scale(p.size))}
}
