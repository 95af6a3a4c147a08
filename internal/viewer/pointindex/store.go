package pointindex

import (
	"bytes"
	"context"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

// However small the cache is, it gets one point in leastShare, or the whole survey would be read for its root.
const leastShare = 64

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

// keep copies a block's records to the store by node, from the root down for as long as there is room. It returns a part
// for each share, and may be called for several blocks at once.
func (s *store) keep(number int, b *block, shares []octree.Share, shareOf []uint32, spare *[]byte) (keptBlock, []part, error) {
	kept, parts, stride := keptBlock{Span: b.Span, layout: b.layout}, make([]part, len(shares)), b.layout.Stride
	order := make([]int, len(shares))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return int(shares[i].Key.Level - shares[j].Key.Level) })
	for _, i := range order {
		parts[i] = part{block: uint32(number), first: uint32(kept.Kept), count: uint32(shares[i].Count)}
		kept.Kept += shares[i].Count
	}
	if s.entry == nil {
		kept.records = make([]byte, kept.Kept*stride)
		b.scatter(kept.records, parts, shareOf)
		return kept, parts, nil
	}
	var levels []byte
	if room := s.entry.roomFor(b.Rows, s.source.rows) - len(parts)*tableBytesPerPart; kept.Kept*stride > room {
		levels = compressedLevels(shares, shareOf)
		for most := max((room-len(levels))/stride, b.Rows/leastShare); kept.Kept > most; order = order[:len(order)-1] {
			kept.Kept = int(parts[order[len(order)-1]].first)
		}
		kept.LevelBytes, kept.LevelSum = len(levels), crc32.Checksum(levels, castagnoli)
		markPages(parts, shareOf)
	}
	*spare = memory.ReuseLarge(*spare, len(b.records))
	records := (*spare)[:kept.Kept*stride]
	b.scatter(records, parts, shareOf)
	for _, i := range order {
		parts[i].check = crc32.Checksum(records[int(parts[i].first)*stride:][:int(parts[i].count)*stride], castagnoli)
	}
	records = append(records, levels...)
	kept.At = s.entry.allot(number, len(records))
	return kept, parts, s.entry.write(number, records, kept.At)
}

// scatter copies each record to its part, unless that lies past the end. It is several times as fast as gathering them.
func (b *block) scatter(to []byte, parts []part, shareOf []uint32) {
	stride, next := b.layout.Stride, make([]int, len(parts))
	for i, p := range parts {
		next[i] = int(p.first) * stride
	}
	from := b.records
	for _, share := range shareOf {
		if int(share) < len(next) && next[share] < len(to) {
			next[share] += copy(to[next[share]:], from[:stride])
		}
		from = from[stride:]
	}
}

var spareBytes = sync.Pool{New: func() any { return new([]byte) }}

func borrow(size int) *[]byte {
	spare := spareBytes.Get().(*[]byte)
	*spare = parallel.Reuse(*spare, size)
	return spare
}

// compressedLevels has 0 for a point that is in no node, and else one more than its level.
func compressedLevels(shares []octree.Share, shareOf []uint32) []byte {
	levels := make([]uint8, len(shareOf))
	for row, share := range shareOf {
		if share != octree.NoShare {
			levels[row] = uint8(shares[share].Key.Level + 1)
		}
	}
	var compressed bytes.Buffer
	w, _ := flate.NewWriter(&compressed, flate.HuffmanOnly) // Neither the level nor the buffer can fail.
	_, _ = w.Write(levels)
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
