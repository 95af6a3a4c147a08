package web

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/input"

	"github.com/voxcast/voxcast/assets"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/render/layer"
)

// source is where a layer's data comes from. It is kept for as long as the layer, which reads it again if it is
// streamed, or to leave a device that was lost.
type source struct {
	name string
	// origin may be nil until the layer is announced. A mesh and the points beside it share one.
	origin *origin
	// bytes is an upload's size, which tells it from others of its name.
	bytes int64
	// A placeholder makes way for the first layer that is a file.
	placeholder bool
	// path is the file's, if there is one. Errors that clients see do not name it.
	path string
	open opener
	// file is a cloud's, once it is open. remove, if set, deletes an upload.
	file   *format.File
	remove func()
	// points are the ones beside its triangles, once it has loaded.
	points *geom.Cloud
}

// facts are what a layer's reader has to say of its data.
type facts struct {
	units crs.Units
	// notes say what is odd about it.
	notes []string
}

func (f facts) unitNames() [3]string {
	return [3]string{f.units.Horizontal.Name, f.units.Horizontal.Name, f.units.Vertical.Name}
}

// fetched is a layer's data, with its facts.
type fetched struct {
	layer.Input
	facts
}

// An opener may report the share of the data that has been read, also later, while its cloud is being read.
type opener func(ctx context.Context, dev *engine.Device, progress func(share float64)) (fetched, error)

func (s *source) load(ctx context.Context, dev *engine.Device, size float64, progress func(share float64),
	rereading func(*format.File) func(context.Context, float64) error,
) (*layer.Layer, facts, error) {
	data, err := s.open(ctx, dev, progress)
	if err != nil {
		return nil, facts{}, err
	}
	s.points = input.LoosePoints(data.Mesh)
	input := data.Input
	file, isFile := input.Cloud.(*format.File)
	input.Name, input.Rereading = s.name, rereading(file)
	counting := func(done, total int64) { progress(shareOf(done, total)) }
	if isFile && s.path != "" {
		s.closeFile() // that of an earlier load
		s.file, counting = file, nil
	}
	for i, note := range data.notes {
		data.notes[i] = s.withoutPath(note)
	}
	loaded, err := layer.LoadWithoutStrays(ctx, dev, input, size, counting)
	return loaded, data.facts, err
}

func (s *source) closeFile() {
	if s.file != nil {
		_ = s.file.Close() // It was only read.
	}
}

func (s *source) close() {
	s.closeFile()
	if s.remove != nil {
		s.remove()
	}
}

// explain names the layer, in place of its path.
func (s *source) explain(err error) string {
	return s.name + ": " + strings.TrimPrefix(s.withoutPath(err.Error()), s.name+": ")
}

func (s *source) withoutPath(message string) string {
	if s.path == "" {
		return message
	}
	return strings.ReplaceAll(message, s.path, s.name)
}

func openerOf(cloud geom.Source) opener {
	return func(context.Context, *engine.Device, func(float64)) (fetched, error) {
		return fetched{Input: layer.Input{Cloud: cloud}}, nil
	}
}

func openDemo(ctx context.Context, dev *engine.Device, _ func(float64)) (fetched, error) {
	cloud, err := assets.Demo(ctx, dev)
	if err != nil {
		return fetched{}, fmt.Errorf("scanning the demo: %w", err)
	}
	return fetched{Input: layer.Input{Cloud: cloud}}, nil
}

// fileOpener leaves a cloud's file open, as the input's Cloud.
func fileOpener(path string, reader input.Reader) opener {
	return func(ctx context.Context, _ *engine.Device, report func(float64)) (fetched, error) {
		// If opening has to go through the file, that is the first part of the progress, and reading the points the rest.
		share := 0.0
		ctx = progress.With(ctx, func(stage string, done, total int64) {
			if strings.HasPrefix(stage, input.Opening) {
				share = 0.4 * shareOf(done, total)
				report(share)
			} else {
				report(share + (1-share)*shareOf(done, total))
			}
		})
		reader := reader.Fork()
		item, err := reader.Open(ctx, input.Entry{Name: path}, input.Want{Kinds: input.Cloud | input.Mesh | input.Grid, Shown: true})
		if err != nil {
			return fetched{}, errors.Join(err, reader.Close())
		}
		var units crs.Units
		if item.Kind() == input.Cloud {
			units = item.Units(ctx)
			reader.NoteUnits(ctx, item)
		}
		switch {
		case item.Kind() == input.Cloud:
			return fetched{layer.Input{Cloud: item.Points}, facts{units, reader.Warnings}}, nil
		case item.Mesh != nil && item.Mesh.Len() == 0:
			return fetched{layer.Input{Cloud: item.Points}, facts{units, reader.Warnings}}, reader.Close()
		}
		reader.CountDroppedTriangles(item)
		return fetched{layer.Input{Mesh: item.Mesh, Voxels: item.Voxels}, facts{units, reader.Warnings}}, reader.Close()
	}
}

// shareOf is 0 while the total is not known.
func shareOf(done, total int64) float64 {
	if total <= 0 {
		return 0
	}
	return float64(done) / float64(total)
}
