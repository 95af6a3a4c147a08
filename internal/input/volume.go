package input

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
)

func (r *Reader) readVolume(ctx context.Context, item *Item, path string) (*geom.Volume, error) {
	volume, err := r.Given.ReadVolume(ctx, path)
	if err == nil && r.CRS != "" {
		volume.Georeference, _, err = crs.Assign(volume.Georeference, r.CRS)
	}
	return volume, item.Blame(err)
}

// fillVolume keeps a volume, or else puts its surface in its place.
func (item *Item) fillVolume(ctx context.Context, volume *geom.Volume, want Want) error {
	if want.Kinds&Volume != 0 {
		none := geom.NewCloud[float64](nil)
		if none.Georeference = volume.Georeference; volume.HasColor() {
			none.Colors = []float32{}
		}
		item.Volume, item.Points = volume, none
		return nil
	}
	surface, err := Surface(ctx, volume)
	if err != nil {
		return item.Blame(err)
	}
	if want.Shown && volume.FirstCamera != nil {
		surface.Vertices.Viewpoint = &geom.Viewpoint{Pose: *volume.FirstCamera, Coordinates: geom.WorldCoordinates}
	}
	if item.Points = &surface.Vertices; want.Kinds&Mesh != 0 {
		item.Mesh = surface
	}
	return nil
}

// Surface returns a volume's zero crossing. Like all reading, that is done on the host, while the job's device opens.
func Surface(ctx context.Context, volume *geom.Volume) (_ *geom.Mesh, err error) {
	dev, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	held, err := fusion.VolumeFrom(ctx, dev, volume)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, held.Close()) }()
	return held.Mesh(ctx, fusion.MeshOptions{})
}
