package pointindex

import (
	"bytes"
	"context"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

const (
	// writeBytes of small parts are written at once.
	writeBytes = 1 << 20
	// However small the cache is, it gets one point in leastShare, or the whole survey would be read for its root.
	leastShare = 64
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// store says where the points of each node are.
type store struct {
	source *source
	space  octree.Space
	// nodes has the root, and all above each of its others.
	nodes  map[Key]node
	blocks []keptBlock
	// entry is nil unless records are kept in the cache.
	entry  *entry
	recent *recent
	// slack is how far a point may lie outside its cube.
	slack float64
}

type node struct {
	count int
	// box holds its own points, but for the root's strays.
	box   geom.Box
	parts []part
}

// keptBlock is a block whose records have been sorted by node, from the root down.
type keptBlock struct {
	record.Span
	layout *record.Layout
	// The first Kept records are in records, or else at At in the entry. The others are only in the source.
	Kept    int
	At      int64
	records []byte
	// If some are not kept, each row's level follows those that are, compressed into LevelBytes.
	// Without that, the whole block is one node's.
	LevelBytes int
	LevelSum   uint32
}

// part is some consecutive records of a keptBlock.
type part struct {
	block, first, count uint32
	// check is their checksum. If they are not kept, it has a bit for each page of the block that has some of them.
	check uint32
}

func newStore(src *source, space octree.Space) *store {
	return &store{source: src, space: space, nodes: map[Key]node{{}: {box: geom.EmptyBox()}}, recent: newRecent()}
}

func (s *store) addPart(key Key, box geom.Box, p part) {
	n, exists := s.nodes[key]
	if exists {
		box = box.Union(n.box)
	}
	s.nodes[key] = node{n.count + int(p.count), box, append(n.parts, p)}
	for !exists {
		key = key.Above(key.Level - 1)
		if _, exists = s.nodes[key]; !exists {
			s.nodes[key] = node{box: geom.EmptyBox()}
		}
	}
}

func (s *store) isKept(p part) bool { return int(p.first+p.count) <= s.blocks[p.block].Kept }

// keep copies a block's shares to the store, for as long as there is room. It may be called for several blocks at once.
func (s *store) keep(ctx context.Context, number int, b *block, shares []octree.Share, sorted *sorter) (keptBlock, []part, error) {
	kept, parts, stride := keptBlock{Span: b.Span, layout: b.layout}, make([]part, len(shares)), b.layout.Stride
	for i, share := range shares {
		parts[i] = part{block: uint32(number), first: uint32(kept.Kept), count: uint32(len(share.Rows))}
		kept.Kept += len(share.Rows)
	}
	if s.entry == nil {
		kept.records = make([]byte, kept.Kept*stride)
		return kept, parts, parallel.For(ctx, len(parts), 1, func(i, _, _ int) {
			device.GatherRows(kept.records[int(parts[i].first)*stride:], b.records, shares[i].Rows, stride)
		})
	}
	whole := len(parts)
	var levels []byte
	if room := s.entry.roomFor(b.Rows, s.source.rows) - len(parts)*tableBytesPerPart; kept.Kept*stride > room {
		levels = sorted.compressedLevels(b.Rows)
		for most := max((room-len(levels))/stride, b.Rows/leastShare); kept.Kept > most; {
			whole--
			kept.Kept, parts[whole].check = int(parts[whole].first), pagesOf(shares[whole].Rows, b.Rows)
		}
		kept.LevelBytes, kept.LevelSum = len(levels), crc32.Checksum(levels, castagnoli)
	}
	kept.At = s.entry.allot(number, kept.Kept*stride+len(levels))
	if err := s.entry.write(number, levels, kept.At+int64(kept.Kept*stride)); err != nil {
		return kept, nil, err
	}
	var starts []int
	for i, p := range parts[:whole] {
		if i == 0 || int(p.first-parts[starts[len(starts)-1]].first)*stride >= writeBytes {
			starts = append(starts, i)
		}
	}
	starts = append(starts, whole)
	return kept, parts, parallel.Try(ctx, len(starts)-1, 1, func(group, _, _ int) error {
		first, last := parts[starts[group]], parts[starts[group+1]-1]
		records := borrow(int(last.first+last.count-first.first) * stride)
		defer spareBytes.Put(records)
		for i := starts[group]; i < starts[group+1]; i++ {
			own := (*records)[int(parts[i].first-first.first)*stride:][:int(parts[i].count)*stride]
			device.GatherRows(own, b.records, shares[i].Rows, stride)
			parts[i].check = crc32.Checksum(own, castagnoli)
		}
		return s.entry.write(number, *records, kept.At+int64(first.first)*int64(stride))
	})
}

var spareBytes = sync.Pool{New: func() any { return new([]byte) }}

func borrow(size int) *[]byte {
	spare := spareBytes.Get().(*[]byte)
	*spare = parallel.Reuse(*spare, size)
	return spare
}

func (s *sorter) compressedLevels(rows int) []byte {
	s.levels = parallel.Reuse(s.levels, rows)
	s.Levels(s.levels)
	var compressed bytes.Buffer
	w, _ := flate.NewWriter(&compressed, flate.HuffmanOnly) // Neither the level nor the buffer can fail.
	_, _ = w.Write(s.levels)
	_ = w.Close()
	return compressed.Bytes()
}

// read decodes a node's part into arrays, from the given row on.
func (s *store) read(ctx context.Context, key Key, p part, arrays []geom.Array, row int) error {
	b := &s.blocks[p.block]
	first, size := int(p.first)*b.layout.Stride, int(p.count)*b.layout.Stride
	switch {
	case !s.isKept(p):
		return s.readFromSource(ctx, key, p, arrays, row)
	case s.entry == nil:
		b.layout.Decode(arrays, row, b.records[first:][:size])
		return nil
	}
	records := borrow(size)
	defer spareBytes.Put(records)
	err := s.entry.read(int(p.block), *records, b.At+int64(first), p.check)
	if err == nil {
		b.layout.Decode(arrays, row, *records)
	}
	return err
}
