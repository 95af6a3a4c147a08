package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
)

type castFlags struct {
	size                float64
	rays, query, output string
	camera              cameraFlags
	lidar               lidarFlags
	near, far           *float64
}

// castInput holds the rays, and the sensor that makes them if they are not from a file.
type castInput struct {
	sceneFiles
	array  geom.Array // of rays from a file
	rays   raycast.Rays
	sensor sensor
	window raycast.Window
}

type castResult struct {
	computed
	sceneCounts
	placement
	Shape         []int `json:"shape"`
	Rays          int   `json:"rays"`
	Hits          int   `json:"hits"`
	Intersections *int  `json:"intersections,omitempty"`
	Invalid       int   `json:"invalid_rays"`
}

func (a *app) castCommand() *cobra.Command {
	f := castFlags{query: "hit"}
	command := &cobra.Command{
		Use:   "cast SCENE... (--rays FILE.npy | CAMERA | --lidar MODEL) [-o OUT]",
		Short: "Cast rays at meshes and at the voxels of clouds",
		Example: "  voxcast cast part.stl --rays rays.npy --query count -o counts.npz\n" +
			"  voxcast cast scan.ply --size 0.05 --eye 0,-5,2 --target 0,0,0 --image 640x480 -o depth.npz\n" +
			"  voxcast cast site.laz --size 0.5 --projection orthographic --pixel-size 0.5 -o heights.npz\n" +
			"  voxcast cast town.obj --lidar vlp16 --eye 0,0,1.8 --heading 90 --noise 0.02 -o sweep.pcd",
		Args: someFiles,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := f.check(paths, a.columns); err != nil {
				return err
			}
			read := func(ctx context.Context) (castInput, error) { return a.readCast(ctx, paths, f) }
			return withSuitedDevice(ctx, a, append([]string{f.rays}, paths...), castInput.effort, read, func(dev *engine.Device, input castInput) error { return a.cast(ctx, dev, input, f) })
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the edge `S` of the voxels that a cloud becomes", into(&f.size, parseSize))
	flags.Func("rays", "cast the rays in `FILE`.npy: shape [...,6], origin then direction", into(&f.rays, parsePath))
	f.camera.register(flags)
	f.lidar.register(flags)
	flags.Lookup("eye").Usage = "the camera's or LiDAR's position `X,Y,Z` (default for a LiDAR: the middle of the scene)"
	flags.Func("query", "the `KIND` of answer: hit, count, list or occluded (default hit)", into(&f.query, oneOf("hit", "count", "list", "occluded")))
	flags.Func("tnear", "ignore hits before `T`, in lengths of the ray's direction", into(&f.near, optional(parseDistance)))
	flags.Func("tfar", "ignore hits beyond `T`", into(&f.far, optional(parseDistance)))
	flags.FuncP("output", "o", "write the arrays to `FILE`.npz, or a LiDAR's returns in any cloud format", into(&f.output, parsePath))
	return command
}

// scans reports whether the job is a LiDAR's sweep, whose result is a cloud.
func (f castFlags) scans() bool { return f.lidar.model != "" && f.query == "hit" }

func (f castFlags) check(paths []string, binColumns int) error {
	if err := f.checkSource(); err != nil {
		return err
	}
	isBin := func(path string) bool { return hasExtension(path, ".bin") }
	if f.lidar.model != "" && binColumns != 0 && !slices.ContainsFunc(paths, isBin) {
		return usagef("--columns describes a .bin file; for the LiDAR's rays in one turn, give --lidar-columns")
	}
	if near := valueOr(f.near, 0); f.lidar.model == "" && f.far != nil && *f.far < near {
		return usagef("--tfar %g lies before --tnear %g; swap them", *f.far, near)
	}
	var kind any = []geom.NamedArray{}
	if f.scans() {
		kind = &geom.Cloud{}
	}
	return checkOutput(f.output, kind, append([]string{f.rays, f.camera.file, f.lidar.model}, paths...)...)
}

// checkSource reports flags that do not give one set of rays.
func (f castFlags) checkSource() error {
	switch {
	case f.rays != "" && f.lidar.model != "":
		return usagef("--rays and --lidar both give the rays; use one or the other")
	case f.lidar.model != "":
		return f.checkLidar()
	case f.lidar != lidarFlags{}:
		return usagef("--heading, --lidar-columns, --min-range, --max-range, --noise and --seed need --lidar MODEL")
	case f.rays != "" && f.camera != cameraFlags{}:
		return usagef("--rays and the camera flags both give the rays; use one or the other")
	}
	if err := f.camera.check(); err != nil || f.rays != "" || f.camera.isPlaced() {
		return err
	}
	return usagef("cast needs rays; give --rays FILE.npy, --eye and --target, --projection orthographic or panorama, --camera FILE.json or --lidar MODEL")
}

// readCast reads the small inputs first, so that a fault in one does not wait for the scene.
func (a *app) readCast(ctx context.Context, paths []string, f castFlags) (input castInput, err error) {
	input.window = raycast.Window{TNear: valueOr(f.near, 0), TFar: f.far}
	var lidar geom.Lidar
	if f.rays != "" {
		input.array, err = readRays(ctx, f.rays)
		input.rays = raycast.FromArray(input.array)
	} else if f.lidar.model != "" {
		lidar, err = f.readLidar()
	}
	if err != nil {
		return input, err
	}
	input.sceneFiles, err = a.readSceneWith(ctx, paths, format.Options{SkipAttributes: true}, f.size, mostHeldPoints, func(path string) error {
		if f.size == 0 {
			return usagef("%s is a cloud (it has no faces), and rays are cast at its voxels; give their edge with --size", path)
		}
		return nil
	})
	if err == nil && f.size > 0 && !input.hasCloud() {
		a.warnf("--size has no effect: it is for clouds, and meshes and saved grids are used as they are")
	}
	if err != nil || f.rays != "" {
		return input, err
	}
	if err := input.outlineLargeClouds(ctx); err != nil {
		return input, err
	}
	survey := picture.NewSceneSurvey(input.meshes, geom.Vec3{})
	if f.lidar.model != "" {
		input.sensor, err = f.placeLidar(lidar, survey.Up(), input.bounds())
		input.window = rangeWindow(lidar)
	} else {
		input.sensor, err = f.camera.sensor(survey, input.bounds())
	}
	input.rays = raysOf(input.sensor)
	return input, err
}

// readRays checks the array here, where the error can name the file, and before any scene is built.
func readRays(ctx context.Context, path string) (geom.Array, error) {
	array, err := format.ReadArray(ctx, path)
	if err == nil {
		err = checkRows(path, array, "rays", 6, "origin then direction")
	}
	return array, err
}

func (a *app) cast(ctx context.Context, dev *engine.Device, input castInput, f castFlags) error {
	return a.withScene(ctx, dev, input.sceneFiles, func(scene *raycast.Scene, counts sceneCounts) error {
		answer, err := a.answerRays(ctx, scene, input, f)
		if err != nil {
			return err
		}
		invalid, err := countInvalidRays(ctx, input.array)
		if err != nil {
			return err
		}
		if err := writeOutput(ctx, f.output, answer.output); err != nil {
			return err
		}
		shape := append([]int{}, input.rays.Shape()...)
		result := castResult{a.computedOn(dev), counts, placementOf(input.sensor), shape, product(shape), answer.hits, answer.intersections, invalid}
		if invalid > 0 {
			a.warnf("%s (not finite, or with a zero direction) counted as missing", counted(invalid, "invalid ray"))
		}
		if input.sensor != nil && answer.hits == 0 {
			a.warnOfNoHits(input)
		}
		return a.report(result, result.summary(result.words(), f.output))
	})
}

func (a *app) warnOfNoHits(input castInput) {
	if box := input.bounds(); !box.IsEmpty() {
		a.warnf("no ray hits anything%s; the scene lies from %s to %s, so check the sensor's place and range",
			windowWords(input.window), vecWords(box.Min), vecWords(box.Max))
	}
}

func windowWords(window raycast.Window) string {
	if window.TFar == nil {
		return ""
	}
	return fmt.Sprintf(" at a distance from %g to %g", window.TNear, *window.TFar)
}

func (r castResult) words() string {
	words := fmt.Sprintf("%s of %s", counted(r.Hits, "hit"), counted(r.Rays, "ray"))
	if r.Intersections != nil {
		words += fmt.Sprintf(" (%s)", counted(*r.Intersections, "intersection"))
	}
	if r.Eye != nil {
		words += " from " + vecWords(*r.Eye)
	}
	if r.PixelSize > 0 {
		words += fmt.Sprintf(" (%dx%d pixels of size %g)", r.Shape[1], r.Shape[0], r.PixelSize)
	}
	return words + " at " + r.sceneCounts.words()
}
