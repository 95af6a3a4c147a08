package regions

import (
	"cmp"
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// One pass sorts a leaf's points into about so many at most, which keeps the pieces of each long enough to read.
	mostLeaves = 1 << 10
	// So many points of a sample decide a leaf.
	leafSample = 64
	// coreRows is how many points a core takes at a time.
	coreRows = 1 << 14
)

// refine divides leaves into those of about so many points, and sorts their points into those. Open returns a leaf's
// numbered points of one source, for its caller to close.
func (c *cut) refine(ctx context.Context, leaves []*node, leafRows int, open func(leaf *node, source int) *outofcore.Cloud) error {
	inputs, made := make([][]*outofcore.Cloud, len(leaves)), 0
	for i, leaf := range leaves {
		for source := range c.sources {
			inputs[i] = append(inputs[i], open(leaf, source))
			defer inputs[i][source].Close()
		}
		sample, most, err := sampleOf(ctx, inputs[i], leafRows)
		if err != nil {
			return err
		}
		if err := c.checkSplits(); err != nil {
			return err
		}
		leaf.divide(sample, most, [2][]int64{c.sources[0].cloud.Schema.RowSplits, c.asking().cloud.Schema.RowSplits})
		for _, finer := range leaf.appendLeaves(nil) {
			finer.bin, finer.sets = made, [2]set{emptySet, emptySet}
			made++
		}
	}
	for source, s := range c.sources {
		bins := c.spill.NewBins(c.host, c.schemas[source], s.cloud, made)
		c.bins = append(c.bins, bins)
		var err error
		for i := 0; i < len(leaves) && err == nil; i++ {
			err = c.fill(ctx, bins, leaves[i], source, inputs[i][source])
		}
		if err = cmp.Or(bins.Flush(), err); err != nil {
			return err
		}
	}
	c.root.total()
	return nil
}

// sampleOf draws evenly from numbered clouds, and returns how many of those points a leaf of so many rows has.
func sampleOf(ctx context.Context, clouds []*outofcore.Cloud, leafRows int) (sample []sampled, most int, err error) {
	surveys, total := make([]*outofcore.Survey, len(clouds)), 0
	for source, c := range clouds {
		if surveys[source], err = outofcore.TakeSurvey(ctx, c); err != nil {
			return nil, 0, err
		}
		total += surveys[source].Points
	}
	leaves := min(mostLeaves, parallel.Blocks(total, leafRows))
	for source, s := range surveys {
		places, rows := placesOf(s.Sample.Points.Data), s.Sample.Attributes[len(s.Sample.Attributes)-1].Data.([]uint32)
		count := min(len(rows), leaves*leafSample*s.Points/max(1, total))
		for i := range count {
			at := i * len(rows) / count
			sample = append(sample, sampled{places[at], rows[at], source})
		}
	}
	// A point and a query can share a place and a row, and then no cut parts them.
	return sample, max(3, parallel.Blocks(len(sample), max(1, leaves))), nil
}

// fill sorts the points of one source into the leaves below a node.
func (c *cut) fill(ctx context.Context, bins *outofcore.Bins, n *node, source int, points *outofcore.Cloud) error {
	leaves := n.appendLeaves(nil)
	for _, leaf := range leaves {
		leaf.sets[source].bins = bins
	}
	return points.Each(ctx, c.blockRows, func(given *device.Cloud) error {
		view, err := given.View(ctx)
		if err != nil {
			return err
		}
		block := numbered{device.OnHost(c.host, view)}
		defer block.Close()
		order, counts, err := sortIntoLeaves(ctx, block, n, leaves, source)
		if err != nil {
			return err
		}
		return bins.Add(ctx, block.Cloud, device.OnCPU(c.host, order), append(make([]int, leaves[0].bin), counts...))
	})
}

// sortIntoLeaves adds a block's points to the sets of their leaves, and lists its rows by leaf.
func sortIntoLeaves(ctx context.Context, block numbered, n *node, leaves []*node, source int) (order []uint32, counts []int, err error) {
	places, rows, leafOf := block.places(), block.rows(), make([]int32, block.Len)
	shares := make([][]set, parallel.Blocks(block.Len, coreRows))
	if err := parallel.For(ctx, block.Len, coreRows, func(share, start, end int) {
		sets := slices.Repeat([]set{emptySet}, len(leaves))
		for i := start; i < end; i++ {
			leaf := n.leafOf(&places[i], rows[i], source).bin - leaves[0].bin
			leafOf[i] = int32(leaf)
			sets[leaf].add(&places[i], rows[i])
		}
		shares[share] = sets
	}); err != nil {
		return nil, nil, err
	}
	order, counts = make([]uint32, block.Len), make([]int, len(leaves))
	next, taken := make([]int, len(shares)*len(leaves)), 0
	for i, leaf := range leaves {
		for share, sets := range shares {
			leaf.sets[source].join(sets[i])
			next[share*len(leaves)+i], taken, counts[i] = taken, taken+sets[i].count, counts[i]+sets[i].count
		}
	}
	return order, counts, parallel.For(ctx, block.Len, coreRows, func(share, start, end int) {
		next := next[share*len(leaves):]
		for i := start; i < end; i++ {
			order[next[leafOf[i]]] = uint32(i)
			next[leafOf[i]]++
		}
	})
}
