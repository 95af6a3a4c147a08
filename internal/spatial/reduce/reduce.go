// Package reduce reduces the values of points that are already grouped by voxel. Work is shared out by points, so one
// full voxel holds up no thread, and the order of a sum does not matter, so all devices give the same bits.
package reduce

import (
	"context"
	"slices"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// Groups says which points lie in which voxel. Only PointVoxels and Pad accept a voxel without points.
type Groups struct {
	// Order lists each voxel's points in turn, as ascending rows.
	Order *device.Array[uint32]
	// Splits holds where each voxel starts in Order, and then its length.
	Splits *device.Array[uint32]
	// Points counts the rows of the input, those in no voxel included.
	Points int
}

// Column is a row of Width values for each point.
type Column[T gpu.Word] struct {
	*device.Array[T]
	Width int
	// ZeroNaNs makes a mean or a sum count a row that has a NaN as zeros, which Open3D does for normals.
	ZeroNaNs bool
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

// Mean returns the mean of each channel in each voxel: that of its Sum.
func Mean[T gpu.Word](ctx context.Context, g Groups, c Column[T]) (*device.Array[T], error) {
	if g.onCPU() {
		return meanCPU(ctx, g, c)
	}
	return reduceGPU(ctx, g, c, mean)
}

// Sums returns, on the host, the sum of each channel in each voxel.
func Sums[T gpu.Word](ctx context.Context, g Groups, c Column[T]) ([]Sum, error) {
	if g.onCPU() {
		return sumsCPU(ctx, g, c)
	}
	return sumsGPU(ctx, g, c)
}

// Max returns the largest value of each channel in each voxel. It is NaN only if all are.
func Max[T gpu.Word](ctx context.Context, g Groups, c Column[T]) (*device.Array[T], error) {
	if g.onCPU() {
		return maxCPU(ctx, g, c)
	}
	return reduceGPU(ctx, g, c, largest)
}

// Majority returns the row of each voxel's first point with the most common label; of equally common labels, the
// one that comes first. A label is the bits of a whole row, whose words may differ only in so many low bits.
func Majority[T gpu.Word](ctx context.Context, g Groups, labels Column[T], bits int) (*device.Array[uint32], error) {
	if g.onCPU() {
		return majorityCPU(ctx, g, labels)
	}
	return majorityGPU(ctx, g, labels, bits)
}

// Votes returns, on the host, how many votes each point of a voxel casts for its label. The first point with a label in
// a voxel casts at least one, and as a rule all of them.
func Votes[T gpu.Word](ctx context.Context, g Groups, labels Column[T], bits int) ([]uint32, error) {
	votes := make([]uint32, g.Points)
	if g.onCPU() {
		return votes, countVotesCPU(ctx, g, labels, votes)
	}
	return votes, labels.Device.GPU.Run(ctx, func(j *gpu.Job) error { return gpu.Download(j, votes, countVotes(j, g, labels, bits)) })
}

// Centers returns the centres of a 3D lattice's cells: origin + (cell * size + size / 2), in the lattice's precision.
// T is the type of the points.
func Centers[T gpu.Word](ctx context.Context, l cells.Lattice, cells *device.Array[int32]) (*device.Array[T], error) {
	switch {
	case cells.Device.GPU != nil:
		return centersGPU[T](ctx, l, cells)
	case l.RoundsToPoints() && wordsIn[T]() == 1:
		return centersCPU[T, float32](ctx, l, cells)
	}
	return centersCPU[T, float64](ctx, l, cells)
}

// Nearest returns the row of the point that is nearest to each voxel's centre, in float64. The first wins a tie.
func Nearest[T prim.Float](ctx context.Context, g Groups, points, centers *device.Array[T]) (*device.Array[uint32], error) {
	if g.onCPU() {
		return nearestCPU(ctx, g, points.Host, centers.Host)
	}
	return nearestGPU(ctx, g, points, centers)
}

// Nearness is the score by which Nearest compares points: their squared distance from the centre, negated.
func Nearness[T prim.Float](point, center []T) (score float64) {
	for axis := range 3 {
		offset := float64(point[axis]) - float64(center[axis])
		score -= float64(offset * offset) // the conversion forbids fusing
	}
	return score
}

// Take returns the given rows of a column.
func Take[T gpu.Word](ctx context.Context, c Column[T], rows *device.Array[uint32]) (*device.Array[T], error) {
	if c.Device.GPU == nil {
		return takeCPU(ctx, c, rows.Host)
	}
	return takeGPU(ctx, c, rows)
}

// PointVoxels returns each point's voxel, or -1.
func PointVoxels(ctx context.Context, g Groups) (*device.Array[int32], error) {
	if g.onCPU() {
		return pointVoxelsCPU(ctx, g)
	}
	return produce[int32](ctx, g.Order.Device, g.Points, g.pointVoxels)
}

// Pad returns the rows of each voxel's first points in so many slots, with zeros after them, and how many are filled.
func Pad[T gpu.Word](ctx context.Context, g Groups, c Column[T], slots int) (*device.Array[T], *device.Array[int32], error) {
	if g.onCPU() {
		return padCPU(ctx, g, c, slots)
	}
	return padGPU(ctx, g, c, slots)
}

// number is a kind of value, as wgsl/reduce/reduce.wgsl numbers them.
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
