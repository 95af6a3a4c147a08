package op

import (
	"cmp"
	"context"
	"io"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/raycast"
)

// Kept is what BuildScene or BuildIndex leaves on a device. It can be lent to any number of steps on that device, also
// at once. It may share the memory of its input, and whoever gets it closes it.
type Kept interface {
	io.Closer
	isKept()
}

// BuildScene and BuildIndex are in no table, since only a caller that goes on living has any use for their results.
var (
	BuildScene = &Operation{Name: "scene", Takes: Cloud | Mesh | Grid | Volume, Inputs: Separate, InputWords: "a mesh, a cloud or a grid", Defaults: &sceneOptions{}}
	BuildIndex = &Operation{Name: "index", Takes: Cloud, Bare: true, InputWords: "a cloud", Defaults: &indexOptions{}}
)

// unlisted is embedded in the options of operations that are in no table, and so in no chain or batch.
type unlisted struct{}

func (unlisted) Gives(Kind) Kind       { return 0 }
func (unlisted) Margin() Margin        { return Margin{} }
func (unlisted) Effort(float64) Effort { return Effort{} }

func reportOf(keys func() any) func(context.Context) (Report, error) {
	return func(context.Context) (Report, error) { return Report{Keys: keys()}, nil }
}

type sceneOptions struct {
	unlisted
	Size float64 `flag:"size" number:"positive" help:"turn each cloud of the scene into voxels of size {S}"`

	items input.Scene
}

// keptScene stands for the members of a scene, in cast and distance.
type keptScene struct {
	scene *raycast.Scene
	// Closer frees the scene and its grids.
	io.Closer
	items  input.Scene
	counts sceneCounts
	bounds geom.Box
	unit   crs.Unit
}

func (*keptScene) isKept() {}

func (o *sceneOptions) Read(ctx context.Context, job *Job) (err error) {
	o.items, err = job.Reader.Scene(ctx, job.Entries, input.SceneOptions{Size: o.Size, Bare: true, Refuse: (&castOptions{Size: o.Size}).checkCloud})
	return err
}

func (o *sceneOptions) Run(ctx context.Context, job *Job) (Result, error) {
	bounds, err := o.items.Bounds(ctx, o.Size)
	if err != nil {
		return Result{}, err
	}
	scene, counts, err := job.newScene(ctx, o.items, o.Size)
	if err != nil {
		return Result{}, err
	}
	kept := &keptScene{scene, &Job{owned: append(job.owned, scene)}, o.items, counts, bounds, job.Unit}
	job.owned = nil
	return Result{kept, reportOf(func() any {
		return struct {
			Computed
			sceneCounts
		}{job.Computed(), counts}
	})}, nil
}

// keptScene returns nil unless the job's one entry is such a scene.
func (j *Job) keptScene() *keptScene {
	if len(j.Entries) != 1 {
		return nil
	}
	kept, _ := j.Entries[0].Value.(*keptScene)
	return kept
}

type indexOptions struct{ unlisted }

// keptIndex is a cloud, which neighbors need not index again.
type keptIndex struct {
	*geom.Cloud
	index               *cloud.Index
	notFinite, withheld int
}

func (*keptIndex) isKept()        {}
func (k *keptIndex) Close() error { return k.index.Close() }

func (*indexOptions) Run(ctx context.Context, job *Job) (Result, error) {
	points, err := job.Input.Collect(ctx, 0)
	if err = cmp.Or(err, job.Input.CheckLengths(ctx)); err != nil {
		return Result{}, err
	}
	kept := &keptIndex{Cloud: points}
	isWithheld := attribute.WithheldRows(points.Attributes)
	for row := range points.Len() {
		if !points.Point(row).IsFinite() {
			kept.notFinite++
		} else if isWithheld != nil && isWithheld(row) {
			kept.withheld++
		}
	}
	if kept.index, err = cloud.NewIndex(ctx, job.Device, points); err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.warnOfNotFinite(job.Input, kept.notFinite, "no neighbours")
	return Result{kept, reportOf(func() any {
		return struct {
			Computed
			Points int `json:"points"`
		}{job.Computed(), points.Len()}
	})}, nil
}
