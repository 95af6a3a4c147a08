package op

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op/hitfile"
	"github.com/voxcast/voxcast/raycast"
)

const maxSamples = 255

var signRules = map[string]raycast.SignRule{"auto": raycast.SignAuto, "parity": raycast.SignParity, "winding": raycast.SignWinding}

type distanceOptions struct {
	Points  Data[PointArray] `flag:"points" help:"ask about the points in {FILE}: a .npy of shape [...,3], or any cloud"`
	Lattice latticeOptions
	Query   string `flag:"query" oneof:"closest distance signed occupancy" help:"the {KIND} of answer: closest, distance, signed or occupancy (default distance)"`
	Sign    string `flag:"sign" oneof:"auto parity winding" help:"the {RULE} for inside: auto, which joins bodies and signs sheets, parity (Open3D's) or winding (default auto)"`
	Samples votes  `flag:"samples" help:"an odd number {N} of rays vote under --sign parity (default 1)"`

	scene  input.Scene
	points raycast.Points
	// placed is nil for points from a file.
	placed *lattice
	// wide says that the points or a mesh are float64.
	wide bool
}

// PointArray is a cloud's coordinates, or an array of shape [...,3].
type PointArray struct{ geom.Array }

// Load keeps an array's leading shape, which a cloud cannot.
func (p *PointArray) Load(ctx context.Context, reader *input.Reader, path string) (err error) {
	if input.HasExtension(path, ".npy") {
		p.Array, err = format.ReadArray(ctx, path)
	}
	if err == nil && p.Data != nil { // An array that is refused may be a cloud with named fields.
		// As a cloud, [N,3] may be whole numbers too.
		if err = checkRows(path, p.Array, "points", 3, "x, y and z"); err == nil || len(p.Shape) != 2 || p.Shape[1] != 3 {
			return err
		}
	}
	_, cloud, err := reader.Cloud(ctx, input.Entry{Name: path}, input.Want{Bare: true})
	if err == nil {
		p.Array = cloud.Points
	}
	return err
}

func (p *PointArray) notFinite() int {
	flat := geom.Cloud{Points: geom.Array{Shape: []int{product(p.Shape) / 3, 3}, Data: p.Data}}
	_, finite := flat.Bounds()
	return flat.Len() - finite
}

type distanceResult struct {
	Computed
	*lattice
	triangleCounts
	Shape   []int `json:"shape"`
	Points  int   `json:"points"`
	Invalid int   `json:"invalid_points"`
	// Min and Max are those of the finite distances, and Inside is set by the queries that have a sign.
	Min    *float32 `json:"min_distance,omitempty"`
	Max    *float32 `json:"max_distance,omitempty"`
	Inside *int     `json:"inside,omitempty"`
}

func init() {
	register(Operation{
		Name: "distance", Usage: "MESH... (--points FILE | --resolution N) [-o OUT.npz]",
		Summary: "Find how far points are from meshes, and whether they are inside",
		Example: "  voxcast distance part.stl --points scan.ply -o deviation.npz\n" +
			"  voxcast distance part.stl --resolution 128 --query signed -o field.npz",
		Takes: Mesh, Inputs: Separate,
		Output:   "write the arrays to {FILE}.npz",
		Defaults: &distanceOptions{Query: "distance"},
		Fixes: []Fix{
			{Words: "overlapping bodies, doubled faces and open sheets have the right inside", With: "query=signed query=occupancy"},
			{Words: "all devices pick the same closest triangle", With: "query=closest"},
		},
	})
}

func (*distanceOptions) Gives(Kind) Kind { return Arrays }
func (*distanceOptions) Margin() Margin  { return Margin{Whole: "measures to whole meshes"} }

func (o *distanceOptions) Effort(bytes float64) Effort {
	points, triangles := o.Lattice.Counts.points(), float64(o.scene.Triangles())
	if given := o.Points.Value; given != nil {
		points = float64(product(given.Shape) / 3)
	}
	return Effort{Grouped: bytes, Triangles: triangles, Closest: points * math.Sqrt(triangles), Rays: points * float64(max(o.Samples, 1))}
}

