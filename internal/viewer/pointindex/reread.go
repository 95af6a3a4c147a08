package pointindex

import (
	"bytes"
	"context"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

const (
	// A block is read again in up to mostPages, which are no smaller than a usual chunk of LAZ.
	mostPages, leastPageRows = 32, 1 << 16
	recentBytes              = 128 << 20
	// levelsPage stands for a block's levels among the recent pages.
	levelsPage = -1
)

func pageRows(blockRows int) int { return max(leastPageRows, parallel.Blocks(blockRows, mostPages)) }

// markPages sets the check of each of a block's parts to its pages.
func markPages(parts []part, shareOf []uint32) {
	bit := uint32(1)
	for page := range slices.Chunk(shareOf, pageRows(len(shareOf))) {
		for _, share := range page {
			if share != octree.NoShare {
				parts[share].check |= bit
			}
		}
		bit <<= 1
	}
}

// page is some of the source's records with their codes, or a block's levels.
type page struct {
	*block
	codes  []octree.Code
	levels []uint8
}

// readFromSource is read for a part that is not kept.
func (s *store) readFromSource(ctx context.Context, key Key, p part, arrays []geom.Array, row int) error {
	b := &s.blocks[p.block]
	if b.LevelBytes == 0 {
		whole, err := s.recent.get(ctx, pageKey{p.block, 0}, func() (page, error) {
			read, err := s.reread(ctx, b, b.Span)
			return page{block: read}, err
		})
		if err == nil {
			whole.layout.Decode(arrays, row, whole.records)
		}
		return err
	}
	levels, err := s.recent.get(ctx, pageKey{p.block, levelsPage}, func() (page, error) { return s.readLevels(int(p.block)) })
	if err != nil {
		return err
	}
	size, found := pageRows(b.Rows), make([]*block, bits.Len32(p.check))
	if err := parallel.Try(ctx, len(found), 1, func(number, _, _ int) error {
		if p.check>>number&1 == 0 {
			return nil
		}
		span := record.Span{First: b.First + number*size, Rows: min(size, b.Rows-number*size)}
		own, err := s.recent.get(ctx, pageKey{p.block, number}, func() (page, error) { return s.readPage(ctx, b, span) })
		if err != nil {
			return err
		}
		var rows []uint32
		for i, level := range levels.levels[number*size:][:span.Rows] {
			if level == uint8(key.Level+1) && key.Holds(own.codes[i]) {
				rows = append(rows, uint32(i))
			}
		}
		found[number] = own.gather(rows)
		return nil
	}); err != nil {
		return err
	}
	end := row + int(p.count)
	for _, some := range found {
		if some != nil {
			if row += some.Rows; row <= end {
				some.layout.Decode(arrays, row-some.Rows, some.records)
			}
		}
	}
	if row != end {
		return s.entry.distrust()
	}
	return nil
}

// reread gives the records the block's layout, which knows the depth of the whole file's colours.
func (s *store) reread(ctx context.Context, b *keptBlock, span record.Span) (*block, error) {
	read, err := s.source.read(ctx, span)
	if err == nil && read.layout.Stride == b.layout.Stride {
		read.layout = b.layout
	}
	return read, err
}

func (s *store) readPage(ctx context.Context, b *keptBlock, span record.Span) (page, error) {
	read, err := s.reread(ctx, b, span)
	if err != nil {
		return page{}, err
	}
	codes := make([]octree.Code, read.Rows)
	_, err = read.encode(ctx, s.space, codes)
	return page{block: read, codes: codes}, err
}

func (s *store) readLevels(number int) (page, error) {
	b := &s.blocks[number]
	compressed, levels := make([]byte, b.LevelBytes), make([]uint8, b.Rows)
	if err := s.entry.read(number, compressed, b.At+int64(b.Kept*b.layout.Stride), b.LevelSum); err != nil {
		return page{}, err
	}
	if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(compressed)), levels); err != nil {
		return page{}, s.entry.distrust()
	}
	return page{levels: levels}, nil
}

type pageKey struct {
	block  uint32
	number int
}

// recent holds the pages that were last used, since neighbouring nodes share them.
type recent struct {
	mutex sync.Mutex
	pages map[pageKey]*recentPage
	// order has those that are loaded, the oldest first.
	order []pageKey
	bytes int
}

type recentPage struct {
	page
	err    error
	bytes  int
	loaded chan struct{}
}

func newRecent() *recent { return &recent{pages: map[pageKey]*recentPage{}} }

// get loads a page once, however many want it. If that fails, the next one tries.
func (r *recent) get(ctx context.Context, key pageKey, load func() (page, error)) (page, error) {
	for {
		p, isNew := r.use(key)
		if isNew {
			p.page, p.err = load()
			r.settle(key, p)
			return p.page, p.err
		}
		select {
		case <-p.loaded:
			if p.err == nil {
				return p.page, nil
			}
		case <-ctx.Done():
			return page{}, ctx.Err()
		}
	}
}

func (r *recent) use(key pageKey) (_ *recentPage, isNew bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if at := slices.Index(r.order, key); at >= 0 {
		r.order = append(slices.Delete(r.order, at, at+1), key)
	}
	if isNew = r.pages[key] == nil; isNew {
		r.pages[key] = &recentPage{loaded: make(chan struct{})}
	}
	return r.pages[key], isNew
}

func (r *recent) settle(key pageKey, p *recentPage) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	defer close(p.loaded)
	if p.err != nil {
		delete(r.pages, key)
		return
	}
	if p.bytes = len(p.levels) + 8*len(p.codes); p.block != nil {
		p.bytes += len(p.records)
	}
	for r.order, r.bytes = append(r.order, key), r.bytes+p.bytes; r.bytes > recentBytes; r.order = r.order[1:] {
		r.bytes -= r.pages[r.order[0]].bytes
		delete(r.pages, r.order[0])
	}
}
