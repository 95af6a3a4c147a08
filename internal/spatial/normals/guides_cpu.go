package normals

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

func (g *guides) onHost() []guide { return device.Reinterpret[guide](g.records.Host) }

// linkCPU stores links by a guide's place in the order, not by its row.
func (g *guides) linkCPU(ctx context.Context, p *Planes, t *neighbors.Table, first int) error {
	records, links := g.onHost(), device.Reinterpret[[allLinks]uint32](g.links.Host)[first:]
	copy(g.order.Host[first:], t.Asked.Host)
	return parallel.For(ctx, t.Asked.Len, coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			row, found := t.Asked.Host[i], foundAmong(t.Rows.Host[i*t.K:][:t.K])
			records[row] = newGuide(vecAt(p.Normals.Host, row), p.Curvatures.Host[row], t.Squares.Host[i*t.K+len(found)-1])
			for link := range allLinks {
				links[i][link] = neighbors.None
				if rank := linkRank(link, len(found)); rank < len(found) {
					links[i][link] = found[rank]
				}
			}
		}
	})
}

// A graph has its guides in their order, so that neighbours share the cache. Only `rows` holds rows, and `at` undoes it.
type graph struct {
	rows, at []uint32
	nodes    []node
	links    [][allLinks]uint32
	// agreements are those of each guide with the ones that it links to.
	agreements [][allLinks]int16
}

type node struct {
	guide
	place vec
}

// newGraph takes over the guides' links.
func newGraph[T prim.Float](ctx context.Context, g *guides, xyz []T) (*graph, error) {
	n, records := g.cloud.Len, g.onHost()
	h := &graph{g.order.Host, memory.Large[uint32](n), memory.Large[node](n), device.Reinterpret[[allLinks]uint32](g.links.Host), memory.Large[[allLinks]int16](n)}
	if err := parallel.For(ctx, n, 16*coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			row := h.rows[i]
			h.at[row], h.nodes[i] = uint32(i), node{records[row], vecAt(xyz, row)}
		}
	}); err != nil {
		return nil, err
	}
	return h, parallel.For(ctx, allLinks*n, 64*coreRows, func(_, start, end int) {
		links := g.links.Host[start:end]
		for i, row := range links {
			if row != neighbors.None {
				links[i] = h.at[row]
			}
		}
	})
}

func orientCPU[T prim.Float](ctx context.Context, g *guides, xyz []T, own *device.Array[float32], up vec) error {
	h, err := newGraph(ctx, g, xyz)
	if err != nil {
		return err
	}
	p, err := h.patches(ctx)
	if err != nil {
		return err
	}
	count := len(p.roots)
	sums, sizes, borders := make([]patch, count), make([]uint32, count), make([][]border, parallel.Blocks(count, coreRows))
	if err := parallel.For(ctx, count, coreRows, func(block, start, end int) {
		found := make([]border, 0, 8*(end-start))
		for _, root := range p.roots[start:end] {
			number := p.labels[root] / 2
			sums[number], sizes[number] = p.sum(root)
			found = p.appendBorders(found, number)
		}
		borders[block] = found
	}); err != nil {
		return err
	}
	components, err := mergeCPU(ctx, slices.Concat(borders...), sizes)
	if err != nil {
		return err
	}
	turns, sides := vote(sums, components, up), make([]int8, len(h.nodes))
	for i, patch := range p.labels {
		sides[i] = 1 - 2*int8(turns[patch/2]^patch&1)
	}
	if own != nil {
		return h.leadOwn(ctx, sides, own.Host, up)
	}
	records := g.onHost()
	for i, side := range sides {
		if side < 0 {
			records[h.rows[i]].turn()
		}
	}
	return nil
}

// follow turns a normal if its guides disagree with it, or if they say nothing and it points down.
func follow(normals []float32, row uint32, agreement int32, up vec) {
	if agreement < 0 || agreement == 0 && vecAt(normals, row).dot(up) < 0 {
		setVec(normals, row, vec{}.minus(vecAt(normals, row)))
	}
}

// leadOwn is leadCPU for the guides' own normals, whose agreements are known.
func (h *graph) leadOwn(ctx context.Context, sides []int8, normals []float32, up vec) error {
	return parallel.For(ctx, len(sides), 16*coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			sum := int32(0)
			for link, other := range foundAmong(h.links[i][:nearLinks]) {
				sum += int32(h.agreements[i][link]) * int32(sides[other])
			}
			follow(normals, h.rows[i], sum, up)
		}
	})
}

func leadCPU[T prim.Float](ctx context.Context, g *guides, guideXYZ, xyz []T, f followers, normals []float32, up vec) error {
	records := g.onHost()
	return parallel.For(ctx, f.asked.Len, coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			row := f.asked.Host[i]
			place, facing, sum := vecAt(xyz, row), stepsOf(vecAt(normals, row), 128), int32(0)
			for _, other := range foundAmong(f.rows.Host[i*f.k:][:min(f.k, nearLinks)]) {
				sum += records[other].agreement(vecAt(guideXYZ, other).minus(place), facing)
			}
			follow(normals, row, sum, up)
		}
	})
}
