package web

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
)

// pointLimits bound the points of one cloud that the server holds, so that its memory does not grow with a survey.
type pointLimits struct {
	// A cloud of up to atOnce is read whole for its first picture. A larger one starts with a sample of up to first.
	atOnce, first int
	// held is the most that voxels are made of in the host's memory, and heldBytes the most that their values take.
	held, heldBytes int
}

var defaultPointLimits = pointLimits{atOnce: 1 << 20, first: 150_000, held: 1 << 22, heldBytes: 256 << 20}

// A stage says what an index had to offer when a layer's voxels were made.
type stage int

const (
	firstSample stage = iota
	// allLevels is a COPC file's from the start.
	allLevels
	finished
)

func stageOf(state pointindex.State) stage {
	switch {
	case state.IsFinished:
		return finished
	case state.Tree.IsComplete:
		return allLevels
	}
	return firstSample
}

// detail says which of a cloud's points its voxels are made of.
type detail struct {
	// sampled holds if those are only the coarse levels of its index.
	sampled bool
	stage   stage
	// patchy holds for the first sample of files that have not been indexed, which is some thousands of short runs.
	patchy bool
}

// holdsWhole reports whether a cloud's voxels are to be made of all its points.
func (l pointLimits) holdsWhole(dev *engine.Device, index *pointindex.Index) bool {
	state := index.State()
	_, isInMemory := index.Source().(*geom.Cloud)
	on := opaque.Unwrap(dev)
	sparesHost := isInMemory || on.GPU != nil && !on.Software
	return (sparesHost || state.Total <= l.mostHeld(state.Tree.Schema)) && layer.HasRoom(dev, state.Tree.Schema, state.Total)
}

func (l pointLimits) mostHeld(schema *geom.Cloud) int {
	return min(l.held, l.heldBytes/record.Plain(schema).Stride)
}

// voxelInput chooses the points that a cloud's voxels are made of. For its first picture, that is what is quick to get.
func (l pointLimits) voxelInput(ctx context.Context, dev *engine.Device, index *pointindex.Index, isFirst bool) (layer.Input, detail, error) {
	state := index.State()
	_, isInMemory := index.Source().(*geom.Cloud)
	// Until it has finished, an index may still find a tile that cannot be read.
	if (isInMemory || state.IsFinished && (!isFirst || state.Total <= l.atOnce)) && l.holdsWhole(dev, index) {
		return layer.Input{Cloud: index.Source()}, detail{stage: finished}, nil
	}
	tree, most, made := state.Tree, l.mostHeld(state.Tree.Schema), detail{sampled: true, stage: stageOf(state)}
	if isFirst {
		most, made.stage, made.patchy = min(most, l.first), firstSample, !tree.IsComplete
	} else if made.stage == firstSample {
		most /= 4 // The index has better use for the time.
	}
	for most > 0 && !layer.HasRoom(dev, tree.Schema, most) {
		most /= 2
	}
	coarse, _, err := tree.Coarse(ctx, most)
	return layer.Input{Cloud: coarse, Whole: wholeOf(tree)}, made, err
}

func wholeOf(tree *pointindex.Tree) *layer.Whole {
	whole := &layer.Whole{Bounds: tree.Extent}
	if tree.Summary != nil {
		for _, a := range tree.Summary.Attributes {
			whole.Attributes = append(whole.Attributes, layer.Values{Least: a.Least, Greatest: a.Greatest, Classes: slices.Sorted(maps.Keys(a.Counts))})
		}
	}
	return whole
}

// index is nil for a mesh or a grid.
func (d layerData) index() *pointindex.Index { return d.source.value.index }

// points returns every point of a cloud layer as its source has it, whatever is on screen: the withheld and the
// filtered ones too. With a region, it has the finite ones that lie there, in any order, and spares reading the others.
// It serves for as long as the layer's source is held.
func (d layerData) points(region pointindex.Region) geom.Source {
	if region == nil {
		return d.index().Source()
	}
	return d.index().Within(region)
}

// keptOf returns those of some points of a layer that it shows. Nodes, picks of real points and tools all pass through here.
func (p *part) keptOf(ctx context.Context, points *geom.Cloud) (*geom.Cloud, error) {
	points, err := p.passingOf(ctx, points)
	if err != nil {
		return nil, err
	}
	return p.narrowed(ctx, points, filter.WithoutWithheld)
}

