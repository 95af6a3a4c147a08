package layer

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// paintCPU takes the shade of each point for meanValue, and that of each voxel for class.
func (s *scheme) paintCPU(ctx context.Context, v *voxels, given *device.Array[uint32]) (*paint, error) {
	grid, dev := v.grid, v.grid.Cells.Device
	slope, offset := s.line(grid)
	shadeOf := [...]func(voxel int) uint32{
		plain:    func(int) uint32 { return 0 },
		ownColor: func(voxel int) uint32 { return pack(grid.Colors.Host[3*voxel:]) },
		height: func(voxel int) uint32 {
			cell := grid.Cells.Host[3*voxel:][:3]
			return onRamp(offset + slope.Dot(geom.Vec3{float64(cell[0] - grid.First[0]), float64(cell[1] - grid.First[1]), float64(cell[2] - grid.First[2])}))
		},
		density: func(voxel int) uint32 { return onRamp(offset + slope[0]*float64(grid.Counts.Host[voxel])) },
		meanValue: func(voxel int) uint32 {
			return meanShade(sumShades(given.Host, v.members.Order.Host[v.members.Splits.Host[voxel]:v.members.Splits.Host[voxel+1]]))
		},
		class: func(voxel int) uint32 { return given.Host[voxel] },
	}[s.basis]
	shades := make([]uint32, grid.Counts.Len)
	err := parallel.For(ctx, len(shades), blockSize/8, func(_, start, end int) {
		for voxel := start; voxel < end; voxel++ {
			shades[voxel] = shadeOf(voxel)
		}
	})
	p := &paint{shades: device.OnCPU(dev, shades)}
	if err != nil || s.basis == ownColor {
		return p, err
	}
	colors, err := s.colorsOf(ctx, shades)
	p.colors = device.OnCPU(dev, colors)
	return p, err
}

// sumShades adds the shades of some rows. Those of 0 are no terms.
func sumShades(shades, rows []uint32) (sum, terms uint64) {
	for _, row := range rows {
		sum, terms = sum+uint64(shades[row]), terms+uint64(min(shades[row], 1))
	}
	return sum, terms
}

func meanShade(sum, terms uint64) uint32 { return uint32((sum + terms/2) / max(terms, 1)) }

// colorsOf returns red, green and blue for each shade of a palette.
func (s *scheme) colorsOf(ctx context.Context, shades []uint32) ([]float32, error) {
	var table [paletteSize][3]float32
	for shade, color := range &s.palette {
		table[shade] = unpack(color)
	}
	colors := make([]float32, 3*len(shades))
	return colors, parallel.For(ctx, len(shades), blockSize, func(_, start, end int) {
		for i := start; i < end; i++ {
			*(*[3]float32)(colors[3*i:]) = table[shades[i]]
		}
	})
}
