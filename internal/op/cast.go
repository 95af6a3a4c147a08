package op

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
)

type castOptions struct {
	Size   float64        `flag:"size" number:"positive" help:"turn each cloud of the scene into voxels of size {S}"`
	Rays   Data[rayArray] `flag:"rays" help:"cast the rays in {FILE}.npy, which has the shape [...,6]: an origin and a direction for each"`
	Camera cameraOptions
	Lidar  lidarOptions
	Query  string   `flag:"query" oneof:"hit count list occluded" help:"the {KIND} of answer: hit (the first hit), count (the number of hits), list (every hit) or occluded (whether there is one); the default is hit"`
	Near   *float64 `flag:"tnear" number:"any" help:"ignore hits before {T}, measured in lengths of the ray's direction (default 0)"`
	Far    *float64 `flag:"tfar" number:"any" help:"ignore hits beyond {T}, measured in lengths of the ray's direction (default inf)"`

	// lidar is the model with the flags' changes, but not yet in its place.
	lidar  geom.Lidar
	scene  input.Scene
	rays   raycast.Rays
	window raycast.Window
	// sensor makes the rays if they are not from a file. It was placed by bounds, which are the scene's.
	sensor sensor
	bounds geom.Box
}

type rayArray struct{ geom.Array }

// Load checks the array here, where the error can name the file, and before any scene is built.
func (r *rayArray) Load(ctx context.Context, reader *input.Reader, path string) (err error) {
	if r.Array, err = reader.Given.ReadArray(ctx, path); err != nil {
		return err
	}
	return checkRows(path, r.Array, "rays", 6, "origin then direction")
}

type castResult struct {
	Computed
	sceneCounts
	placement
	Shape         []int    `json:"shape"`
	Rays          int      `json:"rays"`
	Hits          int      `json:"hits"`
	Intersections *int     `json:"intersections,omitempty"`
	Invalid       int      `json:"invalid_rays"`
	Lost          []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "cast", Usage: "SCENE... (--rays FILE.npy | CAMERA | --lidar MODEL) [-o OUT]",
		Summary: "Cast rays at meshes and at the voxels of clouds",
		Example: "  voxcast cast part.stl --rays rays.npy --query count -o counts.npz\n" +
			"  voxcast cast scan.ply --size 0.05 --eye 0,-5,2 --target 0,0,0 --image 640x480 -o depth.npz\n" +
			"  voxcast cast site.laz --size 0.5 --projection orthographic --pixel-size 0.5 -o heights.npz\n" +
			"  voxcast cast town.obj --lidar vlp16 --eye 0,0,1.8 --heading 90 --noise 0.02 -o sweep.pcd",
		Takes: Cloud | Mesh | Grid | Volume, Inputs: Separate,
		Output: "write the arrays to {FILE}.npz, or a LiDAR's returns in any cloud format",
		Help: map[string]string{
			"eye":   "the camera's or LiDAR's position {X,Y,Z} (default for a LiDAR: the middle of the scene)",
			"lidar": "sweep with the LiDAR {MODEL}: " + lidarChoices(),
		},
		Defaults: &castOptions{Query: "hit"},
		Fixes: []Fix{
			{Words: "a sweep records its frame and pose", With: "lidar"},
			{Words: "a ray from very far away hits, or counts as invalid", With: "rays eye camera"},
		},
	})
}

func (o *castOptions) Gives(Kind) Kind {
	if o.scans() {
		return Cloud
	}
	return Arrays
}

func (*castOptions) Margin() Margin { return Margin{Whole: "sends its rays through the whole scene"} }

func (o *castOptions) Effort(bytes float64) Effort {
	effort := Effort{Grouped: bytes, Triangles: float64(o.scene.Triangles())}
	switch image := cmp.Or(o.Camera.Image, defaultImage); {
	case o.sensor != nil:
		effort.Rays = float64(product(o.rays.Shape()))
	case o.Rays.Value != nil:
		effort.Rays = float64(product(o.Rays.Value.Shape) / 6)
	case o.Camera.isPlaced() && !o.Lidar.Model.IsGiven():
		effort.Rays = float64(image.width * image.height)
	}
	return effort
}

// scans reports whether the job is a LiDAR's sweep, whose result is a cloud.
func (o *castOptions) scans() bool { return o.Lidar.Model.IsGiven() && o.Query == "hit" }

func (o *castOptions) Check(job *Job) error {
	isBin := func(entry input.Entry) bool { return input.HasExtension(entry.Name, ".bin") }
	switch err, near := o.checkSource(), valueOr(o.Near, 0); {
	case err != nil:
		return err
	case o.Lidar.Model.IsGiven() && job.BinColumns != 0 && !job.IsFed && !slices.ContainsFunc(job.Entries, isBin):
		return Usagef("--columns describes a .bin file; for the LiDAR's rays in one turn, give --lidar-columns")
	case !o.Lidar.Model.IsGiven() && o.Far != nil && *o.Far < near:
		return Usagef("--tfar %g lies before --tnear %g; swap them", *o.Far, near)
	case job.Kinds == Cloud:
		return o.checkCloud(job.Entries[0].Name)
	}
	return nil
}

