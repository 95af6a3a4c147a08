// Package register finds the rigid motion that lays one scan onto another, or onto a mesh.
//
// It refines: the source may start about 15 degrees and a tenth of its size from its place. docs/reference/neighbors.md has the limits.
package register

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/icp"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Method is the error that the last level of an alignment makes least.
type Method int

const (
	// PointToPlane measures along the target's normals.
	PointToPlane = Method(icp.PointToPlane)
	// PointToPoint measures between the points, and so depends on where each scan happens to have them.
	PointToPoint = Method(icp.PointToPoint)
	// Generalized measures between small flat patches of both surfaces.
	Generalized = Method(icp.Generalized)
)

// Options may all be left out.
type Options struct {
	// Initial is applied to the source first, and is part of the result. It may scale, as from millimetres to metres.
	Initial *geom.Affine
	// MaxDistance, in the target's unit, keeps points that are further apart from being paired. If it is 0, the
	// distance follows the data, and the best of several starts is taken.
	MaxDistance float64
	Method      Method
}

// Freedom is a motion that the shape does not resist, as a corridor does not resist a slide along it.
type Freedom struct {
	// IsTurn tells a turn about the axis from a slide along it.
	IsTurn bool
	// Axis is a unit vector in the target's coordinates.
	Axis geom.Vec3
}

// Result is a fit, which is a good one only if Converged is set.
type Result struct {
	// Transformation takes the source to the target. cloud.Transform applies it.
	Transformation geom.Affine
	// Fitness is the share of the source's points that end within Distance of the target, and InlierRMSE the root of
	// their mean squared distance. Distance is MaxDistance if that was given.
	Fitness, InlierRMSE, Distance float64
	// Overlap is the share of the smaller surface that lies within Distance of the other, by area. If the residuals stay
	// wide, it counts only where their normals agree too.
	Overlap float64
	// Free are the directions that the shared shape leaves open. The source was not moved along them.
	Free []Freedom
	// Settled says that the steps came to rest.
	Settled bool
	// Ambiguous says that another of the starts ended elsewhere and fits nearly as well, so either may be wrong.
	// A place that is well beyond MaxDistance counts only if it fits far better.
	Ambiguous bool
	// Converged says that the fit has settled and is not ambiguous, that no direction is free, and that Overlap is at
	// least LeastOverlap.
	Converged bool
	// Thinned says that a cloud had too many points, so that a random share of them stood for it, in Fitness too.
	Thinned bool
}

// LeastOverlap is that of a good fit.
const LeastOverlap = 0.25

// Align finds the motion that takes source onto target. It ignores points that are not finite, are withheld, or lie
// exactly at 0,0,0 or at the viewpoint, as beams without a return do. It refuses clouds in degrees or in different units.
// A poor fit is no error. Devices agree to within the fit's own accuracy, and not to the bit.
func Align(ctx context.Context, dev *engine.Device, source, target geom.Source, options Options) (Result, error) {
	fixed, err := outofcore.Open3D(ctx, opaque.Unwrap(dev), target)
	if err != nil {
		return Result{}, fmt.Errorf("the target: %w", err)
	}
	defer fixed.Close()
	return align(ctx, source, icp.Target{Points: fixed}, options)
}

// AlignToMesh is Align onto a mesh's triangles, which may be large and need not be closed.
func AlignToMesh(ctx context.Context, dev *engine.Device, source geom.Source, target *geom.Mesh, options Options) (Result, error) {
	if target == nil {
		return Result{}, errors.New("the mesh is nil")
	}
	vertices, err := outofcore.Open3D(ctx, opaque.Unwrap(dev), &target.Vertices)
	if err != nil {
		return Result{}, fmt.Errorf("the target: %w", err)
	}
	defer vertices.Close()
	return align(ctx, source, icp.Target{Points: vertices, Mesh: target}, options)
}

func align(ctx context.Context, source geom.Source, target icp.Target, options Options) (Result, error) {
	initial := *cmp.Or(options.Initial, &geom.Affine{Linear: geom.Identity()})
	if err := cmp.Or(options.check(), initial.Validate()); err != nil {
		return Result{}, err
	}
	moving, err := outofcore.Open3D(ctx, target.Points.Device, source)
	if err != nil {
		return Result{}, fmt.Errorf("the source: %w", err)
	}
	defer moving.Close()
	if err := checkUnits(ctx, moving, target.Points, initial); err != nil {
		return Result{}, err
	}
	fit, err := icp.Align(ctx, moving, target, icp.Options{Initial: initial, MaxDistance: options.MaxDistance, Method: icp.Method(options.Method)})
	if err != nil {
		return Result{}, err
	}
	result := Result{
		Transformation: fit.Transformation, Fitness: fit.Fitness, InlierRMSE: fit.InlierRMSE, Distance: fit.Distance, Overlap: fit.Overlap,
		Settled: fit.IsSettled, Ambiguous: fit.HasRival, Thinned: fit.IsThinned,
		Converged: fit.IsSettled && !fit.HasRival && len(fit.Free) == 0 && fit.Overlap >= LeastOverlap,
	}
	for _, free := range fit.Free {
		result.Free = append(result.Free, Freedom(free))
	}
	return result, nil
}

func (o Options) check() error {
	switch {
	case !(o.MaxDistance >= 0) || math.IsInf(o.MaxDistance, 1):
		return fmt.Errorf("the maximum distance is %g; it must be finite and above 0, or 0 to follow the data", o.MaxDistance)
	case o.Method < PointToPlane || o.Method > Generalized:
		return fmt.Errorf("there is no method %d; use PointToPlane, PointToPoint or Generalized", o.Method)
	}
	return nil
}
