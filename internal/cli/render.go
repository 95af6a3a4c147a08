package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
)

const (
	// depth16 is the mode that writes depths as numbers, not as colours.
	depth16 picture.Mode = "depth16"
	// defaultDepthScale gives millimetres for a scene in metres, as depth cameras and Open3D have it.
	defaultDepthScale = 1000
	mostSkySamples    = 1024
)

type renderFlags struct {
	look         layer.Look
	depthScale   float64
	camera       cameraFlags
	style        picture.Style
	path, output string
}

// renderPlan holds the cameras of a command's pictures.
type renderPlan struct {
	views []picture.View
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
	f := renderFlags{look: layer.Look{Color: "auto"}, style: picture.Style{Mode: picture.Shaded, Background: picture.DefaultBackground}}
	command := &cobra.Command{
		Use:   "render SCENE... [CAMERA] -o OUT.png",
		Short: "Make a picture or a fly-through of meshes and clouds, without a browser",
		Example: "  voxcast render scan.pcd -o scan.png\n" +
			"  voxcast render model.obj --up 0,1,0 --background ffffff -o slide.png\n" +
			"  voxcast render scan.pcd --eye 0,-5,2 --target 0,0,0 --mode depth16 -o depth.png\n" +
			"  voxcast render :demo --color classification --clip=-20,-20,-5,20,20,6 -o cut.png\n" +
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
			read := func(ctx context.Context) (sceneFiles, error) { return a.readLayers(ctx, paths, f) }
			return withSuitedDevice(ctx, a, paths, f.effort(flight), read, func(dev *engine.Device, files sceneFiles) error {
				return withLayers(ctx, dev, files, func(layers []*layer.Layer) error { return a.render(ctx, dev, files, layers, flight, f) })
			})
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the edge `S` of a cloud's voxels (default: chosen from the points)", into(&f.look.Size, parseSize))
	f.camera.register(flags)
	flags.Func("scene-up", "the direction `X,Y,Z` of height, for colour and light (default: --up, or else the scene's own)", into(&f.look.Up, parseDirection))
	flags.Func("color", "colour `BY` auto, rgb, height, density or an attribute, such as intensity or classification (default auto)", into(&f.look.Color, parseColoring))
	flags.Func("clip", "show only what lies in the box `X0,Y0,Z0,X1,Y1,Z1`", into(&f.style.Clip, optional(parseClip)))
	flags.Func("mode", "the `KIND` of picture: shaded, depth, depth16, normal or id (default shaded)", into(&f.style.Mode, parseRenderMode))
	flags.Func("depth-scale", fmt.Sprintf("depth16 stores depth times `N` (default %d)", defaultDepthScale), into(&f.depthScale, parseSize))
	flags.Func("sun", "the direction `X,Y,Z` towards the sun (default: above the camera's left shoulder)", into(&f.style.Sun, parseDirection))
	flags.Func("light-samples", fmt.Sprintf("cast `N` rays a pixel for ambient occlusion (default %d)", picture.DefaultSamples), into(&f.style.Samples, wholeUpTo(mostSkySamples)))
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

func parseColoring(text string) (string, error) {
	if text == "" {
		return "", errors.New("give auto, rgb, height, density or the name of an attribute")
	}
	return text, nil
}

func parseDirection(text string) (geom.Vec3, error) {
	direction, err := parseVec3(text)
	if err == nil && !isDirection(direction) {
		err = errors.New("give a direction that is not zero, such as 1,-1,2")
	}
	return direction, err
}

func isDirection(v geom.Vec3) bool { return v.Unit().Length() > 0.5 && v.Unit().IsFinite() }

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
		return usagef("--sun and --light-samples are for shaded pictures; leave them out with --mode %s", f.style.Mode)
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

// plan places the cameras. Scene is the box around all that there is to show.
func (f renderFlags) plan(flight *picture.Path, survey picture.Survey, scene geom.Box) (plan renderPlan, err error) {
	survey, scene = f.framed(survey, scene)
	if flight != nil {
		plan.fps = flight.FPS
		plan.views, err = f.flightViews(*flight, survey, scene)
	} else {
		plan.views = make([]picture.View, 1)
		plan.views[0], plan.placement, err = f.camera.stillView(survey, scene)
	}
	if err != nil {
		return plan, err
	}
	if view := plan.views[0]; f.style.Mode == picture.Shaded && view.Width*view.Height > picture.MaxShadedPixels {
		return plan, usagef("a shaded picture has at most %s, and %dx%d is more; choose a smaller --image",
			counted(picture.MaxShadedPixels, "pixel"), view.Width, view.Height)
	}
	return plan, f.checkGIFSize(plan.views)
}

// sceneUp returns zero to leave it to the files.
func (f renderFlags) sceneUp(flight *picture.Path) geom.Vec3 {
	switch c := f.camera; {
	case f.look.Up != geom.Vec3{}:
		return f.look.Up
	case c.up != nil && c.eye != nil && c.target != nil && c.target.Sub(*c.eye).Unit()[2] < -0.9:
		// Seen from above, the picture's top is a compass point, and height is still z.
	case c.up != nil:
		return *c.up
	case flight != nil:
		return flight.Up()
	}
	return geom.Vec3{}
}

func (c cameraFlags) stillView(survey picture.Survey, scene geom.Box) (picture.View, placement, error) {
	if c.eye == nil && c.target == nil {
		c.up = nil // It is the scene's up by now, along which an orthographic camera looks.
	}
	camera, err := c.sensor(survey, scene)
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

func (a *app) render(ctx context.Context, dev *engine.Device, files sceneFiles, layers []*layer.Layer, flight *picture.Path, f renderFlags) (err error) {
	if err := checkColoring(f.look.Color, layers); err != nil {
		return err
	}
	f.look.Up = f.sceneUp(flight)
	if f.look.Size == 0 && files.hasCloud() {
		f.look.Size, f.look.Coarsen = a.defaultSize(layer.NewSurvey(layers, f.look.Up)), true
	}
	model, err := layer.Build(ctx, dev, layers, f.look, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	if f.look.Coarsen && model.Size() != f.look.Size {
		a.warnf("%s", layer.Coarsened(f.look.Size, model.Size()))
	}
	plan, err := f.plan(flight, model.Survey(), model.Scene().Bounds())
	if err != nil {
		return err
	}
	counts, shoot := a.countModel(model, layers), &shoot{depthScale: f.depthScale}
	if shoot.studio, err = picture.NewStudio(ctx, model.Scene(), model.Survey(), f.style, plan.views); err != nil {
		return err
	}
	written, err := a.writeFrames(ctx, shoot, plan, f)
	if err != nil {
		return err
	}
	if counts.Voxels+counts.Triangles > 0 && !shoot.shows {
		a.warnOfBlank(f.style.Clip, model.Scene().Bounds())
	}
	if shoot.tooNear {
		a.warnf("some depths are below %g and were stored as 1, since 0 is a miss; raise --depth-scale", 0.5/f.depthScale)
	}
	result := renderResult{a.computedOn(dev), counts, plan.placement, plan.views[0].Width, plan.views[0].Height, len(plan.views), f.depthScale}
	what := fmt.Sprintf("A %dx%d picture", result.Width, result.Height)
	if f.path != "" {
		what = fmt.Sprintf("%s of %dx%d", counted(result.Frames, "frame"), result.Width, result.Height)
	}
	return a.report(result, result.summary(what+" of "+counts.words(), written))
}

func (a *app) warnOfBlank(clip *geom.Box, scene geom.Box) {
	if clip == nil {
		a.warnf("the picture is blank, since no pixel's ray hits the scene; move the camera, or raise --size or --image")
	} else {
		a.warnf("the picture is blank, since no pixel's ray hits anything inside --clip; the scene lies from %s to %s", vecWords(scene.Min), vecWords(scene.Max))
	}
}
