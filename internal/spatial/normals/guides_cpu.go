package normals

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

func (g *guides) onHost() []guide { return device.Reinterpret[guide](g.records.Host) }

func (g *guides) linksOf(row uint32) *[allLinks]uint32 {
	return (*[allLinks]uint32)(g.links.Host[allLinks*int(row):])
}

func (g *guides) linkCPU(ctx context.Context, p *Planes, t *neighbors.Table, first int) error {
	records := g.onHost()
	copy(g.order.Host[first:], t.Asked.Host)
	return parallel.For(ctx, t.Asked.Len, coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			row, found := t.Asked.Host[i], foundAmong(t.Rows.Host[i*t.K:][:t.K])
			records[row] = newGuide(vecAt(p.Normals.Host, row), p.Curvatures.Host[row], t.Squares.Host[i*t.K+len(found)-1])
			links := g.linksOf(row)
			for link := range links {
				links[link] = neighbors.None
				if rank := linkRank(link, len(found)); rank < len(found) {
					links[link] = found[rank]
				}
			}
		}
	})
}

func orientCPU[T prim.Float](ctx context.Context, g *guides, xyz []T, up vec) error {
	weights, parents, err := attachCPU(ctx, g, xyz)
	if err != nil {
		return err
	}
	p, err := patchesOf(ctx, parents)
	if err != nil {
		return err
	}
	sums, sizes := make([]patch, len(p.roots)), make([]uint32, len(p.roots))
	borders := make([][]border, parallel.Blocks(len(p.roots), coreRows))
	if err := parallel.For(ctx, len(p.roots), coreRows, func(block, start, end int) {
		found := make([]border, 0, 8*(end-start))
		for number := start; number < end; number++ {
			sums[number], sizes[number] = sumPatch(p, number, g.onHost(), xyz), p.sizeOf(number, g.onHost())
			found = p.appendBorders(found, number, g, weights)
		}
		borders[block] = found
	}); err != nil {
		return err
	}
	components, err := mergeCPU(ctx, slices.Concat(borders...), sizes)
	if err != nil {
		return err
	}
	turns, records := vote(sums, components, up), g.onHost()
	for row, patch := range p.labels {
		if turns[patch/2] != patch&1 {
			records[row].turn()
		}
	}
	return nil
}

// attachCPU weighs all links, and gives each guide a parent: across its strongest link to one that comes before it in a
// random order, if that is nearly as strong as any. So the trees are small.
func attachCPU[T prim.Float](ctx context.Context, g *guides, xyz []T) (weights [][allLinks]int16, parents []label, err error) {
	records := g.onHost()
	weights, parents = make([][allLinks]int16, len(records)), make([]label, len(records))
	return weights, parents, parallel.For(ctx, len(records), coreRows, func(_, start, end int) {
		for _, row := range g.order.Host[start:end] {
			own, place, turn := records[row], vecAt(xyz, row), scrambled(row)
			parent, chosen, strongest := 2*row, uint32(0), uint32(0)
			for link, other := range g.linksOf(row) {
				if other == neighbors.None || other == row {
					continue
				}
				weight := own.weight(records[other], vecAt(xyz, other).minus(place))
				weights[row][link], strongest = int16(weight), max(strongest, magnitude(weight))
				if magnitude(weight) > chosen && scrambled(other) < turn {
					parent, chosen = 2*other+uint32(weight)>>31, magnitude(weight)
				}
			}
			if parents[row] = parent; 4*chosen < 3*strongest || chosen < leastWeight {
				parents[row] = 2 * row
			}
		}
	})
}

// patches are numbered in the order of their roots.
type patches struct {
	labels                 []label
	roots, starts, members []uint32
}

