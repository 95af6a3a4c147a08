package gaps

import (
	"context"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

func fillCPU[T prim.Float](ctx context.Context, dev *device.Device, cells []T, o Options) ([]T, error) {
	need := memory.Need{Count: len(cells), Each: BytesPerCell(dev, int(unsafe.Sizeof(T(0)))), What: "cells to fill", Remedy: memory.Say("use larger cells")}
	if err := need.Check(dev.HostMemory); err != nil {
		return nil, err
	}
	filled, spare, distances := memory.Large[T](len(cells)), memory.Large[T](len(cells)), memory.Large[uint16](len(cells))
	parallel.Copy(filled, cells)
	var hasOutside atomic.Bool
	if err := eachGap(ctx, cells, o.Columns, func(cell int, north, south sides) {
		a, b, c, d := north[0].steps(), north[1].steps(), south[0].steps(), south[1].steps()
		if max(a, b, c, d) < far {
			filled[cell], distances[cell] = interpolate(cells, o.Columns, cell, north, south), uint16(min(a, b, c, d, maxDistance))
			return
		}
		if filled[cell] = T(math.Float32frombits(0x7fc00000)); !hasOutside.Load() {
			hasOutside.Store(true)
		}
	}); err != nil {
		return nil, err
	}
	parallel.Copy(spare, filled)
	for pass := range smoothingRadii {
		if err := smooth(ctx, spare, filled, distances, o.Columns, pass); err != nil {
			return nil, err
		}
		filled, spare = spare, filled
	}
	if o.Extend <= 0 || !hasOutside.Load() {
		return filled, nil
	}
	parallel.Copy(spare, filled)
	return spare, extend(ctx, spare, filled, o)
}

// chord is the line between two measured cells, where it crosses an empty cell's column. Its value and distance are multiplied by its weight.
type chord struct{ value, distance, weight float64 }

// newChord converts its products, which keeps Go from fusing them with the sums.
func newChord(s sides, west, east float64) chord {
	ofWest, ofEast := float64(s[1].across), float64(s[0].across)
	if s[0].across|s[1].across == 0 {
		ofWest = 1
	}
	return chord{
		value:    float64(west*ofWest) + float64(east*ofEast),
		distance: float64(float64(s[0].along)*ofWest) + float64(float64(s[1].along)*ofEast),
		weight:   ofWest + ofEast,
	}
}

// interpolate goes from west to east on both sides of a cell, and then from north to south.
func interpolate[T prim.Float](cells []T, columns, cell int, north, south sides) T {
	at := func(o offset, east, south int) float64 {
		return float64(cells[cell+east*int(o.across)+south*int(o.along)*columns])
	}
	base := at(north[0], -1, -1)
	n := newChord(north, 0, at(north[1], 1, -1)-base)
	s := newChord(south, at(south[0], -1, 1)-base, at(south[1], 1, 1)-base)
	if n.distance == 0 {
		s.distance = 1
	}
	return T(base + (float64(n.value*s.distance)+float64(s.value*n.distance))/(float64(n.weight*s.distance)+float64(s.weight*n.distance)))
}

// smooth gives each filled cell the mean of eight around it. A cell stands in for both of an opposite pair if one is missing, which keeps a slope.
// Cells that have not begun their steps are the same in both slices.
func smooth[T prim.Float](ctx context.Context, to, from []T, distances []uint16, columns, pass int) error {
	const passes = len(smoothingRadii)
	rows := len(from) / columns
	return parallel.For(ctx, rows, bandRows, func(_, start, end int) {
		for y := start; y < end; y++ {
			for x, distance := range distances[y*columns:][:columns] {
				if int(distance) < passes-pass {
					continue
				}
				radius := max(1, (int(distance)*smoothingRadii[pass-max(0, passes-int(distance))]+32)>>6)
				diagonal := (radius*181 + 128) >> 8
				cell, roomX, roomY := y*columns+x, min(x, columns-1-x), min(y, rows-1-y)
				own := float64(from[cell])
				pair := func(fits bool, stride int) float64 {
					if fits {
						if sum := float64(from[cell-stride]) + float64(from[cell+stride]); sum == sum {
							return sum
						}
					}
					return own + own
				}
				straight := pair(radius <= roomX, radius) + pair(radius <= roomY, radius*columns)
				fits := diagonal <= min(roomX, roomY)
				to[cell] = T((straight + (pair(fits, diagonal*(columns+1)) + pair(fits, diagonal*(columns-1)))) / 8)
			}
		}
	})
}

func extend[T prim.Float](ctx context.Context, to, from []T, o Options) error {
	return eachGap(ctx, from, o.Columns, func(cell int, north, south sides) {
		steps := int32(min(o.Extend, far-1)) + 1
		for quadrant, found := range [4]offset{north[0], north[1], south[0], south[1]} {
			if found.steps() < steps {
				east, south := quadrant&1*2-1, quadrant&2-1
				to[cell], steps = from[cell+east*int(found.across)+south*int(found.along)*o.Columns], found.steps()
			}
		}
	})
}
