// Package assets generates the scene that the viewer opens when it is given no file.
package assets

import (
	"context"
	"errors"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

// Demo returns a small riverside town as a coloured cloud, in metres with z up, with the attributes intensity (uint16)
// and classification (uint8, as in LAS). It scans a model of the town with a virtual LiDAR from the streets and from
// the air. On one device, every call gives the same points.
func Demo(ctx context.Context, device *engine.Device) (*geom.Cloud, error) {
	mesh, finishes := meshOf(town())
	scene, err := raycast.NewScene(ctx, device, mesh)
	if err != nil {
		return nil, err
	}
	// One scan is merged while the next is made.
	scans, merged := make(chan *geom.Cloud, 1), newMerger(mesh.Bounds())
	var merging sync.WaitGroup
	merging.Go(func() {
		for scan := range scans {
			merged.add(scan, finishes)
		}
	})
	err = scanAll(ctx, scene, scans)
	if merging.Wait(); err != nil {
		return nil, errors.Join(err, scene.Close())
	}
	cloud := geom.NewCloud(merged.xyz)
	cloud.Colors = merged.colors
	cloud.Attributes = []geom.NamedArray{
		{Name: "intensity", Array: geom.NewArray(merged.intensities, cloud.Len())},
		{Name: "classification", Array: geom.NewArray(merged.classes, cloud.Len())},
	}
	return cloud, scene.Close()
}

// scanAll sends the scan of each station, and closes the channel.
func scanAll(ctx context.Context, scene *raycast.Scene, scans chan<- *geom.Cloud) error {
	defer close(scans)
	for _, lidar := range stations() {
		scan, err := scene.Scan(ctx, lidar)
		if err != nil {
			return err
		}
		scans <- scan
	}
	return nil
}

// A finish is what a return learns from the triangle that it came from.
type finish struct {
	paint paint
	class func(p geom.Vec3) uint8
}

// meshOf joins the objects, and returns the finish of each triangle.
func meshOf(objects []object) (mesh *geom.Mesh, finishes []finish) {
	var xyz []float64
	var corners []uint32
	for _, o := range objects {
		for _, s := range o.surfaces {
			for _, t := range s.triangles {
				for _, p := range t {
					xyz, corners = append(xyz, p[:]...), append(corners, uint32(len(corners)))
				}
				finishes = append(finishes, finish{s.paint, o.class})
			}
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: corners}, finishes
}