func (o *castOptions) checkCloud(name string) error {
	if o.Size == 0 {
		return Usagef("%s is a cloud (it has no faces), and rays are cast at its voxels; give their edge with --size", name)
	}
	return nil
}

// checkSource reports flags that do not give one set of rays.
func (o *castOptions) checkSource() error {
	switch {
	case o.Rays.IsGiven() && o.Lidar.Model.IsGiven():
		return Usagef("--rays and --lidar both give the rays; use one or the other")
	case o.Lidar.Model.IsGiven():
		return o.checkLidar()
	case o.Lidar != lidarOptions{}:
		return Usagef("--heading, --lidar-columns, --min-range, --max-range, --noise, --seed and --frame need --lidar MODEL")
	case o.Rays.IsGiven() && o.Camera != cameraOptions{}:
		return Usagef("--rays and the camera flags both give the rays; use one or the other")
	}
	if err := o.Camera.check(); err != nil || o.Rays.IsGiven() || o.Camera.isPlaced() {
		return err
	}
	return Usagef("cast needs rays; give --rays FILE.npy, --eye and --target, --projection orthographic or panorama, --camera FILE.json or --lidar MODEL")
}

func (o *castOptions) Read(ctx context.Context, job *Job) (err error) {
	if o.scene, err = job.readScene(ctx, job.Reader, job.Entries, input.SceneOptions{Size: o.Size, Bare: true, Refuse: o.checkCloud}); err != nil {
		return err
	}
	if o.Size > 0 && job.keptScene() != nil {
		return Usagef("the scene has its voxels already; give --size when it is built")
	} else if o.Size > 0 && !o.scene.Has(Cloud) {
		job.Warnf("--size has no effect: it is for clouds, and meshes and saved grids are used as they are")
	}
	if o.window = (raycast.Window{TNear: valueOr(o.Near, 0), TFar: o.Far}); o.Rays.IsGiven() {
		o.rays = raycast.FromArray(o.Rays.Value.Array)
		return nil
	}
	if o.bounds, err = job.sceneBounds(ctx, o.scene, o.Size); err != nil {
		return err
	}
	if o.Lidar.Model.IsGiven() {
		o.sensor, err = o.placeLidar(o.lidar, emptySurvey(o.scene).Up(), o.bounds)
		o.window = rangeWindow(o.lidar)
	} else {
		o.sensor, err = o.Camera.sensor(emptySurvey(o.scene), o.bounds)
	}
	o.rays = raysOf(o.sensor)
	return err
}

// emptySurvey knows only which way is up, which is all that a sensor needs if it is not left to frame the scene.
func emptySurvey(scene input.Scene) picture.Survey {
	parts := make([]*geom.Mesh, len(scene))
	for i, item := range scene {
		parts[i] = &geom.Mesh{Vertices: *item.Schema}
	}
	return picture.NewSceneSurvey(parts, geom.Vec3{})
}

func (o *castOptions) Run(ctx context.Context, job *Job) (Result, error) {
	scene, counts, err := job.buildScene(ctx, o.scene, o.Size)
	if err != nil {
		return Result{}, err
	}
	if err := job.fit(o.need()); err != nil {
		return Result{}, err
	}
	answer, err := o.answerRays(ctx, job, scene)
	invalid := 0
	if err == nil && o.Rays.IsGiven() {
		invalid, err = countInvalidRays(ctx, o.Rays.Value.Array)
	}
	if err != nil {
		return Result{}, err
	}
	if invalid > 0 {
		job.Warnf("%s (not finite, or with a zero direction) counted as missing", Counted(invalid, "invalid ray"))
	}
	if o.sensor != nil && answer.hits == 0 && !o.bounds.IsEmpty() {
		job.Warnf("no ray hits anything%s; the scene lies from %s to %s, so check the sensor's place and range",
			windowWords(o.window), vecWords(o.bounds.Min), vecWords(o.bounds.Max))
	}
	return Result{answer.output, func(context.Context) (Report, error) {
		shape := append([]int{}, o.rays.Shape()...)
		result := castResult{job.Computed(), counts, placementOf(o.sensor), shape, product(shape), answer.hits, answer.intersections, invalid, job.Lost}
		return report(result, result.words(job.Unit)), nil
	}}, nil
}

func windowWords(window raycast.Window) string {
	if window.TFar == nil {
		return ""
	}
	return fmt.Sprintf(" at a distance from %g to %g", window.TNear, *window.TFar)
}

func (r castResult) words(unit crs.Unit) string {
	words := fmt.Sprintf("%s of %s", Counted(r.Hits, "hit"), Counted(r.Rays, "ray"))
	if r.Intersections != nil {
		words += fmt.Sprintf(" (%s)", Counted(*r.Intersections, "intersection"))
	}
	if r.Eye != nil {
		words += " from " + vecWords(*r.Eye)
	}
	if r.PixelSize > 0 {
		words += fmt.Sprintf(" (%dx%d pixels of size %s)", r.Shape[1], r.Shape[0], unit.Amount(r.PixelSize))
	}
	return words + " at " + r.sceneCounts.words(unit)
}
