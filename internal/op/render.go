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

const (
	// depth16 is the mode that writes depths as numbers, not as colours.
	depth16 picture.Mode = "depth16"
	// defaultDepthScale gives millimetres for a scene in metres, as depth cameras and Open3D have it.
	defaultDepthScale = 1000
)

type renderOptions struct {
	Size       float64 `flag:"size" number:"positive" help:"draw clouds as voxels of size {S} (default: chosen from the points)"`
	Camera     cameraOptions
	SceneUp    Direction        `flag:"scene-up" help:"the direction {X,Y,Z} of height, for colour and light (default: --up, or else the scene's own)"`
	Color      coloring         `flag:"color" help:"colour {BY} auto, rgb, height, density or an attribute, such as intensity or classification (default auto)"`
	Clip       *clipBox         `flag:"clip" help:"show only what lies in the box {X0,Y0,Z0,X1,Y1,Z1}"`
	Mode       picture.Mode     `flag:"mode" oneof:"shaded depth depth16 normal id" help:"the {KIND} of picture: shaded, depth, depth16, normal or id (default shaded)"`
	DepthScale float64          `flag:"depth-scale" number:"positive" help:"with --mode depth16, store depth times {N} (default 1000)"`
	Sun        Direction        `flag:"sun" help:"the direction {X,Y,Z} towards the sun (default: above the camera's left shoulder)"`
	Samples    int              `flag:"light-samples" min:"1" max:"1024"`
	Background hexColor         `flag:"background" help:"the colour {RRGGBB} of the background (default 141821)"`
	Flight     Data[flightFile] `flag:"path" help:"follow the fly-through in {FILE}.json"`

	output string
	scene  input.Scene
}

// renderPlan holds the cameras of a command's pictures.
type renderPlan struct {
	views []picture.View
	// placement is that of a single picture, and fps that of a fly-through.
	placement placement
	fps       float64
}

type renderResult struct {
	Computed
	sceneCounts
	placement
	Width      int     `json:"width"`
	Height     int     `json:"height"`
	Frames     int     `json:"frames"`
	DepthScale float64 `json:"depth_scale,omitempty"`
}

func init() {
	register(Operation{
		Name: "render", Usage: "SCENE... [CAMERA] -o OUT.png",
		Summary: "Make a picture or a fly-through of meshes and clouds, without a browser",
		Example: "  voxcast render scan.pcd -o scan.png\n" +
			"  voxcast render model.obj --up 0,1,0 --background ffffff -o slide.png\n" +
			"  voxcast render scan.pcd --eye 0,-5,2 --target 0,0,0 --mode depth16 -o depth.png\n" +
			"  voxcast render :demo --color classification --clip=-20,-20,-5,20,20,6 -o cut.png\n" +
			"  voxcast render site.laz --path tour.json --image 640x360 -o tour.gif",
		Takes: Cloud | Mesh | Grid | Volume, Inputs: Separate,
		Output: "write the picture to {FILE}.png; with --path, to FILE-0000.png and on, or to FILE.gif", NeedsOutput: true,
		Help:     map[string]string{"light-samples": fmt.Sprintf("cast {N} rays from each pixel for ambient occlusion (default %d)", picture.DefaultSamples)},
		Fixes:    []Fix{{Words: "the voxels of a smooth surface are shaded without steps"}},
		Defaults: &renderOptions{Color: "auto", Mode: picture.Shaded, Background: hexColor(picture.DefaultBackground)},
	})
}

func (*renderOptions) Gives(Kind) Kind { return Picture }
func (*renderOptions) Margin() Margin  { return Margin{Whole: "shows the whole scene"} }

func (o *renderOptions) Effort(bytes float64) Effort {
	image := cmp.Or(o.Camera.Image, defaultImage)
	rays := float64(image.width * image.height)
	if o.Mode == picture.Shaded {
		rays *= 2 * float64(1+cmp.Or(o.Samples, picture.DefaultSamples)) // rays of light are scattered, and so slower
	}
	if flight := o.Flight.Value; flight != nil {
		rays *= float64(flight.Frames())
	}
	return Effort{Grouped: bytes, Triangles: float64(o.scene.Triangles()), Rays: rays}
}

type coloring string

func (c *coloring) UnmarshalText(text []byte) error {
	if *c = coloring(text); *c == "" {
		return errors.New("give auto, rgb, height, density or the name of an attribute")
	}
	return nil
}

type hexColor geom.Vec3

func (c *hexColor) UnmarshalText(text []byte) error {
	digits := strings.TrimPrefix(string(text), "#")
	value, err := strconv.ParseUint(digits, 16, 24)
	if err != nil || len(digits) != 6 {
		return errors.New("give six hexadecimal digits, such as ffffff for white")
	}
	*c = hexColor(geom.Vec3{float64(value >> 16), float64(value >> 8 & 0xff), float64(value & 0xff)}.Scale(1.0 / 255))
	return nil
}

