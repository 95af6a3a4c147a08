package layer

import (
	"cmp"
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// streamVoxels reads the cloud again, and gives up once it proves to have more voxels than there is room for.
func (c *content) streamVoxels(ctx context.Context, dev *device.Device, size float64, room *grid.Room) (*voxels, error) {
	end := record.Colors
	if c.info.HasColor {
		end = record.FirstAttribute
	}
	v := &voxels{streamed: true}
	return v, c.reread(ctx, dev, end, func(cloud *outofcore.Cloud) (err error) {
		v.grid, err = grid.Points{Source: cloud, Size: size, Mode: grid.Mean, Survey: c.plannerSurvey(), Room: room}.Grid(ctx, dev, dev)
		return err
	})
}

// estimate returns what tells a cloud's voxels at any size. That of a resident cloud errs on the high side.
func (c *content) estimate() grid.Census {
	sample := c.census
	if sample == nil {
		sample = c.sample
	}
	return grid.Census{Points: c.info.FinitePoints, Sample: geom.NewCloud(device.Reinterpret[float64](sample))}
}

// plannerSurvey hands on what the first pass over the cloud has found.
func (c *content) plannerSurvey() *outofcore.Survey {
	survey := &outofcore.Survey{Points: c.info.Points, Sample: c.estimate().Sample}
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

// streamShades reads the cloud again, and returns each voxel's mean shade or, for classes, its most common.
func (c *content) streamShades(ctx context.Context, s *scheme, grid *grid.Grid) ([]uint32, error) {
	channel, shades := c.channel(s.attribute), make([]uint32, 0, grid.Counts.Len)
	err := c.reread(ctx, grid.Cells.Device, channel.array+1, func(cloud *outofcore.Cloud) error {
		plan := &outofcore.Voxels{Points: s.shaded(cloud, channel), Survey: c.plannerSurvey(), Place: func(bounds []prim.Interval, splits []uint32) (cells.Lattice, error) {
			return cells.OfGrids(bounds, splits, grid.Size, &grid.Origin)
		}}
		defer plan.Points.Close()
		defer plan.Close()
		return plan.Each(ctx, func(part outofcore.Part) error {
			own, err := s.shadePart(ctx, part)
			shades = append(shades, own...)
			return err
		})
	})
	if err == nil && len(shades) != grid.Counts.Len {
		err = errChanged
	}
	return shades, err
}

// shaded returns a cloud's points with one attribute, their shades.
func (s *scheme) shaded(cloud *outofcore.Cloud, c *channel) *outofcore.Cloud {
	schema := &geom.Cloud{Points: cloud.Schema.Points, Attributes: []geom.NamedArray{{Name: "shade", Array: geom.NewArray([]uint32{}, 0)}}}
	return cloud.Map(schema, func(ctx context.Context, block *device.Cloud, _ int) (*device.Cloud, error) {
		value, err := c.read(ctx, block)
		if err != nil {
			return nil, err
		}
		shades, err := s.shadeRows(ctx, block.Len, value)
		if err != nil {
			return nil, err
		}
		column, err := device.LendColumn(ctx, block.Device, record.Uint32, 1, record.Bytes(shades))
		if err != nil {
			return nil, err
		}
		return block.With(schema, map[int]*device.Column{record.FirstAttribute: column}), nil
	}).Counted(cloud.Len())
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
