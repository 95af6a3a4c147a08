package ground

import (
	"image"
	"math"
	"slices"
)

// blocks holds the lowest seed of each. wgsl/ground/block_bounds.wgsl is the twin of its methods.
type blocks struct {
	*rules
	columns, rows int
	lowest, clean []spot
}

// bounds are the heights between which seeds stay. Spots above the lid are certainly on a roof, and the ground never grows there.
type bounds struct{ floor, ceiling, lid int32 }

var unbounded = bounds{0, math.MaxInt32, math.MaxInt32}

func (s *solver) dropRoofsAndClumps(clean, seeds []spot) {
	b := blocks{rules: s.rules, columns: s.columns / blockSide, rows: s.rows / blockSide, clean: clean}
	b.lowest = make([]spot, b.columns*b.rows)
	eachSpot := func(spots []spot, work func(cell, block int)) {
		s.each(s.rows, bandRows, func(start, end int) {
			for y := start; y < end; y++ {
				for x, own := range spots[y*s.columns:][:s.columns] {
					if own != noSpot {
						work(y*s.columns+x, y/blockSide*b.columns+x/blockSide)
					}
				}
			}
		})
	}
	fill(b.lowest, noSpot)
	eachSpot(seeds, func(cell, block int) { b.lowest[block] = min(b.lowest[block], seeds[cell]) })
	all := make([]bounds, len(b.lowest))
	s.each(len(all), b.columns, func(start, end int) {
		for block := start; block < end; block++ {
			if all[block] = unbounded; b.lowest[block] != noSpot {
				all[block] = b.bounds(block)
			}
		}
	})
	ceilings := slices.Repeat([]int32{math.MaxInt32}, len(all))
	for block, own := range all {
		for y := -rimBlocks; y <= rimBlocks && own.ceiling < math.MaxInt32; y++ {
			for x := -rimBlocks; x <= rimBlocks; x++ {
				ceilings[block+y*b.columns+x] = min(ceilings[block+y*b.columns+x], own.ceiling)
			}
		}
	}
	eachSpot(clean, func(cell, block int) {
		height := int32(heightOf(clean[cell]))
		if height < all[block].floor || height > ceilings[block] {
			seeds[cell] = noSpot
		}
		if height > all[block].lid {
			clean[cell] = noSpot
		}
	})
}

// floor returns the height below which a seed is lower than all the ground around, and so part of a clump of noise.
func (b *blocks) floor(block int) int32 {
	const fewest = 8
	count, least := 0, noSpot
	for y := -ringReach; y <= ringReach; y++ {
		for x := -ringReach; x <= ringReach; x++ {
			if other := b.lowest[block+y*b.columns+x]; other != noSpot && max(abs(x), abs(y)) >= ringStart {
				count, least = count+1, min(least, other)
			}
		}
	}
	if count < fewest {
		return 0
	}
	return int32(heightOf(least)) - b.ClumpDepth
}

// bounds takes a level block for a roof if it has a wall down in seven directions, or in five and the data ends in the
// others, or if it is on a roof in a corner of the data. That is certain of a wide one with walls in all eight.
func (b *blocks) bounds(block int) bounds {
	own, level, walked := unbounded, 0, 0
	own.floor = b.floor(block)
	for _, d := range directions {
		if other := b.lowest[block+d.Y*b.columns+d.X]; other != noSpot && abs(heightOf(other)-heightOf(b.lowest[block])) < int(b.LevelHeight) {
			level++
		}
	}
	at, height := image.Pt(block%b.columns, block/b.columns), heightOf(b.lowest[block])
	var endings [3]int
	// Over the four axial walks, outward sums the directions in which the data ends, and toCorner the ways there.
	var outward, toCorner image.Point
	for i := 0; i < len(directions) && level >= 4 && endings[inTerrain] < 2; i++ {
		ending, distance := b.walk(at, height, directions[i])
		endings[ending]++
		walked += distance
		if ending == inNothing && i&1 == 0 {
			outward, toCorner = outward.Add(directions[i]), toCorner.Add(directions[i].Mul(max(distance-1, 0))) // The last block may be a sliver.
		}
	}
	if endings[atWall] >= 7 || endings[inTerrain] == 0 && (endings[atWall] >= 5 || outward.X*outward.Y != 0 && b.isCornerRoof(at.Add(toCorner), height, outward.Mul(-1))) {
		own.ceiling = int32(height) - b.LevelHeight
	}
	if endings[atWall] == 8 && walked >= 8*5 {
		own.lid = own.ceiling
	}
	return own
}

// isCornerRoof judges a level area from the data's corner, so that all its blocks agree. A roof ends in a sheer wall
// along both edges, unlike a bank, and juts out past the line between those two places, unlike a terrace.
func (b *blocks) isCornerRoof(corner image.Point, start int, inward image.Point) bool {
	var span image.Point
	for _, direction := range [2]image.Point{{inward.X, 0}, {0, inward.Y}} {
		ending, distance := b.walk(corner, start, direction)
		if ending != atWall || !b.isSheer(corner, start, direction, distance) {
			return false
		}
		span = span.Add(direction.Mul(distance))
	}
	for sixteenths := 10; sixteenths < 16; sixteenths++ {
		at := corner.Add(span.Mul(sixteenths).Add(inward.Mul(8)).Div(16))
		if other := b.lowest[at.Y*b.columns+at.X]; other != noSpot && start-heightOf(other) <= int(b.WallHeight) {
			return true
		}
	}
	return false
}

// isSheer holds if two thirds of the drop to the wall's foot, at the end of a walk, lie between one cell and the next.
func (b *blocks) isSheer(from image.Point, start int, direction image.Point, distance int) bool {
	foot, aside := from.Add(direction.Mul(distance)), image.Pt(abs(direction.Y), abs(direction.X))
	least, last := 2*(start-heightOf(b.lowest[foot.Y*b.columns+foot.X]))/3, start
	for step := range blockSide * (distance + 1) {
		lowest := noSpot
		for i := range blockSide {
			cell := from.Mul(blockSide).Add(direction.Mul(step)).Add(aside.Mul(i))
			lowest = min(lowest, b.clean[cell.Y*b.columns*blockSide+cell.X])
		}
		if lowest == noSpot {
			continue
		}
		if last-heightOf(lowest) > least {
			return true
		}
		last = min(heightOf(lowest), start)
	}
	return false
}

// Where a walk over level seeds ends.
const (
	atWall = iota
	inTerrain
	inNothing
)

// walk passes over the higher parts of a building. Two walls in a row are a slope. Where the data ends, the distance is that of its last seed.
func (b *blocks) walk(at image.Point, start int, direction image.Point) (ending, distance int) {
	last, level, gap, wasWall, reached := start, start, 0, false, 0
	for distance := 1; distance <= int(b.RoofBlocks); distance++ {
		if at = at.Add(direction); at.X < 0 || at.Y < 0 || at.X >= b.columns || at.Y >= b.rows {
			break
		}
		gap++
		other := b.lowest[at.Y*b.columns+at.X]
		if other == noSpot {
			continue
		}
		height := heightOf(other)
		isWall := !wasWall && abs(height-last) > int(b.WallHeight)+int(b.WallSlope)*blockSide*min(gap, 4)>>4
		switch {
		case isWall && start-height > int(b.WallHeight):
			return atWall, distance
		case isWall:
			level = height
		case abs(height-level) > int(b.DriftHeight)+int(b.DriftSlope)*blockSide*distance>>4 || distance == int(b.RoofBlocks):
			return inTerrain, distance
		}
		last, gap, wasWall, reached = height, 0, isWall, distance
	}
	return inNothing, reached
}
