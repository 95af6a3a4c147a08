package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/render/picture"
)

type imageSize struct{ width, height int }

var defaultImage, defaultPanorama = imageSize{1280, 720}, imageSize{2048, 1024}

// The values of --projection, besides pinhole.
const (
	orthographic = "orthographic"
	panorama     = "panorama"
)

// cameraOptions holds zero values for the flags that were not given.
type cameraOptions struct {
	Eye        *geom.Vec3       `flag:"eye" help:"the camera's position {X,Y,Z}"`
	Target     *geom.Vec3       `flag:"target" help:"the point {X,Y,Z} that the camera looks at"`
	Up         *geom.Vec3       `flag:"up" help:"the direction {X,Y,Z} of the picture's top (default: the scene's own up, usually 0,0,1)"`
	Projection string           `flag:"projection" oneof:"pinhole orthographic panorama" help:"the {KIND} of camera: pinhole, orthographic or panorama (default pinhole)"`
	PixelSize  float64          `flag:"pixel-size" number:"positive" help:"the width {S} of an orthographic camera's pixel (default: wide enough to cover the scene)"`
	FOV        fieldOfView      `flag:"fov" help:"a pinhole camera's horizontal field of view {DEG}, in degrees (default 60)"`
	Image      imageSize        `flag:"image" help:"the picture's size {WxH} (default 1280x720 for a pinhole camera, and 2048x1024 for a panorama)"`
	File       Data[cameraFile] `flag:"camera" help:"take the camera from {FILE}.json, in Open3D's PinholeCameraParameters format"`
}

type cameraFile struct{ geom.Camera }

func (c *cameraFile) Load(_ context.Context, reader *input.Reader, path string) (err error) {
	c.Camera, err = reader.Given.ReadCamera(path)
	return err
}

// fieldOfView is in degrees, or 0 for the default.
type fieldOfView float64

func (f fieldOfView) degrees() float64 { return cmp.Or(float64(f), picture.DefaultFOV) }

func (f *fieldOfView) UnmarshalText(text []byte) error {
	degrees, err := ParseSize(string(text))
	if *f = fieldOfView(degrees); err != nil || degrees >= 180 {
		return errors.New("give degrees between 0 and 180")
	}
	return nil
}

func (s *imageSize) UnmarshalText(text []byte) error {
	left, right, _ := strings.Cut(strings.ToLower(string(text)), "x")
	width, widthErr := strconv.Atoi(left)
	height, heightErr := strconv.Atoi(right)
	if widthErr != nil || heightErr != nil || min(width, height) < 1 || max(width, height) > geom.MaxImageSide {
		return fmt.Errorf("give a width and a height from 1 to %d, such as 1920x1080", geom.MaxImageSide)
	}
	*s = imageSize{width, height}
	return nil
}

// isPlaced reports whether the flags give a camera that owes nothing to a picture's framing.
func (c cameraOptions) isPlaced() bool {
	return c.File.IsGiven() || c.Eye != nil || c.Projection == orthographic || c.Projection == panorama
}

// check reports flags that do not make one camera.
func (c cameraOptions) check() error {
	switch {
	case c.File.IsGiven() && c != cameraOptions{File: c.File}:
		return Usagef("--camera describes the whole camera; leave out --eye, --target, --up, --projection, --fov, --pixel-size and --image")
	case c.FOV != 0 && (c.Projection == orthographic || c.Projection == panorama):
		return Usagef("--fov is for a pinhole camera; leave it out with --projection %s", c.Projection)
	case c.PixelSize != 0 && c.Projection != orthographic:
		return Usagef("--pixel-size needs --projection orthographic")
	case c.Projection == panorama:
		return nil
	case (c.Eye == nil) != (c.Target == nil):
		return Usagef("--eye and --target go together; give both")
	case c.Up != nil && c.Eye == nil:
		return Usagef("--up needs --eye and --target")
	}
	return nil
}
