package pointindex

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/voxcast/voxcast/geom"
)

// sizes are counts of points, but for the bytes.
type sizes struct {
	// A cloud within small and smallBytes is indexed in memory, before Open returns.
	small, smallBytes int
	sample            int
	// A block has from leastBlock to mostBlock points.
	leastBlock, mostBlock int
	// With more than mostStrays outside the cube, a better one is sought.
	mostStrays int
	// firstRevision passes before the first new Tree, and later ones come more slowly.
	firstRevision time.Duration
}

var usualSizes = sizes{
	small: 1 << 20, smallBytes: 64 << 20, sample: 400_000, leastBlock: 1 << 18, mostBlock: 1 << 21,
	mostStrays: 50_000, firstRevision: 500 * time.Millisecond,
}

// mostRebuilds ends the attempts on a disk that keeps damaging what it is given.
const mostRebuilds = 3

// job is work that goes on after Open.
type job func(context.Context) error

// begin makes the first State, and returns what is left to do, which is nil if nothing ever will be.
func (ix *Index) begin(ctx context.Context) (job, error) {
	if tree := ix.source.ownTree(ctx); tree != nil {
		ix.update(func(s *State) { s.Tree, s.Total = tree, ix.source.rows })
		return func(ctx context.Context) error { return ix.summarize(ctx, tree) }, nil
	}
	if ix.isSmall() {
		return nil, ix.buildInMemory(ctx)
	}
	if tree := ix.load(ctx); tree != nil {
		ix.update(func(s *State) {
			*s = State{Tree: tree, Done: ix.source.rows, Total: ix.source.rows, IsFinished: true, IsFromCache: true}
		})
		return func(context.Context) error { return nil }, nil
	}
	sample, err := ix.source.takeSample(ctx, ix.options.sizes, func(done int) {
		if ix.options.Progress != nil {
			ix.options.Progress(done, ix.source.rows)
		}
	})
	if err != nil {
		return nil, err
	}
	if ix.isSmall() { // It has only now been counted.
		return nil, ix.buildInMemory(ctx)
	}
	b, err := ix.show(ctx, sample, false)
	return func(ctx context.Context) error { return ix.build(ctx, b) }, err
}

func (ix *Index) isSmall() bool {
	rows, sizes := ix.source.rows, ix.options.sizes
	return rows >= 0 && rows <= min(sizes.small, sizes.smallBytes/ix.source.plain.Stride)
}

// work does a job, and then builds the index again whenever it is found damaged.
func (ix *Index) work(ctx context.Context, next job) {
	if ix.options.Start != nil {
		select {
		case <-ix.options.Start:
		case <-ctx.Done():
		}
	}
	for rebuilds := 0; ; rebuilds++ {
		err := next.contained(ctx)
		if ctx.Err() != nil {
			err = nil
		}
		ix.update(func(s *State) { s.IsFinished, s.Err = len(ix.damaged) == 0 || ctx.Err() != nil, err })
		select {
		case <-ix.damaged:
		case <-ctx.Done():
			ix.update(func(s *State) { s.IsFinished, ix.hasEnded = true, true })
			return
		}
		if next = ix.rebuild; rebuilds >= mostRebuilds {
			next = func(context.Context) error {
				return errors.New("the index is damaged each time that it is built; check the disk that holds the cache")
			}
		}
	}
}

// contained keeps a fault in one layer's index from ending the whole viewer.
func (j job) contained(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n\n%s", cause, debug.Stack())
		}
	}()
	return j(ctx)
}

// noteDamage is called once for an entry, by the read that finds it unsound.
func (ix *Index) noteDamage() {
	ix.update(func(s *State) {
		select {
		case ix.damaged <- struct{}{}:
			s.IsFinished = ix.hasEnded
		default:
		}
	})
}