func patchesOf(ctx context.Context, parents []label) (*patches, error) {
	p := &patches{labels: make([]label, len(parents)), members: make([]uint32, len(parents))}
	numbers := p.members
	for row, parent := range parents {
		if parent/2 == uint32(row) {
			numbers[row], p.roots = uint32(len(p.roots)), append(p.roots, uint32(row))
		}
	}
	if err := parallel.For(ctx, len(parents), 16*coreRows, func(_, start, end int) {
		for row := start; row < end; row++ {
			root := rootOf(parents, uint32(row))
			p.labels[row] = 2*numbers[root/2] + root&1
		}
	}); err != nil {
		return nil, err
	}
	p.starts = make([]uint32, len(p.roots)+1)
	for _, patch := range p.labels {
		p.starts[patch/2]++
	}
	prim.ScanCPU(p.starts)
	next := slices.Clone(p.starts)
	for row, patch := range p.labels {
		p.members[next[patch/2]] = uint32(row)
		next[patch/2]++
	}
	return p, nil
}

func (p *patches) membersOf(number int) []uint32 {
	return p.members[p.starts[number]:p.starts[number+1]]
}

func sumPatch[T prim.Float](p *patches, number int, records []guide, xyz []T) (sums patch) {
	squareOf := func(row uint32) float64 { return math.Float64frombits(uint64(records[row].reach) << 32) }
	root := p.roots[number]
	if records[root].trust == 0 {
		return sums
	}
	place, square := vecAt(xyz, root), squareOf(root)
	reach := math.Sqrt(square)
	var normals, offsets vec
	var area, flux float64
	for _, row := range p.membersOf(number) {
		share, n := min(squareOf(row)/square, mostShare), records[row].facing()
		normal := vec{float64(n.x), float64(n.y), float64(n.z)}.times(share / 128 * (1 - 2*float64(p.labels[row]&1)))
		offset := vecAt(xyz, row).minus(place).times(1 / reach)
		normals, offsets, area, flux = normals.plus(normal), offsets.plus(offset.times(share)), area+share, flux+normal.dot(offset)
	}
	sums = patch{root: [3]float64{place.x, place.y, place.z}, reach: float32(reach), area: float32(area), flux: float32(flux)}
	setVec(sums.normal[:], 0, normals)
	setVec(sums.offset[:], 0, offsets)
	return sums
}

func (p *patches) sizeOf(number int, records []guide) (size uint32) {
	for _, row := range p.membersOf(number) {
		size += records[row].size()
	}
	return size
}

// appendBorders sums the links that leave a patch.
func (p *patches) appendBorders(borders []border, number int, g *guides, weights [][allLinks]int16) []border {
	first := len(borders)
	for _, row := range p.membersOf(number) {
		for link, other := range g.linksOf(row) {
			weight := int32(weights[row][link])
			if weight == 0 || p.labels[other]/2 == uint32(number) {
				continue
			}
			at, patch := len(borders)-1, p.labels[other]
			for at >= first && borders[at].high != patch/2 {
				at--
			}
			if at < first {
				at, borders = len(borders), append(borders, border{low: uint32(number), high: patch / 2})
			}
			borders[at].total += magnitude(weight)
			borders[at].weight += weight * (1 - 2*int32((patch^p.labels[row])&1))
		}
	}
	return borders
}

func leadCPU[T prim.Float](ctx context.Context, g *guides, guideXYZ, xyz []T, f followers, normals []float32, up vec) error {
	records := g.onHost()
	return parallel.For(ctx, f.asked.Len, coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			row, at := f.asked.Host[i], i
			if f.byRow {
				at = int(row)
			}
			place, normal := vecAt(xyz, row), vecAt(normals, row)
			facing, sum := stepsOf(normal, 128), int32(0)
			for _, other := range foundAmong(f.rows.Host[at*f.k:][:min(f.k, nearLinks)]) {
				sum += records[other].agreement(vecAt(guideXYZ, other).minus(place), facing)
			}
			if sum < 0 || sum == 0 && normal.dot(up) < 0 {
				setVec(normals, row, vec{}.minus(normal))
			}
		}
	})
}
