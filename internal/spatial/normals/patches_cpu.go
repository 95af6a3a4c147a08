package normals

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// attach finds a guide's agreements, and returns its parent: across its strongest link to one that comes before it in a
// random order, if that is nearly as strong as any. So the trees are small. A guide in a flat place asks for more, which
// no link through a plate has.
func (h *graph) attach(i uint32) (parent label) {
	own, turn := &h.nodes[i], scrambled(h.rows[i])
	facing, chosen, strongest := own.facing(), uint32(0), uint32(0)
	for link, at := range &h.links[i] {
		if at == neighbors.None {
			continue
		}
		other := &h.nodes[at]
		agreement := other.agreement(other.place.minus(own.place), facing)
		if h.agreements[i][link] = int16(agreement); at == i {
			continue
		}
		weight := own.weight(other.guide, agreement)
		if strongest = max(strongest, magnitude(weight)); magnitude(weight) > chosen && scrambled(h.rows[at]) < turn {
			parent, chosen = 2*at+uint32(weight)>>31, magnitude(weight)
		}
	}
	if 4*chosen < 3*strongest || chosen < max(leastWeight, uint32(own.trust)*uint32(own.trust)) {
		return 2 * i
	}
	return parent
}

// patches are numbered by the rows of their roots, as on a GPU, since the numbers break ties.
type patches struct {
	*graph
	labels                 []label
	roots, starts, members []uint32
}

func (h *graph) patches(ctx context.Context) (*patches, error) {
	n := len(h.nodes)
	p, parents := &patches{graph: h, labels: make([]label, n), members: make([]uint32, n+1)}, make([]label, n)
	if err := parallel.For(ctx, n, coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			parents[i] = h.attach(uint32(i))
		}
	}); err != nil {
		return nil, err
	}
	numbers := p.members
	for i, parent := range parents {
		if parent/2 == uint32(i) {
			numbers[h.rows[i]], p.roots = 1, append(p.roots, uint32(i))
		}
	}
	prim.ScanCPU(numbers)
	if err := parallel.For(ctx, n, 16*coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			root := rootOf(parents, uint32(i))
			p.labels[i] = 2*numbers[h.rows[root/2]] + root&1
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
	for i, patch := range p.labels {
		p.members[next[patch/2]] = uint32(i)
		next[patch/2]++
	}
	return p, nil
}

func (p *patches) membersOf(number uint32) []uint32 {
	return p.members[p.starts[number]:p.starts[number+1]]
}

func (p *patches) sum(at uint32) (sums patch, size uint32) {
	squareOf := func(n *node) float64 { return math.Float64frombits(uint64(n.reach) << 32) }
	root := &p.nodes[at]
	if root.trust == 0 {
		return sums, 0
	}
	perSquare, reach := 1/squareOf(root), math.Sqrt(squareOf(root))
	var normals, offsets vec
	var area, flux float64
	for _, i := range p.membersOf(p.labels[at] / 2) {
		member := &p.nodes[i]
		share, n := min(squareOf(member)*perSquare, mostShare), member.facing()
		normal := vec{float64(n.x), float64(n.y), float64(n.z)}.times(share / 128 * (1 - 2*float64(p.labels[i]&1)))
		offset := member.place.minus(root.place)
		normals, offsets, area, flux = normals.plus(normal), offsets.plus(offset.times(share)), area+share, flux+normal.dot(offset)
		size += member.size()
	}
	sums = patch{root: [3]float64{root.place.x, root.place.y, root.place.z}, reach: float32(reach), area: float32(area), flux: float32(flux / reach)}
	setVec(sums.normal[:], 0, normals)
	setVec(sums.offset[:], 0, offsets.times(1/reach))
	return sums, size
}

// appendBorders sums the links that leave a patch.
func (p *patches) appendBorders(borders []border, number uint32) []border {
	first := len(borders)
	for _, i := range p.membersOf(number) {
		for link, other := range &p.links[i] {
			if other == neighbors.None || p.labels[other]/2 == number {
				continue
			}
			weight := p.nodes[i].weight(p.nodes[other].guide, int32(p.agreements[i][link]))
			if weight == 0 {
				continue
			}
			at, patch := len(borders)-1, p.labels[other]
			for at >= first && borders[at].high != patch/2 {
				at--
			}
			if at < first {
				at, borders = len(borders), append(borders, border{low: number, high: patch / 2})
			}
			borders[at].total += magnitude(weight)
			borders[at].weight += weight * (1 - 2*int32((patch^p.labels[i])&1))
		}
	}
	return borders
}
