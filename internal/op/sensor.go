package op

import (
	"cmp"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
)

// A sensor is a geom.Camera, a geom.Orthographic, a geom.Panorama or a geom.Lidar.
type sensor interface{ Validate() error }

// sensor returns the camera that the flags describe. What they leave open is fitted to the scene.
func (c cameraOptions) sensor(survey picture.Survey, scene geom.Box) (sensor, error) {
	switch c.Projection {
	case orthographic:
		return c.orthographic(survey.Up(), scene)
	case panorama:
		return c.panorama(survey.Up(), scene)
	}
	return c.camera(survey)
}

// camera returns the pinhole camera that the flags describe, or else one that frames the scene.
func (c cameraOptions) camera(survey picture.Survey) (geom.Camera, error) {
	if c.File.IsGiven() {
		return c.File.Value.Camera, nil
	}
	fov, image := c.FOV.degrees(), cmp.Or(c.Image, defaultImage)
	if c.Eye == nil {
		return survey.Camera(fov, image.width, image.height)
	}
	return c.lookAt(*c.Eye, *c.Target, survey.Up(), fov, image)
}

func (c cameraOptions) lookAt(eye, target, sceneUp geom.Vec3, fov float64, image imageSize) (geom.Camera, error) {
	camera, err := geom.LookAt(eye, target, *cmp.Or(c.Up, &sceneUp), fov, image.width, image.height)
	if err != nil && c.Up == nil {
		// Straight down or up, the scene's own up says nothing.
		camera, err = geom.LookAt(eye, target, north(sceneUp), fov, image.width, image.height)
	}
	if err != nil {
		return camera, Usagef("--eye, --target and --up: %w", err)
	}
	return camera, nil
}

// north is a quarter turn about x from a scene's up: y, where z is up.
func north(up geom.Vec3) geom.Vec3 { return geom.Vec3{up[0], up[2], -up[1]} }

// rotation returns the axes of a camera that looks along forward.
func (c cameraOptions) rotation(forward, sceneUp geom.Vec3) (geom.Mat3, error) {
	camera, err := c.lookAt(geom.Vec3{}, forward, sceneUp, picture.DefaultFOV, defaultImage)
	return camera.Rotation, err
}

// standpoint returns --eye, or else the middle of the scene.
func (c cameraOptions) standpoint(scene geom.Box) geom.Vec3 {
	if c.Eye != nil {
		return *c.Eye
	}
	if scene.IsEmpty() {
		return geom.Vec3{}
	}
	return scene.Center()
}

// orthographic looks from the eye to the target, or else straight down from just above the scene.
func (c cameraOptions) orthographic(up geom.Vec3, scene geom.Box) (camera geom.Orthographic, err error) {
	camera.Eye = c.standpoint(scene)
	forward := up.Scale(-1)
	if c.Eye != nil {
		forward = c.Target.Sub(*c.Eye)
	}
	if camera.Rotation, err = c.rotation(forward, up); err != nil {
		return camera, err
	}
	// Reach is how far the scene goes from the eye along each of the camera's axes.
	var reach geom.Vec3
	if !scene.IsEmpty() {
		for i, direction := range camera.Rotation {
			reach[i] = math.Abs(direction.Dot(scene.Center().Sub(camera.Eye)))
			for axis, length := range scene.Size() {
				reach[i] += math.Abs(direction[axis]) * length / 2
			}
		}
	}
	image, pixelSize, err := c.cover(2*reach[0], 2*reach[1])
	if err != nil {
		return camera, err
	}
	camera.Width, camera.Height, camera.PixelSize = image.width, image.height, pixelSize
	if c.Eye == nil {
		camera.Eye = camera.Eye.Add(up.Scale(reach[2] + pixelSize))
	}
	if err := camera.Validate(); err != nil {
		return camera, Usagef("--projection orthographic: %w", err)
	}
	return camera, nil
}

// cover completes --image and --pixel-size, so that the pixels cover a rectangle.
func (c cameraOptions) cover(width, height float64) (imageSize, float64, error) {
	limit := cmp.Or(c.Image, imageSize{defaultImage.width, defaultImage.width})
	pixelSize := cmp.Or(c.PixelSize, max(width/float64(limit.width), height/float64(limit.height)), 1)
	if c.Image != (imageSize{}) {
		return c.Image, pixelSize, nil
	}
	const rounding = 1e-6
	columns, rows := max(1, math.Ceil(width/pixelSize-rounding)), max(1, math.Ceil(height/pixelSize-rounding))
	if !(max(columns, rows) <= geom.MaxImageSide) {
		return imageSize{}, 0, Usagef("--pixel-size %g needs %gx%g pixels to cover the scene, and the limit is %d a side; raise it, or choose a part with --image",
			pixelSize, columns, rows, geom.MaxImageSide)
	}
	return imageSize{int(columns), int(rows)}, pixelSize, nil
}

// panorama keeps the horizon level: the target only picks the direction of the middle column.
func (c cameraOptions) panorama(sceneUp geom.Vec3, scene geom.Box) (geom.Panorama, error) {
	up, image := cmp.Or(c.Up, &sceneUp).Unit(), cmp.Or(c.Image, defaultPanorama)
	camera := geom.Panorama{Width: image.width, Height: image.height, Eye: c.standpoint(scene)}
	forward := geom.Vec3{1, 0, 0}
	if c.Target != nil {
		forward = c.Target.Sub(camera.Eye)
	} else if math.Abs(up[0]) > 0.9 {
		forward = geom.Vec3{0, 1, 0}
	}
	rotation, err := cameraOptions{Up: cmp.Or(c.Up, &sceneUp)}.rotation(forward, sceneUp)
	right := rotation[0]
	camera.Rotation = geom.Mat3{right, up.Scale(-1), up.Cross(right)}
	return camera, err
}

func raysOf(s sensor) (rays raycast.Rays) {
	switch s := s.(type) {
	case geom.Camera:
		return raycast.FromCamera(s)
	case geom.Orthographic:
		return raycast.FromOrthographic(s)
	case geom.Panorama:
		return raycast.FromPanorama(s)
	case geom.Lidar:
		return raycast.FromLidar(s)
	}
	return rays
}

// placement is where a sensor stood, which a script needs when the command chose it. Rotation has the sensor's axes as rows.
type placement struct {
	Eye       *geom.Vec3 `json:"eye,omitempty"`
	Rotation  *geom.Mat3 `json:"rotation,omitempty"`
	PixelSize float64    `json:"pixel_size,omitempty"`
}

func placementOf(s sensor) placement {
	switch s := s.(type) {
	case geom.Camera:
		return placement{Eye: &s.Eye, Rotation: &s.Rotation}
	case geom.Orthographic:
		return placement{&s.Eye, &s.Rotation, s.PixelSize}
	case geom.Panorama:
		return placement{Eye: &s.Eye, Rotation: &s.Rotation}
	case geom.Lidar:
		return placement{Eye: &s.Pose.Position, Rotation: new(s.Pose.Rotation.Transpose())}
	}
	return placement{}
}
