package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

const slowest, fastest = 1.0 / 64, 64

// shownFrame says which frame of a sequence a source is.
type shownFrame struct {
	player *player
	index  int
	sensor *geom.Vec3
}

// A player gives a layer the frame that is due. The clock decides which that is, so a slow machine drops frames.
// Only the layer's sources refer to it, and its worker runs only while there is something to do.
type player struct {
	scene *scene
	*sequence
	series *layer.Series
	host   *device.Device
	wake   chan struct{}

	// The scene's lock guards the rest.
	playhead
	isWorking bool
	// broken has why each frame that was found so cannot be shown.
	broken map[int]string
}

func newPlayer(s *scene, q *sequence) *player {
	return &player{scene: s, sequence: q, wake: make(chan struct{}, 1), playhead: playhead{speed: 1, direction: 1}, broken: map[int]string{}}
}

// begin returns the first frame that can be read.
func (p *player) begin(ctx context.Context, dev *engine.Device) (_ source, err error) {
	p.host = opaque.Unwrap(dev).Host()
	if p.series, err = p.overview(ctx, dev); err != nil {
		return source{}, err
	}
	for index := range p.frames {
		var frame placed
		if frame, err = p.read(ctx, p.host, index); err == nil {
			return p.sourceOf(index, frame), nil
		} else if ctx.Err() != nil {
			return source{}, ctx.Err()
		}
		p.passOver(index, err)
	}
	return source{}, err
}

func (p *player) sourceOf(index int, frame placed) source {
	open := func(context.Context, *engine.Device, func(float64)) (fetched, error) {
		return fetched{Input: layer.Input{Cloud: frame.cloud}, facts: frame.facts}, nil
	}
	return source{name: p.name, origin: frame.origin, open: open, series: p.series, frame: &shownFrame{p, index, frame.sensor}}
}

func (p *player) passOver(index int, why error) {
	p.scene.update(func() { p.broken[index] = why.Error() })
	p.scene.warn("passed over " + why.Error())
}

// playhead is where the presenter has put a player.
type playhead struct {
	// While it plays, it was at frame start at the time since.
	playing bool
	start   int
	since   time.Time
	speed   float64
	// sought, if set, is a frame that is to be shown next. If that is broken, the nearest in direction is.
	sought    *int
	direction int
	// turn counts the presenter's requests.
	turn int
}

// play answers at once, and the frame follows.
func (s *session) play(_ context.Context, r wire.Request) (_ reply, err error) {
	s.scene.update(func() {
		parts := s.scene.model.value.parts
		if at := indexOf(parts, r.Layer); at < 0 {
			err = errNoLayer(r.Layer)
		} else if frame := parts[at].source.value.frame; frame == nil {
			err = fmt.Errorf("%s is not a sequence; open a folder of frames with `voxcast view --sequence`", parts[at].label)
		} else {
			err = frame.player.obey(r.Layer, frame.index, r.Playback)
		}
	})
	return done(), err
}

// obey is told the frame that shows. The caller holds the scene's lock.
func (p *player) obey(id, shown int, wish wire.Playback) error {
	switch last := len(p.frames) - 1; {
	case wish.Frame != nil && (*wish.Frame < 0 || *wish.Frame > last):
		return fmt.Errorf("there is no frame %d; choose one from 0 to %d", *wish.Frame, last)
	case wish.Speed != 0 && (wish.Speed < slowest || wish.Speed > fastest):
		return fmt.Errorf("the speed is %g; choose one from %g to %d", wish.Speed, slowest, fastest)
	case p.scene.life.Err() != nil:
		return errStopped
	}
	from := *cmp.Or(p.sought, &shown)
	if wish.Frame != nil || wish.Step != 0 {
		to := p.stepped(*cmp.Or(wish.Frame, &from), wish.Step)
		if p.direction = 1; to < from {
			p.direction = -1
		}
		p.sought, from = &to, to
	}
	p.playing, p.speed = *cmp.Or(wish.Playing, &p.playing), cmp.Or(wish.Speed, p.speed)
	p.start, p.since = from, time.Now()
	p.turn++
	if !p.isWorking {
		p.isWorking = true
		p.scene.tasks.Go(func() { p.work(id) })
	}
	select {
	case p.wake <- struct{}{}:
	default:
	}
	return nil
}

// stepped counts only the frames that are not known to be broken, and stops at the ends.
func (p *player) stepped(from, steps int) int {
	direction := cmp.Compare(steps, 0)
	for at := from + direction; steps != 0 && at >= 0 && at < len(p.frames); at += direction {
		if p.broken[at] == "" {
			from, steps = at, steps-direction
		}
	}
	return from
}

// A cue is the frame that is to be shown next. While a player plays, positions go on past the last frame, and so it loops.
type cue struct {
	position, turn int
	// isDue holds if the clock has chosen it. Wait, if above 0, is how long there is nothing to show.
	isDue bool
	wait  time.Duration
}

