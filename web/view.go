package web

import (
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// viewWithin is viewOf for a camera whose every pixel will be cast.
func viewWithin(c wire.Camera, side, pixels int) (picture.View, error) {
	if min(c.Width, c.Height) < 1 || max(c.Width, c.Height) > side || c.Width*c.Height > pixels {
		return picture.View{}, fmt.Errorf("the image is %dx%d; it may have 1 to %d pixels a side and %d in all", c.Width, c.Height, side, pixels)
	}
	return viewOf(c)
}

func viewOf(c wire.Camera) (picture.View, error) {
	if c.PixelSize <= 0 {
		camera, err := geom.LookAt(c.Eye, c.Target, c.Up, c.FOV, c.Width, c.Height)
		return picture.PinholeView(camera), err
	}
	aim, err := geom.LookAt(c.Eye, c.Target, c.Up, picture.DefaultFOV, c.Width, c.Height)
	if err != nil {
		return picture.View{}, err
	}
	camera := geom.Orthographic{Width: c.Width, Height: c.Height, PixelSize: c.PixelSize, Rotation: aim.Rotation, Eye: c.Eye}
	return picture.OrthographicView(camera), camera.Validate()
}
