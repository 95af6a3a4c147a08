package normals

import (
	"context"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/prim"
)

// A border is the links between two patches or components: the sum of their weights, and that of their magnitudes.
type border struct {
	low, high uint32
	weight    int32
	total     uint32
}

// borderBits hold the number of any border, since those are fewer than links.
const borderBits = 25

// rank orders borders by their strength, within a fifth, and then at random. Links that dissent count twice. The rank is 0
// if the border is too weak for the smaller side, as when leaves touch a roof or one object another.
func (b border) rank(number int, sizes []uint32) uint32 {
	const weightPerRootSize = 32
	strength := magnitude(b.weight)
	strength -= min(strength, (b.total-strength)/2)
	if enoughFor := min(strength/weightPerRootSize, 0xffff); enoughFor*enoughFor <= min(sizes[b.low], sizes[b.high]) {
		return 0
	}
	top := uint32(bits.Len32(strength)) - 1
	return (top<<2|strength>>(top-2)&3)<<borderBits | uint32(number)*0x9e3779b1&(1<<borderBits-1)
}

// rootOf follows parents, which are labels, to one that is its own.
func rootOf(parents []label, node uint32) label {
	side := uint32(0)
	for parents[node]/2 != node {
		node, side = parents[node]/2, side^parents[node]&1
	}
	return 2*node + side
}

// sumBorders adds up those between the same components, and drops those within one.
func sumBorders(ctx context.Context, borders []border, components []label) ([]border, error) {
	shift := bits.Len(uint(len(components)))
	keys, kept := make([]uint64, 0, len(borders)), borders[:0]
	for _, b := range borders {
		if low, high := components[b.low], components[b.high]; low/2 != high/2 {
			keys = append(keys, uint64(min(low, high)/2)<<shift|uint64(max(low, high)/2))
			b.weight *= 1 - 2*int32((low^high)&1)
			kept = append(kept, b)
		}
	}
	keys, order, err := prim.SortCPU(ctx, keys, 2*shift)
	if err != nil {
		return nil, err
	}
	sums := make([]border, 0, len(kept))
	for i, key := range keys {
		if i == 0 || key != keys[i-1] {
			sums = append(sums, border{low: uint32(key >> shift), high: uint32(key & (1<<shift - 1))})
		}
		sum, b := &sums[len(sums)-1], &kept[order[i]]
		sum.weight, sum.total = sum.weight+b.weight, sum.total+b.total
	}
	return sums, nil
}

// mergeCPU returns the component of each patch. In each round every component joins the one across its strongest border,
// as in Boruvka's algorithm, but borders add up. So no single link decides for much of a surface.
func mergeCPU(ctx context.Context, borders []border, sizes []uint32) ([]label, error) {
	components, best := make([]label, len(sizes)), make([]uint32, len(sizes))
	for i := range components {
		components[i] = 2 * uint32(i)
	}
	for before := -1; ; before = len(borders) {
		var err error
		if borders, err = sumBorders(ctx, borders, components); err != nil || len(borders) == before {
			return components, err
		}
		ranks := make([]uint32, len(borders))
		for i, b := range borders {
			ranks[i] = b.rank(i, sizes)
			best[b.low], best[b.high] = max(best[b.low], ranks[i]), max(best[b.high], ranks[i])
		}
		for i, b := range borders {
			switch side := uint32(b.weight) >> 31; ranks[i] {
			case 0:
			case best[b.high]:
				components[b.high] = 2*b.low + side
			case best[b.low]:
				components[b.low] = 2*b.high + side
			}
		}
		for i := range components {
			if components[i] = rootOf(components, uint32(i)); best[i] != 0 && components[i]/2 != uint32(i) {
				sizes[components[i]/2] += sizes[i]
			}
			best[i] = 0
		}
	}
}
