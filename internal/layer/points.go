package layer

import (
	"context"
	"errors"
	"iter"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/pool"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
	"github.com/voxcast/voxcast/internal/sparse"
)

// points is where a cloud's coordinates and colours are held: on the device, and nowhere else. Only this file knows that.
type points struct{ cloud *resident.Cloud }

func holdPoints(ctx context.Context, device *resident.Device, cloud *geom.Cloud, colored bool) (*points, error) {
	plain := &geom.Cloud{Points: cloud.Points}
	if colored {
		plain.Colors = cloud.Colors
	}
	held, err := resident.LoadCloud(ctx, device, plain, true)
	return &points{held}, err
}

func (p *points) Close() { p.cloud.Close() }

func (p *points) voxelize(ctx context.Context, size float64) (*voxels, error) {
	if err := sparse.CheckArguments(p.cloud.Device, size, nil); err != nil {
		return nil, err
	}
	grid, members, err := sparse.Grouped(ctx, p.cloud, size, nil, sparse.Mean)
	return &voxels{grid: grid, members: members}, err
}

// mean returns the mean of the points in some rows.
func (p *points) mean(ctx context.Context, rows []uint32) (geom.Vec3, error) {
	if p.cloud.Single != nil {
		return meanOf(ctx, p.cloud.Single, rows)
	}
	return meanOf(ctx, p.cloud.Double, rows)
}

func meanOf[T prim.Float](ctx context.Context, coordinates *resident.Array[T], rows []uint32) (mean geom.Vec3, err error) {
	xyz, err := readRows(ctx, pool.Column[T]{Array: coordinates, Width: 3}, rows)
	if err != nil {
		return mean, err
	}
	// Summing offsets from one point is as accurate at map coordinates as at zero.
	cloud := geom.NewCloud(xyz)
	for i := range rows {
		mean = mean.Add(cloud.Point(i).Sub(cloud.Point(0)))
	}
	return cloud.Point(0).Add(mean.Scale(1 / float64(len(rows)))), nil
}

// readRows copies some rows of a column to the host.
func readRows[T gpu.Word](ctx context.Context, column pool.Column[T], rows []uint32) ([]T, error) {
	list, err := resident.Lend(ctx, column.Device, rows)
	if err != nil {
		return nil, err
	}
	defer list.Close()
	taken, err := pool.Take(ctx, column, list)
	if err != nil {
		return nil, err
	}
	defer taken.Close()
	return taken.Read(ctx)
}

// recover returns the points on the host: from the device or, if that is gone, from where they were first read.
func (p *points) recover(ctx context.Context, src geom.Source) (*geom.Cloud, error) {
	if cloud, isOnHost := src.(*geom.Cloud); isOnHost {
		return cloud, nil
	}
	if cloud, err := p.cloud.Read(ctx); err == nil {
		return cloud, nil
	}
	cloud, err := geom.Collect(ctx, src)
	if err == nil && (cloud.Len() != p.cloud.Len || cloud.Dims() != 3) {
		err = errors.New("the points have changed since they were first read; open them again")
	}
	return cloud, err
}

// collect is geom.Collect with progress.
func collect(ctx context.Context, src geom.Source, progress func(done, total int64)) (*geom.Cloud, error) {
	if progress == nil {
		progress = func(int64, int64) {}
	}
	if _, isOnHost := src.(*geom.Cloud); !isOnHost {
		src = watched{src, progress}
	}
	cloud, err := geom.Collect(ctx, src)
	if err == nil {
		progress(int64(cloud.Len()), int64(cloud.Len()))
	}
	return cloud, err
}

// watched is a source that reports its progress, and stops when it is cancelled.
type watched struct {
	geom.Source
	progress func(done, total int64)
}

// Len returns the number of points, or 0 if that is not known.
func (w watched) Len() int {
	if counted, ok := w.Source.(interface{ Len() int }); ok {
		return counted.Len()
	}
	return 0
}

func (w watched) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		done := 0
		for piece, err := range w.Source.Pieces(ctx) {
			if err == nil {
				err = ctx.Err()
			}
			if !yield(piece, err) || err != nil {
				return
			}
			done += piece.Len()
			w.progress(int64(done), int64(w.Len()))
		}
	}
}
