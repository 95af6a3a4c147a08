package outofcore

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// Voxels is the plan for work on a cloud's points, voxel by voxel. Its owner closes it.
type Voxels struct {
	Points *Cloud
	// Place puts a lattice over finite points within bounds, whose items start at splits.
	Place func(bounds []prim.Interval, splits []uint32) (cells.Lattice, error)
	// Numbered adds each point's row in the source, as a last column of uint32, to parts that are not the whole.
	Numbered bool
	// Survey, if set, saves the pass that would find it.
	Survey *Survey
	// Accept, if set, may refuse the work once Cut has the survey, before anything is spilled.
	Accept func(*Survey) error

	// Lattice and Dropped are known once AtOnce is done or Cut has returned; Dropped only for Cut.
	// It counts the points that lie in no cell.
	Lattice cells.Lattice
	Dropped int

	// splits are the items' in the source, and nil for one item.
	splits []uint32
	// capacity falls whenever the device proves to have less room.
	capacity atomic.Int64
	spill    *Spill
	cut      *cut
}

// Part is all the points of some voxels. Those of later parts have higher keys. Within a voxel, points keep their order.
type Part struct {
	// Lattice has the part's own splits.
	Lattice cells.Lattice
	// Cloud is nil for a single voxel that holds more points than the device does. Those are then in Crowd.
	Cloud *device.Cloud
	Crowd *Cloud
	// Item and Cell are that voxel's.
	Item int
	Cell []int32
}

// AtOnce lends work the whole cloud as one part, if there is room. Otherwise done is false, and the job is one for Cut.
// So it is if work fails with gpu.ErrTooLarge.
func (v *Voxels) AtOnce(ctx context.Context, work func(Part) error) (done bool, err error) {
	c := v.Points
	capacity, err := c.capacity(ctx)
	if err != nil {
		return true, err
	}
	if c.isHeld { // Its columns have their room already.
		if capacity, err = c.RowsThatFit(ctx, RowBytes(c.Schema)+sortBytes); err != nil {
			return true, err
		}
	}
	if c.most() > capacity {
		return false, nil
	}
	var placing error
	err = func() error {
		release, err := c.reserve()
		if err != nil {
			return err
		}
		defer release()
		if g := c.Device.GPU; g != nil && c.isDirect && !c.isHeld && c.most() >= stockedRows {
			// A file is being decompressed meanwhile. Once its last points are here, nothing else would go on.
			if err := g.Stock(ctx, sortArrays, 4*(c.most()+1)); err != nil {
				return err
			}
		}
		whole, err := c.Whole(ctx)
		if err != nil {
			return err
		}
		defer whole.Close()
		bounds, err := whole.Bounds(ctx)
		if err != nil {
			return err
		}
		if placing = v.place(bounds, whole.Len); placing != nil {
			return placing
		}
		return work(Part{Lattice: v.Lattice, Cloud: whole})
	}()
	if placing == nil && errors.Is(err, gpu.ErrTooLarge) && c.most() > fewestRows {
		v.capacity.Store(int64(c.most() / 2))
		return false, nil
	}
	return true, err
}

func (v *Voxels) place(bounds []prim.Interval, points int) error {
	splits, err := cells.CheckSplits(v.Points.Schema.RowSplits, points)
	if err != nil {
		return err
	}
	if len(splits) > 2 {
		v.splits = splits
	}
	v.Lattice, err = v.Place(bounds, splits)
	return err
}

// Each calls work for each part in turn: for the whole if it fits. Work that fails with gpu.ErrTooLarge must have had
// no effect, since its points come again in smaller parts.
func (v *Voxels) Each(ctx context.Context, work func(Part) error) error {
	if done, err := v.AtOnce(ctx, work); done {
		return err
	}
	if err := v.Cut(ctx); err != nil {
		return err
	}
	return v.EachPart(ctx, work)
}

// EachPart is Each after Cut.
func (v *Voxels) EachPart(ctx context.Context, work func(Part) error) error {
	return v.walk(ctx, work, func() bool { return true })
}

// Result returns the cloud that reduce makes of the parts, one after another in each pass. It takes over the plan,
// which has been cut.
func (v *Voxels) Result(schema *geom.Cloud, reduce func(context.Context, Part) (*device.Cloud, error)) *Cloud {
	return newCloud(v.Points.Device, schema, v.cut.rows, func(ctx context.Context, _ *geom.Cloud, _ int, yield func(*device.Cloud) bool) error {
		var made *device.Cloud
		return v.walk(ctx, func(part Part) (err error) {
			made, err = reduce(ctx, part)
			return err
		}, func() bool {
			defer made.Close()
			return yield(made)
		})
	}, v.Close)
}

