// Package assets generates the scene that the viewer opens when it is given no file.
package assets

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

// DemoName stands for the demo where a command takes a file.
const DemoName = ":demo"

// Demo returns a small riverside town as a coloured cloud, in metres with z up. It scans a model of the town with a
// virtual LiDAR from the streets and from the air. On one device, every call gives the same points.
func Demo(ctx context.Context, dev *engine.Device) (*geom.Cloud, error) {
	mesh, paints := meshOf(town())
	scene, err := raycast.NewScene(ctx, dev, mesh)
	if err != nil {
		return nil, err
	}
	merged := newMerger(mesh.Bounds())
	for _, lidar := range stations() {
		scan, err := scene.Scan(ctx, lidar)
		if err != nil {
			return nil, errors.Join(err, scene.Close())
		}
		merged.add(scan, paints)
	}
	cloud := geom.NewCloud(merged.xyz)
	cloud.Colors = merged.colors
	return cloud, scene.Close()
}

// meshOf joins the surfaces, and returns the paint of each triangle.
func meshOf(surfaces []surface) (mesh *geom.Mesh, paints []paint) {
	var xyz []float64
	var corners []uint32
	for _, s := range surfaces {
		for _, t := range s.triangles {
			for _, p := range t {
				xyz, corners = append(xyz, p[:]...), append(corners, uint32(len(corners)))
			}
			paints = append(paints, s.paint)
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: corners}, paints
}
