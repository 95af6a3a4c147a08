package cells

import (
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

const (
	// sortBytes is what sorting one key takes on a GPU at most: both halves and a position, twice, and some tables.
	sortBytes = 28
	// smallestPiece is where a budget counts as too small, since smaller pieces would take all day.
	smallestPiece = 1 << 10
)

// sortedPieces holds stretches of the input, each sorted into cells by itself. An entry is the points that one
// piece has in one voxel.
type sortedPieces struct {
	// order lists each entry's points in turn.
	order []uint32
	// keys and starts have a value for each entry. starts points into order, and ends with its length.
	keys   []uint64
	starts []uint32
	// ends holds where each piece's entries end.
	ends []int
}

// GroupInPieces is Group for more points than a GPU can hold, with the result on the host. The GPU sorts the input
// piece by piece, and then merges the pieces' voxels, one range of keys at a time.
func GroupInPieces[T prim.Float](ctx context.Context, device *gpu.Device, l Lattice, points []T) (GroupsCPU, error) {
	dims, pointBytes := len(l.Axes), 4*len(l.Axes)
	if prim.IsDouble[T]() {
		pointBytes *= 2
	}
	pieces := sortedPieces{order: make([]uint32, 0, l.Points()), starts: []uint32{0}}
	size := pieceSize(device, pointBytes)
	for first := 0; first < l.Points(); {
		var end int
		if err := runShrinking(ctx, device, &size, func(j *gpu.Job) error {
			piece, firstKey := l.piece(first, size)
			end = first + piece.Points()
			groups, err := Group[T](j, piece, gpu.Upload(j, points[first*dims:end*dims]))
			if err != nil {
				return err
			}
			return pieces.add(ctx, j, groups, uint32(first), firstKey)
		}); err != nil {
			return GroupsCPU{}, err
		}
		first = end
	}
	return pieces.merge(ctx, device, l.Axes)
}

// pieceSize returns how many rows can be sorted at once, with no array past one binding.
func pieceSize(device *gpu.Device, rowBytes int) int {
	return max(smallestPiece, int(min(device.Usable()/int64(rowBytes+sortBytes), device.Limits.BindingBytes/int64(rowBytes+1))))
}

// runShrinking runs a job, and again with half the size while it does not fit: other data may share the budget.
func runShrinking(ctx context.Context, device *gpu.Device, size *int, work func(*gpu.Job) error) error {
	for {
		err := device.Run(ctx, work)
		if !errors.Is(err, gpu.ErrTooLarge) || *size <= smallestPiece {
			return err
		}
		*size = max(*size/2, smallestPiece)
	}
}

// piece returns the lattice of up to size points and items from the point first on, and the key that its key 0 stands for.
func (l Lattice) piece(first, size int) (Lattice, uint64) {
	item := sort.Search(l.Items(), func(item int) bool { return int(l.Splits[item+1]) > first })
	piece := l
	piece.Splits = []uint32{0}
	for _, split := range l.Splits[item+1 : min(len(l.Splits), item+1+size)] {
		piece.Splits = append(piece.Splits, uint32(min(int(split)-first, size)))
		if int(split)-first >= size {
			break
		}
	}
	firstKey := uint64(item)
	for _, axis := range l.Axes {
		firstKey *= uint64(axis.Cells)
	}
	return piece, firstKey
}

// add reads a sorted piece back. If it fails, p is as it was.
func (p *sortedPieces) add(ctx context.Context, j *gpu.Job, groups Groups, firstPoint uint32, firstKey uint64) error {
	var halves [2][]uint32
	for i, half := range []*gpu.Buffer{groups.keys.Low, groups.keys.High} {
		if halves[i] = make([]uint32, groups.Len); half != nil {
			gathered := j.Alloc(4 * groups.Len)
			prim.Gather{Source: half, Rows: groups.Starts, Len: groups.Len, Width: 1}.Into(j, gathered)
			if err := gpu.Download(j, halves[i], gathered); err != nil {
				return err
			}
			j.Free(gathered)
		}
	}
	points, entries := len(p.order), len(p.keys)
	order := p.order[:points+groups.End]
	keys := slices.Grow(p.keys, groups.Len)[:entries+groups.Len]
	starts := slices.Grow(p.starts, groups.Len)[:entries+groups.Len+1]
	ownStarts, err := j.ReadWords(groups.Starts, 0, groups.Len+1)
	if err == nil {
		err = gpu.Download(j, order[points:], groups.Order)
	}
	if err != nil {
		return err
	}
	if err := parallel.For(ctx, groups.Len, blockSize, func(_, first, end int) {
		for i := first; i < end; i++ {
			keys[entries+i] = firstKey + (uint64(halves[1][i])<<32 | uint64(halves[0][i]))
			starts[entries+i+1] = uint32(points) + ownStarts[i+1]
		}
		for i := ownStarts[first]; i < ownStarts[end]; i++ {
			order[points+int(i)] += firstPoint
		}
	}); err != nil {
		return err
	}
	p.order, p.keys, p.starts, p.ends = order, keys, starts, append(p.ends, len(keys))
	return nil
}
