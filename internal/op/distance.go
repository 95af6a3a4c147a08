package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op/hitfile"
	"github.com/voxcast/voxcast/raycast"
)

const maxSamples = 255

var signRules = map[string]raycast.SignRule{"auto": raycast.SignAuto, "parity": raycast.SignParity, "winding": raycast.SignWinding}

type distanceOptions struct {
	Points  Data[distancePoints] `flag:"points" help:"measure from the points in {FILE}, which is a cloud, a folder, a glob or a .npy of shape [...,3]"`
	Lattice latticeOptions
	Query   string `flag:"query" oneof:"closest distance signed occupancy" help:"the {KIND} of answer: distance, signed (negative inside), occupancy (1 inside, 0 outside) or closest (the nearest point of a mesh); the default is distance"`
	Sign    string `flag:"sign" oneof:"auto parity winding" help:"the {RULE} that tells inside from outside: auto (also right for overlapping and open meshes), parity (counts crossings, as Open3D does) or winding (default auto)"`
	Samples votes  `flag:"samples" help:"with --sign parity, let {N} rays vote on each point; it must be odd (default 1)"`

	// The scene is meshes, or else a survey.
	scene  input.Scene
	survey *input.Item
	// asking is nil for a lattice, and shape is set for an array that is not [N,3].
	asking *input.Item
	shape  []int

	// The rest are for meshes whose answers are arrays. Placed is nil for points from a file.
	points    raycast.Points
	placed    *lattice
	notFinite int
	// wide says that the points or a mesh are float64.
	wide bool
}

func init() {
	register(Operation{
		Name: "distance", Usage: "SCENE... (--points FILE | --resolution N) [-o OUT]",
		Summary: "Find how far points are from meshes or another cloud, and whether they are inside a mesh",
		Example: "  voxcast distance may.laz --points june.laz -o change.laz\n" +
			"  voxcast distance part.stl --points scan.ply --query signed -o deviation.ply\n" +
			"  voxcast distance part.stl --resolution 128 --query signed -o field.npz\n" +
			"  voxcast batch june/ --out change --ext laz -- distance may/",
		Takes: Mesh | Cloud, Inputs: Separate, AddsArguments: true,
		Output:   "write the distances to {FILE}.npz; any other cloud format gets the points with the attribute distance",
		Defaults: &distanceOptions{Query: "distance"},
		Fixes: []Fix{
			{Words: "overlapping bodies, doubled faces and open sheets have the right inside", With: "query=signed query=occupancy"},
			{Words: "all devices pick the same closest triangle", With: "query=closest"},
		},
	})
}

func (o *distanceOptions) Gives(Kind) Kind {
	if o.Lattice != (latticeOptions{}) || o.Query == "closest" || o.Query == "occupancy" {
		return Arrays
	}
	return Cloud
}

// endsInArrays reports whether nothing has any use for the points beside their answers.
func endsInArrays(job *Job) bool {
	return job.Options.Gives(Cloud) == Arrays || job.IsLast && (job.Output == "" && job.Returns != Value || job.givesArchive())
}

func (*distanceOptions) Margin() Margin {
	return Margin{Whole: "measures to the whole scene, and so has none; leave it out"}
}

func (o *distanceOptions) Effort(bytes float64) Effort {
	const pointBytes = 30
	points, triangles := o.Lattice.Counts.points(), float64(o.scene.Triangles())
	switch {
	case o.survey != nil:
		return Effort{Grouped: 2 * bytes}
	case o.points.Shape() != nil:
		points = float64(product(o.points.Shape()))
	case o.asking != nil:
		points = bytes / pointBytes
	}
	return Effort{Grouped: bytes, Triangles: triangles, Closest: points * math.Sqrt(triangles), Rays: points * float64(max(o.Samples, 1))}
}

// Columns returns nil, since those of the points are not known before Read.
func (*distanceOptions) Columns(*Job, *geom.Cloud) (*geom.Cloud, error) { return nil, nil }

type votes int

