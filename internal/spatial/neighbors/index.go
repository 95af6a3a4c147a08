// Package neighbors is the one index of a cloud's points, with exact answers. Neighbours rank by Square, and then by
// their row, so every device gives the same bytes. A point that is not finite has no neighbours, and is no one's.
// The items of a batch stay apart.
package neighbors

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

const (
	// MostK is the most neighbours that a search by number can ask for. A GPU's thread holds them all.
	MostK = 256
	// None is the row of a neighbour that a Table lacks.
	None = math.MaxUint32
)

// Square returns the squared length of an offset. The conversions keep Go from fusing a product with the sum.
func Square(x, y, z float64) float64 {
	return float64(x*x) + float64(y*y) + float64(z*z)
}

// Search asks for the K nearest points, for those at most Radius away, or for the K nearest of those. 0 is no limit.
type Search struct {
	K      int
	Radius float64
}

// Check reports a search that cannot be done.
func (s Search) Check() error {
	switch {
	case s.K < 0 || s.K > MostK:
		return fmt.Errorf("the number of neighbours is %d; it must be from 1 to %d, and a search by radius alone has no such limit", s.K, MostK)
	case !(s.Radius >= 0) || math.IsInf(s.Radius, 1):
		return fmt.Errorf("the radius is %g; it must be a finite number above 0", s.Radius)
	case s.K == 0 && s.Radius == 0:
		return errors.New("a search needs a number of neighbours, a radius, or both")
	}
	return nil
}

func (s Search) mostSquare() float64 {
	if s.Radius == 0 {
		return math.Inf(1)
	}
	return s.Radius * s.Radius
}

// points are the positions of a cloud, and where each of its items starts.
type points struct {
	*device.Column
	splits []uint32
}

func pointsOf(c *device.Cloud) (p points, err error) {
	if err := c.Check(); err != nil {
		return p, err
	}
	if err := device.Check3D(c.Schema); err != nil {
		return p, err
	}
	p.Column = c.Columns[0]
	p.splits, err = cells.CheckSplits(c.Schema.RowSplits, c.Len)
	return p, err
}

// Index is safe for concurrent use.
type Index struct {
	// NotFinite counts the points that were left out.
	NotFinite int

	points points
	// One of these is set, by the kind of device.
	kdTrees []*kdTree
	tree    *Tree
}

// Build indexes a cloud's points, and shares them with it.
func Build(ctx context.Context, c *device.Cloud) (*Index, error) {
	p, err := pointsOf(c)
	if err != nil {
		return nil, err
	}
	ix := &Index{points: p}
	if g := c.Device.GPU; g != nil {
		err = g.Run(ctx, ix.buildGPU)
	} else {
		err = ix.buildCPU(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.Share()
	return ix, nil
}

// Device returns the one that the index is on.
func (ix *Index) Device() *device.Device { return ix.points.Device }

// Len returns the number of points, finite or not.
func (ix *Index) Len() int { return ix.points.Len }

// Close frees the index. Its owner calls it once.
func (ix *Index) Close() {
	ix.points.Close()
	if ix.tree != nil {
		ix.tree.free()
	}
}

// asking returns the points that ask, which for nil are the index's own.
func (ix *Index) asking(queries *device.Cloud) (points, error) {
	if queries == nil {
		return ix.points, nil
	}
	p, err := pointsOf(queries)
	switch {
	case err != nil:
	case p.Device != ix.Device():
		err = errors.New("the queries are on another device than the index")
	case len(p.splits) != len(ix.points.splits):
		err = fmt.Errorf("the queries are a batch of %d items, but the points of %d; give one item of queries for each item of points", len(p.splits)-1, len(ix.points.splits)-1)
	}
	return p, err
}

// run is Run on the index's GPU.
func (ix *Index) run(ctx context.Context, work func(*gpu.Job) error) error {
	return ix.Device().GPU.Run(ctx, work)
}
