package downsample

import (
	"cmp"
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// crowd gathers a voxel that holds more points than the device does. The device reduces a block at a time.
type crowd struct {
	*thinning
	center *device.Column
	points int
	// These have an entry for each array.
	present []int
	sums    [][]reduce.Sum
	maxima  [][]byte
	votes   []reduce.Tally

	nearest  int
	nearness float64
}

func (t *thinning) crowd(ctx context.Context, part outofcore.Part) (*device.Cloud, error) {
	dev, arrays := part.Crowd.Device, len(t.modes)
	c := &crowd{thinning: t, present: make([]int, arrays), sums: make([][]reduce.Sum, arrays), maxima: make([][]byte, arrays), votes: make([]reduce.Tally, arrays), nearness: math.Inf(-1)}
	cell, err := device.Lend(ctx, dev, part.Cell)
	if err != nil {
		return nil, err
	}
	defer cell.Close()
	if c.center, err = t.centersOf(ctx, part.Lattice, cell); err != nil {
		return nil, err
	}
	defer c.center.Close()
	if err := part.Crowd.Each(ctx, 0, func(block *device.Cloud) error { return c.add(ctx, block) }); err != nil {
		return nil, err
	}
	row := record.Make(t.schema, 1)
	if err := c.finish(ctx, part.Crowd, record.Arrays(row)); err != nil {
		return nil, err
	}
	return device.LendCloud(ctx, dev, row)
}

func (c *crowd) add(ctx context.Context, block *device.Cloud) error {
	g, err := reduce.OneGroup(ctx, block.Device, block.Len)
	if err != nil {
		return err
	}
	defer g.Close()
	if c.uses(Nearest) {
		err = c.addNearest(ctx, g, block)
	}
	for array := 0; array < len(c.modes) && err == nil; array++ {
		column, mode := block.Columns[array], c.modes[array]
		if column.Width == 0 || mode == Nearest || mode == Center || (mode == lead && array != c.voter) {
			continue
		}
		err = c.withPresent(ctx, g, column, array, func(g reduce.Groups, present int) error {
			switch c.present[array] += present; {
			case present == 0:
				return nil
			case mode == Mean:
				return c.addSums(ctx, g, column, array)
			case mode == Max:
				return c.addMaxima(ctx, g, column, array)
			}
			return c.votes[array].Add(ctx, g, column, c.points)
		})
	}
	c.points += block.Len
	return err
}

func (c *crowd) addSums(ctx context.Context, g reduce.Groups, column *device.Column, array int) error {
	sums, err := reduce.SumsOf(ctx, g, column, c.zeroesNaNs(array))
	if err != nil {
		return err
	}
	for channel, earlier := range c.sums[array] {
		sums[channel] = sums[channel].Plus(earlier)
	}
	c.sums[array] = sums
	return nil
}

// addMaxima lists the block's, since only the device knows how to compare a column of any type.
func (c *crowd) addMaxima(ctx context.Context, g reduce.Groups, column *device.Column, array int) error {
	row, err := readAndClose(ctx)(reduce.Maxima(ctx, g, column))
	c.maxima[array] = append(c.maxima[array], row...)
	return err
}

func (c *crowd) addNearest(ctx context.Context, g reduce.Groups, block *device.Cloud) error {
	rows, err := nearestRows(ctx, g, block, c.center)
	if err != nil {
		return err
	}
	defer rows.Close()
	point, err := readAndClose(ctx)(block.Columns[record.Points].Select(ctx, rows))
	center, centerErr := c.center.Read(ctx)
	row, rowErr := rows.Read(ctx)
	if err := cmp.Or(err, centerErr, rowErr); err != nil {
		return err
	}
	var nearness float64
	if c.isSingle() {
		nearness = reduce.Nearness(device.Reinterpret[float32](point), device.Reinterpret[float32](center))
	} else {
		nearness = reduce.Nearness(device.Reinterpret[float64](point), device.Reinterpret[float64](center))
	}
	if nearness > c.nearness {
		c.nearest, c.nearness = c.points+int(row[0]), nearness
	}
	return nil
}

func readAndClose(ctx context.Context) func(*device.Column, error) ([]byte, error) {
	return func(column *device.Column, err error) ([]byte, error) {
		if err != nil {
			return nil, err
		}
		defer column.Close()
		return column.Read(ctx)
	}
}

// finish fills in the voxel's one row. The values that come from a chosen point take a second pass.
func (c *crowd) finish(ctx context.Context, points *outofcore.Cloud, arrays []geom.Array) error {
	chosen := map[int]int{}
	for array, mode := range c.modes {
		t, values, err := record.ElementType(arrays[array].Data), []byte(nil), error(nil)
		switch width := record.Width(arrays[array].Shape); {
		case width == 0:
		case (mode == Mean || mode == Max) && c.present[array] == 0 && c.isPartlyColored(array):
			chosen[array] = 0
		case (mode == Mean || mode == Max) && c.present[array] == 0:
			values, err = c.ofFirst(ctx, points, array)
		case mode == Mean:
			values = record.Bytes(reduce.MeansOf(c.sums[array], uint32(c.present[array]), t))
		case mode == Center:
			values, err = c.center.Read(ctx)
		case mode == Max:
			values, err = largestRow(ctx, points.Device, t, width, c.maxima[array])
		case mode == Nearest:
			chosen[array] = c.nearest
		case mode == Majority:
			chosen[array] = c.votes[array].Winner()
		case c.voter >= 0:
			chosen[array] = c.votes[c.voter].Winner()
		default:
			chosen[array] = 0
		}
		if copy(record.Bytes(arrays[array].Data), values); err != nil {
			return err
		}
	}
	first := 0
	for block, err := range points.Blocks(ctx, 0) {
		if err != nil || len(chosen) == 0 {
			return err
		}
		for array, row := range chosen {
			if row < first+block.Len {
				if err := readRow(ctx, record.Bytes(arrays[array].Data), block.Columns[array], row-first); err != nil {
					return err
				}
				delete(chosen, array)
			}
		}
		first += block.Len
	}
	return nil
}

// ofFirst reduces an array's first row alone, as a voxel does in which no point has a value.
func (c *crowd) ofFirst(ctx context.Context, points *outofcore.Cloud, array int) ([]byte, error) {
	reducer := reduce.Means(c.zeroesNaNs(array))
	if c.modes[array] == Max {
		reducer = reduce.Maxima
	}
	g, err := reduce.OneGroup(ctx, points.Device, 1)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	var row []byte
	for block, err := range points.Blocks(ctx, 0) {
		if err == nil {
			row, err = readAndClose(ctx)(reducer(ctx, g, block.Columns[array]))
		}
		return row, err
	}
	return row, nil
}

func largestRow(ctx context.Context, dev *device.Device, t record.Type, width int, rows []byte) ([]byte, error) {
	column, err := device.LendColumn(ctx, dev, t, width, rows)
	if err != nil {
		return nil, err
	}
	defer column.Close()
	g, err := reduce.OneGroup(ctx, dev, column.Len)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	return readAndClose(ctx)(reduce.Maxima(ctx, g, column))
}

func readRow(ctx context.Context, to []byte, column *device.Column, row int) error {
	listed, err := device.Lend(ctx, column.Device, []uint32{uint32(row)})
	if err != nil {
		return err
	}
	defer listed.Close()
	values, err := readAndClose(ctx)(column.Select(ctx, listed))
	copy(to, values)
	return err
}
