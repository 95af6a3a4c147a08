package bvh

import "github.com/voxcast/voxcast/internal/compute/parallel"

const (
	// slenderSamples is about how many triangles decide whether a soup is slender.
	slenderSamples = 4096
	// A triangle is slender if half its box's surface is so many times its own area. An ordinary one's is 2 to 8 times.
	slenderRatio = 32
)

// shapeSample compares the slender triangles of a sample with all of it, by number and by the surface of their boxes.
type shapeSample struct{ count, slenderCount, area, slenderArea float64 }

// sample looks at some of a range of triangles. The stride is odd, since meshes often alternate two shapes.
func sample(count, first, end int, triangle func(int) [3]Vec) (c shapeSample) {
	for i, stride := first, count/slenderSamples|1; i < end; i += stride {
		var b box
		t := Triangle{corners: triangle(i)}
		b.surround(&t.corners)
		area := float64(b.halfArea())
		if c.count, c.area = c.count+1, c.area+area; area > slenderRatio*t.areaNormal().Length() {
			c.slenderCount, c.slenderArea = c.slenderCount+1, c.slenderArea+area
		}
	}
	return c
}

// isSlender goes by number too, since one vast floor outweighs any surface, and by surface, since rays do.
func isSlender(spread spreader, count int, triangle func(int) [3]Vec) bool {
	parts := make([]shapeSample, parallel.Blocks(count, blockSize))
	spread(len(parts), func(i int) { parts[i] = sample(count, i*blockSize, min(count, (i+1)*blockSize), triangle) })
	var c shapeSample
	for _, p := range parts {
		c = shapeSample{c.count + p.count, c.slenderCount + p.slenderCount, c.area + p.area, c.slenderArea + p.slenderArea}
	}
	return c.slenderCount > c.count/8 || c.slenderArea > c.area/2
}
