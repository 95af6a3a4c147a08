package web

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/voxcast/voxcast/geom"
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
	// argument is what a command calls it. An upload has none, nor has a cloud that was handed over.
	argument string
	// path is the file's, if there is one. Errors that clients see do not name it.
	path string
	open opener
	// file is a cloud's, once it is open. remove, if set, deletes an upload.
	file   *format.File
	remove func()
	// warnings are those of the file, and points the ones beside its triangles, once it has loaded.
	warnings []string
	points   *geom.Cloud
	// whole is the source of the mesh that these points stand beside, if they do.
	whole *source
}

// fetched is a layer's data, with what its file's reader has to say.
type fetched struct {
	layer.Input
	warnings []string
}

// An opener may report the share of the data that has been read, also later, while its cloud is being read.
type opener func(ctx context.Context, dev *engine.Device, progress func(share float64)) (fetched, error)

func (s *source) load(ctx context.Context, dev *engine.Device, size float64, progress func(share float64),
	rereading func(*format.File) func(context.Context, float64) error,
) (*layer.Layer, error) {
	data, err := s.open(ctx, dev, progress)
	if err != nil {
		return nil, err
	}
	s.warnings, s.points = data.warnings, input.LoosePoints(data.Mesh)
	input := data.Input
	file, isFile := input.Cloud.(*format.File)
	input.Name, input.Rereading = s.name, rereading(file)
	if isFile && s.path != "" {
		s.closeFile() // that of a load which lost its device
		s.file = file
		return layer.LoadWithoutStrays(ctx, dev, input, size, nil)
	}
	return layer.LoadWithoutStrays(ctx, dev, input, size, func(done, total int64) { progress(shareOf(done, total)) })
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
		switch {
		case err != nil:
			return fetched{}, errors.Join(err, reader.Close())
		case item.Kind() == input.Cloud:
			return fetched{layer.Input{Cloud: item.Points}, reader.Warnings}, nil
		case item.Mesh != nil && item.Mesh.Len() == 0:
			return fetched{layer.Input{Cloud: item.Points}, reader.Warnings}, reader.Close()
		}
		reader.CountDroppedTriangles(item)
		return fetched{layer.Input{Mesh: item.Mesh, Voxels: item.Voxels}, reader.Warnings}, reader.Close()
	}
}

// shareOf is 0 while the total is not known.
func shareOf(done, total int64) float64 {
	if total <= 0 {
		return 0
	}
	return float64(done) / float64(total)
}
