package pointindex

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

// version is in each entry's name. Raise it when the table changes, or when a reader gives other points than it did.
const version = 1

const (
	partBytes = 16
	// A table takes up to leastTableBytes, and tableBytesPerPart for each part with its share of a node and a block.
	leastTableBytes, tableBytesPerPart = 16 << 10, 128
)

var errBadTable = errors.New("the index's table is damaged")

// table is all that an entry holds but records. Its file has the number of parts, those of each node in turn, the table
// as a gob, and the checksum of all that.
type table struct {
	Root    octree.Root
	Extent  geom.Box
	Summary Summary
	Faults  []fault
	Layouts []record.Layout
	Blocks  []tableBlock
	Nodes   []tableNode
}

type tableBlock struct {
	Block  keptBlock
	Layout int
}

type tableNode struct {
	Key   Key
	Box   geom.Box
	Parts int
}

func writeTable(to io.Writer, tree *Tree, faults []fault) error {
	s := tree.stores[0]
	t := table{Root: s.space.Root, Extent: tree.Extent, Summary: *tree.Summary, Faults: faults}
	for i, b := range s.blocks {
		if i == 0 || b.layout != s.blocks[i-1].layout {
			t.Layouts = append(t.Layouts, *b.layout)
		}
		t.Blocks = append(t.Blocks, tableBlock{b, len(t.Layouts) - 1})
	}
	parts := 0
	for key, n := range s.nodes {
		t.Nodes, parts = append(t.Nodes, tableNode{key, n.box, len(n.parts)}), parts+len(n.parts)
	}
	sum := crc32.New(castagnoli)
	w := bufio.NewWriterSize(io.MultiWriter(to, sum), 1<<20) // It keeps an error for Flush.
	_, _ = w.Write(binary.LittleEndian.AppendUint64(nil, uint64(parts)))
	for _, n := range t.Nodes {
		_, _ = w.Write(device.Reinterpret[byte](s.nodes[n.Key].parts))
	}
	if err := errors.Join(gob.NewEncoder(w).Encode(t), w.Flush()); err != nil {
		return err
	}
	_, err := to.Write(binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
	return err
}

// readTable returns a tree that keeps content, and gives the source its faults.
func readTable(content []byte, src *source, e *entry) (*Tree, error) {
	const countBytes = 8
	end := len(content) - crc32.Size
	if end < countBytes || crc32.Checksum(content[:end], castagnoli) != binary.LittleEndian.Uint32(content[end:]) {
		return nil, errBadTable
	}
	count := binary.LittleEndian.Uint64(content)
	if content = content[countBytes:end]; count > uint64(len(content)/partBytes) {
		return nil, errBadTable
	}
	var t table
	if gob.NewDecoder(bytes.NewReader(content[count*partBytes:])).Decode(&t) != nil || !t.describes(src) {
		return nil, errBadTable
	}
	s, parts := newStore(src, octree.Space{Root: t.Root}), device.Reinterpret[part](content[:count*partBytes])
	s.entry = e
	for _, b := range t.Blocks {
		b.Block.layout = &t.Layouts[b.Layout]
		s.blocks = append(s.blocks, b.Block)
	}
	finite := 0
	for _, n := range t.Nodes {
		if n.Parts < 0 || n.Parts > len(parts) || slices.ContainsFunc(parts[:n.Parts], s.lacks) {
			return nil, errBadTable
		}
		own := node{box: n.Box, parts: parts[:n.Parts]}
		for _, p := range own.parts {
			own.count += int(p.count)
		}
		s.nodes[n.Key], parts, finite = own, parts[n.Parts:], finite+own.count
	}
	if finite != t.Summary.Finite || finite > src.rows {
		return nil, errBadTable
	}
	src.faults = t.Faults
	tree := newTree(t.Extent, s)
	tree.IsComplete, tree.Summary = true, &t.Summary
	return tree, nil
}

// describes reports whether all of the table but its nodes can be used with a source.
func (t *table) describes(src *source) bool {
	isWithin := func(span record.Span) bool {
		return span.First >= 0 && span.Rows >= 0 && span.Rows <= src.rows-span.First
	}
	return t.Root.HalfSize > 0 && t.Root.Center.IsFinite() && len(t.Summary.Attributes) == len(src.schema.Attributes) &&
		!slices.ContainsFunc(t.Faults, func(f fault) bool { return !isWithin(f.Span) }) &&
		!slices.ContainsFunc(t.Layouts, func(l record.Layout) bool { return !fits(l, src.schema) }) &&
		!slices.ContainsFunc(t.Blocks, func(listed tableBlock) bool {
			b := listed.Block
			return listed.Layout < 0 || listed.Layout >= len(t.Layouts) || !isWithin(b.Span) || b.Rows == 0 || b.End() > src.fileAt(b.First).End() ||
				b.Kept < 0 || b.Kept > b.Rows || b.At < 0 || b.At > math.MaxInt64/2 || b.LevelBytes < 0 || b.LevelBytes > 2*b.Rows+leastTableBytes ||
				b.Rows*t.Layouts[listed.Layout].Stride > 4*mostBlockBytes
		})
}

// fits reports whether a layout can be decoded into a schema's arrays.
func fits(l record.Layout, schema *geom.Cloud) bool {
	arrays := record.Arrays(schema)
	return l.Stride > 0 && l.Stride <= mostBlockBytes && !slices.ContainsFunc(l.Slots, func(s record.Slot) bool {
		return s.Array < 0 || s.Array >= len(arrays) || s.Type < record.Bool || s.Type > record.Float64 || s.BigEndian ||
			s.Count < 1 || s.Component < 0 || s.Count > record.Width(arrays[s.Array].Shape)-s.Component ||
			s.Offset < 0 || s.Offset > l.Stride-s.Count*s.Type.Size() || s.White != 0 && s.Array != record.Colors
	})
}

// lacks reports whether a part is not one of the store's blocks.
func (s *store) lacks(p part) bool {
	if int(p.block) >= len(s.blocks) || p.count == 0 || int(p.first)+int(p.count) > s.blocks[p.block].Rows {
		return true
	}
	b := &s.blocks[p.block]
	return !s.isKept(p) && (b.LevelBytes == 0 || bits.Len32(p.check) > parallel.Blocks(b.Rows, pageRows(b.Rows)))
}
