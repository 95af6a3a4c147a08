package table

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// findWhite returns the stored value of full brightness. No format records it: 16-bit fields often hold 8-bit
// colour, and floats run to 1, 255 or 65535. So the brightest value in the whole file decides, once.
func (t *Table) findWhite(ctx context.Context) (float32, error) {
	if !slices.ContainsFunc(t.Colors, func(c record.Column) bool { return c.Type.Size() > 1 }) {
		return math.MaxUint8, nil
	}
	if known := t.white.Load(); known != 0 {
		return float32(known), nil
	}
	brightest, err := t.brightest(ctx)
	if err != nil {
		return 0, err
	}
	white := uint32(math.MaxUint8)
	switch {
	case brightest >= math.MaxUint8+1:
		white = math.MaxUint16
	case brightest < 2 && t.Colors[0].Type.Kind() == 'f': // Filtering and rounding overshoot 1 a little.
		white = 1
	}
	t.white.Store(white)
	return float32(white), nil
}

// brightest returns the largest finite colour value, or the first that is past 8 bits.
func (t *Table) brightest(ctx context.Context) (float32, error) {
	var brightest float32
	storage := make([]float32, 3*t.pieceRows())
	for rows, err := range t.blocks(ctx) {
		if err != nil {
			return 0, err
		}
		colors := storage[:3*rows.rows]
		rows.decode(colors, t.Colors)
		for _, value := range colors {
			if value > brightest && value <= math.MaxFloat32 {
				brightest = value
			}
		}
		if brightest >= math.MaxUint8+1 {
			break
		}
	}
	return brightest, nil
}

// normalizeColors brings colours into the range from 0 to 1. NaN becomes 0.
func normalizeColors(colors []float32, white float32) {
	for i, value := range colors {
		switch {
		case value > white:
			colors[i] = 1
		case value >= 0:
			colors[i] = value / white
		default:
			colors[i] = 0
		}
	}
}
