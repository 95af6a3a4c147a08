package op

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
)

// Read opens the files, with their attributes only if the colours may need them.
func (o *renderOptions) Read(ctx context.Context, job *Job) (err error) {
	isBare := slices.Contains([]coloring{"auto", "rgb", "height"}, o.Color)
	o.scene, err = job.Reader.Scene(ctx, job.Entries, input.SceneOptions{Size: o.Size, Bare: isBare})
	return err
}

// Columns leaves the finer points, such as a column of a wide attribute, to the layers.
func (o *renderOptions) Columns(job *Job, in *geom.Cloud) (*geom.Cloud, error) {
	if in == nil || len(job.Entries) > 1 {
		return nil, nil
	}
	known := []string{"auto", "height", "density"}
	if in.HasColor() {
		known = slices.Insert(known, 1, "rgb")
	}
	if job.Kinds != Grid {
		known = append(known, attributeNames(in)...)
	}
	if whole, _, isColumn := strings.Cut(string(o.Color), "["); isColumn && checkColoring(whole, known) == nil {
		return nil, nil
	}
	return nil, checkColoring(string(o.Color), known)
}

func layerInput(item *input.Item) layer.Input {
	in := layer.Input{Name: item.Name(), Mesh: item.Mesh, Voxels: item.Voxels}
	if item.Kind() == Cloud {
		in.Cloud = item.Points
	}
	return in
}

// buildModel returns a model with a layer of each input. The job owns it.
func (o *renderOptions) buildModel(ctx context.Context, job *Job) (model *layer.Model, counts sceneCounts, err error) {
	layers := make([]*layer.Layer, len(o.scene))
	for i, item := range o.scene {
		if layers[i], err = layer.LoadWithoutStrays(ctx, job.Device, layerInput(item), o.Size); err != nil {
			return nil, counts, err
		}
		job.Own(layers[i])
	}
	look := layer.Look{Size: o.Size, Color: string(o.Color), Up: o.sceneUp()}
	if err := checkColoring(look.Color, layer.Colorings(layers)); err != nil {
		return nil, counts, err
	}
	if look.Size == 0 && o.scene.Has(Cloud) {
		look.Size, look.Coarsen = defaultSize(job, layer.NewSurvey(layers, look.Up)), true
	}
	if model, err = layer.Build(ctx, job.Device, layers, look, nil); err != nil {
		return nil, counts, err
	}
	if job.Own(model); look.Coarsen && model.Size() != look.Size {
		job.Warnf("%s", layer.Coarsened(look.Size, model.Size()))
	}
	return model, countModel(job, model, layers, o.scene), nil
}

// defaultSize returns the voxel size for a scene that was given none.
func defaultSize(job *Job, survey picture.Survey) float64 {
	size := survey.VoxelSize()
	if survey.IsCoarsened() {
		job.Warnf("a few points far from the rest force a coarse voxel size of %g; remove them to see detail (`voxcast info` shows the bounds)", size)
	}
	return size
}

func checkColoring(by string, known []string) error {
	if slices.Contains(known, by) || slices.Contains(known, strings.TrimPrefix(by, "attribute:")) {
		return nil
	}
	return Usagef("--color %s: the files have nothing of that name; give one of %.400s", by, strings.Join(known, ", "))
}

// countModel also warns of the points that were dropped.
func countModel(job *Job, model *layer.Model, layers []*layer.Layer, items input.Scene) (counts sceneCounts) {
	for i, l := range layers {
		info, grid := l.Info(), model.Grid(i)
		switch info.Kind {
		case layer.KindMesh:
			counts.addMesh(items[i])
		case layer.KindGrid:
			counts.Voxels, counts.Size = counts.Voxels+grid.Len(), cmp.Or(counts.Size, grid.Size())
		default:
			if info.Strays > 0 {
				job.Warnf("%s", info.StrayWarning())
			}
			job.warnOfDropped(info.Name, grid.Dropped()-info.Strays)
			counts.add(info.Points+info.Withheld, grid, model.Size())
			counts.Withheld += info.Withheld
		}
	}
	return counts
}

// framed returns what an automatic camera is to show: the scene, or its part in the clip box.
func (o *renderOptions) framed(survey picture.Survey, scene geom.Box) (picture.Survey, geom.Box) {
	if o.Clip == nil {
		return survey, scene
	}
	part := scene
	for axis := range part.Min {
		part.Min[axis], part.Max[axis] = max(part.Min[axis], o.Clip.Min[axis]), min(part.Max[axis], o.Clip.Max[axis])
	}
	if part.IsEmpty() || part == scene {
		return survey, scene
	}
	return survey.OfBox(part), part
}

type clipBox geom.Box

func (c *clipBox) UnmarshalText(text []byte) error {
	values, err := listOf(parseFinite)(string(text))
	if err != nil || len(values) != 6 {
		return errors.New("give six finite numbers, the lowest corner and then the highest, such as 0,0,0,10,10,3")
	}
	box := geom.Box{Min: geom.Vec3(values[:3]), Max: geom.Vec3(values[3:])}
	if size := box.Size(); slices.Min(size[:]) <= 0 {
		return errors.New("the box is empty; give the lowest corner first, below the highest on every axis")
	}
	*c = clipBox(box)
	return nil
}