// Close frees what Cut has spilled.
func (v *Voxels) Close() {
	if v.cut != nil {
		v.cut.store.close()
		v.cut = nil
	}
}

var errUnwanted = errors.New("no more parts are wanted")

// walk calls work for each part, and after it has succeeded and the part is freed, next.
func (v *Voxels) walk(ctx context.Context, work func(Part) error, next func() bool) error {
	done := 0
	progress.Report(ctx, "Reducing", 0, int64(v.cut.rows))
	err := v.walkCut(ctx, v.cut, work, func(rows int) error {
		if !next() {
			return errUnwanted
		}
		done += rows
		progress.Report(ctx, "Reducing", int64(done), int64(v.cut.rows))
		return nil
	})
	if errors.Is(err, errUnwanted) {
		return nil
	}
	return err
}

func (v *Voxels) walkCut(ctx context.Context, c *cut, work func(Part) error, after func(rows int) error) error {
	for rest := c.ranges; len(rest) > 0; {
		capacity := int(v.capacity.Load())
		part, taken := joinRanges(rest, min(capacity, PartRows(v.Points.Device)))
		points := c.store.open(part.extents, part.rows)
		var err error
		switch {
		case part.rows <= capacity:
			err = v.workOn(ctx, points, work)
			if points.Close(); errors.Is(err, gpu.ErrTooLarge) && part.rows > fewestRows {
				v.capacity.Store(int64(max(fewestRows, part.rows/2)))
				continue
			}
		case part.high-part.low > 1:
			err = v.cutAgain(ctx, points, part, work, after)
			if points.Close(); err != nil {
				return err
			}
			rest = rest[taken:]
			continue
		default:
			err = v.workOnVoxel(points, part.low, work)
			points.Close()
		}
		if err == nil {
			err = after(part.rows)
		}
		if err != nil {
			return err
		}
		rest = rest[taken:]
	}
	return nil
}

// joinRanges returns the first range, joined with as many of the next as keep it within so many rows.
func joinRanges(ranges []keyRange, rows int) (joined keyRange, taken int) {
	joined.low = ranges[0].low
	for _, r := range ranges {
		if taken > 0 && joined.rows+r.rows > rows {
			break
		}
		joined.high, joined.rows, joined.extents = r.high, joined.rows+r.rows, append(joined.extents, r.extents...)
		taken++
	}
	return joined, taken
}

func (v *Voxels) workOn(ctx context.Context, points *Cloud, work func(Part) error) error {
	release, err := points.reserve()
	if err != nil {
		return err
	}
	defer release()
	whole, err := points.Whole(ctx)
	if err != nil {
		return err
	}
	defer whole.Close()
	l, err := v.latticeFor(ctx, whole)
	if err != nil {
		return err
	}
	return work(Part{Lattice: l, Cloud: whole})
}

// workOnVoxel is for the one voxel of a key, whose points do not fit together.
func (v *Voxels) workOnVoxel(points *Cloud, key uint64, work func(Part) error) error {
	if points.Len() > reduce.MaxCount {
		return fmt.Errorf("%w: a voxel holds %d points, and the limit is %d; use a smaller size", gpu.ErrTooLarge, points.Len(), reduce.MaxCount)
	}
	item, cell := v.Lattice.Cell(key)
	return work(Part{Lattice: v.Lattice, Crowd: points, Item: item, Cell: cell})
}

// cutAgain is for a range that the sample has misjudged, or that one cut into ranges could not make small enough.
func (v *Voxels) cutAgain(ctx context.Context, points *Cloud, r keyRange, work func(Part) error, after func(rows int) error) error {
	survey, err := TakeSurvey(ctx, points)
	if err != nil {
		return err
	}
	finer, err := v.partition(ctx, points, survey, r.low, r.high)
	if err != nil {
		return err
	}
	defer finer.store.close()
	return v.walkCut(ctx, finer, work, after)
}

// latticeFor returns the lattice with the splits of some points that are in the order of their items.
func (v *Voxels) latticeFor(ctx context.Context, points *device.Cloud) (cells.Lattice, error) {
	if v.splits == nil {
		return v.latticeOfRows(points.Len, nil), nil
	}
	rows, err := device.Values[uint32](points.Columns[len(points.Columns)-1]).Read(ctx)
	return v.latticeOfRows(points.Len, rows), err
}

func (v *Voxels) latticeOfRows(points int, rows []uint32) cells.Lattice {
	l := v.Lattice
	if l.Splits = []uint32{0, uint32(points)}; v.splits == nil {
		return l
	}
	l.Splits = make([]uint32, len(v.splits))
	for item, split := range v.splits {
		l.Splits[item] = uint32(sort.Search(len(rows), func(i int) bool { return rows[i] >= split }))
	}
	return l
}
