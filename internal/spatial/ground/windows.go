package ground

import (
	"context"
	"image"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// cellBytes is the most that a window takes for each cell, on either kind of device.
const cellBytes = 36

// window is a dense box of spots. Its corners lie on those of blocks, and its rules' border is empty.
type window struct {
	*rules
	columns, rows int
	spots         []spot
}

func findPlanes(ctx context.Context, dev *device.Device, lowest *rasterize.Raster[float32], r *rules) (*rasterize.Raster[plane], error) {
	most, err := mostCells(ctx, dev)
	if err != nil {
		return nil, err
	}
	return planesInWindows(ctx, dev, lowest, r, lowest.Windows(0, r.margin(), most))
}

func mostCells(ctx context.Context, dev *device.Device) (int, error) {
	const enough = 1 << 26
	room := min(dev.HostBudget()/3, enough*cellBytes)
	if dev.GPU == nil {
		return int(room / cellBytes), nil
	}
	_, kept, err := dev.GPU.Room(ctx)
	const widestValue = 8
	return int(min(room/cellBytes, (dev.GPU.Usable()-kept)*3/4/cellBytes, int64(dev.GPU.Limits.BindingBytes)/widestValue*3/4)), err
}

func planesInWindows(ctx context.Context, dev *device.Device, lowest *rasterize.Raster[float32], r *rules, boxes []rasterize.Window) (*rasterize.Raster[plane], error) {
	planes, solve := rasterize.New(lowest.Size, 1, noPlane), (*window).planesCPU
	if dev.GPU != nil {
		solve = (*window).planesGPU
	}
	for _, box := range boxes {
		data := covered(lowest, box.Box)
		box.Box = wholeBlocks(data.Inset(-r.border()))
		w, err := readWindow(ctx, dev, lowest, r, box.Box, data)
		if err != nil {
			return nil, err
		}
		values, err := solve(w, ctx, dev)
		if err != nil {
			return nil, err
		}
		if err := planes.Put(ctx, dev, box, 0, values); err != nil {
			return nil, err
		}
	}
	return planes, nil
}

// covered shrinks a box to its pages, so that a stray point does not cost a whole margin.
func covered(lowest *rasterize.Raster[float32], box image.Rectangle) (data image.Rectangle) {
	for number := range lowest.Pages() {
		cells, _ := lowest.Page(number, rasterize.ValueBand)
		data = data.Union(cells.Intersect(box))
	}
	return data
}

func wholeBlocks(box image.Rectangle) image.Rectangle {
	const rest = blockSide - 1
	return image.Rect(box.Min.X&^rest, box.Min.Y&^rest, (box.Max.X+rest)&^rest, (box.Max.Y+rest)&^rest)
}

func readWindow(ctx context.Context, dev *device.Device, lowest *rasterize.Raster[float32], r *rules, box, data image.Rectangle) (*window, error) {
	need := memory.Need{Count: box.Dx() * box.Dy(), Each: cellBytes, What: "cells", Remedy: memory.Say("use larger cells, or a smaller largest building")}
	if dev.GPU != nil {
		need.Each = 12
	}
	if err := need.Check(dev.HostMemory); err != nil {
		return nil, err
	}
	w := &window{r, box.Dx(), box.Dy(), memory.Large[spot](need.Count)}
	return w, parallel.For(ctx, w.rows, bandRows, func(_, start, end int) {
		heights, east, north := make([]float32, data.Dx()), make([]float32, data.Dx()), make([]float32, data.Dx())
		fill(w.spots[start*w.columns:end*w.columns], noSpot)
		for y := max(start+box.Min.Y, data.Min.Y); y < min(end+box.Min.Y, data.Max.Y); y++ {
			first := image.Pt(data.Min.X, y)
			lowest.ReadRow(heights, first, rasterize.ValueBand)
			lowest.ReadRow(east, first, rasterize.EastBand)
			lowest.ReadRow(north, first, rasterize.NorthBand)
			row := w.spots[(y-box.Min.Y)*w.columns+data.Min.X-box.Min.X:]
			for x, z := range heights {
				if height, ok := r.steps(z); ok {
					row[x] = spot(height)<<8 | spot(sixteenth(east[x])<<4|sixteenth(north[x]))
				}
			}
		}
	})
}

func fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}
