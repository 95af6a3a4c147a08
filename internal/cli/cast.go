package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
	"github.com/voxcast/voxcast/raycast"
)

// query is a value of --query: the fields that it needs, and the arrays that it makes of them.
type query struct {
	fields raycast.Fields
	arrays func(*raycast.Hits) []geom.NamedArray
}

var queries = map[string]query{
	"hit": {
		raycast.T | raycast.GeometryIDs | raycast.PrimitiveIDs | raycast.PrimitiveUVs | raycast.Normals | raycast.VoxelIndex,
		hitArrays,
	},
	"occluded": {raycast.T, occludedArrays},
}

type castFlags struct {
	size         float64
	rays, output string
	camera       cameraFlags
	query        query
	options      raycast.CastOptions
}

type castInput struct {
	sceneFiles
	rays raycast.Rays
}

type castResult struct {
	computed
	sceneCounts
	Rays    int `json:"rays"`
	Hits    int `json:"hits"`
	Invalid int `json:"invalid_rays"`
}

func (a *app) castCommand() *cobra.Command {
	f := castFlags{query: queries["hit"]}
	command := &cobra.Command{
		Use:   "cast SCENE... --size S (--rays FILE.npy | CAMERA) [-o OUT.npz]",
		Short: "Cast rays at the voxels of one or more clouds",
		Example: "  voxcast cast scan.ply --size 0.05 --rays rays.npy -o hits.npz\n" +
			"  voxcast cast scan.ply --size 0.05 --eye 0,-5,2 --target 0,0,0 --image 640x480 -o depth.npz",
		Args: someFiles,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := f.check(paths); err != nil {
				return err
			}
			read := func(ctx context.Context) (castInput, error) { return a.readCast(ctx, paths, f) }
			return withDevice(ctx, a, read, func(dev *engine.Device, input castInput) error { return a.cast(ctx, dev, input, f) })
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the voxel's edge `S`", into(&f.size, parseSize))
	flags.StringVar(&f.rays, "rays", "", "cast the rays in `FILE`.npy: shape [...,6], origin then direction")
	f.camera.register(flags)
	flags.Func("query", "the `KIND` of answer: hit or occluded (default hit)", into(&f.query, parseQuery))
	flags.Func("tnear", "ignore hits before `T`, in lengths of the ray's direction", into(&f.options.TNear, parseDistance))
	flags.Func("tfar", "ignore hits beyond `T`", into(&f.options.TFar, optional(parseDistance)))
	flags.FuncP("output", "o", "write the arrays to `FILE`.npz", into(&f.output, parsePath))
	require(command, "size")
	return command
}

func parseQuery(text string) (query, error) {
	if query, ok := queries[text]; ok {
		return query, nil
	}
	return query{}, errors.New("give hit or occluded")
}

func (f castFlags) check(paths []string) error {
	if f.rays != "" && f.camera != (cameraFlags{}) {
		return usagef("--rays and the camera flags both give the rays; use one or the other")
	}
	if err := f.camera.check(); err != nil {
		return err
	}
	if f.rays == "" && !f.camera.isPlaced() {
		return usagef("cast needs rays; give --rays FILE.npy, --eye and --target, or --camera FILE.json")
	}
	if far := f.options.TFar; far != nil && *far < f.options.TNear {
		return usagef("--tfar %g lies before --tnear %g; swap them", *far, f.options.TNear)
	}
	return checkOutput(f.output, []geom.NamedArray{}, append([]string{f.rays, f.camera.file}, paths...)...)
}

func (a *app) readCast(ctx context.Context, paths []string, f castFlags) (input castInput, err error) {
	if f.rays != "" {
		if input.rays, err = readRays(f.rays); err != nil {
			return input, err
		}
	}
	input.sceneFiles, err = a.readScene(ctx, paths, f.size, nil)
	if err != nil || f.rays != "" {
		return input, err
	}
	camera, err := f.camera.camera(picture.NewSurvey(input.vertices()...))
	input.rays = raycast.FromCamera(camera)
	return input, err
}

// readRays checks the array here, where the error can name the file, and before any grid is built.
func readRays(path string) (rays raycast.Rays, err error) {
	array, err := format.ReadArray(path)
	if err != nil {
		return rays, err
	}
	if axes := len(array.Shape); axes == 0 || array.Shape[axes-1] != 6 {
		return rays, fmt.Errorf("%s: the rays have shape %v; it must be [...,6], origin then direction", path, array.Shape)
	}
	switch array.Data.(type) {
	case []float32, []float64:
		return raycast.FromArray(array), nil
	}
	return rays, fmt.Errorf("%s: the rays are not floats; save them as float32 or float64", path)
}

func (a *app) cast(ctx context.Context, dev *engine.Device, input castInput, f castFlags) error {
	return a.withScene(ctx, dev, input.sceneFiles, func(scene *raycast.Scene, counts sceneCounts) error {
		f.options.Fields = f.query.fields
		hits, err := scene.Cast(ctx, input.rays, f.options)
		if err != nil {
			return err
		}
		if err := writeOutput(ctx, f.output, f.query.arrays(hits)); err != nil {
			return err
		}
		result := castResult{computed: a.computedOn(dev), sceneCounts: counts, Rays: len(hits.T), Invalid: hits.Invalid}
		for _, t := range hits.T {
			if isHit(t) {
				result.Hits++
			}
		}
		if hits.Invalid > 0 {
			a.warnf("%s (not finite, or with a zero direction) counted as missing", counted(hits.Invalid, "invalid ray"))
		}
		words := fmt.Sprintf("%s of %s at %s", counted(result.Hits, "hit"), counted(result.Rays, "ray"), counts.words())
		return a.report(result, result.summary(words, f.output))
	})
}

func isHit(t float32) bool { return t <= math.MaxFloat32 }

func hitArrays(hits *raycast.Hits) []geom.NamedArray {
	withWidth := func(width int) []int { return slices.Concat(hits.Shape, []int{width}) }
	return []geom.NamedArray{
		named("t_hit", hits.T, hits.Shape...),
		named("geometry_ids", hits.GeometryIDs, hits.Shape...),
		named("primitive_ids", hits.PrimitiveIDs, hits.Shape...),
		named("primitive_uvs", hits.PrimitiveUVs, withWidth(2)...),
		named("primitive_normals", hits.Normals, withWidth(3)...),
		named("voxel_index", hits.VoxelIndex, withWidth(3)...),
	}
}

func occludedArrays(hits *raycast.Hits) []geom.NamedArray {
	occluded := make([]bool, len(hits.T))
	for i, t := range hits.T {
		occluded[i] = isHit(t)
	}
	return []geom.NamedArray{named("occluded", occluded, hits.Shape...)}
}
