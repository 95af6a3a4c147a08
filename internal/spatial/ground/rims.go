package ground

import (
	"context"
	"image"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

const pageBlocks = rasterize.PageSide / blockSide

// relief has a word for each block: twice the lower quartile of its cells' heights, plus 1 if that is ground. An empty block has 0.
type relief struct {
	*rules
	*rasterize.Raster[uint32]
}

// crossing leads along an axis from one rim of a pit to the other. It is in blocks, and its heights are in steps.
type crossing struct {
	start, direction image.Point
	length, from, to int
}

// rimLevels returns the ground that would span each pit with steep sides, by the shortest crossing of each block.
func rimLevels(ctx context.Context, dev *device.Device, lowest *rasterize.Raster[float32], planes *rasterize.Raster[plane], r *rules) (*rasterize.Raster[plane], error) {
	land, err := newRelief(ctx, dev, lowest, planes, r)
	if err != nil {
		return nil, err
	}
	found := make([][]crossing, land.Pages())
	if err := parallel.For(ctx, len(found), 1, func(_, page, _ int) {
		box, words := land.Page(page, 0)
		for i, word := range words {
			for k := 0; k <= 2 && word&1 != 0; k += 2 {
				if c, ok := land.cross(cellOf(box, i), directions[k], int(word>>1)); ok {
					found[page] = append(found[page], c)
				}
			}
		}
	}); err != nil {
		return nil, err
	}
	crossings, levels := slices.Concat(found...), rasterize.New(lowest.Size, 1, noPlane)
	slices.SortFunc(crossings, func(a, b crossing) int {
		key := func(c crossing) []int { return []int{-c.length, c.direction.X, c.start.X, c.start.Y} }
		return slices.Compare(key(a), key(b))
	})
	for _, aside := range [2]int{blockSide, 0} { // The wide ones give levels to the ground beside a pit.
		for _, c := range crossings {
			box, values := c.levels(aside)
			if err := levels.Put(ctx, dev, rasterize.Window{Box: box, Core: box}, 0, values); err != nil {
				return nil, err
			}
		}
	}
	return levels, nil
}

func newRelief(ctx context.Context, dev *device.Device, lowest *rasterize.Raster[float32], planes *rasterize.Raster[plane], r *rules) (relief, error) {
	pages := make([][pageBlocks * pageBlocks]uint32, lowest.Pages())
	err := parallel.For(ctx, len(pages), 1, func(_, page, _ int) {
		box, values := lowest.Page(page, rasterize.ValueBand)
		for block := range pages[page] {
			corner := image.Pt(block%pageBlocks, block/pageBlocks).Mul(blockSide)
			heights := make([]int, 0, blockSide*blockSide) // each with its cell in the low four bits
			for i := range cap(heights) {
				if height, ok := r.steps(values[(corner.Y+i/blockSide)*rasterize.PageSide+corner.X+i%blockSide]); ok {
					heights = append(heights, height<<4|i)
				}
			}
			if slices.Sort(heights); len(heights) > 0 {
				height, i := heights[len(heights)/4]>>4, heights[len(heights)/4]&15
				ground, _ := splitPlane(planes.At(box.Min.Add(corner).Add(image.Pt(i%blockSide, i/blockSide)), 0))
				if pages[page][block] = uint32(2 * height); abs(height-ground) < int(r.LevelHeight) {
					pages[page][block]++
				}
			}
		}
	})
	land := relief{r, rasterize.New(blockSide*lowest.Size, 1, uint32(0))}
	for page := 0; page < len(pages) && err == nil; page++ {
		box, _ := lowest.Page(page, rasterize.ValueBand)
		box = image.Rectangle{box.Min.Div(blockSide), box.Max.Div(blockSide)}
		err = land.Put(ctx, dev, rasterize.Window{Box: box, Core: box}, 0, pages[page][:])
	}
	return land, err
}

// cross starts on the ground, and needs a wall down and then one up to the ground again. It passes over roofs and
// crowns, under which the ground may be steep.
func (r relief) cross(start, direction image.Point, rim int) (_ crossing, ok bool) {
	last, gap, isInside := rim, 0, false
	for length := 1; length <= int(r.RoofBlocks); length++ {
		word := r.At(start.Add(direction.Mul(length)), 0)
		gap++
		height, isGround, wall := int(word>>1), word&1 != 0, int(r.WallHeight)+(int(r.WallSlope)+int(r.DropSlope)*(gap-1))*blockSide>>4
		switch {
		case word == 0:
		case isInside && isGround && height-last > wall:
			return crossing{start, direction, length, rim, height}, true
		case last-height > wall || isInside && height-last <= wall:
			last, gap, isInside = height, 0, true
		case isGround:
			return crossing{}, false
		}
	}
	return crossing{}, false
}

// levels returns the cells of a crossing with both its rims and so many cells on each side, and a plane for each.
func (c crossing) levels(aside int) (box image.Rectangle, values []plane) {
	box = image.Rectangle{c.start.Mul(blockSide), c.start.Add(c.direction.Mul(c.length)).Add(image.Pt(1, 1)).Mul(blockSide)}
	across := image.Pt(c.direction.Y, c.direction.X).Mul(aside)
	box.Min, box.Max = box.Min.Sub(across), box.Max.Add(across)
	for y := range box.Dy() {
		for x := range box.Dx() {
			along := x*c.direction.X + y*c.direction.Y - blockSide/2
			values = append(values, newPlane(c.from+(c.to-c.from)*along/(blockSide*c.length), gradient{}))
		}
	}
	return box, values
}