// passingOf is keptOf with the withheld points, which a saved file has as `voxcast filter` keeps them.
func (p *part) passingOf(ctx context.Context, points *geom.Cloud) (*geom.Cloud, error) {
	where := p.where()
	if where == "" {
		return points, nil
	}
	return p.narrowed(ctx, points, func(ctx context.Context, all *outofcore.Cloud) (*outofcore.Cloud, error) {
		return filter.Cloud(ctx, all, filter.Options{Where: where})
	})
}

func (p *part) narrowed(ctx context.Context, points *geom.Cloud, narrow func(context.Context, *outofcore.Cloud) (*outofcore.Cloud, error)) (*geom.Cloud, error) {
	all := outofcore.Hold(device.OnHost(opaque.Unwrap(p.device.value).Host(), points))
	defer all.Close()
	kept, err := narrow(ctx, all)
	if err != nil {
		return nil, err
	}
	defer kept.Close()
	if kept.Len() == points.Len() {
		return points, nil
	}
	return kept.Read(ctx)
}

// readNodes returns the kept points of some nodes, to be drawn or picked.
func (p *part) readNodes(ctx context.Context, tree *pointindex.Tree, keys ...pointindex.Key) (*geom.Cloud, error) {
	const enough = 1 << 21
	points, err := tree.Some(ctx, enough, keys...)
	if err != nil {
		return nil, err
	}
	return p.keptOf(ctx, points)
}

// indexCloud opens the index of a source's cloud. A small one is read once, and kept in memory.
func (s *source) indexCloud(ctx context.Context, dev *engine.Device, data fetched, progress func(share float64)) (err error) {
	options := pointindex.Options{Device: opaque.Unwrap(dev), Cache: s.loading.cache, IsTransient: s.path == "" || s.remove != nil}
	start := make(chan struct{})
	options.Start, s.startIndex = start, sync.OnceFunc(func() { close(start) })
	if data.openIndex != nil {
		s.index, err = data.openIndex(ctx, options)
		return err
	}
	file, _ := data.Cloud.(*format.File)
	if file != nil && s.path != "" {
		s.closeFile() // that of a load which failed
		s.file = file
	}
	small, err := collectIfSmall(ctx, data.Cloud, s.loading.limits.atOnce, progress)
	if err != nil {
		return err
	}
	if small != nil {
		data.Cloud = small
	}
	s.index, err = pointindex.Open(ctx, data.Cloud, options)
	return err
}

// collectIfSmall returns nil for a cloud of more than so many points.
func collectIfSmall(ctx context.Context, src geom.Source, most int, progress func(share float64)) (*geom.Cloud, error) {
	limited := limitedSource{Source: src, most: most, progress: progress}
	if counted, ok := src.(interface{ Len() int }); ok {
		if limited.total = counted.Len(); limited.total > most {
			return nil, nil
		}
	}
	switch src := src.(type) {
	case *geom.Cloud:
		return src, nil
	case *format.File:
		return src.Cloud(ctx)
	}
	cloud, err := geom.Collect(ctx, limited)
	if errors.Is(err, errTooMany) {
		return nil, nil
	}
	return cloud, err
}

var errTooMany = errors.New("the cloud is not small")

// limitedSource fails with errTooMany past so many points.
type limitedSource struct {
	geom.Source
	most, total int
	progress    func(share float64)
}

func (l limitedSource) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		done := 0
		for piece, err := range record.CheckedPieces(ctx, l.Source) {
			if err == nil {
				if done += piece.Len(); done > l.most {
					piece, err = nil, errTooMany
				}
				l.progress(shareOf(int64(done), int64(l.total)))
			}
			if !yield(piece, err) || err != nil {
				return
			}
		}
	}
}

// loadVoxels puts on a device the points that an indexed cloud's voxels are to be made of. The caller must release the data.
func loadVoxels(ctx context.Context, from *counted[*source], dev *sharedDevice, isFirst bool) (layerData, error) {
	s := from.value
	input, made, err := s.loading.limits.voxelInput(ctx, dev.value, s.index, isFirst)
	if err != nil {
		return layerData{}, err
	}
	input.Name, input.Series = s.name, s.series
	data, err := layer.LoadWithoutStrays(ctx, dev.value, input, s.loading.size)
	if err != nil {
		return layerData{}, err
	}
	return layerData{data: shareLayer(data, dev, from), device: dev, source: from, facts: s.facts, detail: made}, nil
}
