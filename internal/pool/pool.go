// Package pool reduces the values of points that are already grouped by voxel. Work is shared out by points, so one
// full voxel holds up no thread, and sums have a fixed order, so a device repeats its answers to the bit.
package pool

import (
	"context"
	"slices"
	"unsafe"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/lattice"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

// Groups says which points lie in which voxel. Only PointVoxels and Pad accept a voxel without points.
type Groups struct {
	// Order lists each voxel's points in turn, as ascending rows.
	Order *resident.Array[uint32]
	// Splits holds where each voxel starts in Order, and then its length.
	Splits *resident.Array[uint32]
	// Points counts the rows of the input, those in no voxel included.
	Points int
}

// Column is a row of Width values for each point.
type Column[T gpu.Word] struct {
	*resident.Array[T]
	Width int
}

// Len returns the number of voxels.
func (g Groups) Len() int { return g.Splits.Len - 1 }

// Rows copies the rows of one voxel's points to the host.
func (g Groups) Rows(ctx context.Context, voxel int) (rows []uint32, err error) {
	if g.onCPU() {
		return slices.Clone(g.rows(voxel)), ctx.Err()
	}
	err = g.Order.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		ends, err := j.ReadWords(g.Splits.Buffer, voxel, 2)
		if err == nil {
			rows, err = j.ReadWords(g.Order.Buffer, int(ends[0]), int(ends[1]-ends[0]))
		}
		return err
	})
	return rows, err
}

// Close frees the groups.
func (g Groups) Close() {
	g.Order.Close()
	g.Splits.Close()
}

func (g Groups) onCPU() bool { return g.Order.Device.GPU == nil }

// Mean returns the mean of each channel in each voxel. Floats are summed in float64, as distances from the voxel's
// first value. Integers are summed exactly, and their mean is rounded towards zero.
func Mean[T gpu.Word](ctx context.Context, g Groups, c Column[T]) (*resident.Array[T], error) {
	if g.onCPU() {
		return meanCPU(ctx, g, c)
	}
	return reduceGPU(ctx, g, c, mean)
}

// Max returns the largest value of each channel in each voxel. It is NaN only if all are.
func Max[T gpu.Word](ctx context.Context, g Groups, c Column[T]) (*resident.Array[T], error) {
	if g.onCPU() {
		return maxCPU(ctx, g, c)
	}
	return reduceGPU(ctx, g, c, largest)
}

// Majority returns the row of each voxel's first point with the most common label; of equally common labels, the
// one that comes first. A label is the bits of a whole row, whose words may differ only in so many low bits.
func Majority[T gpu.Word](ctx context.Context, g Groups, labels Column[T], bits int) (*resident.Array[uint32], error) {
	if g.onCPU() {
		return majorityCPU(ctx, g, labels)
	}
	return majorityGPU(ctx, g, labels, bits)
}

// Centers returns the centres of a 3D lattice's cells: origin + (cell * size + size / 2), in the lattice's precision.
func Centers[T prim.Float](ctx context.Context, l lattice.Lattice, cells *resident.Array[int32]) (*resident.Array[T], error) {
	switch {
	case cells.Device.GPU != nil:
		return centersGPU[T](ctx, l, cells)
	case l.RoundsToPoints():
		return centersCPU[T, T](ctx, l, cells)
	}
	return centersCPU[T, float64](ctx, l, cells)
}

// Nearest returns the row of the point that is nearest to each voxel's centre, in float64. The first wins a tie.
func Nearest[T prim.Float](ctx context.Context, g Groups, points, centers *resident.Array[T]) (*resident.Array[uint32], error) {
	if g.onCPU() {
		return nearestCPU(ctx, g, points.Host, centers.Host)
	}
	return nearestGPU(ctx, g, points, centers)
}

// Take returns the given rows of a column.
func Take[T gpu.Word](ctx context.Context, c Column[T], rows *resident.Array[uint32]) (*resident.Array[T], error) {
	if c.Device.GPU == nil {
		return takeCPU(ctx, c, rows.Host)
	}
	return takeGPU(ctx, c, rows)
}

// PointVoxels returns each point's voxel, or -1.
func PointVoxels(ctx context.Context, g Groups) (*resident.Array[int32], error) {
	if g.onCPU() {
		return pointVoxelsCPU(ctx, g)
	}
	return produce[int32](ctx, g.Order.Device, g.Points, g.pointVoxels)
}

// Pad returns the rows of each voxel's first points in so many slots, with zeros after them, and how many are filled.
func Pad[T gpu.Word](ctx context.Context, g Groups, c Column[T], slots int) (*resident.Array[T], *resident.Array[int32], error) {
	if g.onCPU() {
		return padCPU(ctx, g, c, slots)
	}
	return padGPU(ctx, g, c, slots)
}

// number is a kind of value, as wgsl/pool_reduce.wgsl numbers them.
type number uint32

const (
	float number = iota
	signed
	unsigned
)

func numberOf[T gpu.Word]() number {
	switch one := T(1); {
	case one/2 > 0:
		return float
	case -one < 0:
		return signed
	}
	return unsigned
}

// wordsIn returns the length of a T in 32-bit words.
func wordsIn[T gpu.Word]() int { return int(unsafe.Sizeof(T(0))) / 4 }
