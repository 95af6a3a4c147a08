package height

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// leastDeterminant is far above the rounding of points that lie in a line.
const leastDeterminant = 0x1p-12

// windowOnHost is the twin of wgsl/height/plane.wgsl. Products are converted, which keeps Go from fusing them with sums.
type windowOnHost struct {
	z, east, north []float32
	columns, rows  int
}

func (w *window) fitPlanesCPU(ctx context.Context, filled *array) (*array, error) {
	z := w.bands[rasterize.ValueBand]
	if err := (memory.Need{Count: z.Len, Each: 4, What: "cells", Remedy: memory.Say("use larger cells")}).Check(z.Device.HostMemory); err != nil {
		return nil, err
	}
	h := windowOnHost{z.Host, w.bands[rasterize.EastBand].Host, w.bands[rasterize.NorthBand].Host, w.columns, z.Len / w.columns}
	heights := memory.Large[float32](z.Len)
	err := parallel.For(ctx, h.rows, 8, func(_, start, end int) {
		for y := start; y < end; y++ {
			row := heights[y*h.columns:][:h.columns]
			if filled == nil {
				copy(row, h.z[y*h.columns:])
			} else {
				copy(row, filled.Host[y*h.columns:])
			}
			for x, own := range row {
				if filled == nil && own == own || filled != nil && own != own && h.isOnRim(filled.Host, x, y) {
					row[x] = h.atCentre(x, y, own)
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return device.OnCPU(z.Device, heights), nil
}

func (h *windowOnHost) isOnRim(filled []float32, x, y int) bool {
	for _, distance := range [...]int{1, rimWidth / 2, rimWidth} {
		west, east := max(x-distance, 0), min(x+distance, h.columns-1)
		for _, v := range [...]int{max(y-distance, 0), y, min(y+distance, h.rows-1)} {
			row := filled[v*h.columns:]
			if a, b, c := row[west], row[x], row[east]; a == a || b == b || c == c {
				return true
			}
		}
	}
	return false
}

// moments are the sums from which a plane is fitted.
type moments struct{ count, x, y, z, xx, xy, yy, xz, yz float64 }

// add takes in the points of some cells of a row, in cells from the centre of x, y.
func (h *windowOnHost) add(m *moments, x, y, row, first, last int) {
	if row < 0 || row >= h.rows {
		return
	}
	for column := max(first, 0); column <= min(last, h.columns-1); column++ {
		if cell := row*h.columns + column; h.z[cell] == h.z[cell] {
			u, v, z := float64(column-x)+float64(h.east[cell]), float64(row-y)+float64(h.north[cell]), float64(h.z[cell])
			m.count++
			m.x += u
			m.y += v
			m.z += z
			m.xx += float64(u * u)
			m.xy += float64(u * v)
			m.yy += float64(v * v)
			m.xz += float64(u * z)
			m.yz += float64(v * z)
		}
	}
}

func cross(a, b, c, d float64) float64 { return float64(a*b) - float64(c*d) }

// atCentre returns own if no plane is sure enough.
func (h *windowOnHost) atCentre(x, y int, own float32) float32 {
	var m moments
	h.add(&m, x, y, y, x, x)
	for radius := 1; radius <= widestSearch; radius++ {
		before := m.count
		h.add(&m, x, y, y-radius, x-radius, x+radius)
		for row := y - radius + 1; row < y+radius; row++ {
			h.add(&m, x, y, row, x-radius, x-radius)
			h.add(&m, x, y, row, x+radius, x+radius)
		}
		h.add(&m, x, y, y+radius, x-radius, x+radius)
		if m.count < 3 || m.count == before {
			continue
		}
		share := 1 / m.count
		u, v, z, mostLeverage := float64(m.x*share), float64(m.y*share), float64(m.z*share), 1.0
		xx, xy, yy := m.xx-float64(m.x*u), m.xy-float64(m.x*v), m.yy-float64(m.y*v)
		xz, yz := m.xz-float64(m.x*z), m.yz-float64(m.y*z)
		if cell := y*h.columns + x; own == own {
			u, v, z, mostLeverage = float64(h.east[cell]), float64(h.north[cell]), float64(own), 0.25
		}
		determinant, ofX, ofY := cross(xx, yy, xy, xy), cross(yy, u, xy, v), cross(xx, v, xy, u)
		if determinant > leastDeterminant && float64(ofX*u)+float64(ofY*v) < mostLeverage*determinant {
			return float32(z - (float64(ofX*xz)+float64(ofY*yz))/determinant)
		}
	}
	return own
}
