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
	"github.com/voxcast/voxcast/internal/viewer/script"

	"github.com/voxcast/voxcast/assets"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
)

// source is where a layer's data comes from. It is kept for as long as the layer, which reads it again for its real
// points, or to leave a device that was lost.
type source struct {
	name string
	// origin may be nil until the layer is announced. A mesh and the points beside it share one.
	origin *script.Origin
	// bytes is an upload's size, which tells it from others of its name.
	bytes int64
	// product is nil unless the data is the result of an operation.
	product *product
	// A placeholder makes way for the first layer that is a file, a sequence or a push.
	placeholder bool
	// path is the file's, or the folder or glob of the tiles, if there is one. Errors that clients see do not name it.
	path  string
	tiles []source
	open  opener
	// file is a cloud's, once it is open. remove, if set, deletes an upload.
	file   *format.File
	remove func()
	// points are the ones beside its triangles, once it has loaded.
	points *geom.Cloud

	// series is set for a push and for a sequence's frame, and frame for the latter.
	series *layer.Series
	frame  *shownFrame

	// The rest is set by the first load, and never changes. Only a cloud has an index.
	loading loading
	facts   facts
	index   *pointindex.Index
	// startIndex lets its building begin, which would slow down the first picture.
	startIndex func()
}

// loading is what the viewer's options say of reading a source.
type loading struct {
	size   float64
	cache  pointindex.Cache
	limits pointLimits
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
	// openIndex takes the place of Input for tiles.
	openIndex func(context.Context, pointindex.Options) (*pointindex.Index, error)
}

// An opener may report the share of the data that has been read, also later, while its cloud is being read.
type opener func(ctx context.Context, dev *engine.Device, progress func(share float64)) (fetched, error)

// load puts a source's data on a device. The caller must release it.
func load(ctx context.Context, from *counted[*source], dev *sharedDevice, how loading, progress func(share float64)) (layerData, error) {
	s := from.value
	if s.index != nil {
		return loadVoxels(ctx, from, dev, true)
	}
	data, err := s.open(ctx, dev.value, progress)
	if err != nil {
		return layerData{}, err
	}
	s.loading, s.points, data.Name = how, input.LoosePoints(data.Mesh), s.name
	if data.Cloud == nil && data.openIndex == nil {
		s.takeFacts(data.facts)
		data.Series = s.series
		loaded, err := layer.Load(ctx, dev.value, data.Input)
		if err != nil {
			return layerData{}, err
		}
		return layerData{data: shareLayer(loaded, dev, from), device: dev, source: from, facts: s.facts}, nil
	}
	if err := s.indexCloud(ctx, dev.value, data, progress); err != nil {
		return layerData{}, err
	}
	s.leaveOutBrokenTiles()
	s.takeFacts(facts{data.units, append(data.notes, s.index.Warnings()...)})
	return loadVoxels(ctx, from, dev, true)
}

func (s *source) takeFacts(found facts) {
	for i, note := range found.notes {
		found.notes[i] = s.withoutPath(note)
	}
	s.facts = found
}

func (s *source) closeFile() {
	if s.file != nil {
		_ = s.file.Close() // It was only read.
	}
}

func (s *source) close() {
	s.index.Close()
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
	for _, tile := range s.tiles {
		message = tile.withoutPath(message)
	}
	return strings.ReplaceAll(message, s.path, s.name)
}

// withoutPaths takes the paths out of an error from reading layers again.
func (s *scene) withoutPaths(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	message := err.Error()
	for _, p := range s.model.value.parts {
		from := p.source.value
		message = strings.ReplaceAll(from.withoutPath(message), from.name+": "+from.name+": ", from.name+": ")
	}
	return errors.New(message)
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
			return fetched{Input: layer.Input{Cloud: item.Points}, facts: facts{units, reader.Warnings}}, nil
		case item.Mesh != nil && item.Mesh.Len() == 0:
			return fetched{Input: layer.Input{Cloud: item.Points}, facts: facts{units, reader.Warnings}}, reader.Close()
		}
		reader.CountDroppedTriangles(item)
		return fetched{Input: layer.Input{Mesh: item.Mesh, Voxels: item.Voxels}, facts: facts{units, reader.Warnings}}, reader.Close()
	}
}

// shareOf is 0 while the total is not known.
func shareOf(done, total int64) float64 {
	if total <= 0 {
		return 0
	}
	return float64(done) / float64(total)
}