// nextCue is given the last one. It reports false when the worker is to end.
func (p *player) nextCue(id int, last cue) (next cue, goesOn bool) {
	s := p.scene
	s.mu.Lock()
	defer s.mu.Unlock()
	at := indexOf(s.model.value.parts, id)
	if at < 0 || !p.plays(s.model.value.parts[at]) || len(p.broken) == len(p.frames) || s.life.Err() != nil {
		p.sought, p.playing = nil, false
	}
	// The frames would go by unseen.
	p.playing = p.playing && s.clients[access.Presenter]+s.clients[access.Guest] > 0
	if p.sought != nil {
		if sound := p.stepped(*p.sought-p.direction, p.direction); sound != *p.sought-p.direction {
			return cue{position: sound, turn: p.turn}, true
		}
		return cue{position: p.stepped(*p.sought+p.direction, -p.direction), turn: p.turn}, true
	}
	if p.isWorking = p.playing; !p.playing {
		return cue{}, false
	}
	if last.turn != p.turn {
		last = cue{position: p.start, turn: p.turn}
	}
	interval := time.Duration(float64(time.Second) / (p.fps * p.speed))
	if wait := time.Until(p.since.Add(time.Duration(last.position+1-p.start) * interval)); wait > 0 {
		last.wait = wait
		return last, true
	}
	return cue{position: p.start + int(time.Since(p.since)/interval), turn: p.turn, isDue: true}, true
}

func (p *player) plays(layer part) bool {
	frame := layer.source.value.frame
	return frame != nil && frame.player == p
}

func (p *player) work(id int) {
	ahead := newReadAhead(p.scene.life, func(ctx context.Context, position int) (placed, error) {
		return p.read(ctx, p.host, position%len(p.frames))
	})
	defer ahead.close()
	for last := (cue{}); ; {
		next, goesOn := p.nextCue(id, last)
		switch {
		case !goesOn:
			return
		case next.wait > 0:
			select {
			case <-time.After(next.wait):
			case <-p.wake:
			case <-p.scene.life.Done():
			}
		case next.isDue && last.turn == next.turn:
			// The frames to come are taken to be as far apart as the last two that were due.
			due, stride := next.position, next.position-last.position
			next.position = ahead.latestUpTo(due, last.position)
			p.show(id, next, ahead.take(next.position, due+stride, due+2*stride))
			next.position = due
		default:
			p.show(id, next, ahead.take(next.position))
		}
		last, last.wait = next, 0
	}
}

// show gives the layer a frame, unless that is broken.
func (p *player) show(id int, at cue, await func() (placed, error)) {
	s, index := p.scene, at.position%len(p.frames)
	s.mu.Lock()
	isBroken := p.broken[index] != ""
	s.mu.Unlock()
	frame, err := await()
	if err == nil && !isBroken {
		from := p.sourceOf(index, frame)
		err = s.replaceBy(s.life, from, func(m *model, loaded layerData) error { return p.enter(m, id, at, loaded) })
		if errors.Is(err, errGone) {
			return
		}
		if err != nil && s.life.Err() == nil { // The fault may be the device's, so the frame can be tried again.
			s.warnOnce(filepath.Base(p.frames[index].Name) + ": " + from.explain(err))
		}
	} else if !isBroken && s.life.Err() == nil {
		p.passOver(index, err)
		return
	}
	if !at.isDue || err != nil && !isBroken {
		s.update(func() {
			if p.turn == at.turn {
				p.sought, p.start, p.since, p.playing = nil, index, time.Now(), p.playing && err == nil
			}
		})
	}
}

// enter refuses a frame of the clock's that a request has overtaken, so that a pause keeps the one that was on show.
func (p *player) enter(m *model, id int, at cue, loaded layerData) error {
	p.scene.mu.Lock()
	isOvertaken := at.isDue && at.turn != p.turn
	p.scene.mu.Unlock()
	if own := indexOf(m.parts, id); own < 0 || !p.plays(m.parts[own]) || isOvertaken {
		return errNoLayer(id)
	}
	return m.replaceData(id, loaded, steady)
}

// describeTimelines completes the layers that are sequences. The caller holds mu.
func (s *scene) describeTimelines(layers []wire.Layer) {
	const mostNamed = 3
	for i, part := range s.model.value.parts {
		frame := part.source.value.frame
		if frame == nil {
			continue
		}
		l, p := &layers[i], frame.player
		l.Timeline = &wire.Timeline{
			Frames: len(p.frames), Frame: frame.index, Name: filepath.Base(p.frames[frame.index].Name), Sensor: frame.sensor,
			Sought: *cmp.Or(p.sought, &frame.index), Playing: p.playing, FPS: p.fps, Speed: p.speed,
		}
		l.Notes = slices.Clone(l.Notes)
		for n, index := range slices.Sorted(maps.Keys(p.broken)) {
			if n == mostNamed {
				l.Notes = append(l.Notes, "passed over "+op.Counted(len(p.broken)-n, "other frame"))
				break
			}
			l.Notes = append(l.Notes, "passed over "+p.broken[index])
		}
	}
}
