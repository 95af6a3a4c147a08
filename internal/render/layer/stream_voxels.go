package layer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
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
			return nil, errNoRoom
		}
		return plainCloud(piece, c.info.HasColor), nil
	})
	defer done()
	grid, err := grid.Points{Source: source, Size: size, Origin: &origin, Mode: grid.Mean, Survey: c.plannerSurvey()}.Grid(ctx, dev, dev)
	if errors.Is(err, errNoRoom) {
		err = fmt.Errorf("%w: voxel size %g gives more than the %d voxels that there is memory for; use a larger size%s", gpu.ErrTooLarge, size, room, otherRemedy(dev))
	}
	return &voxels{grid: grid, streamed: true}, err
}

// plannerSurvey hands on what the first pass over the cloud has found.
func (c *content) plannerSurvey() *outofcore.Survey {
	survey := &outofcore.Survey{Points: c.info.Points, Sample: geom.NewCloud(device.Reinterpret[float64](c.sample))}
	for axis := 0; axis < 3 && c.info.FinitePoints > 0; axis++ {
		survey.Bounds = append(survey.Bounds, prim.Interval{Low: c.info.Bounds.Min[axis], High: c.info.Bounds.Max[axis]})
	}
	return survey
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
	points, err := outofcore.Open(ctx, grid.Cells.Device, source)
	if err != nil {
		return nil, err
	}
	defer points.Close()
	plan := &outofcore.Voxels{Points: points, Survey: c.plannerSurvey(), Place: func(bounds []prim.Interval, splits []uint32) (cells.Lattice, error) {
		return cells.OfGrids(bounds, splits, grid.Size, &grid.Origin)
	}}
	defer plan.Close()
	shades := make([]uint32, 0, grid.Counts.Len)
	if err := plan.Each(ctx, func(part outofcore.Part) error {
		own, err := s.shadePart(ctx, part)
		shades = append(shades, own...)
		return err
	}); err != nil {
		return nil, err
	}
	if len(shades) != grid.Counts.Len {
		return nil, errChanged
	}
	return shades, nil
}

// shadePart returns nothing with an error.
func (s *scheme) shadePart(ctx context.Context, part outofcore.Part) ([]uint32, error) {
	if part.Crowd != nil {
		return s.shadeCrowd(ctx, part.Crowd)
	}
	members, _, err := reduce.ByCell(ctx, part.Lattice, part.Cloud, false)
	if err != nil {
		return nil, err
	}
	defer members.Close()
	column := part.Cloud.Columns[record.FirstAttribute]
	if s.basis == class {
		common, err := reduce.Majorities(ctx, members, column)
		if err != nil {
			return nil, err
		}
		defer common.Close()
		return device.Values[uint32](common).Read(ctx)
	}
	points, pointsErr := device.Values[uint32](column).Read(ctx)
	order, orderErr := members.Order.Read(ctx)
	splits, splitsErr := members.Splits.Read(ctx)
	if err := cmp.Or(pointsErr, orderErr, splitsErr); err != nil {
		return nil, err
	}
	shades := make([]uint32, members.Len())
	for voxel := range shades {
		shades[voxel] = meanShade(sumShades(points, order[splits[voxel]:splits[voxel+1]]))
	}
	return shades, nil
}

// shadeCrowd counts the points of each shade in one voxel.
func (s *scheme) shadeCrowd(ctx context.Context, points *outofcore.Cloud) ([]uint32, error) {
	var counts [paletteSize]uint64
	var met []uint32
	var sum, terms uint64
	for piece, err := range points.Pieces(ctx) {
		if err != nil {
			return nil, err
		}
		for _, shade := range piece.Attributes[0].Data.([]uint32) {
			if counts[shade]++; counts[shade] == 1 {
				met = append(met, shade)
			}
			sum, terms = sum+uint64(shade), terms+uint64(min(shade, 1))
		}
	}
	if s.basis == class {
		return []uint32{slices.MaxFunc(met, func(a, b uint32) int { return cmp.Compare(counts[a], counts[b]) })}, nil
	}
	return []uint32{meanShade(sum, terms)}, nil
}
