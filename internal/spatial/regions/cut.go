package regions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// Smaller leaves than a part let it read less of those around it.
	leavesInPart, leastLeafRows = 8, 128
	// A node of so few points is not divided, and a part may always have so many, whatever the budget.
	fewestRows, leastRoom = 16, 16 * neighbors.MostK
	// sortBytes is what a point takes on the host while it is put in order, beside three copies of its columns.
	sortBytes = 24
)

// cut is a job's points, spilled by the leaves of a k-d tree. A part is one of its nodes.
type cut struct {
	*Plan
	host *device.Device
	// schemas are those of the sources' numbered points.
	schemas []*geom.Cloud
	root    *node
	spill   *outofcore.Spill
	bins    []*outofcore.Bins

	// A part has up to room points. Of its own it has up to aim, which falls below mostOwn when the device runs short.
	room, mostOwn, aim int
	blockRows          int
}

func newCut(ctx context.Context, p *Plan) (*cut, error) {
	c := &cut{Plan: p, host: p.device().Host(), root: newRoot(itemsOf(p.job.Points)), spill: outofcore.NewSpill(p.device())}
	err := c.measure(ctx)
	leafRows := max(leastLeafRows, c.mostOwn/leavesInPart)
	if err == nil {
		err = c.refine(ctx, []*node{c.root}, leafRows, func(_ *node, source int) *outofcore.Cloud { return c.sources[source].numbered() })
	}
	for err == nil {
		large := slices.DeleteFunc(c.root.appendLeaves(nil), func(leaf *node) bool { return leaf.count() <= leavesInPart/2*leafRows })
		if len(large) == 0 {
			return c, nil
		}
		err = c.refine(ctx, large, leafRows, (*node).open)
	}
	c.close()
	return nil, err
}

// measure fits parts and blocks to the device and to the host, where a part is put together.
func (c *cut) measure(ctx context.Context) error {
	c.room, c.blockRows = outofcore.PartRows(c.device())*3/2, outofcore.PartRows(c.device())
	for _, s := range c.sources {
		schema := withRows(s.schema())
		c.schemas = append(c.schemas, schema)
		onDevice, onHost := outofcore.RowBytes(schema)+c.workBytes(s), 3*outofcore.RowBytes(schema)+sortBytes+c.job.Bytes
		if c.device().GPU == nil {
			onHost = max(onHost, onDevice+outofcore.RowBytes(schema))
		}
		read, staged := s.read(), outofcore.Hold(device.OnHost(c.host, schema))
		deviceRows, deviceErr := read.RowsThatFit(ctx, onDevice)
		hostRows, hostErr := staged.RowsThatFit(ctx, onHost)
		blockRows, blockErr := s.cloud.BlockRows(ctx)
		read.Close()
		staged.Close()
		if err := errors.Join(deviceErr, hostErr, blockErr); err != nil {
			return err
		}
		c.room, c.blockRows = min(c.room, deviceRows, hostRows), min(c.blockRows, blockRows, outofcore.BinRows(c.host, schema))
	}
	c.mostOwn, c.room = c.room*2/3, max(c.room, leastRoom)
	c.aim = c.mostOwn
	return nil
}

