package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
	"github.com/voxcast/voxcast/raycast"
)

const (
	// depth16 is the mode that writes depths as numbers, not as colours.
	depth16 picture.Mode = "depth16"
	// defaultDepthScale gives millimetres for a scene in metres, as depth cameras and Open3D have it.
	defaultDepthScale = 1000
	mostSkySamples    = 1024
)

type renderFlags struct {
	size, depthScale float64
	camera           cameraFlags
	style            picture.Style
	path, output     string
}

type renderInput struct {
	sceneFiles
	survey picture.Survey
	views  []picture.View
	// placement is that of a single picture, and fps that of a fly-through.
	placement placement
	fps       float64
}

type renderResult struct {
	computed
	sceneCounts
	placement
	Width      int     `json:"width"`
	Height     int     `json:"height"`
	Frames     int     `json:"frames"`
	DepthScale float64 `json:"depth_scale,omitempty"`
}

func (a *app) renderCommand() *cobra.Command {
	f := renderFlags{style: picture.Style{Mode: picture.Shaded, Background: picture.DefaultBackground}}
	command := &cobra.Command{
		Use:   "render SCENE... [CAMERA] -o OUT.png",
		Short: "Make a picture or a fly-through of meshes and clouds, without a browser",
		Example: "  voxcast render scan.pcd -o scan.png\n" +
			"  voxcast render model.obj --up 0,1,0 --background ffffff -o slide.png\n" +
			"  voxcast render scan.pcd --eye 0,-5,2 --target 0,0,0 --mode depth16 -o depth.png\n" +
			"  voxcast render site.laz --path tour.json --image 640x360 -o tour.gif",
		Args: someFiles,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := f.check(); err != nil {
				return err
			}
			if f.style.Mode == depth16 {
				f.depthScale = cmp.Or(f.depthScale, defaultDepthScale)
			}
			flight, err := f.prepare(paths)
			if err != nil {
				return err
			}
			read := func(ctx context.Context) (renderInput, error) { return a.readRender(ctx, paths, flight, f) }
			return withDevice(ctx, a, read, func(dev *engine.Device, input renderInput) error { return a.render(ctx, dev, input, f) })
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the edge `S` of a cloud's voxels (default: chosen from the points)", into(&f.size, parseSize))
	f.camera.register(flags)
	flags.Func("mode", "the `KIND` of picture: shaded, depth, depth16, normal or id (default shaded)", into(&f.style.Mode, parseRenderMode))
	flags.Func("depth-scale", fmt.Sprintf("depth16 stores depth times `N` (default %d)", defaultDepthScale), into(&f.depthScale, parseSize))
	flags.Func("sun", "the direction `X,Y,Z` towards the sun (default: above the camera's left shoulder)", into(&f.style.Sun, parseDirection))
	flags.Func("samples", fmt.Sprintf("cast `N` rays a pixel for ambient occlusion (default %d)", picture.DefaultSamples), into(&f.style.Samples, parseSkySamples))
	flags.Func("background", "the colour `RRGGBB` of a miss (default 141821)", into(&f.style.Background, parseColor))
	flags.Func("path", "follow the fly-through in `FILE`.json", into(&f.path, parsePath))
	flags.FuncP("output", "o", "write the picture to `FILE`.png; with --path, to FILE-0000.png and on, or to FILE.gif", into(&f.output, parsePath))
	require(command, "output")
	return command
}

func parseRenderMode(text string) (picture.Mode, error) {
	name, err := oneOf(string(picture.Shaded), string(picture.Depth), string(depth16), string(picture.Normal), string(picture.ID))(text)
	return picture.Mode(name), err
}

func parseDirection(text string) (geom.Vec3, error) {
	direction, err := parseVec3(text)
	if err == nil && !isDirection(direction) {
		err = errors.New("give a direction that is not zero, such as 1,-1,2")
	}
	return direction, err
}

func isDirection(v geom.Vec3) bool { return v.Unit().Length() > 0.5 && v.Unit().IsFinite() }

func parseSkySamples(text string) (int, error) {
	samples, err := strconv.Atoi(text)
	if err != nil || samples < 1 || samples > mostSkySamples {
		return 0, fmt.Errorf("give a whole number from 1 to %d", mostSkySamples)
	}
	return samples, nil
}

func parseColor(text string) (geom.Vec3, error) {
	digits := strings.TrimPrefix(text, "#")
	value, err := strconv.ParseUint(digits, 16, 24)
	if err != nil || len(digits) != 6 {
		return geom.Vec3{}, errors.New("give six hexadecimal digits, such as ffffff for white")
	}
	return geom.Vec3{float64(value >> 16), float64(value >> 8 & 0xff), float64(value & 0xff)}.Scale(1.0 / 255), nil
}

// check reports flags that do not go together.
func (f renderFlags) check() error {
	camera := f.camera
	if camera.up != nil && !isDirection(*camera.up) {
		return usagef("--up must be a direction that is not zero, such as 0,1,0")
	}
	if camera.file == "" {
		camera.up = nil // Alone, it turns the automatic framing.
	}
	switch {
	case f.depthScale != 0 && f.style.Mode != depth16:
		return usagef("--depth-scale needs --mode depth16")
	case f.style.Mode != picture.Shaded && (f.style.Sun != geom.Vec3{} || f.style.Samples != 0):
		return usagef("--sun and --samples are for shaded pictures; leave them out with --mode %s", f.style.Mode)
	case f.path != "" && (camera.file != "" || camera.eye != nil || camera.target != nil):
		return usagef("--path places the camera; leave out --camera, --eye and --target")
	case f.isGIF() && f.path == "":
		return usagef("-o %s: a .gif is for a fly-through; add --path FILE, or write a .png", f.output)
	case f.isGIF() && f.style.Mode == depth16:
		return usagef("-o %s: a .gif cannot hold 16 bits; write .png frames, or use --mode depth", f.output)
	}
	return camera.check()
}

// prepare reads the fly-through, if there is one, and checks the outputs, before the scene is read.
func (f renderFlags) prepare(paths []string) (*picture.Path, error) {
	inputs := append([]string{f.camera.file, f.path}, paths...)
	if f.path == "" {
		return nil, checkOutput(f.output, &image.RGBA{}, inputs...)
	}
	flight, err := readFlight(f.path)
	if err != nil {
		return nil, err
	}
	return &flight, f.checkFilm(flight, inputs)
}

func (a *app) readRender(ctx context.Context, paths []string, flight *picture.Path, f renderFlags) (input renderInput, err error) {
	if input.sceneFiles, err = a.readScene(ctx, paths, f.size, nil); err != nil {
		return input, err
	}
	input.survey = picture.NewSceneSurvey(input.meshes, f.sceneUp(flight))
	if input.size == 0 && input.hasCloud() {
		input.size = a.defaultSize(input.survey)
	}
	if flight != nil {
		input.fps = flight.FPS
		input.views, err = f.flightViews(*flight, input)
	} else {
		input.views = make([]picture.View, 1)
		input.views[0], input.placement, err = f.camera.stillView(input)
	}
	if err != nil {
		return input, err
	}
	if view := input.views[0]; f.style.Mode == picture.Shaded && view.Width*view.Height > picture.MaxShadedPixels {
		return input, usagef("a shaded picture has at most %s, and %dx%d is more; choose a smaller --image",
			counted(picture.MaxShadedPixels, "pixel"), view.Width, view.Height)
	}
	return input, f.checkGIFSize(input.views)
}

// sceneUp returns zero to leave it to the files.
func (f renderFlags) sceneUp(flight *picture.Path) geom.Vec3 {
	switch c := f.camera; {
	case c.up != nil && c.eye != nil && c.target != nil && c.target.Sub(*c.eye).Unit()[2] < -0.9:
		// Seen from above, the picture's top is a compass point, and height is still z.
	case c.up != nil:
		return *c.up
	case flight != nil:
		return flight.Up()
	}
	return geom.Vec3{}
}

func (c cameraFlags) stillView(input renderInput) (picture.View, placement, error) {
	if c.eye == nil && c.target == nil {
		c.up = nil // It is the scene's up by now, along which an orthographic camera looks.
	}
	camera, err := c.sensor(input.survey, input.sceneFiles)
	return viewOf(camera), placementOf(camera), err
}

func viewOf(s sensor) (view picture.View) {
	switch s := s.(type) {
	case geom.Camera:
		return picture.PinholeView(s)
	case geom.Orthographic:
		return picture.OrthographicView(s)
	case geom.Panorama:
		return picture.PanoramaView(s)
	}
	return view
}

func (a *app) render(ctx context.Context, dev *engine.Device, input renderInput, f renderFlags) error {
	return a.withScene(ctx, dev, input.sceneFiles, func(scene *raycast.Scene, counts sceneCounts) error {
		studio, err := picture.NewStudio(ctx, scene, input.survey, f.style, input.views)
		if err != nil {
			return err
		}
		shoot := &shoot{studio: studio, depthScale: f.depthScale}
		written, err := a.writeFrames(ctx, shoot, input, f)
		if err != nil {
			return err
		}
		if counts.Voxels+counts.Triangles > 0 && !shoot.shows {
			a.warnf("the picture is blank, since no pixel's ray hits the scene; move the camera, or raise --size or --image")
		}
		if shoot.tooNear {
			a.warnf("some depths are below %g and were stored as 1, since 0 is a miss; raise --depth-scale", 0.5/f.depthScale)
		}
		result := renderResult{a.computedOn(dev), counts, input.placement, input.views[0].Width, input.views[0].Height, len(input.views), f.depthScale}
		what := fmt.Sprintf("A %dx%d picture", result.Width, result.Height)
		if f.path != "" {
			what = fmt.Sprintf("%s of %dx%d", counted(result.Frames, "frame"), result.Width, result.Height)
		}
		return a.report(result, result.summary(what+" of "+counts.words(), written))
	})
}

// shoot makes a command's pictures, and remembers what to warn of.
type shoot struct {
	studio *picture.Studio
	// depthScale is 0 but for depth16.
	depthScale     float64
	shows, tooNear bool
}

func (s *shoot) take(ctx context.Context, view picture.View) (image.Image, error) {
	if s.depthScale == 0 {
		return s.takeColors(ctx, view)
	}
	depths, err := s.studio.Depth16(ctx, view, s.depthScale)
	if err != nil {
		return nil, err
	}
	if !depths.Fits(s.depthScale) {
		fitting := math.Pow10(int(math.Floor(math.Log10(math.MaxUint16 / depths.Farthest))))
		return nil, fmt.Errorf("depths reach %.6g, but at a scale of %g 16 bits hold only %.6g; use --depth-scale %g",
			depths.Farthest, s.depthScale, math.MaxUint16/s.depthScale, fitting)
	}
	s.shows, s.tooNear = s.shows || !math.IsInf(depths.Nearest, 1), s.tooNear || depths.Nearest*s.depthScale < 0.5
	return depths.Gray16, nil
}

func (s *shoot) takeColors(ctx context.Context, view picture.View) (*image.RGBA, error) {
	colors, shows, err := s.studio.Render(ctx, view)
	s.shows = s.shows || shows
	return colors, err
}
