package discs

import "github.com/voxcast/voxcast/internal/spatial/tsdf"

// sums are weighted by each disc's share in a sample.
type sums struct {
	weight, distance, radius float32
	normal, color            [3]float32
	// colorWeight leaves out the discs without a colour.
	colorWeight float32
	// An offset leads from a disc to the sample. Its weights fall off slowly, or the gap between two rings of a scan would
	// look like the edge of the nearer one.
	offset       [3]float32
	offsetWeight float32
}

// fuseBlock is the twin of wgsl/discs/fuse.wgsl. It takes each disc to the samples of its box.
func (b blend) fuseBlock(v *tsdf.Volume, slot int, discs []placed) {
	var all [tsdf.Samples]sums
	for i := range discs {
		discs[i].addTo(&all, b.Truncation)
	}
	for i := range all {
		s, at := &all[i], slot*tsdf.Samples+i
		if !s.isKnown(b.Overhang) {
			continue
		}
		v.Weight.Host[at]++
		share := 1 / v.Weight.Host[at]
		distance := min(max(s.distance/s.weight, -b.Truncation), b.Truncation) * b.Size
		v.Distance.Host[at] += (distance - v.Distance.Host[at]) * share
		if v.Colored && s.colorWeight > 0 {
			for k, sum := range s.color {
				v.Color.Host[3*at+k] += (min(max(sum/s.colorWeight, 0), 1) - v.Color.Host[3*at+k]) * share
			}
		}
	}
}

func (d *placed) addTo(all *[tsdf.Samples]sums, truncation float32) {
	var low, high [3]int
	for axis, reach := range d.extent(truncation) {
		low[axis], high[axis] = max(int(d.place[axis]-reach+1), 0), min(int(d.place[axis]+reach), tsdf.Side-1)
	}
	across := 1 / (d.radius * d.radius)
	along := 1/(d.depth*d.depth) - across
	nx, ny, nz := d.normal[0], d.normal[1], d.normal[2]
	for k := low[2]; k <= high[2]; k++ {
		for j := low[1]; j <= high[1]; j++ {
			y, z := float32(j)-d.place[1], float32(k)-d.place[2]
			rowHeight, rowLeft := y*ny+z*nz, 1-(y*y+z*z)*across
			for i := low[0]; i <= high[0]; i++ {
				x := float32(i) - d.place[0]
				height := rowHeight + x*nx
				w := rowLeft - x*x*across - height*height*along
				if w <= 0 {
					continue
				}
				s := &all[uint(i+tsdf.Side*(j+tsdf.Side*k))%tsdf.Samples]
				s.offsetWeight += w * across
				addScaled(&s.offset, w*across, x, y, z)
				w *= w
				w *= w * across
				s.weight, s.distance, s.radius = s.weight+w, s.distance+w*height, s.radius+w*d.radius
				addScaled(&s.normal, w, nx, ny, nz)
				addScaled(&s.color, w, d.color[0], d.color[1], d.color[2])
				s.colorWeight += w * d.hasColor
			}
		}
	}
}

func addScaled(sum *[3]float32, w, x, y, z float32) {
	sum[0] += w * x
	sum[1] += w * y
	sum[2] += w * z
}

// leastWeight keeps quotients from underflowing.
const leastWeight = 1e-9

// isKnown is false past the edge of the data, where all discs lie to one side of the sample.
func (s *sums) isKnown(most overhang) bool {
	if s.weight < leastWeight {
		return false
	}
	var offsetSquare, normalSquare, product float32
	for axis := range 3 {
		offset, normal := s.offset[axis]/s.offsetWeight, s.normal[axis]/s.weight
		offsetSquare, normalSquare, product = offsetSquare+offset*offset, normalSquare+normal*normal, product+offset*normal
	}
	limit := most.Voxels + most.Share*s.radius/s.weight
	return (offsetSquare-limit*limit)*normalSquare <= product*product
}
