package web

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/viewer/script"
	"github.com/voxcast/voxcast/internal/viewer/upload"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// PushCloud shows a cloud as the layer of that name, in place of what that had. It copies the cloud and returns without
// waiting for the picture, so the caller may reuse its slices at once. A push that has not begun to load gives way to the
// next of its name. One that then cannot be shown leaves the layer as it was, and goes to Options.Warn.
//
// The layer keeps its settings, its voxel size and its legend, and the cameras stay where they are, unless the cloud
// lies somewhere else altogether or is of quite another size.
func (h *Handler) PushCloud(name string, cloud *geom.Cloud) error {
	if cloud == nil {
		return errors.New("there is no cloud to push; remove a layer with Remove")
	}
	if err := cloud.Validate(); err != nil {
		return err
	}
	if err := device.Check3D(cloud); err != nil {
		return err
	}
	return h.scene.push(name, &fetched{Input: layer.Input{Cloud: copyOf(cloud)}})
}

// PushMesh is PushCloud for triangles.
func (h *Handler) PushMesh(name string, mesh *geom.Mesh) error {
	if mesh == nil {
		return errors.New("there is no mesh to push; remove a layer with Remove")
	}
	if _, _, err := bvh.Check(context.Background(), mesh); err != nil {
		return err
	}
	own := &geom.Mesh{Vertices: *copyOf(&mesh.Vertices), Triangles: slices.Clone(mesh.Triangles)}
	return h.scene.push(name, &fetched{Input: layer.Input{Mesh: own}})
}

// Remove takes away the layer of that name, if there is one, with any push that waits for it. It does not wait either.
func (h *Handler) Remove(name string) error { return h.scene.push(name, nil) }

func copyOf(cloud *geom.Cloud) *geom.Cloud {
	own := record.WithArrays(cloud, cloud.Len(), func(_ int, array geom.Array) any {
		return record.ElementType(array.Data).Slice(slices.Clone(record.Bytes(array.Data)))
	})
	if own.RowSplits = nil; own.Viewpoint != nil {
		own.Viewpoint = new(*own.Viewpoint)
	}
	return own
}

// A feed is what has been pushed under one name and is still to be done: a removal, and then the newest data.
type feed struct {
	removes bool
	data    *fetched
}

var errNoRoom = errors.New("remove a layer first")

// push takes data that nobody changes, or nil to remove the layer.
func (s *scene) push(name string, data *fetched) error {
	if name == "" || len(name) > upload.MaxNameBytes || !utf8.ValidString(name) {
		return fmt.Errorf("a layer's name is text of 1 to %d bytes", upload.MaxNameBytes)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return errStopped
	}
	waiting, isFed := s.feeds[name]
	if !isFed && s.labelled(name) == nil {
		if data == nil {
			return nil
		}
		taken := len(s.news.header.Layers)
		for other := range s.feeds {
			if s.labelled(other) == nil {
				taken++
			}
		}
		if taken >= s.limits.Layers {
			return fmt.Errorf("the viewer holds at most %d layers; push to one of their names, or %w", s.limits.Layers, errNoRoom)
		}
	}
	if s.feeds[name] = (feed{removes: waiting.removes || data == nil, data: data}); !isFed {
		s.tasks.Go(func() { s.drain(name) })
	}
	return nil
}

// labelled returns a layer in any state, or nil. The caller holds mu.
func (s *scene) labelled(name string) *wire.Layer {
	layers := s.news.header.Layers
	if at := slices.IndexFunc(layers, func(l wire.Layer) bool { return l.Label == name }); at >= 0 {
		return &layers[at]
	}
	return nil
}

// drain shows a name's pushes one at a time, until none waits.
func (s *scene) drain(name string) {
	for {
		s.mu.Lock()
		next, present := s.feeds[name], s.labelled(name)
		if next == (feed{}) || s.life.Err() != nil {
			delete(s.feeds, name)
			s.mu.Unlock()
			return
		}
		s.feeds[name] = feed{}
		s.mu.Unlock()
		if err := s.showPushed(name, next, present); err != nil && s.life.Err() == nil && !errors.Is(err, errGone) {
			s.warnOnce(err.Error())
		}
	}
}

// showPushed is given the layer that has the name now, or nil.
func (s *scene) showPushed(name string, next feed, present *wire.Layer) error {
	if present != nil && (next.removes || present.State != wire.Ready) {
		if id := present.ID; !s.dismiss(id) {
			if err := s.change(s.life, func(m *model) error { return m.remove(id) }); err != nil && !errors.Is(err, errGone) {
				return err
			}
		}
		present = nil
	}
	if next.data == nil {
		return nil
	}
	from := source{name: name, origin: &script.Origin{File: name}, series: new(layer.Series)}
	from.open = func(context.Context, *engine.Device, func(float64)) (fetched, error) { return *next.data, nil }
	if present == nil {
		return s.add(s.life, from)
	}
	if was := s.sourceOf(present.ID); was != nil && was.series != nil && was.frame == nil {
		from.series = was.series
	}
	if err := s.replace(s.life, present.ID, from, steadyIfAlike); errors.Is(err, errGone) {
		return s.add(s.life, from)
	} else if err != nil {
		return errors.New(from.explain(err))
	}
	return nil
}

// sourceOf returns nil unless the layer is ready. The source is not held, so only its description may be read.
func (s *scene) sourceOf(id int) *source {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := indexOf(s.model.value.parts, id); at >= 0 {
		return s.model.value.parts[at].source.value
	}
	return nil
}

// warnOnce is warn for what may go wrong in the same way ten times a second.
func (s *scene) warnOnce(message string) {
	s.mu.Lock()
	isNews := message != s.lastWarning
	s.lastWarning = message
	s.mu.Unlock()
	if isNews {
		s.warn(message)
	}
}
