package isosurface

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// cut says where the surface passes through a block.
type cut struct {
	// crossed has a word for each z and axis, with a bit for each sample whose edge has a vertex.
	crossed [tsdf.Side][3]uint64
	// before counts the vertices of lower z.
	before [tsdf.Side]uint16
	cubes  []cube
}

type cube struct {
	sample uint16
	inside uint8
}

func (m *march) extractCPU(ctx context.Context) error {
	all := make([]signs, len(m.around))
	if err := m.eachBlock(ctx, func(block int) { all[block] = m.signsOf(block) }); err != nil {
		return err
	}
	cuts, tallies := make([]*cut, len(m.around)), make([]tally, len(m.around))
	if err := m.eachBlock(ctx, func(i int) { cuts[m.around[i][itself]], tallies[i] = classify(gather(&m.around[i], all)) }); err != nil {
		return err
	}
	if err := m.allot(tallies); err != nil {
		return err
	}
	return m.eachBlock(ctx, func(i int) {
		if tallies[i] != 0 {
			m.makeVertices(&m.around[i], cuts[m.around[i][itself]])
			m.makeTriangles(&m.around[i], cuts)
		}
	})
}

// rows holds a bit for each sample of a block and of the layer around it. Sample (x,y,z) is bit x+1 of [z+1][y+1].
type rows [tsdf.Side + 2][tsdf.Side + 2]uint16

// signs has a byte for each row of a block along x, with a bit for each sample.
type signs struct{ known, inside [tsdf.Side * tsdf.Side]uint8 }

func (m *march) signsOf(block int) (s signs) {
	const exponent = 0x7f800000
	level, minWeight := m.Level, m.MinWeight
	for row := range s.known {
		first := block*tsdf.Samples + row*tsdf.Side
		var known, inside, heavy uint16
		for _, value := range slices.Backward(m.Values.Host[first:][:tsdf.Side]) {
			known, inside = known<<1|bit(math.Float32bits(value)&exponent != exponent), inside<<1|bit(value < level)
		}
		if m.weighted {
			for _, weight := range slices.Backward(m.Weights.Host[first:][:tsdf.Side]) {
				heavy = heavy<<1 | bit(weight >= minWeight)
			}
			known &= heavy
		}
		s.known[row], s.inside[row] = uint8(known), uint8(inside)
	}
	return s
}

func gather(around *neighbors, all []signs) (known, inside rows) {
	for z := range known {
		for y := range known[z] {
			var knownRow, insideRow uint32
			for x := range 3 {
				if block, sample := around.locate(tsdf.Side*(x-1), y-1, z-1); block != absent {
					knownRow |= uint32(all[block].known[sample>>3&63]) << (tsdf.Side * x)
					insideRow |= uint32(all[block].inside[sample>>3&63]) << (tsdf.Side * x)
				}
			}
			const rowMask = 1<<(tsdf.Side+2) - 1
			known[z][y], inside[z][y] = uint16(knownRow>>(tsdf.Side-1)&rowMask), uint16(insideRow>>(tsdf.Side-1)&rowMask)
		}
	}
	return known, inside
}

func bit(set bool) uint16 {
	if set {
		return 1
	}
	return 0
}