func (v *votes) UnmarshalText(text []byte) error {
	samples, err := strconv.Atoi(string(text))
	if *v = votes(samples); err != nil || samples < 1 || samples > maxSamples || samples%2 == 0 {
		return fmt.Errorf("give an odd number from 1 to %d, so that the vote cannot tie", maxSamples)
	}
	return nil
}

func (o *distanceOptions) hasSign() bool { return o.Query == "signed" || o.Query == "occupancy" }

// needsMesh returns the flag that a cloud cannot answer, or "".
func (o *distanceOptions) needsMesh() string {
	switch {
	case o.Query != "distance":
		return "--query " + o.Query
	case o.Lattice != latticeOptions{}:
		return "--resolution"
	}
	return ""
}

func (o *distanceOptions) Check(job *Job) error {
	switch {
	case o.Points.IsGiven() && o.Lattice != latticeOptions{}:
		return Usagef("--points and the lattice of --resolution, --min and --max both give the points; use one or the other")
	case !o.Points.IsGiven() && o.Lattice.Counts == resolution{} && !o.asksInput(job):
		return Usagef("distance needs points; give --points FILE or --resolution N")
	case job.Kinds == Cloud && !o.asksInput(job) && o.needsMesh() != "":
		return Usagef("%s needs a mesh, but %s is none", o.needsMesh(), job.Entries[0].Name)
	case !o.hasSign() && (o.Sign != "" || o.Samples != 0):
		return Usagef("--sign and --samples decide what is inside; they need --query signed or occupancy")
	case o.Sign == "winding" && o.Samples > 1:
		return Usagef("--samples counts the rays of --sign parity; leave it out with --sign winding")
	}
	if input.HasExtension(job.Output, ".npy") { // As a cloud it would hold only the positions.
		return job.CanWrite(job.Output, Arrays)
	}
	return checkRange(o.Lattice.Min, o.Lattice.Max)
}

func (o *distanceOptions) Read(ctx context.Context, job *Job) error {
	entries := job.Entries
	if o.asksInput(job) {
		entries = entries[1:]
	}
	cloudName, err := o.readMeshes(ctx, job, entries)
	switch {
	case cloudName != "":
		return o.readSurvey(ctx, job, entries, cloudName)
	case err != nil:
		return err
	case o.Lattice != latticeOptions{}:
		bounds, err := job.sceneBounds(ctx, o.scene, 0)
		o.points, o.placed = o.Lattice.over(bounds)
		return err
	}
	if err := o.openPoints(ctx, job, endsInArrays(job)); err != nil || !endsInArrays(job) {
		return err
	}
	whole, err := o.asking.Collect(ctx, answerBytes[o.Query])
	if err != nil {
		return err
	}
	_, finite := whole.Bounds()
	o.points = raycast.PointArray(geom.Array{Shape: withWidth(o.shapeOf(whole.Len()), 3), Data: whole.Points.Data})
	o.notFinite, o.wide = whole.Len()-finite, o.wide || isFloat64(whole.Points)
	return nil
}

// readMeshes stops at a cloud, and then returns its name and leaves nothing open.
func (o *distanceOptions) readMeshes(ctx context.Context, job *Job, entries []input.Entry) (cloudName string, err error) {
	reader, errCloud := job.Reader.Fork(), errors.New("a cloud")
	o.scene, err = job.readScene(ctx, reader, entries, input.SceneOptions{Bare: true, Refuse: func(name string) error {
		cloudName = name
		return errCloud
	}})
	if err = errors.Join(err, reader.Close()); errors.Is(err, errCloud) {
		return cloudName, nil
	}
	job.Reader.Warnings, job.Reader.Unit = reader.Warnings, reader.Unit
	for _, item := range o.scene {
		if item.Kind() == Cloud { // Only a kept scene gets this far with one.
			return "", Usagef("the scene holds %s as voxels, and distances are measured to triangles; for the nearest points, use an index", item.Name())
		} else if item.Mesh == nil {
			return "", fmt.Errorf("%s is a voxel grid, and distances are measured to triangles or points; give a mesh or a cloud as the scene", item.Name())
		}
		o.wide = o.wide || isFloat64(item.Mesh.Vertices.Points)
	}
	return "", err
}

