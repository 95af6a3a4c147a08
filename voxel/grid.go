package voxel

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// ColorMode says how a voxel's colour follows from those of its points, channel by channel.
type ColorMode int

// The modes are those of Open3D's VoxelGrid.
const (
	ColorMean ColorMode = iota
	ColorMin
	ColorMax
	ColorSum // It may pass 1.
)

// GridOptions are the arguments of NewGrid, GridFromMesh and raycast.SolidGrid.
type GridOptions struct {
	// Size is the voxel's edge, in the units of the points. It is required.
	Size float64
	// Origin is the lowest corner of cell (0,0,0). The default is Open3D's: half a voxel below the lowest point.
	Origin *geom.Vec3
	// Color is how the colours of a voxel's points become one. It matters only to a grid from points.
	Color ColorMode
}

type gridHandle = opaque.Handle[grid.Grid]

// Grid is an immutable, sparse set of voxels on a device, each with its number of points and a colour.
// Its memory follows the occupied voxels, not their bounding box. It is safe for concurrent use.
type Grid struct {
	gridHandle
}

// NewGrid builds the grid of the cells that hold points of src. As in Open3D's VoxelGrid, a point's cell is
// floor((p - origin) / size), in float64. Colours are clamped to lie from 0 to 1.
//
// Points that the device or the host has no room for are taken in parts, with the same result.
// A grid that does not fit itself is engine.ErrTooLarge, with the memory that it needs.
func NewGrid(ctx context.Context, dev *engine.Device, src geom.Source, options GridOptions) (*Grid, error) {
	if err := cmp.Or(grid.CheckArguments(opaque.Unwrap(dev), options.Size, options.Origin), device.CheckSource(src)); err != nil {
		return nil, err
	}
	if options.Color < ColorMean || options.Color > ColorSum {
		return nil, fmt.Errorf("there is no colour mode %d; use ColorMean, ColorMin, ColorMax or ColorSum", options.Color)
	}
	points := grid.Points{Source: src, Size: options.Size, Origin: options.Origin, Mode: grid.ColorMode(options.Color)}
	return wrapGrid(points.Grid(ctx, opaque.Unwrap(dev), opaque.Unwrap(dev)))
}

// Len returns the number of voxels.
func (g *Grid) Len() int { return opaque.Unwrap(g).Counts.Len }

// Dropped returns how many points, or triangles of a mesh, were left out for not being finite.
func (g *Grid) Dropped() int { return opaque.Unwrap(g).Dropped }

// Withheld returns how many points were left out for being flagged so, which in LAS means deleted.
func (g *Grid) Withheld() int { return opaque.Unwrap(g).Withheld }

// Origin returns the lowest corner of cell (0,0,0).
func (g *Grid) Origin() geom.Vec3 { return opaque.Unwrap(g).Origin }

// Size returns the voxel's edge.
func (g *Grid) Size() float64 { return opaque.Unwrap(g).Size }

// HasColor reports whether the points had colours.
func (g *Grid) HasColor() bool { return opaque.Unwrap(g).Colors != nil }

// Bounds returns the box around all voxels.
func (g *Grid) Bounds() geom.Box { return opaque.Unwrap(g).Bounds() }

// Read copies the voxels to the host. format.Write saves them.
func (g *Grid) Read(ctx context.Context) (*geom.Voxels, error) {
	grid, err := g.inside()
	if err != nil {
		return nil, err
	}
	return grid.Read(ctx)
}

// Close frees the grid's memory on the device. Scenes that hold the grid can no longer be used.
func (g *Grid) Close() error {
	if grid := opaque.Unwrap(g); grid != nil {
		grid.Close()
	}
	return nil
}
