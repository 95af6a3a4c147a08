package layer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// streamVoxels reads the cloud again, and gives up as soon as it proves to have more voxels than there is room for.
func (c *content) streamVoxels(ctx context.Context, dev *device.Device, size float64, room int) (*voxels, error) {
	// This is the default origin. Naming it saves a pass.
	var origin geom.Vec3
	if c.info.FinitePoints > 0 {
		origin = c.info.Bounds.Min.Sub(geom.Vec3{size / 2, size / 2, size / 2})
	}
	count := newCensus(origin, size, room)
	source, done := c.reread(ctx, func(piece *geom.Cloud) (*geom.Cloud, error) {
		if c.info.FinitePoints > room {
			if err := count.add(ctx, piece); err != nil {
				return nil, err
			}
		}
		if count.voxels() > room {
			return nil, fmt.Errorf("%w: voxel size %g gives more than the %d voxels that there is memory for; use a larger size%s",
				gpu.ErrTooLarge, size, room, otherRemedy(dev))
		}
		return plainCloud(piece, c.info.HasColor), nil
	})
	defer done()
	grid, err := grid.Points{Source: source, Size: size, Origin: &origin, Mode: grid.Mean}.Grid(ctx, dev, dev)
	return &voxels{grid: grid, streamed: true}, err
}

func otherRemedy(dev *device.Device) string {
	if limits := limitsOf(dev); limits.gpu/tightBytes < limits.host/hostVoxelBytes {
		return ", raise --memory or use the cpu device"
	}
	return ""
}

// cellOf is the rule of lattice.OfGrid. A point that is not finite equals no cell.
func cellOf(point, origin geom.Vec3, size float64) geom.Vec3 {
	return geom.Vec3{math.Floor((point[0] - origin[0]) / size), math.Floor((point[1] - origin[1]) / size), math.Floor((point[2] - origin[2]) / size)}
}

// A census estimates the number of voxels from one in so many of them, chosen by a hash. Near the number that it was
// made for, it errs by about 1%.
type census struct {
	origin geom.Vec3
	size   float64
	oneIn  uint64
	seen   map[uint64]bool
}

func newCensus(origin geom.Vec3, size float64, about int) *census {
	return &census{origin, size, uint64(max(1, about>>14)), map[uint64]bool{}}
}

func (c *census) voxels() int { return len(c.seen) * int(c.oneIn) }

func (c *census) add(ctx context.Context, piece *geom.Cloud) error {
	chosen, highest := make([][]uint64, parallel.Blocks(piece.Len(), blockSize)), math.MaxUint64/c.oneIn
	err := parallel.For(ctx, piece.Len(), blockSize, func(block, start, end int) {
		for row := start; row < end; row++ {
			if cell := cellOf(piece.Point(row), c.origin, c.size); cell.IsFinite() {
				if hash := hashOf(cell); hash <= highest {
					chosen[block] = append(chosen[block], hash)
				}
			}
		}
	})
	for _, hash := range slices.Concat(chosen...) {
		c.seen[hash] = true
	}
	return err
}

// hashOf has no seed, so that a file gets the same size each time.
func hashOf(cell geom.Vec3) (hash uint64) {
	const odd = 0x9e3779b97f4a7c15
	for _, index := range cell {
		hash = (hash + uint64(int64(index)) + 1) * odd
		hash ^= hash >> 32
	}
	return hash * odd
}

// streamShades reads the cloud again, and returns each voxel's mean shade or, for classes, its most common.
func (c *content) streamShades(ctx context.Context, s *scheme, grid *grid.Grid) ([]uint32, error) {
	source, done := c.reread(ctx, func(piece *geom.Cloud) (*geom.Cloud, error) {
		values := channelNamed(channelsOf(piece.Attributes), s.attribute)
		if values == nil {
			return nil, errChanged
		}
		shades, err := s.shadeRows(ctx, piece.Len(), values.at)
		return &geom.Cloud{Points: piece.Points, Attributes: []geom.NamedArray{{Name: "shade", Array: geom.NewArray(shades, len(shades))}}}, err
	})
	defer done()
	plan := &outofcore.Plan{
		Device: grid.Cells.Device, Source: source, Anchored: true,
		Lattice: func(bounds []prim.Interval, splits []uint32, _ bool) (cells.Lattice, error) {
			return cells.OfGrids(bounds, splits, grid.Size, &grid.Origin)
		},
	}
	var column shadeColumn
	table, err := plan.Merge(ctx, func(*geom.Cloud) func(*outofcore.Piece) error {
		if column = (meanShades{outofcore.NewColumn[uint64](2)}); s.basis == class {
			column = commonShades{outofcore.NewTally[uint32](1)}
		}
		return func(piece *outofcore.Piece) error { return mergeShades(ctx, grid, piece, column) }
	})
	if err != nil {
		return nil, err
	}
	if table.Len() != grid.Counts.Len {
		return nil, errChanged
	}
	return column.Finish(ctx, table)
}

func mergeShades(ctx context.Context, whole *grid.Grid, piece *outofcore.Piece, column shadeColumn) error {
	cloud, err := device.LoadCloud(ctx, whole.Cells.Device, plainCloud(piece.Cloud, false), true)
	if err != nil {
		return err
	}
	defer cloud.Close()
	grid, members, err := grid.Grouped(ctx, cloud, whole.Size, &whole.Origin, grid.Mean)
	if err != nil {
		return err
	}
	defer grid.Close()
	defer members.Close()
	if err := piece.Place(ctx, grid.Cells, members, nil); err != nil {
		return err
	}
	order, err := members.Order.Read(ctx)
	if err != nil {
		return err
	}
	splits, err := members.Splits.Read(ctx)
	if err != nil {
		return err
	}
	return column.add(ctx, piece, piece.Attributes[0].Data.([]uint32), order, splits)
}

// A shadeColumn pools the shades of pieces' points. Order and splits are those of pool.Groups.
type shadeColumn interface {
	add(ctx context.Context, piece *outofcore.Piece, shades, order, splits []uint32) error
	Finish(ctx context.Context, table *outofcore.Table) ([]uint32, error)
}

// meanShades holds each voxel's sum, and its number of terms.
type meanShades struct{ sums *outofcore.Column[uint64] }

func (m meanShades) add(ctx context.Context, piece *outofcore.Piece, shades, order, splits []uint32) error {
	sums := make([]uint64, 2*(len(splits)-1))
	for voxel := range len(splits) - 1 {
		sums[2*voxel], sums[2*voxel+1] = sumShades(shades, order[splits[voxel]:splits[voxel+1]])
	}
	return m.sums.Merge(ctx, piece, sums, func(_ int, kept, next []uint64) { kept[0], kept[1] = kept[0]+next[0], kept[1]+next[1] })
}

func (m meanShades) Finish(ctx context.Context, table *outofcore.Table) ([]uint32, error) {
	sums, err := m.sums.Finish(ctx, table)
	shades := make([]uint32, table.Len())
	for voxel := range shades {
		shades[voxel] = meanShade(sums[2*voxel], sums[2*voxel+1])
	}
	return shades, err
}

type commonShades struct{ *outofcore.Tally[uint32] }

func (c commonShades) add(ctx context.Context, piece *outofcore.Piece, shades, order, splits []uint32) error {
	voxels := slices.Repeat([]int32{-1}, len(shades))
	for voxel := range len(splits) - 1 {
		for _, row := range order[splits[voxel]:splits[voxel+1]] {
			voxels[row] = int32(voxel)
		}
	}
	return c.Merge(ctx, piece, shades, voxels, slices.Repeat([]uint32{1}, len(shades)))
}
