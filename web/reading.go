package web

import (
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// readings has a client's latest request of each type that reads the layers' sources. Any earlier one is called off.
type readings struct {
	mu     sync.Mutex
	latest map[string]*wanted
}

type wanted struct {
	id uint32
	// stop is nil until the request has begun.
	stop context.CancelCauseFunc
}

// replace calls off the request of a type, and lets next take its place unless that is nil.
func (r *readings) replace(requestType string, next *wanted) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old := r.latest[requestType]; old != nil && old.stop != nil {
		old.stop(errOvertaken)
	}
	if r.latest == nil {
		r.latest = map[string]*wanted{}
	}
	if delete(r.latest, requestType); next != nil {
		r.latest[requestType] = next
	}
}

// begin reports whether a request is still wanted.
func (r *readings) begin(request wire.Request, stop context.CancelCauseFunc) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	latest := r.latest[request.Type]
	if latest == nil || latest.id != request.ID {
		return false
	}
	latest.stop = stop
	return true
}

func (s *session) stopReading(_ context.Context, r wire.Request) (reply, error) {
	s.readings.replace(r.Of, nil)
	return done(), nil
}

// A reading is one such request at work, on the scene as it was at its start.
type reading struct {
	wire.Request
	session *session
	model   *model
	clip    *geom.Box

	read int
	told time.Time
}

// readingKind is that of a request which work answers.
func (s *session) readingKind(requestType string, work func(*reading, context.Context) (reply, error)) requestKind {
	return requestKind{lane: requestType, reads: true, answer: func(ctx context.Context, r wire.Request) (answer reply, err error) {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		if !s.readings.begin(r, stop) {
			return reply{}, errOvertaken
		}
		err = s.scene.withModel(func(m *model) error {
			return s.scene.turns.First(func() (err error) {
				answer, err = work(&reading{Request: r, session: s, model: m, clip: s.scene.clipBox(), told: time.Now()}, ctx)
				return err
			})
		})
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return answer, err
	}}
}

// points returns those of a layer in a region that the clip box and its filter keep. A nil region is everywhere.
func (r *reading) points(p *part, region pointindex.Region, keep func(context.Context, *geom.Cloud) (*geom.Cloud, error)) geom.Source {
	if r.clip != nil {
		isClipped, isWanted := pointindex.InBox(*r.clip), region
		region = func(box geom.Box) bool { return isClipped(box) && (isWanted == nil || isWanted(box)) }
	}
	return &keptPoints{p, p.points(region), keep, r.count}
}

// passing returns all the points of a cloud that pass its filter.
func (p *part) passing() geom.Source {
	if p.where() == "" {
		return p.points(nil)
	}
	return &keptPoints{p, p.points(nil), p.passingOf, func(int) {}}
}

type keptPoints struct {
	part  *part
	all   geom.Source
	keep  func(context.Context, *geom.Cloud) (*geom.Cloud, error)
	count func(read int)
}

func (k *keptPoints) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range k.all.Pieces(ctx) {
			if err != nil {
				err = errors.New(k.part.source.value.explain(err))
			} else if err = ctx.Err(); err == nil {
				k.count(piece.Len())
				loose := *piece
				loose.RowSplits, loose.Width, loose.Height = nil, 0, 0
				piece, err = k.keep(ctx, &loose)
			}
			if !yield(piece, err) || err != nil {
				return
			}
		}
	}
}

// count tells the client of the points that have been read, a few times a second, and never waits for it.
func (r *reading) count(points int) {
	const pause = 250 * time.Millisecond
	if r.read += points; time.Since(r.told) < pause {
		return
	}
	r.told = time.Now()
	select {
	case r.session.receipts <- reply{header: &wire.Reading{Envelope: wire.Envelope{Type: "reading"}, Of: r.Type, Points: r.read}}.encoded(0):
	default:
	}
}
