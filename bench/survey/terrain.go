package main

import (
	"fmt"
	"math"
	"sync/atomic"
)

var terrainChecks = map[string]func(c cloud, path string) error{
	"ground": checkGround,
	"surface": func(c cloud, path string) error {
		return checkHighest(c, path, func(p point) float64 { return p.position(2) }, 0, 0)
	},
	"canopy": func(c cloud, path string) error { return checkHighest(c, path, point.height, 0.5, 0.02) },
}

// height is over the true ground. The land's own points have up to 0.1.
func (p point) height() float64 {
	return p.position(2) - ground(float64(p.steps[0])*scale, float64(p.steps[1])*scale)
}

// checkHighest requires that a raster has points in the same cells as the cloud, and that no more than a share of those
// is off the highest value by more than the tolerance.
func checkHighest(c cloud, path string, value func(point) float64, tolerance, share float64) error {
	r, err := readGeoTIFF(path)
	if err != nil {
		return err
	}
	want := make([]float32, len(r.values))
	for i := range want {
		want[i] = float32(math.NaN())
	}
	for i := range c.points {
		p := c.point(i)
		column := int(math.Floor(p.position(0)/r.size) - r.corner[0]/r.size)
		row := int(r.corner[1]/r.size - 1 - math.Floor(p.position(1)/r.size))
		if column < 0 || column >= r.columns || row < 0 || row >= r.rows {
			return fmt.Errorf("point %d lies outside the raster", i)
		}
		if cell, v := &want[row*r.columns+column], float32(value(p)); !(*cell > v) {
			*cell = v
		}
	}
	off := 0
	for i, got := range r.values {
		if math.IsNaN(float64(got)) != math.IsNaN(float64(want[i])) {
			return fmt.Errorf("cell %d is %g, but should be %g", i, got, want[i])
		}
		if math.Abs(float64(got-want[i])) > tolerance {
			off++
		}
	}
	if float64(off) > share*float64(len(want)) {
		return fmt.Errorf("%d of %d cells are off by more than %g", off, len(want), tolerance)
	}
	return nil
}

// checkGround requires that 99% of the points are of class 2 if and only if they lie on the land.
func checkGround(c cloud, path string) error {
	const classAt, classBits = 15, 0x1f
	f, err := openLAS(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // It was only read.
	var wrong atomic.Int64
	if err := inBlocks(f.points, blockPoints, func(from, to int) error {
		points, err := f.read(from, to)
		if err != nil {
			return err
		}
		records := make([]byte, len(points)*int(f.RecordBytes))
		_, err = f.records(from, to).ReadAt(records, 0)
		for i, p := range points {
			if isGround := records[i*int(f.RecordBytes)+classAt]&classBits == 2; isGround != (math.Abs(p.height()) < 0.2) {
				wrong.Add(1)
			}
		}
		return err
	}); err != nil {
		return err
	}
	if f.points != c.points || int(wrong.Load()) > c.points/100 {
		return fmt.Errorf("%s has %d points of %d, and %d are of the wrong class", path, f.points, c.points, wrong.Load())
	}
	return nil
}
