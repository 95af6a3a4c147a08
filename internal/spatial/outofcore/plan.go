// Package outofcore reduces clouds that are too large for a device, or for the host. The device sorts and reduces one
// piece at a time, and the host merges each piece's voxels into a table, so its memory follows the voxels. No merge
// rounds, so the result has the same bytes wherever the pieces are cut.
package outofcore

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// Between these numbers of points lies a piece. Past the first, a larger one saves no time. Below the second, the
// budget counts as too small.
const mostRows, fewestRows = 1 << 20, 1 << 8

// Limits bounds the host's memory for points.
type Limits struct {
	// WholeBytes is the size up to which a source is read into memory, and PieceBytes that of a piece.
	WholeBytes, PieceBytes int
}

type limitsKey struct{}

// WithLimits returns a context in which plans have other limits than the usual ones.
func WithLimits(ctx context.Context, limits Limits) context.Context {
	return context.WithValue(ctx, limitsKey{}, limits)
}

func limitsOf(ctx context.Context) Limits {
	if limits, ok := ctx.Value(limitsKey{}).(Limits); ok {
		return limits
	}
	return Limits{WholeBytes: 256 << 20, PieceBytes: 64 << 20}
}

// Plan says how the 3D points of a source are sorted into voxels.
type Plan struct {
	Device *device.Device
	Source geom.Source
	// Bare leaves out the source's attributes and row splits.
	Bare bool
	// Lattice places cells over points that lie within bounds.
	Lattice func(bounds []prim.Interval, splits []uint32, double bool) (cells.Lattice, error)
	// Anchored says that the bounds do not move the cells, which saves a first pass over the source.
	Anchored bool
}

// ReadIfSmall returns all of the source if it is in memory already or small, and otherwise nil. It needs no device.
func (p *Plan) ReadIfSmall(ctx context.Context) (*geom.Cloud, error) {
	if cloud, inMemory := p.Source.(*geom.Cloud); inMemory {
		return cloud, checkPiece(cloud)
	}
	cloud, err := geom.Collect(ctx, smallSource{p})
	if errors.Is(err, errLarge) {
		return nil, nil
	}
	return cloud, err
}

// Whole lends work all of the source, if it is in memory already or small, and the device has room for it.
// Otherwise done is false, and the job is one for Merge.
func (p *Plan) Whole(ctx context.Context, work func(*geom.Cloud) error) (done bool, err error) {
	cloud, err := p.ReadIfSmall(ctx)
	if cloud == nil || err != nil {
		return err != nil, err
	}
	p.Source = cloud
	// Sorting takes at least two keys and two positions for each point.
	if g := p.Device.GPU; g != nil && cloud.Len() > fewestRows && int64(cloud.Len()*(rowBytes(cloud.Points)+16)) > g.Budget() {
		return false, nil
	}
	if err = work(cloud); errors.Is(err, gpu.ErrTooLarge) && cloud.Len() > fewestRows {
		return false, nil
	}
	return true, err
}

// Merge hands the source to a merger piece by piece, and returns the table of all voxels. The merger reduces a piece on
// the device, calls its Place, and merges its columns. If the device runs short of memory, Merge starts again with
// smaller pieces and a new merger, which start makes from the first piece.
func (p *Plan) Merge(ctx context.Context, start func(first *geom.Cloud) (merger func(*Piece) error)) (*Table, error) {
	var bounds []prim.Interval
	if !p.Anchored {
		var err error
		if bounds, err = p.survey(ctx); err != nil {
			return nil, err
		}
	}
	for shrink := 1; ; shrink *= 2 {
		table, refusedRows, err := p.pass(ctx, bounds, shrink, start)
		if refusedRows <= fewestRows {
			return table, err
		}
	}
}

// pass also returns the size of a piece that the device had no room for.
func (p *Plan) pass(ctx context.Context, bounds []prim.Interval, shrink int, start func(*geom.Cloud) func(*Piece) error) (t *Table, refusedRows int, err error) {
	t = newTable()
	var merger func(*Piece) error
	var double bool
	rowsOf := func(first *geom.Cloud) int { return max(fewestRows, p.pieceRows(ctx, first)/shrink) }
	for cloud, err := range p.recut(ctx, rowsOf) {
		if err == nil && p.Anchored {
			bounds, err = widened(ctx, bounds, cloud)
		}
		if err != nil {
			return nil, 0, err
		}
		if merger == nil {
			merger, t.InputSplits = start(cloud), cloud.RowSplits
			_, double = cloud.Points.Data.([]float64)
		}
		piece := &Piece{Cloud: cloud, table: t}
		if piece.Lattice, err = p.Lattice(bounds, piece.cutItems(), double); err != nil {
			return nil, 0, p.tooFine(ctx, err, double)
		}
		if err := merger(piece); errors.Is(err, gpu.ErrTooLarge) && !t.overflowed {
			return nil, cloud.Len(), err
		} else if err != nil {
			return nil, 0, err
		}
		t.Points += cloud.Len()
	}
	if t.Lattice, err = p.Lattice(bounds, make([]uint32, max(2, len(t.InputSplits))), double); err != nil {
		return nil, 0, err
	}
	return t, 0, t.sort(ctx)
}

// tooFine repeats a lattice's refusal for the bounds of all points, so that the size which it names works.
func (p *Plan) tooFine(ctx context.Context, refusal error, double bool) error {
	if !p.Anchored {
		return refusal
	}
	bounds, err := p.survey(ctx)
	if err != nil {
		return err
	}
	if _, err := p.Lattice(bounds, []uint32{0, 0}, double); err != nil {
		return err
	}
	return refusal
}

// pieceRows returns how many points make a piece. None of its arrays passes a binding.
func (p *Plan) pieceRows(ctx context.Context, first *geom.Cloud) int {
	// The largest array holds the sums of the widest column. Points, keys and cells take the other bytes.
	const channelBytes, otherBytes = 32, 160
	sumBytes := 3 * channelBytes
	for _, attribute := range first.Attributes {
		sumBytes = max(sumBytes, channelBytes*Width(attribute.Shape))
	}
	rows := min(mostRows, limitsOf(ctx).PieceBytes/max(pointBytes(first), sumBytes/2))
	if g := p.Device.GPU; g != nil {
		rows = min(rows, int(g.Usable())/(sumBytes+sumBytes/4+otherBytes), int(g.Limits.BindingBytes)/sumBytes)
	}
	return rows
}
