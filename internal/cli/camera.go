package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
)

type imageSize struct{ width, height int }

var defaultImage = imageSize{1280, 720}

// cameraFlags holds zero values for the flags that were not given.
type cameraFlags struct {
	file            string
	eye, target, up *geom.Vec3
	fov             float64
	image           imageSize
}

func (c *cameraFlags) register(flags *pflag.FlagSet) {
	flags.Func("eye", "the camera's position `X,Y,Z`", into(&c.eye, optional(parseVec3)))
	flags.Func("target", "the point `X,Y,Z` that the camera looks at", into(&c.target, optional(parseVec3)))
	flags.Func("up", "the direction `X,Y,Z` of the picture's top (default: the scene's own up, usually 0,0,1)", into(&c.up, optional(parseVec3)))
	flags.Func("fov", fmt.Sprintf("the horizontal field of view `DEG`, in degrees (default %v)", picture.DefaultFOV), into(&c.fov, parseFOV))
	flags.Func("image", fmt.Sprintf("the picture's size `WxH` (default %dx%d)", defaultImage.width, defaultImage.height), into(&c.image, parseImage))
	flags.StringVar(&c.file, "camera", "", "take the camera from `FILE`.json, in Open3D's PinholeCameraParameters format")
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

// isPlaced reports whether the flags say where the camera stands.
func (c cameraFlags) isPlaced() bool { return c.file != "" || c.eye != nil }

// check reports flags that do not make one camera.
func (c cameraFlags) check() error {
	switch {
	case c.file != "" && c != cameraFlags{file: c.file}:
		return usagef("--camera describes the whole camera; leave out --eye, --target, --up, --fov and --image")
	case (c.eye == nil) != (c.target == nil):
		return usagef("--eye and --target go together; give both")
	case c.up != nil && c.eye == nil:
		return usagef("--up needs --eye and --target")
	}
	return nil
}

// camera returns the camera that the flags describe, or else one that frames the scene.
func (c cameraFlags) camera(survey picture.Survey) (geom.Camera, error) {
	if c.file != "" {
		return format.ReadCamera(c.file)
	}
	fov, image := cmp.Or(c.fov, picture.DefaultFOV), cmp.Or(c.image, defaultImage)
	if c.eye == nil {
		return survey.Camera(fov, image.width, image.height)
	}
	up := *cmp.Or(c.up, new(survey.Up()))
	camera, err := geom.LookAt(*c.eye, *c.target, up, fov, image.width, image.height)
	if err != nil && c.up == nil {
		// Straight down or up, the scene's own up says nothing. A quarter turn about x puts north at the top.
		camera, err = geom.LookAt(*c.eye, *c.target, geom.Vec3{up[0], up[2], -up[1]}, fov, image.width, image.height)
	}
	if err != nil {
		return camera, usagef("--eye, --target and --up: %w", err)
	}
	return camera, nil
}
