package grid

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// Points is the recipe for the grid of a source of any size. A nil origin is the default one.
type Points struct {
	Source geom.Source
	Size   float64
	Origin *geom.Vec3
	Mode   ColorMode
}

// Grid has a device build the grid, in pieces if need be. Home, which is that device or the host, must have room for it.
func (p Points) Grid(ctx context.Context, dev, home *device.Device) (grid *Grid, err error) {
	plan := &outofcore.Plan{
		Device: dev, Source: p.Source, Bare: true, Anchored: p.Origin != nil,
		Lattice: func(bounds []prim.Interval, splits []uint32, _ bool) (cells.Lattice, error) {
			return cells.OfGrids(bounds, splits, p.Size, p.Origin)
		},
	}
	if done, err := plan.Whole(ctx, func(host *geom.Cloud) error {
		cloud, err := device.LoadCloud(ctx, dev, host, true)
		if err != nil {
			return err
		}
		grid, err = FromCloud(ctx, cloud, p.Size, p.Origin, p.Mode)
		if cloud.Close(); err == nil {
			grid, err = grid.movedTo(ctx, home)
		}
		return err
	}); done {
		return grid, err
	}
	voxels, dropped, err := p.merge(ctx, plan)
	if err != nil {
		return nil, err
	}
	if grid, err = fromHostRows(ctx, home, voxels); err == nil {
		grid.Dropped = dropped
	}
	return grid, err
}

func (p Points) merge(ctx context.Context, plan *outofcore.Plan) (*geom.Voxels, int, error) {
	var sums *outofcore.Column[uint64] // nil without colours
	var pieceRows int
	table, err := plan.Merge(ctx, func(first *geom.Cloud) func(*outofcore.Piece) error {
		if pieceRows = first.Len(); first.HasColor() {
			sums = outofcore.NewColumn[uint64](3)
		}
		return func(piece *outofcore.Piece) error { return p.mergePiece(ctx, plan.Device, piece, sums) }
	})
	if err != nil {
		return nil, 0, err
	}
	voxels := &geom.Voxels{Size: p.Size}
	for i, axis := range table.Lattice.Axes {
		voxels.Origin[i] = axis.Origin
	}
	if voxels.Index, voxels.Counts, err = table.Voxels(ctx); err != nil {
		return nil, 0, err
	}
	if sums == nil {
		return voxels, table.Dropped, nil
	}
	totals, err := sums.Finish(ctx, table)
	if err != nil {
		return nil, 0, err
	}
	if plan.Device.GPU == nil {
		voxels.Colors, err = colorsCPU(ctx, totals, voxels.Counts, p.Mode)
	} else {
		voxels.Colors, err = colorsGPU(ctx, plan.Device.GPU, totals, voxels.Counts, p.Mode, pieceRows)
	}
	if err != nil {
		return nil, 0, err
	}
	return voxels, table.Dropped, nil
}

func (p Points) mergePiece(ctx context.Context, dev *device.Device, piece *outofcore.Piece, sums *outofcore.Column[uint64]) error {
	cloud, err := device.LoadCloud(ctx, dev, piece.Cloud, true)
	if err != nil {
		return err
	}
	defer cloud.Close()
	var grid *Grid
	var members reduce.Groups
	if cloud.Single != nil {
		grid, members, err = onLattice(ctx, piece.Lattice, cloud.Single, nil, p.Mode)
	} else {
		grid, members, err = onLattice(ctx, piece.Lattice, cloud.Double, nil, p.Mode)
	}
	if err != nil {
		return err
	}
	defer grid.Close()
	defer members.Close()
	if err := piece.Place(ctx, grid.Cells, members, nil); err != nil || sums == nil {
		return err
	}
	colorSums := colorSumsGPU
	if dev.GPU == nil {
		colorSums = colorSumsCPU
	}
	own, err := colorSums(ctx, members, cloud.Colors, p.Mode)
	if err != nil {
		return err
	}
	return sums.Merge(ctx, piece, own, func(_ int, kept, next []uint64) {
		for channel, value := range next {
			kept[channel] = p.Mode.add(kept[channel], value)
		}
	})
}
