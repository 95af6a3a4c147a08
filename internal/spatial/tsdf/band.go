package tsdf

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

const (
	// tileSide is the number of pixels each way that share one ray, where blocks are large enough for that.
	tileSide = 4
	// fixedOne is a block's edge in the fixed-point numbers that a ray steps in.
	fixedBits = 32
	fixedOne  = 1 << fixedBits
)

// A band finds the blocks that lie within the truncation of a frame's surface. Its lengths are in blocks.
//
// As in Open3D, it takes four points on the ray of one pixel in each tile. It takes more points or rays where those
// would be too far apart to meet every block, and another pixel where the first says nothing. It starts at least a block
// before the surface, or the samples just outside a corner stay unknown and leave a hole.
type band struct {
	*Frame
	eye               geom.Vec3
	right, down, zero geom.Vec3 // pixel (x,y) looks along zero + x*right + y*down
	perStored         float64   // the depth of a stored 1
	before, behind    float64   // the surface
	last              float64   // the greatest depth
	tileWidth         float64   // at a depth of 1
	steps             int
}

func newBand(l Layout, f *Frame) band {
	axes := f.Camera.Unprojection().Transpose()
	b := band{
		Frame: f, eye: f.Camera.Eye.Sub(l.Origin).Scale(1 / l.Edge()), right: axes[0], down: axes[1], zero: axes[2],
		perStored: 1 / (f.DepthScale * l.Edge()), before: max(l.Truncation/l.Edge(), 1), behind: l.Truncation / l.Edge(), last: f.DepthMax / l.Edge(),
	}
	b.tileWidth = tileSide * max(b.right.Length(), b.down.Length())
	b.steps = int(math.Ceil(1.5*(b.before+b.behind) - 1e-6))
	return b
}

// tileRows returns the number of rows of tiles.
func (b *band) tileRows() int { return (b.Camera.Height + tileSide - 1) / tileSide }

// extent says how much a frame saw, without listing its blocks.
type extent struct {
	area  float64 // of the surface if it faced the camera, which is about the least number of blocks
	reach float64 // no block lies further from the origin along an axis
}

// strip returns the rows of tiles of one of so many parts.
func (b *band) strip(part, parts int) (firstRow, endRow int) {
	return b.tileRows() * part / parts, b.tileRows() * (part + 1) / parts
}

func (b *band) extent(firstRow, endRow int) extent {
	if len(b.Depth) > 0 {
		return extentOf(b, b.Depth, firstRow, endRow)
	}
	return extentOf(b, b.FloatDepth, firstRow, endRow)
}

func extentOf[D storedDepth](b *band, depths []D, firstRow, endRow int) extent {
	width, farthest := b.Camera.Width, b.farthest()
	var squares float64
	var deepest float32
	for y := firstRow * tileSide; y < endRow*tileSide; y += tileSide {
		row := depths[y*width:][:width]
		for x := 0; x < width; x += tileSide {
			stored := float32(row[x])
			if !(stored > 0 && stored <= farthest) {
				stored, _, _ = firstInTile(b, depths, x, y)
			}
			squares += float64(stored) * float64(stored)
			if stored > deepest {
				deepest = stored
			}
		}
	}
	scale := b.perStored * b.tileWidth
	return extent{squares * scale * scale, b.eye.Length() + (float64(deepest)*b.perStored+b.behind)*b.longestRay()}
}

func (b *band) longestRay() float64 {
	return b.zero.Length() + float64(b.Camera.Width)*b.right.Length() + float64(b.Camera.Height)*b.down.Length()
}

// firstInTile returns the first pixel of a tile that says something, or a depth of 0.
func firstInTile[D storedDepth](b *band, depths []D, left, top int) (stored float32, x, y int) {
	width, farthest := b.Camera.Width, b.farthest()
	for y := top; y < min(top+tileSide, b.Camera.Height); y++ {
		for i, depth := range depths[y*width+left : y*width+min(left+tileSide, width)] {
			if stored := float32(depth); stored > 0 && stored <= farthest {
				return stored, left + i, y
			}
		}
	}
	return 0, left, top
}

// addBlocks inserts those of some rows of tiles. Their extent must have been checked.
func (b *band) addBlocks(found *Directory, firstRow, endRow int) {
	if len(b.Depth) > 0 {
		*found = blocksOf(b, b.Depth, *found, firstRow, endRow)
	} else {
		*found = blocksOf(b, b.FloatDepth, *found, firstRow, endRow)
	}
}

func blocksOf[D storedDepth](b *band, depths []D, found Directory, firstRow, endRow int) Directory {
	width, height, farthest := b.Camera.Width, b.Camera.Height, b.farthest()
	w := walker{band: b, found: found}
	for top := firstRow * tileSide; top < endRow*tileSide; top += tileSide {
		for left := 0; left < width; left += tileSide {
			stored, x, y := float32(depths[top*width+left]), left, top
			if !(stored > 0 && stored <= farthest) {
				if stored, x, y = firstInTile(b, depths, left, top); stored == 0 {
					continue
				}
			}
			w.walk(float64(x), float64(y), stored)
			rays := int(2*b.tileWidth*b.perStored*float64(stored)) + 1 // each way, under half a block apart
			for i := 1; i < rays*rays; i++ {
				u, v := float64(left)+float64(i%rays*tileSide)/float64(rays), float64(top)+float64(i/rays*tileSide)/float64(rays)
				if int(u) >= width || int(v) >= height {
					continue
				}
				if stored := float32(depths[int(v)*width+int(u)]); stored > 0 && stored <= farthest {
					w.walk(u, v, stored)
				}
			}
		}
	}
	return w.found
}

// A walker collects the blocks that rays meet.
type walker struct {
	*band
	found Directory
	// recent spares found the blocks that the rays nearby have met. Their x is marked, so that zeros are no block.
	recent [1 << 10]Block
}

func (w *walker) walk(u, v float64, stored float32) {
	depth := float64(stored) * w.perStored
	near, far := depth-w.before, depth+w.behind
	if near < 0 {
		near = 0
	}
	if far > w.last {
		far = w.last
	}
	step := (far - near) * fixedOne / float64(w.steps)
	rayX := w.zero[0] + u*w.right[0] + v*w.down[0]
	rayY := w.zero[1] + u*w.right[1] + v*w.down[1]
	rayZ := w.zero[2] + u*w.right[2] + v*w.down[2]
	x, y, z := int64((w.eye[0]+near*rayX)*fixedOne), int64((w.eye[1]+near*rayY)*fixedOne), int64((w.eye[2]+near*rayZ)*fixedOne)
	dx, dy, dz := int64(step*rayX), int64(step*rayY), int64(step*rayZ)
	for range w.steps + 1 {
		bx, by, bz := int32(x>>fixedBits), int32(y>>fixedBits), int32(z>>fixedBits)
		if met, marked := &w.recent[uint32(bx+37*by+359*bz)%uint32(len(w.recent))], bx^math.MinInt32; (met[0]^marked)|(met[1]^by)|(met[2]^bz) != 0 {
			*met = Block{marked, by, bz}
			w.found.Insert(Block{bx, by, bz})
		}
		x, y, z = x+dx, y+dy, z+dz
	}
}
