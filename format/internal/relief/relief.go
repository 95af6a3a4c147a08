// Package relief paints a raster as a lit surface.
package relief

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// The sun stands in the north-west, 45 degrees high. The rest of the light comes from the whole sky, so slopes
	// that face away still show their shape.
	sunEast, sunNorth, sunUp = -0.5, 0.5, math.Sqrt2 / 2
	sunShare                 = 0.8
	// rampSamples cells set the ends of the ramp.
	rampSamples = 1 << 14
	rowsPerJob  = 16
)

// ramp runs from low ground to high.
var ramp = [][3]float64{{168, 205, 180}, {214, 228, 184}, {247, 236, 196}, {243, 214, 184}, {255, 250, 245}}

// Shade gives a pixel for each cell of a valid raster. Empty cells are transparent.
func Shade(ctx context.Context, raster *geom.Raster) (*image.NRGBA, error) {
	if err := (memory.Need{Count: raster.Rows() * raster.Columns(), Each: 4, What: "pixels", Remedy: memory.Say("use larger cells, or write .tif")}).Check(0); err != nil {
		return nil, err
	}
	switch values := raster.Values.Data.(type) {
	case []float32:
		return shade(ctx, raster, values)
	case []float64:
		return shade(ctx, raster, values)
	}
	return shade(ctx, raster, raster.Values.Data.([]uint32))
}

func shade[T float32 | float64 | uint32](ctx context.Context, raster *geom.Raster, values []T) (*image.NRGBA, error) {
	rows, columns := raster.Rows(), raster.Columns()
	at := func(x, y int) float64 {
		if x < 0 || x >= columns || y < 0 || y >= rows {
			return math.NaN()
		}
		return float64(values[y*columns+x])
	}
	perCell := crs.UnitsOf(raster.Georeference).HeightScale() / raster.CellSize
	low, high := rampEnds(values)
	picture := image.NewNRGBA(image.Rect(0, 0, columns, rows))
	return picture, parallel.For(ctx, rows, rowsPerJob, func(_, start, end int) {
		for y := start; y < end; y++ {
			for x := range columns {
				height := at(x, y)
				if !isFinite(height) {
					continue
				}
				light := lightOn(rise(at(x-1, y), height, at(x+1, y))*perCell, rise(at(x, y+1), height, at(x, y-1))*perCell)
				pixel := picture.Pix[picture.PixOffset(x, y):][:4]
				for channel, value := range tint(height, low, high) {
					pixel[channel] = uint8(value*light + 0.5)
				}
				pixel[3] = math.MaxUint8
			}
		}
	})
}

func isFinite(value float64) bool { return value-value == 0 }

// rise is the step from one cell to the next, by whichever neighbours are there.
func rise(before, own, after float64) float64 {
	switch hasBefore, hasAfter := isFinite(before), isFinite(after); {
	case hasBefore && hasAfter:
		return (after - before) / 2
	case hasBefore:
		return own - before
	case hasAfter:
		return after - own
	}
	return 0
}

// lightOn returns the brightness, from 0 to 1, of a plane with these slopes.
func lightOn(east, north float64) float64 {
	up := 1 / math.Sqrt(1+float64(east*east)+float64(north*north))
	sun := (sunUp - float64(sunEast*east) - float64(sunNorth*north)) * up
	light := float64(sunShare*max(sun, 0)) + float64((1-sunShare)*(1+up)/2)
	return (light + math.Sqrt(light)) / 2 // A screen darkens the middle tones.
}

// rampEnds are the 1st and the 99th percentile of a sample, so that a stray cell does not flatten the ramp.
func rampEnds[T float32 | float64 | uint32](values []T) (low, high float64) {
	var sample []float64
	for i := 0; i < len(values); i += len(values)/rampSamples | 1 {
		if value := float64(values[i]); isFinite(value) {
			sample = append(sample, value)
		}
	}
	if slices.Sort(sample); len(sample) == 0 {
		return 0, 0
	}
	return sample[len(sample)/100], sample[len(sample)-1-len(sample)/100]
}

func tint(height, low, high float64) (color [3]float64) {
	place := float64(len(ramp)-1) / 2
	if share := (height - low) / (high - low); isFinite(share) {
		place = min(max(share, 0), 1) * float64(len(ramp)-1)
	}
	step := min(int(place), len(ramp)-2)
	for channel, from := range ramp[step] {
		color[channel] = from + float64((ramp[step+1][channel]-from)*(place-float64(step)))
	}
	return color
}
