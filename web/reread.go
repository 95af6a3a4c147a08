package web

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// needless is the key of a context's func(layerID int) bool, which says that its job need not read that layer on.
type needless struct{}

// rereading returns the layer.Input.Rereading of a layer. It tells the clients of progress, in steps, and of a file that has changed.
func (s *scene) rereading(layerID int, file *format.File) func(context.Context, float64) error {
	return func(job context.Context, share float64) error {
		s.mu.Lock()
		told, running := s.rereads[layerID]
		s.mu.Unlock()
		switch {
		case share == 1:
			s.update(func() {
				if delete(s.rereads, layerID); file != nil && file.Changed() {
					s.changedFiles[layerID] = true
				}
			})
		case !running || share < told || share >= told+progressStep:
			s.update(func() { s.rereads[layerID] = share })
		}
		if isNeedless, ok := job.Value(needless{}).(func(int) bool); ok && isNeedless(layerID) {
			return errOvertaken
		}
		return nil
	}
}

// withoutPaths takes the paths out of an error from reading layers again, which has their names already.
func (s *scene) withoutPaths(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	message := err.Error()
	for _, p := range s.model.value.parts {
		if from := p.source.value; from.path != "" {
			message = strings.ReplaceAll(message, from.name+": "+from.path+": ", from.name+": ")
		}
	}
	return errors.New(message)
}

// supersedable returns a context for r in which reading a layer again ends with errOvertaken, once a newer request of
// r's type waits or one that removes the layer.
func (s *session) supersedable(ctx context.Context, r wire.Request) context.Context {
	kind := s.kindOf(r.Type)
	if kind.queues {
		return ctx
	}
	return context.WithValue(ctx, needless{}, func(layerID int) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.ContainsFunc(s.waiting[kind.lane], func(newer wire.Request) bool {
			return supersedes(newer, r) || (newer.Type == "remove_layer" && newer.Layer == layerID)
		})
	})
}
