package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"runtime"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// So many points a core are begun in later tiles, which keeps all cores decompressing while a tile ends.
const aheadRows = 100_000

// pass yields the tiles' arrays that are numbered below end, in order.
func (t *Tiles) pass(ctx context.Context, tiles []tile, end int, asPieces bool) iter.Seq2[record.Run, error] {
	return func(yield func(record.Run, error) bool) {
		if t.closed.Load() {
			yield(record.Run{}, fmt.Errorf("the tiles: %w", fs.ErrClosed))
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		var begun []*tilePass
		defer func() {
			cancel()
			for _, p := range begun {
				p.close()
			}
		}()
		done, total := 0, rowsOf(tiles)
		for ; len(tiles) > 0; tiles = tiles[1:] {
			for len(begun) == 0 || mayBegin(tiles, len(begun)) {
				begun = append(begun, begin(t.runsOf(ctx, tiles[len(begun)], end, asPieces)))
			}
			for run, err, more := begun[0].first(); more; run, err, more = begun[0].next() {
				if !yield(run, err) || err != nil {
					return
				}
				done += run.Rows
				t.progress.report(int64(done), int64(total))
			}
			begun[0], begun = nil, begun[1:]
		}
	}
}

// mayBegin reports whether a later tile is due, while the first is read.
func mayBegin(tiles []tile, later int) bool {
	cores := runtime.GOMAXPROCS(0)
	return later < len(tiles) && tiles[later].isCompressed && later < 2*cores && rowsOf(tiles[1:later]) < cores*aheadRows
}

func rowsOf(tiles []tile) (rows int) {
	for _, tile := range tiles {
		rows += tile.rows
	}
	return rows
}

// tilePass is a pass over one tile, whose first run is fetched in the background.
type tilePass struct {
	first, next func() (record.Run, error, bool)
	stop        func()
}

func begin(runs iter.Seq2[record.Run, error]) *tilePass {
	var (
		run  record.Run
		err  error
		more bool
	)
	next, stop := iter.Pull2(runs)
	fetched := make(chan any, 1)
	go func() {
		defer close(fetched)
		defer func() { fetched <- recover() }() // A batch turns a panic into the failure of one item.
		run, err, more = next()
	}()
	first := func() (record.Run, error, bool) {
		if cause := <-fetched; cause != nil {
			panic(cause)
		}
		return run, err, more
	}
	return &tilePass{first, next, stop}
}

func (p *tilePass) close() {
	_, _, _ = p.first() // It is no longer wanted.
	p.stop()
}

// runsOf has a tile's file open only during the pass.
func (t *Tiles) runsOf(ctx context.Context, tile tile, end int, asPieces bool) iter.Seq2[record.Run, error] {
	return func(yield func(record.Run, error) bool) {
		options := t.options
		if end <= record.FirstAttribute {
			options.SkipAttributes, options.KeepWithheld = true, false
		}
		file, err := tile.reopen(ctx, options)
		if err != nil {
			yield(record.Run{}, err)
			return
		}
		defer func() { _ = file.Close() }() // Nothing was written.
		t.union.conformed(ctx, file.only(tile.spans), end, asPieces)(yield)
	}
}

func (t tile) reopen(ctx context.Context, options Options) (*File, error) {
	if now, err := os.Stat(t.path); t.info != nil && (err != nil || now.Size() != t.info.Size() || !now.ModTime().Equal(t.info.ModTime())) {
		return nil, inFile(t.path, cmp.Or(err, errors.New("the file changed while the tiles were read; start again once it is complete")))
	}
	file, err := Open(ctx, t.path, options)
	for i := 0; err == nil && len(file.table.Attributes) == len(t.names) && i < len(t.names); i++ {
		file.table.Attributes[i].Name = t.names[i]
	}
	return file, err
}