// classify returns nil for a block that the surface misses.
func classify(known, inside rows) (*cut, tally) {
	var whole rows // the cubes whose corners are all known
	for z := range tsdf.Side + 1 {
		for y := range tsdf.Side + 1 {
			four := known[z][y] & known[z][y+1] & known[z+1][y] & known[z+1][y+1]
			whole[z][y] = four & (four >> 1)
		}
	}
	var found cut
	var cubes [tsdf.Samples]cube
	table, vertices, triangles, count := cases(), 0, 0, 0
	for z := 1; z <= tsdf.Side; z++ {
		found.before[z-1] = uint16(vertices)
		for y := 1; y <= tsdf.Side; y++ {
			here, north, up, far := inside[z][y], inside[z][y+1], inside[z+1][y], inside[z+1][y+1]
			// An edge has a vertex if its ends differ, and one of the four cubes around it is whole.
			besideY, besideZ := whole[z][y]|whole[z-1][y], whole[z][y]|whole[z][y-1]
			for axis, crossed := range [3]uint16{
				(here ^ here>>1) & (besideY | besideZ | whole[z-1][y-1]),
				(here ^ north) & (besideY | besideY<<1),
				(here ^ up) & (besideZ | besideZ<<1),
			} {
				own := uint8(crossed >> 1)
				found.crossed[z-1][axis] |= uint64(own) << (tsdf.Side * (y - 1))
				vertices += bits.OnesCount8(own)
			}
			some, all := here|north|up|far, here&north&up&far
			for mixed := whole[z][y] & (some | some>>1) &^ (all & (all >> 1)) &^ 1; mixed != 0; mixed &= mixed - 1 {
				x := bits.TrailingZeros16(mixed)
				corners := uint8(here>>x&3 | north>>x&3<<2 | up>>x&3<<4 | far>>x&3<<6)
				cubes[count] = cube{uint16(x - 1 | (y-1)<<3 | (z-1)<<6), corners}
				count, triangles = count+1, triangles+len(table[corners])/3
			}
		}
	}
	if vertices == 0 && triangles == 0 {
		return nil, 0
	}
	return &cut{found.crossed, found.before, append([]cube(nil), cubes[:count]...)}, tally(triangles<<16 | vertices)
}

func (m *march) makeVertices(around *neighbors, c *cut) {
	block := around[itself]
	vertex := int(m.starts[block].vertex)
	for z, crossed := range c.crossed {
		for left := crossed[0] | crossed[1] | crossed[2]; left != 0; left &= left - 1 {
			xy := bits.TrailingZeros64(left)
			for axis, along := range crossed {
				if along>>xy&1 == 0 {
					continue
				}
				step, sample := 1<<axis, z<<6|xy
				next, nextSample := around.locate(xy&7+step&1, xy>>3+step>>1&1, z+step>>2)
				from, to := int(block)*tsdf.Samples+sample, int(next)*tsdf.Samples+nextSample
				first, second := float64(m.Values.Host[from]), float64(m.Values.Host[to])
				found := newCrossing(sample, axis, (float64(m.Level)-first)/(second-first))
				m.place(vertex, m.Blocks[block], found)
				if m.colored {
					m.paint(vertex, from, to, float32(found.fraction()))
				}
				vertex++
			}
		}
	}
}

func (m *march) paint(vertex, from, to int, share float32) {
	switch {
	case m.ColoredInside && m.Values.Host[from] < m.Level:
		to = from
	case m.ColoredInside:
		from = to
	}
	first, second := m.Colors.Host[3*from:][:3], m.Colors.Host[3*to:][:3]
	for channel := range 3 {
		m.mesh.Vertices.Colors[3*vertex+channel] = first[channel] + share*(second[channel]-first[channel])
	}
}

func (m *march) makeTriangles(around *neighbors, cuts []*cut) {
	table, corners := cases(), m.mesh.Triangles[3*int(m.starts[around[itself]].triangle):]
	for _, cube := range cuts[around[itself]].cubes {
		x, y, z := int(cube.sample&7), int(cube.sample>>3&7), int(cube.sample>>6)
		edges := table[cube.inside]
		for i, e := range edges {
			block, sample := around.locate(x+e.corner()&1, y+e.corner()>>1&1, z+e.corner()>>2)
			corners[i] = m.starts[block].vertex + cuts[block].verticesBefore(sample, e.axis())
		}
		corners = corners[len(edges):]
	}
}

func (c *cut) verticesBefore(sample, axis int) uint32 {
	z, own := sample>>6&7, uint64(1)<<(sample&63)
	crossed, earlier := &c.crossed[z], own-1
	masks := [3]uint64{earlier, earlier | own, earlier | own}
	return uint32(int(c.before[z]) + bits.OnesCount64(crossed[0]&masks[axis]) + bits.OnesCount64(crossed[1]&masks[axis&2]) + bits.OnesCount64(crossed[2]&earlier))
}
