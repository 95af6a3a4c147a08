package pointindex

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"reflect"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/census"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

const (
	// A cloud is cut into about wantedBlocks. If its points are in no order, each node has a part of every block, so they are fewer.
	wantedBlocks, wantedShuffledBlocks, mostBlockBytes = 1024, 128, 48 << 20
	// The blocks that are at work take about workingBytes, at sortingBytes a point beside two copies of their records.
	workingBytes, sortingBytes = 576 << 20, 32
)

var errTooManyStrays = errors.New("too many points lie outside the cube")

// builder makes a store of blocks in one pass. Several are at work at once, and enter the octree in their order.
type builder struct {
	*store
	sample  *sample
	extent  geom.Box
	growing *octree.Growing
	// census is nil for a sample's own tree.
	census *census.Pass
	gpu    *gpu.Device

	blockRows, workers int
	// mostStrays is 0 for any number.
	mostStrays, strays          int
	points, finite, sortedOnGPU int
	found                       extents
	spareRecords                chan []byte
	spareSorters                chan *sorter
}

// sorter is the memory in which one block is placed.
type sorter struct {
	octree.Block
	codes   []octree.Code
	records []byte
}

// newBuilder chooses the cube from a sample. If it holdsStrays, the sample's claim is all in it.
func (ix *Index) newBuilder(sample *sample, holdsStrays bool) (*builder, error) {
	src, sizes := ix.source, ix.options.sizes
	extent, isSure := sample.extent(src.rows, sizes.mostStrays)
	if holdsStrays {
		extent, isSure = sample.claims[0], true
	}
	cube := extent
	switch {
	case cube.IsEmpty() || cube.Min == cube.Max:
		if cube.IsEmpty() {
			cube.Min = geom.Vec3{}
		}
		cube.Max = cube.Min.Add(geom.Vec3{1, 1, 1})
	case !isSure:
		cube = grown(cube, 1.0/8)
	case !sample.isEven: // A header may be a little out.
		cube = grown(cube, 1.0/128)
	}
	space, err := octree.SpaceAround(cube, sample.points)
	if err != nil {
		return nil, err
	}
	blocks := wantedBlocks
	if sample.isShuffled(extent) {
		blocks = wantedShuffledBlocks
	}
	b := newBuilder(src, space, min(max(src.rows/blocks, sizes.leastBlock), sizes.mostBlock))
	b.sample, b.extent, b.census = sample, extent, src.beginCensus()
	if !holdsStrays && sample.records != nil {
		b.mostStrays = sizes.mostStrays
	}
	return b, nil
}

func newBuilder(src *source, space octree.Space, rows int) *builder {
	stride := cmp.Or(src.stride, src.plain.Stride)
	rows = max(1, min(rows, mostBlockBytes/stride))
	workers := max(2, min(runtime.GOMAXPROCS(0), workingBytes/(rows*(2*stride+sortingBytes))))
	return &builder{
		store: newStore(src, space), growing: octree.NewGrowing(space), found: noExtents(), blockRows: rows, workers: workers,
		spareRecords: make(chan []byte, workers+1), spareSorters: make(chan *sorter, workers),
	}
}

// useEntry has the points go to the cache, and not stay in memory.
func (b *builder) useEntry(e *entry, dev *device.Device) {
	if b.entry = e; dev != nil {
		b.gpu = dev.GPU
	}
}

func (b *builder) buffer(size int) []byte {
	select {
	case spare := <-b.spareRecords:
		return memory.ReuseLarge(spare, size)
	default:
		return newBuffer(size)
	}
}

// turn lets blocks take a step in their order.
type turn struct{ before, own chan struct{} }

func (t *turn) next() turn {
	t.before, t.own = t.own, make(chan struct{})
	return *t
}

