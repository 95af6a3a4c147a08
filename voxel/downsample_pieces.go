package voxel

import (
	"context"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// pooledPiece is a piece that is sorted into voxels on the device, and placed in the table.
type pooledPiece struct {
	*pooling
	piece *outofcore.Piece
	// nearer marks the voxels to whose centres this piece comes nearer than the earlier ones did.
	nearer      []bool
	pointVoxels func() ([]int32, error)
}

func downsampleInPieces(ctx context.Context, plan *outofcore.Plan, options PoolOptions) (*geom.Cloud, int, error) {
	var thin *thinning
	var positions column
	table, err := plan.Merge(ctx, func(first *geom.Cloud) (merger func(*outofcore.Piece) error) {
		thin = newThinning(first, options.Feature)
		if _, single := first.Points.Data.([]float32); single {
			positions, merger = mergerOf[float32](ctx, plan.Device, thin, options)
		} else {
			positions, merger = mergerOf[float64](ctx, plan.Device, thin, options)
		}
		return merger
	})
	if err != nil {
		return nil, 0, err
	}
	var rowSplits []int64
	if table.InputSplits != nil {
		if _, err := checkSplits(table.InputSplits, table.Points); err != nil {
			return nil, 0, err
		}
		if rowSplits, err = table.ItemSplits(ctx); err != nil {
			return nil, 0, err
		}
	}
	xyz, err := positions.finish(ctx, table)
	if err != nil {
		return nil, 0, err
	}
	thinned, err := thin.result(xyz, table.Len(), rowSplits, func(_ int, c column) (any, error) { return c.finish(ctx, table) })
	return thinned, table.Dropped, err
}

// mergerOf returns the column of positions, and the function that adds a piece to it and to the others.
func mergerOf[T prim.Float](ctx context.Context, dev *device.Device, thin *thinning, options PoolOptions) (column, func(*outofcore.Piece) error) {
	positions, nearness := wordColumn[T](3, options.Position), outofcore.NewColumn[float64](1)
	return positions, func(piece *outofcore.Piece) error {
		points, err := device.Lend(ctx, dev, piece.Points.Data.([]T))
		if err != nil {
			return err
		}
		defer points.Close()
		p := &pooledPiece{piece: piece}
		if p.pooling, err = sortPoints(ctx, points, piece.Lattice, options); err != nil {
			return err
		}
		defer p.close()
		if err := p.place(ctx); err != nil {
			return err
		}
		if p.nearest != nil {
			if p.nearer, err = findNearer[T](ctx, p, nearness); err != nil {
				return err
			}
		}
		if err := positions.mergeWords(ctx, p, reduce.Column[T]{Array: points, Width: 3}); err != nil {
			return err
		}
		points.Close()
		for i, values := range thin.valuesOf(piece.Cloud) {
			if err := thin.columns[i].merge(ctx, p, values); err != nil {
				return err
			}
		}
		return nil
	}
}

func (p *pooledPiece) place(ctx context.Context) error {
	p.pointVoxels = sync.OnceValues(func() ([]int32, error) {
		voxels, err := reduce.PointVoxels(ctx, p.groups())
		if err != nil {
			return nil, err
		}
		return voxels.Take(ctx)
	})
	itemSplits, err := p.batchSplits.Read(ctx)
	if err != nil {
		return err
	}
	return p.piece.Place(ctx, p.coords, p.groups(), itemSplits)
}

// findNearer scores the points that the device chose, and merges the scores. An earlier piece wins a tie.
func findNearer[T prim.Float](ctx context.Context, p *pooledPiece, nearness *outofcore.Column[float64]) ([]bool, error) {
	rows, err := p.nearest.Read(ctx)
	if err != nil {
		return nil, err
	}
	onDevice, err := reduce.Centers[T](ctx, p.lattice, p.coords)
	if err != nil {
		return nil, err
	}
	centers, err := onDevice.Take(ctx)
	if err != nil {
		return nil, err
	}
	points, scores, nearer := p.piece.Points.Data.([]T), make([]float64, len(rows)), make([]bool, len(rows))
	for voxel, row := range rows {
		scores[voxel] = reduce.Nearness(points[3*row:], centers[3*voxel:])
	}
	return nearer, nearness.Merge(ctx, p.piece, scores, func(voxel int, kept, next []float64) {
		nearer[voxel], kept[0] = next[0] > kept[0], max(kept[0], next[0])
	})
}
