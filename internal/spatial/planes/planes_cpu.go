package planes

import (
	"context"
	"image"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// leastDeterminant is far above the rounding of points that lie in a line.
const leastDeterminant = 0x1p-12

// meansOnHost is the twin of wgsl/planes/fit.wgsl. Products are converted, which keeps Go from fusing them with sums.
type meansOnHost struct {
	z, east, north []float32
	columns, rows  int
}

func (m *Means) fitCPU(ctx context.Context, filled *array, keepsSteps bool) (*array, error) {
	z := m.Z
	if err := (memory.Need{Count: z.Len, Each: 4, What: "cells", Remedy: memory.Say("use larger cells")}).Check(z.Device.HostMemory); err != nil {
		return nil, err
	}
	h := meansOnHost{z.Host, m.East.Host, m.North.Host, m.Columns, z.Len / m.Columns}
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
					row[x] = h.atCentre(x, y, own, keepsSteps)
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return device.OnCPU(z.Device, heights), nil
}

func (h *meansOnHost) isOnRim(filled []float32, x, y int) bool {
	for _, distance := range [...]int{1, RimWidth / 2, RimWidth} {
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

// add takes in the points of some cells of a row that lie within a box, in cells from the centre of x, y.
func (h *meansOnHost) add(m *moments, x, y, row, first, last int, within *image.Rectangle) {
	if row < within.Min.Y || row >= within.Max.Y {
		return
	}
	for column := max(first, within.Min.X); column <= min(last, within.Max.X-1); column++ {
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
func (h *meansOnHost) atCentre(x, y int, own float32, keepsSteps bool) float32 {
	all := image.Rect(0, 0, h.columns, h.rows)
	if keepsSteps {
		lowest, highest := float32(math.Inf(1)), float32(math.Inf(-1))
		for side := range 4 {
			corner := image.Pt(x-side%2*sideReach, y-side/2*sideReach)
			quadrant := image.Rectangle{corner, corner.Add(image.Pt(sideReach+1, sideReach+1))}.Intersect(all)
			if height, isSure := h.onPlane(x, y, own, &quadrant, sideReach); isSure {
				lowest, highest = min(lowest, height), max(highest, height)
			}
		}
		if lowest <= highest {
			return h.withinNeighbours(x, y, own, min(max(own, lowest), highest))
		}
	}
	height, _ := h.onPlane(x, y, own, &all, Reach)
	return height
}

// withinNeighbours limits a height to the means around the cell, if some lie to each of its four corners.
func (h *meansOnHost) withinNeighbours(x, y int, own, height float32) float32 {
	lowest, highest, corners := own, own, 0
	for radius := 1; radius <= sideReach && (height < lowest || height > highest); radius++ {
		for v := max(y-radius, 0); v <= min(y+radius, h.rows-1); v++ {
			for u := max(x-radius, 0); u <= min(x+radius, h.columns-1); u++ {
				if z := h.z[v*h.columns+u]; z == z {
					lowest, highest = min(lowest, z), max(highest, z)
					if u != x && v != y {
						corners |= 1 << (min(max(u-x, 0), 1) + 2*min(max(v-y, 0), 1))
					}
				}
			}
		}
		if corners == 0b1111 {
			return min(max(height, lowest), highest)
		}
	}
	return height
}

func (h *meansOnHost) onPlane(x, y int, own float32, within *image.Rectangle, reach int) (height float32, isSure bool) {
	var m moments
	h.add(&m, x, y, y, x, x, within)
	for radius := 1; radius <= reach; radius++ {
		before := m.count
		h.add(&m, x, y, y-radius, x-radius, x+radius, within)
		for row := y - radius + 1; row < y+radius; row++ {
			h.add(&m, x, y, row, x-radius, x-radius, within)
			h.add(&m, x, y, row, x+radius, x+radius, within)
		}
		h.add(&m, x, y, y+radius, x-radius, x+radius, within)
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
			return float32(z - (float64(ofX*xz)+float64(ofY*yz))/determinant), true
		}
	}
	return own, false
}