// take keeps the later blocks waiting if the step fails, until that ends ctx.
func (t turn) take(ctx context.Context, step func() error) error {
	if t.before != nil {
		select {
		case <-t.before:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := step()
	if err == nil {
		close(t.own)
	}
	return err
}

// addAll may be called once. It calls added, if that is set, with the row that follows each block, while the store is at rest.
func (b *builder) addAll(ctx context.Context, blocks iter.Seq2[*block, error], added func(ctx context.Context, done int) error) error {
	defer func() { b.growing, b.spareRecords, b.spareSorters = nil, nil, nil }()
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(b.workers)
	var placing, listing turn
	var failure error
	number := 0
	for next, err := range blocks {
		if failure = err; err != nil || working.Err() != nil {
			break
		}
		place, list, own := placing.next(), listing.next(), number
		number++
		group.Go(func() error {
			return job(func(ctx context.Context) error { return b.add(ctx, own, next, place, list, added) }).contained(working)
		})
	}
	return cmp.Or(group.Wait(), failure, ctx.Err())
}

func (b *builder) add(ctx context.Context, number int, next *block, place, list turn, added func(context.Context, int) error) error {
	var s *sorter
	select {
	case s = <-b.spareSorters:
	default:
		s = new(sorter)
	}
	s.codes = memory.ReuseLarge(s.codes, next.Rows)
	found, err := next.encode(ctx, b.space, s.codes)
	if err != nil {
		return err
	}
	if err := s.Sort(ctx, b.gpu, s.codes); err != nil {
		return err
	}
	if err := place.take(ctx, func() error { return b.place(&s.Block, next.Rows, found) }); err != nil {
		return err
	}
	if b.census != nil {
		if err := b.census.Add(ctx, next.run()); err != nil {
			return err
		}
	}
	shares, shareOf := s.Shares(b.space)
	kept, parts, err := b.keep(number, next, shares, shareOf, &s.records)
	if err != nil {
		return err
	}
	return list.take(ctx, func() error {
		b.list(kept, shares, parts)
		b.spareSorters <- s
		if added == nil {
			return nil
		}
		select {
		case b.spareRecords <- next.records:
		default:
		}
		return added(ctx, next.End())
	})
}

func (b *builder) place(sorted *octree.Block, rows int, found extents) error {
	b.points, b.finite, b.found = b.points+rows, b.finite+sorted.Finite, b.found.union(found)
	if b.strays += sorted.Strays; b.mostStrays > 0 && b.strays > b.mostStrays {
		return errTooManyStrays
	}
	if b.growing.Add(sorted); sorted.IsSortedOnGPU {
		b.sortedOnGPU++
	}
	return nil
}

// list makes a block's parts known to their nodes.
func (b *builder) list(kept keptBlock, shares []octree.Share, parts []part) {
	if last := len(b.blocks) - 1; last >= 0 && reflect.DeepEqual(b.blocks[last].layout, kept.layout) {
		kept.layout = b.blocks[last].layout
	}
	b.blocks = append(b.blocks, kept)
	for i, share := range shares {
		if share.Count > 0 {
			b.addPart(share.Key, share.Box, parts[i])
		}
	}
}

// tree returns what has been built so far, with the sample's points for the rest.
func (b *builder) tree(ctx context.Context) (*Tree, error) {
	built := *b.store
	built.nodes = maps.Clone(b.nodes)
	done, stride := 0, b.source.plain.Stride
	if len(b.blocks) > 0 {
		done = b.blocks[len(b.blocks)-1].End()
	}
	first, _ := slices.BinarySearch(b.sample.rows, done)
	rest := newBuilder(b.source, b.space, b.blockRows)
	rest.growing.IsSample = true
	if rows := len(b.sample.rows) - first; rows > 0 {
		if err := rest.addAll(ctx, each([]*block{{record.Span{Rows: rows}, b.source.plain, b.sample.records[first*stride:]}}), nil); err != nil {
			return nil, err
		}
	}
	return newTree(b.extent, &built, rest.store), nil
}

// finish returns the complete tree.
func (b *builder) finish() (*Tree, error) {
	if faults, _ := b.source.faultsSoFar(); len(b.blocks) == 0 && len(faults) > 0 {
		return nil, errors.New(faults[0].Words)
	}
	summary := &Summary{Points: b.points, Finite: b.finite, Bounds: b.found.all, Attributes: rangesOf(b.census)}
	tree := newTree(b.found.inside, b.store)
	b.sample = nil
	tree.IsComplete, tree.Summary, tree.sortedOnGPU = true, summary, b.sortedOnGPU
	return tree, nil
}
