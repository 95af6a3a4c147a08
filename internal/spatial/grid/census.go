package grid

import (
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// Census estimates a cloud's voxels at any size, without a pass over it.
type Census struct {
	Points int
	// Sample has each point by the same chance, whatever others it has. One from each stretch of rows would not do: in a
	// sorted file no two of those share a voxel.
	Sample *geom.Cloud
}

// tally is how many voxels hold points of the sample, and how many of those just one or two.
type tally struct{ seen, once, twice float64 }

func (c Census) tally(size float64) (t tally) {
	counts := make(map[geom.Vec3]int32, c.Sample.Len())
	for row := range c.Sample.Len() {
		if p := c.Sample.Point(row); p.IsFinite() {
			// The odd shift keeps points on a lattice of their own off the faces.
			const shift = 0.4142
			counts[geom.Vec3{math.Floor(p[0]/size + shift), math.Floor(p[1]/size + shift), math.Floor(p[2]/size + shift)}]++
		}
	}
	for _, count := range counts {
		switch t.seen++; count {
		case 1:
			t.once++
		case 2:
			t.twice++
		}
	}
	return t
}

// voxels is Chao and Lin's estimate for a sample without replacement. It is low where some voxels are much fuller than others.
func (c Census) voxels(t tally) float64 {
	share := float64(c.Sample.Len()) / float64(c.Points)
	if t.once == 0 || share >= 1 {
		return t.seen
	}
	return t.seen + t.once*t.once/(2*t.twice+t.once*share/(1-share))
}

// AtLeast returns a number that the voxels of a size all but surely reach.
func (c Census) AtLeast(size float64) float64 {
	const deviations, forTheOrigin = 4, 0.8
	t := c.tally(size)
	t.twice += deviations * (math.Sqrt(t.twice) + 1)
	return forTheOrigin * c.voxels(t)
}

// About returns a number that errs on the high side. It takes a size at which the sample has met most voxels, and
// lets their number grow from there as that of a surface does.
func (c Census) About(size float64) float64 {
	const mostUnmet = 0.1
	points, share := float64(c.Points), float64(c.Sample.Len())/float64(max(c.Points, 1))
	t := c.tally(size)
	about, most := c.voxels(t), min(points, t.seen+t.once*(1-share)/share)
	for growth := 4.0; t.once > mostUnmet*float64(c.Sample.Len()) && about < most; growth *= 4 {
		size *= 2
		t = c.tally(size)
		about = max(about, c.voxels(t)*growth)
	}
	return min(about, most)
}

// adviceMargin is how far About may fall short.
const adviceMargin = 1.5

// LargerSize is the remedy for clouds that have more voxels of some size than there is room for. The size that it
// names is no less than least.
func LargerSize(size, least float64, room int, clouds ...Census) string {
	if size, fits := SizeThatFits(size, least, room, clouds...); fits {
		return fmt.Sprintf("use a size of at least %g", size)
	}
	return "use a larger size"
}

// SizeThatFits is the size that LargerSize names, if there is one.
func SizeThatFits(size, least float64, room int, clouds ...Census) (_ float64, fits bool) {
	for size = cells.SizeAbove(max(size, least)); cells.CheckSize(size) == nil; {
		total := 0.0
		for _, cloud := range clouds {
			total += min(float64(cloud.Points), adviceMargin*cloud.About(size))
		}
		if total <= float64(room) {
			return size, true
		}
		// No cloud loses voxels faster than a solid does.
		size = cells.SizeAbove(size * max(1.1, math.Cbrt(total/float64(max(room, 1)))))
	}
	return 0, false
}
