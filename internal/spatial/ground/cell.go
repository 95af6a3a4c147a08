package ground

import "image"

// A spot is a cell's lowest point: 24 bits of height, and then its sixteenth of the cell to the east and to the north.
// So spots sort by height. wgsl/lib/ground.wgsl is the twin of this file.
type spot = uint32

const (
	noSpot spot = 0xffffffff
	// zeroHeight is the height of z = 0. Points from heightLimit above or below it are never ground.
	zeroHeight  = 1 << 23
	heightLimit = zeroHeight - 2
)

func heightOf(s spot) int { return int(s >> 8) }
func eastOf(s spot) int   { return int(s >> 4 & 15) }
func northOf(s spot) int  { return int(s & 15) }

// sixteenth turns an offset from a cell's centre into a place from 0 to 15.
func sixteenth(offset float32) int { return int((offset + 0.5) * 16) }

// gradient is the rise over a cell.
type gradient struct{ east, north int16 }

const steepest = 4095

func (g gradient) steepness() int { return length(int(g.east), int(g.north)) }

// fromCentre returns the rise from a cell's centre to the middle of a sixteenth.
func (g gradient) fromCentre(east, north int) int {
	return (int(g.east)*(2*east-15) + int(g.north)*(2*north-15)) >> 5
}

// A plane is the ground in one cell: the height at its centre in the low half, and the gradient in the high one.
type plane = uint64

const noPlane plane = 0

func newPlane(height int, g gradient) plane {
	return plane(max(height, 1)) | plane(uint16(g.east))<<32 | plane(uint16(g.north))<<48
}

func splitPlane(p plane) (height int, g gradient) {
	return int(uint32(p)), gradient{int16(p >> 32), int16(p >> 48)}
}

// length is within 7% of the true one.
func length(x, y int) int {
	x, y = abs(x), abs(y)
	return max(x, y) + 3*min(x, y)>>3
}

func abs(x int) int { return max(x, -x) }

var directions = [8]image.Point{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

const sectorCells = 11

// sectors share out the nearby cells among the directions, nearest first. A cell's neighbours are the first of each
// that has a spot, so they are as near as the data is dense.
var sectors = func() (all [8][sectorCells]image.Point) {
	all[0] = [...]image.Point{{1, 0}, {2, 0}, {3, 0}, {3, -1}, {3, 1}, {4, 0}, {4, -1}, {4, 1}, {5, 0}, {5, -1}, {5, 1}}
	all[1] = [...]image.Point{{1, 1}, {2, 1}, {1, 2}, {2, 2}, {3, 2}, {2, 3}, {3, 3}, {4, 2}, {2, 4}, {4, 3}, {3, 4}}
	for k := 2; k < len(all); k++ {
		for i, p := range all[k-2] {
			all[k][i] = image.Pt(-p.Y, p.X)
		}
	}
	return all
}()

// link leads from one spot to another, in sixteenths of a cell and in steps.
type link struct{ east, north, rise int }

// mostRise keeps the sums of a fit within 32 bits.
const mostRise = 8191

func newLink(from, to spot, east, north int) link {
	return link{16*east + eastOf(to) - eastOf(from), 16*north + northOf(to) - northOf(from), min(max(heightOf(to)-heightOf(from), -mostRise), mostRise)}
}

// above returns how far the link's end is above a plane through its start.
func (l link) above(g gradient) int { return l.rise - (int(g.east)*l.east+int(g.north)*l.north)>>4 }

// fit finds the plane through a spot that is nearest to the ends of its links, by least squares.
type fit struct{ xx, xy, yy, xz, yz int }

func (f *fit) add(l link) {
	f.xx, f.xy, f.yy = f.xx+l.east*l.east, f.xy+l.east*l.north, f.yy+l.north*l.north
	f.xz, f.yz = f.xz+l.east*l.rise, f.yz+l.north*l.rise
}

func (f *fit) gradient() gradient {
	const levelling = 128 // A plane is level in a direction that has no links.
	xx, yy, xy, xz, yz := int32(f.xx+levelling), int32(f.yy+levelling), int32(f.xy), int32(f.xz), int32(f.yz)
	ratio := 256 * xy / xx
	north := min(max(16*(yz-ratio*xz/256)/(yy-ratio*xy/256), -steepest), steepest)
	return gradient{int16(min(max((16*xz-xy*north)/xx, -steepest), steepest)), int16(north)}
}
