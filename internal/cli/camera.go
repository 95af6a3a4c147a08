package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
)

type imageSize struct{ width, height int }

var defaultImage, defaultPanorama = imageSize{1280, 720}, imageSize{2048, 1024}

// The values of --projection.
const (
	pinhole      = "pinhole"
	orthographic = "orthographic"
	panorama     = "panorama"
)

// cameraFlags holds zero values for the flags that were not given.
type cameraFlags struct {
	file, projection string
	eye, target, up  *geom.Vec3
	fov, pixelSize   float64
	image            imageSize
}

func (c *cameraFlags) register(flags *pflag.FlagSet) {
	flags.Func("eye", "the camera's position `X,Y,Z`", into(&c.eye, optional(parseVec3)))
	flags.Func("target", "the point `X,Y,Z` that the camera looks at", into(&c.target, optional(parseVec3)))
	flags.Func("up", "the direction `X,Y,Z` of the picture's top (default: the scene's own up, usually 0,0,1)", into(&c.up, optional(parseVec3)))
	flags.Func("projection", "the `KIND` of camera: pinhole, orthographic (without --eye, straight down on the scene) or panorama (default pinhole)",
		into(&c.projection, oneOf(pinhole, orthographic, panorama)))
	flags.Func("pixel-size", "the width `S` of an orthographic camera's pixel (default: to cover the scene)", into(&c.pixelSize, parseSize))
	flags.Func("fov", fmt.Sprintf("the horizontal field of view `DEG`, in degrees (default %v)", picture.DefaultFOV), into(&c.fov, parseFOV))
	flags.Func("image", fmt.Sprintf("the picture's size `WxH` (default %dx%d for a pinhole camera)", defaultImage.width, defaultImage.height), into(&c.image, parseImage))
	flags.Func("camera", "take the camera from `FILE`.json, in Open3D's PinholeCameraParameters format", into(&c.file, parsePath))
}

func parseFOV(text string) (float64, error) {
	degrees, err := parseSize(text)
	if err != nil || degrees >= 180 {
		return 0, errors.New("give degrees between 0 and 180")
	}
	return degrees, nil
}

func parseImage(text string) (imageSize, error) {
	left, right, _ := strings.Cut(strings.ToLower(text), "x")
	width, widthErr := strconv.Atoi(left)
	height, heightErr := strconv.Atoi(right)
	if widthErr != nil || heightErr != nil || min(width, height) < 1 || max(width, height) > geom.MaxImageSide {
		return imageSize{}, fmt.Errorf("give a width and a height from 1 to %d, such as 1920x1080", geom.MaxImageSide)
	}
	return imageSize{width, height}, nil
}

// isPlaced reports whether the flags give a camera that owes nothing to a picture's framing.
func (c cameraFlags) isPlaced() bool {
	return c.file != "" || c.eye != nil || c.projection == orthographic || c.projection == panorama
}

// check reports flags that do not make one camera.
func (c cameraFlags) check() error {
	switch {
	case c.file != "" && c != cameraFlags{file: c.file}:
		return usagef("--camera describes the whole camera; leave out --eye, --target, --up, --projection, --fov, --pixel-size and --image")
	case c.fov != 0 && (c.projection == orthographic || c.projection == panorama):
		return usagef("--fov is for a pinhole camera; leave it out with --projection %s", c.projection)
	case c.pixelSize != 0 && c.projection != orthographic:
		return usagef("--pixel-size needs --projection orthographic")
	case c.projection == panorama:
		return nil
	case (c.eye == nil) != (c.target == nil):
		return usagef("--eye and --target go together; give both")
	case c.up != nil && c.eye == nil:
		return usagef("--up needs --eye and --target")
	}
	return nil
}