func (ix *Index) rebuild(ctx context.Context) error {
	sample, err := ix.source.takeSample(ctx, ix.options.sizes, ix.report)
	if err != nil {
		return err
	}
	b, err := ix.show(ctx, sample, false)
	if err != nil {
		return err
	}
	return ix.build(ctx, b)
}

// show starts a builder, and makes its sample the Tree.
func (ix *Index) show(ctx context.Context, sample *sample, holdsStrays bool) (*builder, error) {
	b, err := ix.newBuilder(sample, holdsStrays)
	if err != nil {
		return nil, err
	}
	tree, err := b.tree(ctx)
	if err == nil {
		ix.update(func(s *State) { *s = State{Tree: tree, Total: ix.source.rows} })
	}
	return b, err
}

// build starts again if the cube was too small: first around a sample of all points, and at last around every one.
func (ix *Index) build(ctx context.Context, b *builder) error {
	for {
		err := ix.buildOnDisk(ctx, b)
		if !errors.Is(err, errTooManyStrays) {
			return err
		}
		sample, holdsStrays := b.sample, b.sample.isEven
		if !sample.isEven {
			if sample, err = ix.source.survey(ctx, ix.options.sizes, ix.report); err != nil {
				return err
			}
		}
		if b, err = ix.show(ctx, sample, holdsStrays); err != nil {
			return err
		}
	}
}

func (ix *Index) report(done int) { ix.update(func(s *State) { s.Done = done }) }

func (ix *Index) buildOnDisk(ctx context.Context, b *builder) (err error) {
	ix.entry.close()
	if ix.entry, err = ix.options.Cache.create(ctx, ix.identity(), ix.source.bytes(), ix.noteDamage); err != nil {
		return err
	}
	b.useEntry(ix.entry, ix.options.Device)
	show := func(ctx context.Context) error {
		tree, err := b.tree(ctx)
		if err == nil {
			ix.update(func(s *State) { s.Tree = tree })
		}
		return err
	}
	// Each revision has the page ask for its nodes again, so they slow down.
	pause, last := ix.options.sizes.firstRevision, time.Now()
	err = b.addAll(ctx, ix.source.blocks(ctx, b.blockRows, b.buffer), func(ctx context.Context, done int) error {
		if ix.report(done); time.Since(last) < pause {
			return nil
		}
		pause, last = min(pause*3/2, 6*ix.options.sizes.firstRevision), time.Now()
		return show(ctx)
	})
	if err != nil {
		return err
	}
	tree, err := b.finish()
	if err != nil {
		return err
	}
	err = ix.entry.complete(tree, ix.source)
	ix.update(func(s *State) { s.Tree, s.Done = tree, s.Total })
	return err
}

func (ix *Index) buildInMemory(ctx context.Context) error {
	var blocks []*block
	var points []float64
	for b, err := range ix.source.blocks(ctx, ix.options.sizes.leastBlock, newBuffer) {
		if err != nil {
			return err
		}
		blocks, points = append(blocks, b), b.appendPoints(points)
	}
	bounds, _ := geom.NewCloud(points).Bounds()
	b, err := ix.newBuilder(&sample{points: points, claims: []geom.Box{bounds}, isEven: true}, false)
	if err != nil {
		return err
	}
	if err := b.addAll(ctx, each(blocks), nil); err != nil {
		return err
	}
	tree, err := b.finish()
	if err == nil {
		ix.update(func(s *State) { *s = State{Tree: tree, Done: ix.source.rows, Total: ix.source.rows, IsFinished: true} })
	}
	return err
}

// load returns the cache's tree, or nil.
func (ix *Index) load(ctx context.Context) (tree *Tree) {
	ix.entry = ix.options.Cache.find(ctx, ix.identity(), ix.noteDamage, func(e *entry, content []byte) (err error) {
		tree, err = readTable(content, ix.source, e)
		return err
	})
	return tree
}

// identity is empty for an index that is not to be kept.
func (ix *Index) identity() string {
	if ix.options.IsTransient {
		return ""
	}
	return ix.source.identity()
}
