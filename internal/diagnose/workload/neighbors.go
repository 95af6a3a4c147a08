package workload

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

const neighborsK = 16

// scanner scatters points, in random order, over rough ground from 1 to 300 units around a scanner. Their density falls
// with the square of the range.
func scanner(count int) *geom.Cloud {
	const farthest, roughness = 300, 0.002
	xyz, random := make([]float32, 0, 3*count), rand.New(rand.NewPCG(2, 0))
	for range count {
		distance := math.Pow(farthest, random.Float64())
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		xyz = append(xyz, float32(distance*cos), float32(distance*sin), float32(roughness*random.NormFloat64()))
	}
	return geom.NewCloud(xyz)
}

func runNeighbors(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
	ordinary, err := timeNeighbors(ctx, dev, input)
	if err != nil {
		return Report{}, err
	}
	uneven, err := timeNeighbors(ctx, dev, scanner(input.Len()))
	if err != nil {
		return Report{}, fmt.Errorf("scanner: %w", err)
	}
	return Report{Timings: []Timing{ordinary, uneven.beside(ordinary, "scanner")}}, nil
}

// timeNeighbors times building the index and asking it, from and to the device.
func timeNeighbors(ctx context.Context, dev *engine.Device, input *geom.Cloud) (_ Timing, err error) {
	resident, err := cloud.Load(ctx, dev, input)
	if err != nil {
		return Timing{}, err
	}
	defer func() { err = errors.Join(err, resident.Close()) }()
	arrays, timing, err := measure(ctx, "terrain", func(ctx context.Context) (_ *cloud.NeighborArrays, err error) {
		index, err := cloud.NewIndex(ctx, dev, resident)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, index.Close()) }()
		return index.Find(ctx, nil, cloud.Search{K: neighborsK})
	}, (*cloud.NeighborArrays).Close)
	if err != nil {
		return Timing{}, err
	}
	found, err := takeNeighbors(ctx, arrays)
	if err != nil {
		return Timing{}, err
	}
	if timing.Outcome.Sum, err = checkNeighbors(ctx, input, found); err != nil {
		return Timing{}, fmt.Errorf("wrong output: %w", err)
	}
	return timing, nil
}

// takeNeighbors frees the largest array first, since on cpu its copy takes as much again.
func takeNeighbors(ctx context.Context, arrays *cloud.NeighborArrays) (found *cloud.Neighbors, err error) {
	defer func() { err = errors.Join(err, arrays.Close()) }()
	found = new(cloud.Neighbors)
	found.SquaredDistances, err = arrays.SquaredDistances.Read(ctx)
	if err = errors.Join(err, arrays.SquaredDistances.Close()); err != nil {
		return nil, err
	}
	if found.Indices, err = arrays.Indices.Read(ctx); err != nil {
		return nil, err
	}
	found.RowSplits, err = arrays.RowSplits.Read(ctx)
	return found, err
}

// checkNeighbors requires every row and square to be the oracle's. It returns the sum of the distances.
func checkNeighbors(ctx context.Context, input *geom.Cloud, found *cloud.Neighbors) (sum float64, err error) {
	n, k := input.Len(), min(neighborsK, input.Len())
	if len(found.RowSplits) != n+1 || len(found.Indices) != n*k || len(found.SquaredDistances) != n*k {
		return 0, fmt.Errorf("%d points have %d neighbours in %d rows", n, len(found.Indices), len(found.RowSplits)-1)
	}
	for row, split := range found.RowSplits {
		if split != int64(row*k) {
			return 0, fmt.Errorf("the neighbours of point %d start at %d", row, split)
		}
	}
	for _, square := range found.SquaredDistances {
		sum += math.Sqrt(square)
	}
	return sum, newStrips(input).eachNearest(ctx, k, func(p rowPoint, nearest []neighbor) error {
		for i, want := range nearest {
			if row, square := found.Indices[p.row*k+i], found.SquaredDistances[p.row*k+i]; int(row) != want.row || square != want.square {
				return fmt.Errorf("neighbour %d of point %d is %d at the square %g, not %d at %g", i, p.row, row, square, want.row, want.square)
			}
		}
		return nil
	})
}
