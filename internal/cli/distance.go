package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/op/hitfile"
	"github.com/voxcast/voxcast/raycast"
)

const maxSamples = 255

var signRules = map[string]raycast.SignRule{"auto": raycast.SignAuto, "parity": raycast.SignParity, "winding": raycast.SignWinding}

type distanceFlags struct {
	points, query, sign, output string
	samples                     int
	lattice                     latticeFlags
}

type distanceInput struct {
	sceneFiles
	points raycast.Points
	// lattice is nil for points from a file, of which invalid are not finite.
	lattice *lattice
	invalid int
	// wide says that the points or a mesh are float64.
	wide bool
}

type distanceResult struct {
	computed
	*lattice
	Triangles int   `json:"triangles"`
	Shape     []int `json:"shape"`
	Points    int   `json:"points"`
	Invalid   int   `json:"invalid_points"`
	// Min and Max are those of the finite distances, and Inside is set by the queries that have a sign.
	Min    *float32 `json:"min_distance,omitempty"`
	Max    *float32 `json:"max_distance,omitempty"`
	Inside *int     `json:"inside,omitempty"`
}

func (a *app) distanceCommand() *cobra.Command {
	f := distanceFlags{query: "distance"}
	command := &cobra.Command{
		Use:   "distance MESH... (--points FILE | --resolution N) [-o OUT.npz]",
		Short: "Find how far points are from meshes, and whether they are inside",
		Example: "  voxcast distance part.stl --points scan.ply -o deviation.npz\n" +
			"  voxcast distance part.stl --resolution 128 --query signed -o field.npz",
		Args: someFiles,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := f.check(paths); err != nil {
				return err
			}
			read := func(ctx context.Context) (distanceInput, error) { return a.readDistance(ctx, paths, f) }
			return withSuitedDevice(ctx, a, append([]string{f.points}, paths...), f.effort, read, func(dev *engine.Device, input distanceInput) error { return a.distance(ctx, dev, input, f) })
		}),
	}
	flags := command.Flags()
	flags.Func("points", "ask about the points in `FILE`: a .npy of shape [...,3], or any cloud", into(&f.points, parsePath))
	f.lattice.register(flags)
	flags.Func("query", "the `KIND` of answer: closest, distance, signed or occupancy (default distance)",
		into(&f.query, oneOf("closest", "distance", "signed", "occupancy")))
	flags.Func("sign", "the `RULE` for inside: parity (Open3D's), winding, or auto, which is parity for a closed mesh (default auto)",
		into(&f.sign, oneOf("auto", "parity", "winding")))
	flags.Func("samples", "an odd number `N` of rays vote on the parity (default 1)", into(&f.samples, parseSamples))
	flags.FuncP("output", "o", "write the arrays to `FILE`.npz", into(&f.output, parsePath))
	return command
}

func parseSamples(text string) (int, error) {
	samples, err := wholeUpTo(maxSamples)(text)
	if err != nil || samples%2 == 0 {
		return 0, fmt.Errorf("give an odd number from 1 to %d, so that the vote cannot tie", maxSamples)
	}
	return samples, nil
}

func (f distanceFlags) hasSign() bool { return f.query == "signed" || f.query == "occupancy" }

func (f distanceFlags) check(paths []string) error {
	switch {
	case f.points != "" && f.lattice != latticeFlags{}:
		return usagef("--points and the lattice of --resolution, --min and --max both give the points; use one or the other")
	case f.points == "" && f.lattice.counts == [3]int{}:
		return usagef("distance needs points; give --points FILE or --resolution N")
	case !f.hasSign() && (f.sign != "" || f.samples != 0):
		return usagef("--sign and --samples decide what is inside; they need --query signed or occupancy")
	case f.sign == "winding" && f.samples > 1:
		return usagef("--samples counts the rays of --sign parity; leave it out with --sign winding")
	}
	if err := f.lattice.check(f.query); err != nil {
		return err
	}
	return checkOutput(f.output, []geom.NamedArray{}, append([]string{f.points}, paths...)...)
}

func (a *app) readDistance(ctx context.Context, paths []string, f distanceFlags) (input distanceInput, err error) {
	input.sceneFiles, err = a.readScene(ctx, paths, 0, func(path string) error {
		return fmt.Errorf("%s is a cloud (it has no faces), and distances are measured to triangles; give a mesh as the scene, and a cloud as --points", path)
	})
	if err != nil {
		return input, err
	}
	for i, saved := range input.saved {
		if saved != nil {
			return input, fmt.Errorf("%s is a voxel grid, and distances are measured to triangles; give a mesh as the scene", paths[i])
		}
	}
	input.wide = slices.ContainsFunc(input.vertices(), func(cloud *geom.Cloud) bool { return isFloat64(cloud.Points) })
	if f.points == "" {
		input.points, input.lattice = f.lattice.over(input.bounds())
		return input, nil
	}
	points, err := a.readPoints(ctx, f.points)
	if err != nil {
		return input, err
	}
	flat := geom.Cloud{Points: geom.Array{Shape: []int{product(points.Shape) / 3, 3}, Data: points.Data}}
	_, finite := flat.Bounds()
	input.points, input.invalid, input.wide = raycast.PointArray(points), flat.Len()-finite, input.wide || isFloat64(points)
	return input, nil
}