func (o *distanceOptions) Run(ctx context.Context, job *Job) (Result, error) {
	if o.survey != nil {
		return o.runToSurvey(ctx, job)
	}
	scene, counts, err := job.buildScene(ctx, o.scene, 0)
	if err == nil && endsInArrays(job) {
		err = o.checkRoom(job)
	}
	if err == nil && o.hasSign() && cmp.Or(o.Sign, "auto") == "auto" {
		err = o.warnOfOpenMeshes(ctx, job, scene)
	}
	if err != nil {
		return Result{}, err
	}
	result := distanceResult{lattice: o.placed, triangleCounts: counts.triangleCounts}
	if !endsInArrays(job) {
		return o.runToMeshes(ctx, job, scene, result)
	}
	result.Shape = append([]int{}, o.points.Shape()...)
	result.Points, result.Invalid = product(result.Shape), o.notFinite
	arrays, err := o.answerPoints(ctx, scene, &result)
	job.warnOfNotFinite(o.asking, result.Invalid, "no answer")
	var value any = append(arrays, o.placed.arrays()...)
	if o.givesField() && (!job.IsLast || job.Returns == Value) && err == nil {
		value = &geom.Field{Origin: o.placed.Origin, Spacing: o.placed.Spacing, Counts: o.Lattice.Counts, Values: arrays[0].Data.([]float32), Kind: fieldKinds[o.Query]}
	}
	return Result{value, func(context.Context) (Report, error) { return result.report(job), nil }}, err
}

func (o *distanceOptions) sign() raycast.SignOptions {
	return raycast.SignOptions{Rule: signRules[cmp.Or(o.Sign, "auto")], Samples: int(o.Samples)}
}

func (o *distanceOptions) warnOfOpenMeshes(ctx context.Context, job *Job, scene *raycast.Scene) error {
	open, err := scene.OpenMeshes(ctx)
	for _, id := range open {
		job.Warnf("%s is an open mesh, so the way that its triangles face decides what is inside; --sign parity gives Open3D's rule", o.scene[id].Name())
	}
	return err
}

// answerPoints returns a query's arrays, and sums them up in result.
func (o *distanceOptions) answerPoints(ctx context.Context, scene *raycast.Scene, result *distanceResult) ([]geom.NamedArray, error) {
	shape, sign := result.Shape, o.sign()
	switch o.Query {
	case "distance":
		distances, err := scene.Distance(ctx, o.points)
		result.measure(distances)
		return []geom.NamedArray{named("distance", distances, shape...)}, err
	case "signed":
		distances, err := scene.SignedDistance(ctx, o.points, sign)
		result.measure(distances)
		result.Inside = new(countOf(distances, func(distance float32) bool { return distance < 0 }))
		return []geom.NamedArray{named("signed_distance", distances, shape...)}, err
	case "occupancy":
		inside, err := scene.Occupancy(ctx, o.points, sign)
		occupancy := make([]float32, len(inside))
		for i := range inside {
			if inside[i] {
				occupancy[i] = 1
			}
		}
		result.Inside = new(countOf(inside, isTrue))
		return []geom.NamedArray{named("occupancy", occupancy, shape...)}, err
	}
	closest, err := scene.Closest(ctx, o.points)
	if err != nil {
		return nil, err
	}
	result.measure(closest.Distance)
	points := named("points", closest.Points, withWidth(shape, 3)...)
	if !o.wide {
		narrow := make([]float32, len(closest.Points))
		for i, value := range closest.Points {
			narrow[i] = float32(value)
		}
		points.Data = narrow
	}
	return append([]geom.NamedArray{points}, hitfile.PrimitiveArrays(shape, closest.GeometryIDs, closest.PrimitiveIDs, closest.PrimitiveUVs, closest.Normals)...), nil
}
