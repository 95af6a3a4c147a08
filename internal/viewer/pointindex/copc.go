package pointindex

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

// mostOwnPoints in one node is more than a page can take at once. A file with such nodes is indexed like any other.
const mostOwnPoints = 1 << 21

// ownTree returns that of a COPC file, or nil if the source has none that can be used.
func (s *source) ownTree(ctx context.Context) *Tree {
	if s.stored == nil || s.stored.Octree == nil {
		return nil
	}
	own, err := s.stored.Octree()
	if err != nil || len(own.Nodes) == 0 || !(own.Spacing > 0 && own.Spacing <= 2*own.HalfSize) ||
		slices.ContainsFunc(own.Nodes, func(n record.Node) bool { return n.Rows > mostOwnPoints }) {
		return nil
	}
	// The top node is a sample of the whole, so its colours tell their depth.
	top, err := s.read(ctx, slices.MinFunc(own.Nodes, func(a, b record.Node) int { return int(a.Level - b.Level) }).Span)
	if err != nil {
		return nil
	}
	nodes := newStore(s, octree.Space{Root: octree.Root{Center: own.Center, HalfSize: own.HalfSize, Spacing: own.Spacing}})
	for i, n := range own.Nodes {
		nodes.blocks = append(nodes.blocks, keptBlock{Span: n.Span, layout: top.layout})
		nodes.addPart(Key{Level: n.Level, Cell: n.Cell}, n.Box, part{block: uint32(i), count: uint32(n.Rows)})
	}
	nodes.slack = s.stepLength()
	extent, _ := (&sample{points: top.appendPoints(nil), claims: []geom.Box{s.stored.Files[0].Box}}).extent(0, 0)
	tree := newTree(extent, nodes)
	tree.IsComplete = true
	return tree
}

// stepLength returns how far a writer's rounding may have put a point outside its cube.
func (s *source) stepLength() float64 {
	if s.schema.Georeference == nil {
		return 0
	}
	return 2 * s.schema.Georeference.Scale.Length()
}

// summarize reads all points of a tree that was there already.
func (ix *Index) summarize(ctx context.Context, tree *Tree) error {
	pass, summary := ix.source.beginCensus(), &Summary{Bounds: geom.EmptyBox()}
	var records []byte
	var points []float64
	buffer := func(size int) []byte { records = parallel.Reuse(records, size); return records }
	for b, err := range ix.source.blocks(ctx, ix.options.sizes.leastBlock, buffer) {
		if err == nil {
			err = pass.Add(ctx, b.run())
		}
		if err != nil {
			return err
		}
		points = b.appendPoints(points[:0])
		bounds, finite := geom.NewCloud(points).Bounds()
		summary.Points, summary.Finite, summary.Bounds = summary.Points+b.Rows, summary.Finite+finite, summary.Bounds.Union(bounds)
		ix.report(b.End())
	}
	whole := *tree
	whole.Summary, summary.Attributes = summary, rangesOf(pass)
	if holdsBox(grown(tree.Extent, reach), summary.Bounds) && summary.Points == ix.source.rows {
		whole.Extent = summary.Bounds
	}
	ix.update(func(s *State) { s.Tree, s.Done = &whole, s.Total })
	return nil
}

func holdsBox(outer, inner geom.Box) bool { return outer.Union(inner) == outer }