// readPoints keeps an array's leading shape, which a cloud cannot.
func (a *app) readPoints(ctx context.Context, path string) (geom.Array, error) {
	if hasExtension(path, ".npy") {
		array, err := format.ReadArray(ctx, path)
		if err != nil {
			return array, err
		}
		// As a cloud, [N,3] may be whole numbers too.
		if err = checkRows(path, array, "points", 3, "x, y and z"); err == nil || len(array.Shape) != 2 || array.Shape[1] != 3 {
			return array, err
		}
	}
	clouds, err := a.read3D(ctx, []string{path})
	if err != nil {
		return geom.Array{}, err
	}
	return clouds[0].Points, nil
}

func (a *app) distance(ctx context.Context, dev *engine.Device, input distanceInput, f distanceFlags) error {
	return a.withScene(ctx, dev, input.sceneFiles, func(scene *raycast.Scene, counts sceneCounts) error {
		shape := append([]int{}, input.points.Shape()...)
		result := distanceResult{lattice: input.lattice, Triangles: counts.Triangles, Shape: shape, Points: product(shape), Invalid: input.invalid}
		arrays, err := answerPoints(ctx, scene, input, f, &result)
		if err == nil && f.hasSign() && cmp.Or(f.sign, "auto") == "auto" {
			err = a.warnOfOpenMeshes(ctx, scene, input.paths)
		}
		if err != nil {
			return err
		}
		if err := writeOutput(ctx, f.output, append(arrays, input.lattice.arrays()...)); err != nil {
			return err
		}
		if input.invalid > 0 {
			a.warnf("%s: no answer for %s with a coordinate that is not finite", f.points, counted(input.invalid, "point"))
		}
		result.computed = a.computedOn(dev)
		return a.report(result, result.summary(result.words(), f.output))
	})
}

func (a *app) warnOfOpenMeshes(ctx context.Context, scene *raycast.Scene, paths []string) error {
	open, err := scene.OpenMeshes(ctx)
	for _, id := range open {
		a.warnf("%s is an open mesh, so its winding number decides what is inside; give --sign winding to accept that, or --sign parity for Open3D's rule", paths[id])
	}
	return err
}

// answerPoints returns a query's arrays, and sums them up in result.
func answerPoints(ctx context.Context, scene *raycast.Scene, input distanceInput, f distanceFlags, result *distanceResult) ([]geom.NamedArray, error) {
	shape, sign := result.Shape, raycast.SignOptions{Rule: signRules[cmp.Or(f.sign, "auto")], Samples: f.samples}
	switch f.query {
	case "distance":
		distances, err := scene.Distance(ctx, input.points)
		result.measure(distances)
		return []geom.NamedArray{named("distance", distances, shape...)}, err
	case "signed":
		distances, err := scene.SignedDistance(ctx, input.points, sign)
		result.measure(distances)
		result.Inside = new(countOf(distances, func(distance float32) bool { return distance < 0 }))
		return []geom.NamedArray{named("signed_distance", distances, shape...)}, err
	case "occupancy":
		inside, err := scene.Occupancy(ctx, input.points, sign)
		occupancy := make([]float32, len(inside))
		for i := range inside {
			if inside[i] {
				occupancy[i] = 1
			}
		}
		result.Inside = new(countOf(inside, isTrue))
		return []geom.NamedArray{named("occupancy", occupancy, shape...)}, err
	}
	closest, err := scene.Closest(ctx, input.points)
	if err != nil {
		return nil, err
	}
	result.measure(closest.Distance)
	points := named("points", closest.Points, withWidth(shape, 3)...)
	if !input.wide {
		narrow := make([]float32, len(closest.Points))
		for i, value := range closest.Points {
			narrow[i] = float32(value)
		}
		points.Data = narrow
	}
	return append([]geom.NamedArray{points}, hitfile.PrimitiveArrays(shape, closest.GeometryIDs, closest.PrimitiveIDs, closest.PrimitiveUVs, closest.Normals)...), nil
}

func (r *distanceResult) measure(distances []float32) {
	low, high := float32(math.Inf(1)), float32(math.Inf(-1))
	for _, distance := range distances {
		if math.Abs(float64(distance)) <= math.MaxFloat32 {
			low, high = min(low, distance), max(high, distance)
		}
	}
	if low <= high {
		r.Min, r.Max = &low, &high
	}
}

func (r distanceResult) words() string {
	words := counted(r.Points, "point") + " against " + counted(r.Triangles, "triangle")
	if r.Min != nil {
		words += fmt.Sprintf(", at distances from %.6g to %.6g", *r.Min, *r.Max)
	}
	if r.Inside != nil {
		words += ", with " + counted(*r.Inside, "point") + " inside"
	}
	return words
}
