package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// scene is what all clients share.
type scene struct {
	options     Options
	limits      wire.Limits
	instance    string
	pointLimits pointLimits
	// home is the caller's device, which the scene never closes.
	home  *engine.Device
	turns *access.Turns
	wgsl  wgslDevice
	// building is held from copying the model to replacing it, and sweeping from reading the sensor to posting its sweep.
	building, sweeping, loading *semaphore.Weighted

	// life ends when the viewer closes. tasks are what close then waits for.
	life  context.Context
	stop  context.CancelFunc
	tasks sync.WaitGroup
	// exports has the files that wait to be fetched, by their tickets.
	exports sync.Map

	// mu guards the rest, and orders additions to tasks before close's wait.
	mu        sync.Mutex
	model     *counted[*model]
	arrivals  []*arrival
	followers map[*counted[*source]]*follower
	// nodes has those of each cloud that is shown, and is replaced whole. lastNodes counts their revisions.
	nodes     map[int]shownNodes
	lastNodes int
	removed   map[int]*removal
	// feeds has an entry for each name whose pushes are being shown.
	feeds       map[string]feed
	lastWarning string
	lastLayer   int
	changes     int
	clip        *wire.Box
	sensor      *wire.Sensor
	devices     []engine.Info
	clients     map[access.Role]int
	news        news
}

// news is the newest of each thing that is pushed. Each session sends the parts that differ from those it sent last,
// so a slow one skips what is stale. It is all host memory, and never changes once it is posted.
type news struct {
	header                             *wire.Scene
	preview, sweep, presenter, warning *[]wire.Parts
	// outdated is closed when there is newer news.
	outdated chan struct{}
}

func newScene(dev *engine.Device, options Options, limits wire.Limits) *scene {
	s := &scene{
		options: options, limits: limits, instance: rand.Text(), home: dev, turns: access.NewTurns(),
		building: semaphore.NewWeighted(1), sweeping: semaphore.NewWeighted(1), loading: semaphore.NewWeighted(concurrentLoads),
		devices: []engine.Info{dev.Info()}, clients: map[access.Role]int{}, followers: map[*counted[*source]]*follower{}, pointLimits: defaultPointLimits,
		removed: map[int]*removal{}, feeds: map[string]feed{},
		news: news{outdated: make(chan struct{})},
	}
	s.life, s.stop = context.WithCancel(context.Background())
	s.model = emptyModel(dev, options).share()
	s.update(func() {})
	s.tasks.Go(s.listDevices)
	return s
}

func (s *scene) close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.tasks.Wait()
	s.model.release()
	s.wgsl.close()
	s.mu.Lock()
	removed := slices.Collect(maps.Keys(s.removed))
	s.mu.Unlock()
	for _, id := range removed {
		s.forgetRemoved(id)
	}
}

var errStopped error = stoppedError{}

type stoppedError struct{}

func (stoppedError) Error() string { return "the viewer has stopped; start it again" }

func (stoppedError) Unwrap() error { return engine.ErrClosed }

// enter counts a task, which must then call tasks.Done. The caller holds mu.
func (s *scene) enter() error {
	if s.life.Err() != nil {
		return errStopped
	}
	s.tasks.Add(1)
	return nil
}

// update runs change under the lock, and tells the clients of the scene after it.
func (s *scene) update(change func()) {
	s.post(func(n *news) {
		change()
		n.header = s.header()
	})
}

// post changes the news under the lock.
func (s *scene) post(change func(*news)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.news)
	close(s.news.outdated)
	s.news.outdated = make(chan struct{})
}

func (s *scene) latest() news {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.news
}

// withModel lends work the present model, which stays open until work returns. Work runs again if the device is lost.
func (s *scene) withModel(work func(*model) error) error {
	return s.surviving(func(*sharedDevice) error {
		s.mu.Lock()
		held := s.model.hold()
		s.mu.Unlock()
		defer held.release()
		return work(held.value)
	})
}

// header leaves out what depends on the client's role. The caller holds mu.
func (s *scene) header() *wire.Scene {
	header := s.model.value.header
	header.Envelope = wire.Envelope{Type: "scene"}
	header.Instance, header.Busy, header.Guests = s.instance, s.changes > 0, s.clients[access.Guest]
	header.Clip, header.Sensor, header.Devices = s.clip, s.sensor, s.devices
	header.Lidars, header.Background = geom.LidarPresets(), picture.DefaultBackground
	header.Layers = append([]wire.Layer{}, header.Layers...)
	s.describeIndexes(header.Layers)
	s.describeTimelines(header.Layers)
	for _, a := range s.arrivals {
		header.Layers = append(header.Layers, a.Layer)
	}
	slices.SortFunc(header.Layers, func(a, b wire.Layer) int { return a.ID - b.ID })
	return &header
}

func (s *scene) setClip(box *wire.Box) error {
	if box != nil && geom.Box(*box).IsEmpty() {
		return errors.New("the clip box's min lies beyond its max; swap them")
	}
	s.update(func() { s.clip = box })
	return nil
}

func (s *scene) present(camera wire.Camera, mode, shown string) error {
	if !slices.Contains([]string{"", "points", "voxels", "auto", "engine"}, shown) {
		return fmt.Errorf("there is no picture %.40q; use points, voxels, auto or engine", shown)
	}
	if _, err := picture.ParseMode(mode); err != nil {
		return err
	}
	if _, err := viewOf(camera); err != nil {
		return err
	}
	frame, err := wire.Encode(&wire.Presenter{Envelope: wire.Envelope{Type: "presenter"}, Camera: camera, Mode: mode, Picture: shown})
	if err == nil {
		s.post(func(n *news) { n.presenter = &[]wire.Parts{frame} })
	}
	return err
}

// admit counts a client, which must then leave. Each role has its own places, so guests cannot lock the presenter out.
func (s *scene) admit(as access.Role) (err error) {
	s.update(func() {
		if s.clients[as] == s.limits.Clients {
			err = errors.New("the viewer is open in too many pages; close one, or try again later")
		} else if err = s.enter(); err == nil {
			s.clients[as]++
		}
	})
	return err
}

func (s *scene) leave(as access.Role) {
	s.update(func() { s.clients[as]-- })
	s.tasks.Done()
}
