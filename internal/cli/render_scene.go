package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
)

// readLayers reads the files, and their attributes only if the colours may need them.
func (a *app) readLayers(ctx context.Context, paths []string, f renderFlags) (sceneFiles, error) {
	options := format.Options{SkipAttributes: slices.Contains([]string{"auto", "rgb", "height"}, f.look.Color)}
	return a.readSceneWith(ctx, paths, options, f.look.Size, mostHeldPoints, nil)
}

func (s sceneFiles) layerInput(i int) layer.Input {
	switch {
	case s.saved[i] != nil:
		return layer.Input{Name: s.paths[i], Voxels: s.saved[i]}
	case s.isCloud[i]:
		cloud, _ := s.cloud(i)
		return layer.Input{Name: s.paths[i], Cloud: cloud}
	}
	return layer.Input{Name: s.paths[i], Mesh: s.meshes[i]}
}

// withLayers lends work a layer of each file.
func withLayers(ctx context.Context, dev *engine.Device, files sceneFiles, work func([]*layer.Layer) error) (err error) {
	var layers []*layer.Layer
	defer func() {
		for _, l := range layers {
			err = errors.Join(err, l.Close())
		}
	}()
	for i := range files.paths {
		l, err := layer.LoadWithoutStrays(ctx, dev, files.layerInput(i), files.size, nil)
		if err != nil {
			return err
		}
		layers = append(layers, l)
	}
	return work(layers)
}

func checkColoring(by string, layers []*layer.Layer) error {
	known := layer.Colorings(layers)
	if slices.Contains(known, by) || slices.Contains(known, strings.TrimPrefix(by, "attribute:")) {
		return nil
	}
	return usagef("--color %s: the files have nothing of that name; give one of %.400s", by, strings.Join(known, ", "))
}

// countModel also warns of the points that were dropped.
func (a *app) countModel(model *layer.Model, layers []*layer.Layer) (counts sceneCounts) {
	for i, l := range layers {
		info, grid := l.Info(), model.Grid(i)
		switch info.Kind {
		case layer.KindMesh:
			counts.Triangles += info.Triangles
		case layer.KindGrid:
			counts.Voxels, counts.Size = counts.Voxels+grid.Len(), cmp.Or(counts.Size, grid.Size())
		default:
			if info.Strays > 0 {
				a.warnf("%s", info.StrayWarning())
			}
			a.warnOfDropped(info.Name, grid.Dropped()-info.Strays)
			counts.add(info.Points, grid, model.Size())
		}
	}
	return counts
}

// framed returns what an automatic camera is to show: the scene, or its part in the clip box.
func (f renderFlags) framed(survey picture.Survey, scene geom.Box) (picture.Survey, geom.Box) {
	if f.style.Clip == nil {
		return survey, scene
	}
	part := scene
	for axis := range part.Min {
		part.Min[axis], part.Max[axis] = max(part.Min[axis], f.style.Clip.Min[axis]), min(part.Max[axis], f.style.Clip.Max[axis])
	}
	if part.IsEmpty() || part == scene {
		return survey, scene
	}
	return survey.OfBox(part), part
}

func parseClip(text string) (geom.Box, error) {
	values, err := listOf(parseFinite)(text)
	if err != nil || len(values) != 6 {
		return geom.Box{}, errors.New("give six finite numbers, the lowest corner and then the highest, such as 0,0,0,10,10,3")
	}
	box := geom.Box{Min: geom.Vec3(values[:3]), Max: geom.Vec3(values[3:])}
	if size := box.Size(); slices.Min(size[:]) <= 0 {
		return box, errors.New("the box is empty; give the lowest corner first, below the highest on every axis")
	}
	return box, nil
}