func (o *renderOptions) Check(job *Job) error {
	o.output = job.Output
	camera := o.Camera
	if camera.Up != nil && !isDirection(*camera.Up) {
		return Usagef("--up must be a direction that is not zero, such as 0,1,0")
	}
	if !camera.File.IsGiven() {
		camera.Up = nil // Alone, it turns the automatic framing.
	}
	switch {
	case o.DepthScale != 0 && o.Mode != depth16:
		return Usagef("--depth-scale needs --mode depth16")
	case o.Mode != picture.Shaded && (o.Sun != Direction{} || o.Samples != 0):
		return Usagef("--sun and --light-samples are for shaded pictures; leave them out with --mode %s", o.Mode)
	case o.Flight.IsGiven() && (camera.File.IsGiven() || camera.Eye != nil || camera.Target != nil):
		return Usagef("--path places the camera; leave out --camera, --eye and --target")
	case o.isGIF() && !o.Flight.IsGiven():
		return Usagef("-o %s: a .gif is for a fly-through; add --path FILE, or write a .png", o.output)
	case o.isGIF() && o.Mode == depth16:
		return Usagef("-o %s: a .gif cannot hold 16 bits; write .png frames, or use --mode depth", o.output)
	}
	return cmp.Or(camera.check(), o.checkFrames(job))
}

// plan places the cameras. Scene is the box around all that there is to show.
func (o *renderOptions) plan(survey picture.Survey, scene geom.Box) (plan renderPlan, err error) {
	survey, scene = o.framed(survey, scene)
	if flight := o.Flight.Value; flight != nil {
		plan.fps = flight.FPS
		plan.views, err = o.flightViews(flight.Path, survey, scene)
	} else {
		plan.views = make([]picture.View, 1)
		plan.views[0], plan.placement, err = o.Camera.stillView(survey, scene)
	}
	if err != nil {
		return plan, err
	}
	if view := plan.views[0]; o.Mode == picture.Shaded && view.Width*view.Height > picture.MaxShadedPixels {
		return plan, Usagef("a shaded picture has at most %s, and %dx%d is more; choose a smaller --image",
			Counted(picture.MaxShadedPixels, "pixel"), view.Width, view.Height)
	}
	return plan, o.checkGIFSize(plan.views)
}

// sceneUp returns zero to leave it to the files.
func (o *renderOptions) sceneUp() geom.Vec3 {
	switch c := o.Camera; {
	case o.SceneUp != Direction{}:
		return geom.Vec3(o.SceneUp)
	case c.Up != nil && c.Eye != nil && c.Target != nil && c.Target.Sub(*c.Eye).Unit()[2] < -0.9:
		// Seen from above, the picture's top is a compass point, and height is still z.
	case c.Up != nil:
		return *c.Up
	case o.Flight.IsGiven():
		return o.Flight.Value.Up()
	}
	return geom.Vec3{}
}

func (c cameraOptions) stillView(survey picture.Survey, scene geom.Box) (picture.View, placement, error) {
	if c.Eye == nil && c.Target == nil {
		c.Up = nil // It is the scene's up by now, along which an orthographic camera looks.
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

func (o *renderOptions) Run(ctx context.Context, job *Job) (Result, error) {
	model, counts, err := o.buildModel(ctx, job)
	if err != nil {
		return Result{}, err
	}
	scene, err := model.Scene(ctx)
	if err != nil {
		return Result{}, err
	}
	plan, err := o.plan(model.Survey(), scene.Bounds())
	if err != nil {
		return Result{}, err
	}
	if err := job.fit(o.need(plan.views)); err != nil {
		return Result{}, err
	}
	shoot := new(shoot)
	if o.Mode == depth16 {
		shoot.depthScale = cmp.Or(o.DepthScale, defaultDepthScale)
	}
	style := picture.Style{Mode: o.Mode, Clip: (*geom.Box)(o.Clip), Sun: geom.Vec3(o.Sun), Samples: o.Samples, Background: geom.Vec3(o.Background)}
	if shoot.studio, err = picture.NewStudio(ctx, scene, model.Survey(), style, plan.views); err != nil {
		return Result{}, err
	}
	var pictures any
	if job.Returns != Nothing {
		pictures, err = o.keepFrames(ctx, job, shoot, plan)
	} else {
		err = o.writeFrames(ctx, job, shoot, plan)
	}
	if err != nil {
		return Result{}, err
	}
	if counts.Voxels+counts.Triangles > 0 && !shoot.shows {
		warnOfBlank(job, style.Clip, scene.Bounds())
	}
	if shoot.tooNear {
		job.Warnf("some depths are below %g and were stored as 1, since 0 is a miss; raise --depth-scale", 0.5/shoot.depthScale)
	}
	return Result{pictures, func(context.Context) (Report, error) {
		result := renderResult{job.Computed(), counts, plan.placement, plan.views[0].Width, plan.views[0].Height, len(plan.views), shoot.depthScale}
		what := fmt.Sprintf("A %dx%d picture", result.Width, result.Height)
		if o.Flight.IsGiven() {
			what = fmt.Sprintf("%s of %dx%d", Counted(result.Frames, "frame"), result.Width, result.Height)
		}
		return report(result, what+" of "+counts.words(job.Unit)), nil
	}}, nil
}

func warnOfBlank(job *Job, clip *geom.Box, scene geom.Box) {
	if clip == nil {
		job.Warnf("the picture is blank, since no pixel's ray hits the scene; move the camera, or raise --size or --image")
	} else {
		job.Warnf("the picture is blank, since no pixel's ray hits anything inside --clip; the scene lies from %s to %s", vecWords(scene.Min), vecWords(scene.Max))
	}
}
