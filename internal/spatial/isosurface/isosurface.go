// Package isosurface finds where a field of samples crosses a level, by marching cubes over sparse blocks.
package isosurface

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// Field is blocks of samples on a device, laid out as those of a tsdf.Volume. Sample (i,j,k) lies at Origin + Spacing × (i,j,k).
type Field struct {
	Device          *device.Device
	Origin, Spacing geom.Vec3
	// Blocks are distinct, and in any order. Block b starts at sample tsdf.Side × b.
	Blocks []tsdf.Block
	// Values are lower inside. One that is not finite is unknown.
	Values tsdf.Field
	// Weights may be left out. A sample of weight 0 is unknown.
	Weights tsdf.Field
	// Colors has red, green and blue for each sample, or is left out.
	Colors tsdf.Field
	// ColoredInside says that only the samples inside have a colour. Otherwise a vertex blends those at its edge's ends.
	ColoredInside bool
}

// Options choose the surface.
type Options struct {
	// Level is the least value that is outside.
	Level float32
	// MinWeight is the least weight of a known sample.
	MinWeight float32
}

// Extract returns the surface within the cubes whose eight corners are known. Its faces turn outward and share their
// vertices. No edge has more than two faces, and one has fewer only beside an unknown sample. No face is without area.
//
// All devices give the same triangles, and vertices that agree within 1e-5 of the spacing.
func Extract(ctx context.Context, field *Field, options Options) (*geom.Mesh, error) {
	if err := field.Device.Check(); err != nil {
		return nil, err
	}
	options.MinWeight = max(options.MinWeight, leastWeight)
	m := &march{Field: field, Options: options, weighted: isGiven(field.Weights), colored: isGiven(field.Colors)}
	var err error
	if m.around, err = arrange(ctx, field.Blocks); err != nil {
		return nil, err
	}
	extract := m.extractGPU
	if field.Device.GPU == nil || len(field.Blocks) == 0 {
		extract = m.extractCPU
	}
	if err := extract(ctx); err != nil {
		return nil, err
	}
	return m.mesh, nil
}

func isGiven(f tsdf.Field) bool { return f.Host != nil || f.Buffer != nil }

// OfVolume is Extract for a volume that its caller has in use.
func OfVolume(ctx context.Context, v *tsdf.Volume, options Options) (*geom.Mesh, error) {
	if err := v.Flush(ctx); err != nil {
		return nil, err
	}
	return Extract(ctx, &Field{
		Device: v.Device, Origin: v.Origin, Spacing: geom.Vec3{v.Size, v.Size, v.Size}, Blocks: v.Blocks,
		Values: v.Distance, Weights: v.Weight, Colors: v.Color,
	}, options)
}

// leastWeight is the least normal float32, which no GPU flushes to 0.
const leastWeight = 0x1p-126

// march is one extraction. Vertices are in the order of their blocks, then samples, then axes, and triangles in that of
// their cubes. An edge or a cube belongs to its lowest sample.
type march struct {
	*Field
	Options
	weighted, colored bool
	around            []neighbors
	// starts is indexed by a block's place in the field.
	starts []start
	mesh   *geom.Mesh
	points []float64
}

// start holds a block's first vertex and triangle.
type start struct{ vertex, triangle uint32 }

// tally is a block's number of vertices, and above those 16 bits its number of triangles.
type tally uint32

func (t tally) vertices() int  { return int(t & 0xffff) }
func (t tally) triangles() int { return int(t >> 16) }

const largerVoxels = "use larger voxels"

// allot makes room for the mesh, given the tally of each block in the order of m.around.
func (m *march) allot(tallies []tally) error {
	m.starts = make([]start, len(tallies))
	vertices, triangles := 0, 0
	for i, t := range tallies {
		m.starts[m.around[i][itself]] = start{uint32(vertices), uint32(triangles)}
		vertices, triangles = vertices+t.vertices(), triangles+t.triangles()
	}
	if most := device.MaxElements / 3; max(vertices, triangles) > most {
		return fmt.Errorf("%w: the surface has %d triangles, and the limit is %d; %s", memory.ErrTooLarge, triangles, most, largerVoxels)
	}
	const triangleBytes, vertexBytes = 12, 40
	each := triangleBytes + vertexBytes*vertices/max(triangles, 1)
	release, err := memory.Need{Count: triangles, Each: each, What: "triangles", Remedy: memory.Say(largerVoxels)}.Reserve(m.Device.HostMemory)
	if err != nil {
		return err
	}
	defer release()
	// Clearing these takes longer than a GPU needs to fill them, so each has a core.
	var clearing sync.WaitGroup
	var corners []uint32
	var colors []float32
	clearing.Go(func() { corners = memory.Large[uint32](3 * triangles) })
	if m.colored {
		clearing.Go(func() { colors = memory.Large[float32](3 * vertices) })
	}
	m.points = memory.Large[float64](3 * vertices)
	clearing.Wait()
	m.mesh = &geom.Mesh{Vertices: *geom.NewCloud(m.points), Triangles: corners}
	if m.colored {
		m.mesh.Vertices.Colors, m.mesh.Vertices.ColorBits, m.mesh.Vertices.Averaged = colors, 8, true
	}
	return nil
}

// crossing is a vertex within its block: its sample, its axis, and its place along the edge in fractionBits.
type crossing uint32

const (
	fractionBits = 21
	// A vertex keeps a 1024th of its edge from each end. Where a sample is at the level, the vertices around it would
	// otherwise coincide, and a reader that joins them would find faces without area and edges with four faces.
	leastFraction = 1 << fractionBits / 1024
)

func newCrossing(sample, axis int, fraction float64) crossing {
	steps := min(max(uint32(math.Round(fraction*(1<<fractionBits))), leastFraction), 1<<fractionBits-leastFraction)
	return crossing(uint32(sample<<2|axis)<<fractionBits | steps)
}

func (c crossing) fraction() float64 { return float64(c&(1<<fractionBits-1)) / (1 << fractionBits) }

// place sets a vertex of a block.
func (m *march) place(vertex int, block tsdf.Block, c crossing) {
	sample := int(c >> (fractionBits + 2))
	at := [4]float64{
		float64(tsdf.Side*int(block[0]) + sample&7), float64(tsdf.Side*int(block[1]) + sample>>3&7), float64(tsdf.Side*int(block[2]) + sample>>6),
	}
	at[c>>fractionBits&3] += c.fraction()
	point := m.points[3*vertex:][:3]
	for axis := range point {
		point[axis] = m.Origin[axis] + m.Spacing[axis]*at[axis]
	}
}

// blocksAtATime is what a core takes of those with their samples or vertices.
const blocksAtATime = 64

// eachBlock calls body with each index of m.around, on all cores.
func (m *march) eachBlock(ctx context.Context, body func(i int)) error {
	return parallel.For(ctx, len(m.around), blocksAtATime, func(_, first, end int) {
		for i := first; i < end; i++ {
			body(i)
		}
	})
}
