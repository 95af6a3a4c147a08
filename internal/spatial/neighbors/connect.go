package neighbors

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
)

// Connect returns for each core point the least row of those that a chain of core points leads to, and None for the
// others. Each step is shorter than the radius. A core point has at least minPoints that near, itself among them.
func (ix *Index) Connect(ctx context.Context, radius float64, minPoints int) (*device.Array[uint32], error) {
	mostSquare, err := squareBelow(radius)
	if err != nil {
		return nil, err
	}
	count, connect := ix.countCPU, ix.connectCPU
	if ix.tree != nil {
		count, connect = ix.countGPU, ix.connectGPU
	}
	if minPoints <= 1 {
		return connect(ctx, mostSquare, nil, 1)
	}
	minPoints = min(minPoints, math.MaxInt32)
	counts, err := count(ctx, ix.points, mostSquare, minPoints)
	if err != nil {
		return nil, err
	}
	defer counts.Close()
	return connect(ctx, mostSquare, counts, uint32(minPoints))
}

// Spread returns the points' labels, in which each None has become the least label that is nearer than the radius.
func (ix *Index) Spread(ctx context.Context, radius float64, labels *device.Array[uint32]) (*device.Array[uint32], error) {
	mostSquare, err := squareBelow(radius)
	if err != nil {
		return nil, err
	}
	if ix.tree != nil {
		return ix.spreadGPU(ctx, mostSquare, labels)
	}
	return ix.spreadCPU(ctx, mostSquare, labels)
}

// squareBelow returns the greatest square of a distance that is less than the radius.
func squareBelow(radius float64) (float64, error) {
	return math.Nextafter(radius*radius, 0), Search{Radius: radius}.Check()
}
