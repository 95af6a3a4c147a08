// Package pointindex gives any cloud levels of detail made of its real points, for a viewer.
//
// An Index starts as a sample of the whole, and is built behind that. Each State has a Tree, which never changes.
// Small clouds are indexed in memory, a COPC file is its own index, and all others are kept in a Cache.
package pointindex

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// ErrOutdated means that a Tree's points are gone, since the index is being built again. A later State has them.
var ErrOutdated = errors.New("the index is being built again; try again in a moment")

// Options tune Open. The zero value sorts on the host, and uses the user's own cache.
type Options struct {
	// Device sorts the points of clouds that are not small. The host takes over if it fails.
	Device *device.Device
	Cache  Cache
	// IsTransient keeps an index only until Close, as for a file that will not be opened again.
	IsTransient bool
	// Start, if set, holds back the work that follows Open until it is closed.
	Start <-chan struct{}
	// Progress, if set, is told how many points Open has read, if it has to make a pass. The total is negative if unknown.
	Progress func(done, total int)

	// sizes are smaller in tests.
	sizes *sizes
}

// State is how far an index has come.
type State struct {
	Tree *Tree
	// Done of Total points have been read. It starts again if the index has to.
	Done, Total int
	// IsFinished says that no work is going on. Unless Err is set or the index was stopped, the Tree is then complete.
	IsFinished bool
	// IsFromCache says that the index did not have to be built.
	IsFromCache bool
	// Problems has a line for each file that could not be read. The others are shown.
	Problems []string
	// Err is why the index could not be completed, such as a full disk. The Tree stays usable.
	Err error
	// Changed is closed once there is a later State.
	Changed <-chan struct{}
}

// Index is safe for concurrent use. It must be closed.
type Index struct {
	source  *source
	options Options
	// files is set if the index opened them.
	files io.Closer

	stop    context.CancelFunc
	working sync.WaitGroup
	// damaged has a value once a read has found the cache's entry unsound.
	damaged chan struct{}
	// entry is the worker's, and then Close's.
	entry   *entry
	closing sync.Once

	mutex   sync.Mutex
	state   State
	changed chan struct{}
	// hasEnded says that the worker has.
	hasEnded bool
}

// OpenFiles is Open for one file, or many as one cloud. Those that cannot be opened are among the State's Problems,
// and it fails only if that is all of them.
func OpenFiles(ctx context.Context, paths []string, reading format.Options, options Options) (*Index, error) {
	reading.Progress = nil
	tiles, problems, err := openSound(ctx, paths, reading)
	if err != nil {
		return nil, err
	}
	ix, err := open(ctx, tiles, problems, options)
	if err != nil {
		return nil, errors.Join(err, tiles.Close())
	}
	ix.files = tiles
	return ix, nil
}

func openSound(ctx context.Context, paths []string, reading format.Options) (_ *format.Tiles, problems []string, _ error) {
	tiles, err := format.OpenTiles(ctx, paths, reading)
	if err == nil || len(paths) < 2 || ctx.Err() != nil {
		return tiles, nil, err
	}
	failures := make([]error, len(paths))
	parallel.Do(len(paths), func(i int) {
		var tile *format.Tiles
		tile, failures[i] = format.OpenTiles(ctx, paths[i:i+1], reading)
		_ = tile.Close() // Nothing was written.
	})
	var sound []string
	for i, failure := range failures {
		if failure == nil {
			sound = append(sound, paths[i])
		} else {
			problems = append(problems, failure.Error())
		}
	}
	if sound == nil || problems == nil {
		return nil, nil, err
	}
	tiles, err = format.OpenTiles(ctx, sound, reading)
	return tiles, problems, err
}

// Open returns once there is a Tree that covers the whole cloud, which for a small one is complete. Ctx governs only that.
// A large source that cannot be read out of turn, such as text, takes one pass first.
// The source must stay open and unchanged until Close. Only the files of package format are kept for another day.
func Open(ctx context.Context, src geom.Source, options Options) (*Index, error) {
	return open(ctx, src, nil, options)
}

func open(ctx context.Context, src geom.Source, problems []string, options Options) (*Index, error) {
	if options.sizes == nil {
		options.sizes = &usualSizes
	}
	s, err := newSource(ctx, src, problems)
	if err != nil {
		return nil, err
	}
	ix := &Index{source: s, options: options, damaged: make(chan struct{}, 1), changed: make(chan struct{})}
	rest, err := ix.begin(ctx)
	if err != nil {
		return nil, err
	}
	ctx, ix.stop = context.WithCancel(context.WithoutCancel(ctx))
	if rest != nil {
		ix.working.Go(func() { ix.work(ctx, rest) })
	}
	return ix, nil
}

// State returns the latest.
func (ix *Index) State() State {
	ix.mutex.Lock()
	defer ix.mutex.Unlock()
	state := ix.state
	state.Changed, state.Problems = ix.changed, ix.source.problemsSoFar()
	return state
}

// Tree returns the latest.
func (ix *Index) Tree() *Tree { return ix.State().Tree }

// Wait returns the first State that is finished, with its Err, or else the error of ctx.
func (ix *Index) Wait(ctx context.Context) (State, error) {
	for {
		state := ix.State()
		if state.IsFinished {
			return state, state.Err
		}
		select {
		case <-state.Changed:
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}

// Warnings returns what the files' reader found amiss, for an index from OpenFiles.
func (ix *Index) Warnings() []string {
	if tiles, ok := ix.files.(*format.Tiles); ok {
		return tiles.Warnings()
	}
	return nil
}

// update makes the next State. A new Tree gets the next revision.
func (ix *Index) update(change func(*State)) {
	ix.mutex.Lock()
	defer ix.mutex.Unlock()
	before := ix.state.Tree
	if change(&ix.state); ix.state.Tree != before {
		if ix.state.Tree.Revision = 1; before != nil {
			ix.state.Tree.Revision += before.Revision
		}
	}
	close(ix.changed)
	ix.changed = make(chan struct{})
}

// Stop ends the building, and keeps the Tree that there is.
func (ix *Index) Stop() {
	ix.stop()
	ix.working.Wait()
}

// Close stops the index and frees its files. What was not complete leaves the cache. A nil or closed one is left alone.
func (ix *Index) Close() {
	if ix == nil {
		return
	}
	ix.closing.Do(func() {
		ix.Stop()
		ix.entry.close()
		if ix.files != nil {
			_ = ix.files.Close() // Nothing was written.
		}
	})
}
