package table

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Claim is the box that a header states for all points, with room for rounding.
type Claim struct {
	Box geom.Box
	// IsWrong says that a sample of the points does not lie in it.
	IsWrong bool
}

// Octree is how a Compressed table is read in parts.
type Octree struct {
	// Nodes fails if the octree does not describe the points, which may still be read whole.
	Nodes func() ([]record.Part, error)
	// Start begins a pass over some whole nodes.
	Start func([]record.Span) Pass
}

// Only returns the table of some nodes of its Octree. Unless the colours' depth is known already, their values decide it.
func (t *Table) Only(spans []record.Span) *Table {
	only := &Table{
		Rows: record.RowsOf(spans), Strides: t.Strides, Compressed: true,
		Start:  func(context.Context) (Pass, error) { return t.Octree.Start(spans), nil },
		Points: t.Points, Colors: t.Colors, Attributes: t.Attributes,
		Georeference: t.Georeference, Omitted: t.Omitted, FindsColorDepth: t.FindsColorDepth,
	}
	only.white.Store(t.white.Load())
	return only
}