// checkSplits may be called once the sources are counted.
func (c *cut) checkSplits() error {
	for _, s := range c.sources {
		if _, err := cells.CheckSplits(s.cloud.Schema.RowSplits, s.counts.All); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) open(source int) *outofcore.Cloud { return n.sets[source].bins.Open(n.bin) }

func (c *cut) close() {
	if c != nil {
		for _, bins := range c.bins {
			bins.Close()
		}
	}
}

func (c *cut) each(ctx context.Context, work func(*Part) error) error {
	done, asking := 0, len(c.sources)-1
	for waiting := []*node{c.root}; len(waiting) > 0; {
		progress.Report(ctx, "Searching", int64(done), int64(c.root.sets[asking].count))
		n := waiting[len(waiting)-1]
		if waiting = waiting[:len(waiting)-1]; n.sets[asking].count == 0 {
			continue
		}
		if n.count() <= max(c.aim, fewestRows) {
			err := c.workOn(ctx, n, work)
			if err == nil {
				// What was too large may have been a dense place, so the aim recovers.
				done, c.aim = done+n.sets[asking].count, min(c.mostOwn, c.aim+c.aim/8+1)
				continue
			}
			if !errors.Is(err, gpu.ErrTooLarge) || n.count() <= fewestRows {
				return err
			}
			c.aim = n.count() * 2 / 3
		}
		if n.low == nil {
			if err := c.refine(ctx, []*node{n}, max(1, n.count()/leavesInPart), (*node).open); err != nil {
				return err
			}
		}
		waiting = append(waiting, n.high, n.low)
	}
	return ctx.Err()
}

func (c *cut) workOn(ctx context.Context, n *node, work func(*Part) error) error {
	release, err := c.reserve(n.count() * (outofcore.RowBytes(c.schemas[0]) + c.workBytes(c.asking())))
	if err != nil {
		return err
	}
	defer release()
	part := &Part{FirstItem: n.firstItem}
	defer part.close()
	if err := c.assemble(ctx, n, part); err != nil {
		return err
	}
	if part.Index, err = neighbors.Build(ctx, part.Cloud); err != nil {
		return err
	}
	return work(part)
}

// assemble gives a part its clouds and their rows.
func (c *cut) assemble(ctx context.Context, n *node, part *Part) error {
	var own pile
	defer own.close()
	for source := range c.sources {
		points, err := c.read(ctx, n, source)
		if err != nil {
			return err
		}
		own = append(own, points)
	}
	lent, err := c.borrow(ctx, n, own[0], own[len(own)-1])
	defer lent.close()
	if err != nil {
		return err
	}
	var order []uint32
	if part.Cloud, part.Rows, order, err = c.place(ctx, n, 0, append(pile{own[0]}, lent...)); err != nil {
		return err
	}
	if len(own) > 1 {
		part.Queries, part.QueryRows, _, err = c.place(ctx, n, 1, own[1:])
	} else if lent.count() > 0 {
		part.Own = rowsWhere(len(order), func(row int) bool { return int(order[row]) < own[0].Len })
	}
	return err
}

// read returns a node's points of one source, leaf by leaf.
func (c *cut) read(ctx context.Context, n *node, source int) (numbered, error) {
	points, err := device.Build(ctx, c.host, c.schemas[source], n.sets[source].count, func(b *device.Builder) error {
		for _, leaf := range n.appendLeaves(nil) {
			bin := leaf.open(source)
			err := bin.Each(ctx, c.blockRows, func(block *device.Cloud) error { return b.AddCloud(ctx, block, 0, block.Len) })
			if bin.Close(); err != nil {
				return err
			}
		}
		return nil
	})
	return numbered{points}, err
}

// place puts some points of a node on the job's device, in the source's order.
func (c *cut) place(ctx context.Context, n *node, source int, points pile) (placed *device.Cloud, rows, order []uint32, err error) {
	sorted, order, err := points.inOrder(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	defer sorted.Close()
	s := c.sources[source]
	schema, rows := s.schema(), append([]uint32{}, sorted.rows()...)
	if n.hasItems() {
		schema.RowSplits = splitsAmong(rows, s.cloud.Schema.RowSplits[n.firstItem:n.endItem+1])
	}
	placed, err = sorted.lend(ctx, c.device(), schema)
	return placed, rows, order, err
}

// errCrowded is for a node whose searches need more points than there is room for.
func (c *cut) errCrowded(n *node) error {
	at := n.sets[len(c.sources)-1].box.Min
	if radius := c.job.Search.Radius; c.job.Search.K == 0 {
		return fmt.Errorf("%w: over %d points lie within about %g of %v, and no more fit in memory together; use a smaller radius, or thin the cloud with `voxcast downsample`", gpu.ErrTooLarge, c.room, radius, at)
	}
	return fmt.Errorf("%w: the neighbours of the points near %v do not fit in memory together; ask for fewer", gpu.ErrTooLarge, at)
}
