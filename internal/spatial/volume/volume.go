// Package volume adds up what lies between a survey's surface and a level or another surface.
package volume

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
)

// rowsPerSum are added up by one core. The sums are then added in order, so the number of cores plays no part.
const rowsPerSum = 32

// Options say what a surface is measured against, and where.
type Options struct {
	// Base has the surface's cell size. If it is nil, Level is the base.
	Base  *Surface
	Level float64
	// Polygons are valid, if there are any.
	Polygons []geom.Polygon
}

// Sums are areas, and areas times heights.
type Sums struct{ Above, Below, Area, MissingArea float64 }

func (s *Sums) add(other Sums, weight float64) {
	s.Above, s.Below = s.Above+other.Above*weight, s.Below+other.Below*weight
	s.Area, s.MissingArea = s.Area+other.Area*weight, s.MissingArea+other.MissingArea*weight
}

// Measure also returns the surface less the base, in the cells that count. It refuses to measure no area at all.
func Measure(ctx context.Context, surface *Surface, o Options) (sums Sums, difference *geom.Raster, err error) {
	w, size := windowOf(surface.Raster), surface.CellSize
	if o.Base != nil {
		w = w.intersect(windowOf(o.Base.Raster))
	}
	if len(o.Polygons) > 0 && !w.isEmpty() {
		w = w.around(boxOf(o.Polygons...), size)
	}
	if w.isEmpty() {
		return sums, nil, noAreaError{explainNoArea(ctx, surface, o)}
	}
	if err := (memory.Need{Count: w.rows() * w.columns(), Each: 4, What: "cells", Remedy: memory.Say("use larger cells")}).Check(0); err != nil {
		return sums, nil, err
	}
	values := make([]float32, w.rows()*w.columns())
	if sums, err = sumOver(ctx, w, surface, o, values); err != nil {
		return sums, nil, err
	}
	if sums.Area == 0 {
		return sums, nil, noAreaError{explainNoArea(ctx, surface, o)}
	}
	if o.Base != nil && len(o.Polygons) == 0 {
		for _, s := range []*Surface{surface, o.Base} {
			own, err := sumOver(ctx, windowOf(s.Raster), s, Options{}, nil)
			if err != nil {
				return sums, nil, err
			}
			sums.MissingArea += own.Area - sums.Area
		}
	}
	const rounding = 1e-9
	if sums.MissingArea < rounding*sums.Area {
		sums.MissingArea = 0
	}
	return sums, &geom.Raster{Values: geom.NewArray(values, w.rows(), w.columns()), Origin: w.origin(size), CellSize: size}, nil
}

// sumOver finds a missing area only within polygons. It sets the differences unless they are nil.
func sumOver(ctx context.Context, w window, surface *Surface, o Options, differences []float32) (sums Sums, err error) {
	cover := polygons.NewCover(o.Polygons, w.origin(surface.CellSize), surface.CellSize)
	parts := make([]Sums, parallel.Blocks(w.rows(), rowsPerSum))
	err = parallel.For(ctx, w.rows(), rowsPerSum, func(part, start, end int) {
		top := surface.reader(w)
		base := &rowReader{heights: slices.Repeat([]float64{o.Level}, w.columns()), shares: slices.Repeat([]float64{1}, w.columns())}
		if o.Base != nil {
			base = o.Base.reader(w)
		}
		cover, wanted := cover.Between(float64(start), float64(end)), make([]float64, w.columns())
		for row := start; row < end; row++ {
			if top.read(row); o.Base != nil {
				base.read(row)
			}
			if len(o.Polygons) > 0 {
				parts[part].MissingArea += cover.Row(row, wanted)
			} else {
				for i := range wanted {
					wanted[i] = min(top.shares[i], base.shares[i])
				}
			}
			parts[part].add(sumRow(top, base, wanted), 1)
			for i := 0; differences != nil && i < len(wanted); i++ {
				differences[row*len(wanted)+i] = float32(top.heights[i])
			}
		}
	})
	parts = append(parts, Sums{MissingArea: cover.Area(math.Inf(-1), 0) + cover.Area(float64(w.rows()), math.Inf(1))})
	for _, part := range parts {
		sums.add(part, surface.CellSize*surface.CellSize)
	}
	return sums, err
}

// sumRow counts in cells. It leaves the differences in the top's heights, with NaN where a cell does not count.
func sumRow(top, base *rowReader, wanted []float64) (sums Sums) {
	for i, want := range wanted {
		share, difference := min(want, top.shares[i], base.shares[i]), top.heights[i]-base.heights[i]
		sums.Area, sums.MissingArea = sums.Area+share, sums.MissingArea+(want-share)
		switch {
		case share == 0:
			difference = math.NaN()
		case difference > 0:
			sums.Above += difference * share
		default:
			sums.Below -= difference * share
		}
		top.heights[i] = difference
	}
	return sums
}
