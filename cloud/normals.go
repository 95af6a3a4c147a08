package cloud

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/normals"
)

// NormalsOptions say which neighbours make a point's plane, and which side of it is the front. docs/reference/neighbors.md has the method.
type NormalsOptions struct {
	// K is how many of the nearest points are taken, from 3 to 256. A point is one of its own. The default is 30.
	K int
	// Radius, if set, leaves out those of them that lie farther.
	Radius float64
	// Toward is the place that all normals face. The default is the sensor, if the cloud has a Viewpoint or a CameraFrame.
	// Otherwise normals agree with their neighbours', and face up on terrain and outward on a closed object.
	Toward *geom.Vec3
	// Curvature adds the float32 attribute curvature: the neighbours' variance along the normal, over that in all directions.
	Curvature bool
}

// NormalsSummary counts the points. Those that are undefined or were left out get a zero normal.
type NormalsSummary struct {
	Points int
	// Undefined counts the points with fewer than three neighbours, or whose neighbours lie on one line.
	Undefined int
	LeftOut
}

// Normals returns the points with the float32 attribute normals, of three values and length 1, which replaces any that
// they had. The items of a batch stay apart. Each use of the result reads c again, unless that fitted on the device.
func Normals(ctx context.Context, c *Cloud, options NormalsOptions) (*Cloud, NormalsSummary, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, NormalsSummary{}, err
	}
	with, counts, err := normals.Cloud(ctx, inside, normals.Options(options))
	if err != nil {
		return nil, NormalsSummary{}, err
	}
	return wrap(with), NormalsSummary{counts.Points, counts.Undefined, LeftOut{counts.NotFinite, counts.Withheld}}, nil
}