type votes int

func (v *votes) UnmarshalText(text []byte) error {
	samples, err := strconv.Atoi(string(text))
	if *v = votes(samples); err != nil || samples < 1 || samples > maxSamples || samples%2 == 0 {
		return fmt.Errorf("give an odd number from 1 to %d, so that the vote cannot tie", maxSamples)
	}
	return nil
}

func (o *distanceOptions) hasSign() bool { return o.Query == "signed" || o.Query == "occupancy" }

func (o *distanceOptions) Check(*Job) error {
	switch {
	case o.Points.IsGiven() && o.Lattice != latticeOptions{}:
		return Usagef("--points and the lattice of --resolution, --min and --max both give the points; use one or the other")
	case !o.Points.IsGiven() && o.Lattice.Counts == resolution{}:
		return Usagef("distance needs points; give --points FILE or --resolution N")
	case !o.hasSign() && (o.Sign != "" || o.Samples != 0):
		return Usagef("--sign and --samples decide what is inside; they need --query signed or occupancy")
	case o.Sign == "winding" && o.Samples > 1:
		return Usagef("--samples counts the rays of --sign parity; leave it out with --sign winding")
	}
	return checkRange(o.Lattice.Min, o.Lattice.Max)
}

func (o *distanceOptions) Read(ctx context.Context, job *Job) (err error) {
	o.scene, err = job.Reader.Scene(ctx, job.Entries, input.SceneOptions{Bare: true, Refuse: func(name string) error {
		return fmt.Errorf("%s is a cloud (it has no faces), and distances are measured to triangles; give a mesh as the scene, and a cloud as --points", name)
	}})
	if err != nil {
		return err
	}
	for _, item := range o.scene {
		if item.Mesh == nil {
			return fmt.Errorf("%s is a voxel grid, and distances are measured to triangles; give a mesh as the scene", item.Name())
		}
		o.wide = o.wide || isFloat64(item.Mesh.Vertices.Points)
	}
	if given := o.Points.Value; given != nil {
		o.points, o.wide = raycast.PointArray(given.Array), o.wide || isFloat64(given.Array)
		return nil
	}
	bounds, err := o.scene.Bounds(ctx, 0)
	o.points, o.placed = o.Lattice.over(bounds)
	return err
}

func (o *distanceOptions) Run(ctx context.Context, job *Job) (Result, error) {
	scene, counts, err := job.buildScene(ctx, o.scene, 0)
	if err != nil {
		return Result{}, err
	}
	if err := o.checkRoom(job); err != nil {
		return Result{}, err
	}
	shape := append([]int{}, o.points.Shape()...)
	result := distanceResult{lattice: o.placed, triangleCounts: counts.triangleCounts, Shape: shape, Points: product(shape)}
	arrays, err := o.answerPoints(ctx, scene, &result)
	if err == nil && o.hasSign() && cmp.Or(o.Sign, "auto") == "auto" {
		err = o.warnOfOpenMeshes(ctx, job, scene)
	}
	if given := o.Points.Value; given != nil {
		result.Invalid = given.notFinite()
	}
	if result.Invalid > 0 {
		job.Warnf("%s: no answer for %s with a coordinate that is not finite", o.Points.Path, Counted(result.Invalid, "point"))
	}
	return Result{append(arrays, o.placed.arrays()...), func(context.Context) (Report, error) {
		result.Computed = job.Computed()
		return report(result, result.words()), nil
	}}, err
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
	shape, sign := result.Shape, raycast.SignOptions{Rule: signRules[cmp.Or(o.Sign, "auto")], Samples: int(o.Samples)}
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
	words := Counted(r.Points, "point") + " against " + r.triangleCounts.words()
	if r.Min != nil {
		words += fmt.Sprintf(", at distances from %.6g to %.6g", *r.Min, *r.Max)
		if r.Unit != "" {
			words += " " + crs.Unit{Name: r.Unit}.Plural()
		}
	}
	if r.Inside != nil {
		words += ", with " + Counted(*r.Inside, "point") + " inside"
	}
	return words
}
