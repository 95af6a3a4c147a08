package web

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// session serves one client with a reader, a writer, and a worker for each lane that has requests.
// When the client is slow, its workers wait for its writer, and its requests replace one another meanwhile.
type session struct {
	conn    *websocket.Conn
	scene   *scene
	role    access.Role
	limits  wire.Limits
	limiter *rate.Limiter
	group   *errgroup.Group
	// results has no buffer, so that a worker is one frame ahead of the writer and no more. receipts are the reader's
	// own small replies, which wait in a buffer so that it can go on reading.
	results, receipts chan reply
	// casts belongs to the worker of their lane.
	casts    overtaking
	readings readings
	// ended is closed when the client has gone.
	ended <-chan struct{}

	// mu guards waiting, which has a key for each lane whose worker runs, with the requests that it has not begun.
	mu      sync.Mutex
	waiting map[string][]wire.Request
}

func newSession(conn *websocket.Conn, scene *scene, as access.Role) *session {
	limits := limitsOf(as, scene.limits)
	conn.SetReadLimit(limits.RequestBytes)
	return &session{
		conn: conn, scene: scene, role: as, limits: limits,
		limiter: rate.NewLimiter(rate.Limit(limits.RequestsPerSecond), limits.RequestsPerSecond),
		results: make(chan reply), receipts: make(chan reply, 64), waiting: map[string][]wire.Request{},
	}
}

// run returns when the client has gone or the viewer closes, with all that the session held released.
func (s *session) run() {
	var ctx context.Context
	s.group, ctx = errgroup.WithContext(s.scene.life)
	s.ended = ctx.Done()
	s.group.Go(func() error { return s.read(ctx) })
	s.group.Go(func() error { return s.write(ctx) })
	<-ctx.Done()
	reason := ""
	if s.scene.life.Err() != nil {
		reason = errStopped.Error()
	}
	hangUp(s.conn, websocket.CloseGoingAway, reason)
	_ = s.group.Wait() // Every error here means that the connection has ended, and nobody is left to tell.
}

func (s *session) read(ctx context.Context) error {
	for {
		kind, message, err := s.conn.ReadMessage()
		if err != nil {
			return err
		}
		r, err := s.parse(kind, message)
		if err == nil {
			err = s.dispatch(ctx, r)
		}
		if err == nil {
			continue
		}
		if err := s.send(ctx, s.receipts, r.ID, failure(err)); err != nil {
			return err
		}
		// A refusal counts against the rate too, or a flood could keep a core busy with them.
		if err := s.limiter.Wait(ctx); err != nil {
			return err
		}
	}
}

// parse returns the request's id even with an error, if it can be read.
func (s *session) parse(kind int, message []byte) (wire.Request, error) {
	frame, err := wire.Decode(message)
	r := wire.Request{Envelope: frame.Envelope}
	switch {
	case !s.limiter.Allow():
		return r, fmt.Errorf("too many requests; send at most %d a second", s.limits.RequestsPerSecond)
	case kind != websocket.BinaryMessage:
		return r, errors.New("the message is text; send binary frames")
	case err != nil:
		return r, err
	}
	err = frame.Unmarshal(&r)
	return r, err
}

// enqueue gives r to its lane's worker, and returns the request that it supersedes, if any.
func (s *session) enqueue(ctx context.Context, r wire.Request, kind requestKind) (superseded *wire.Request, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue, running := s.waiting[kind.lane]
	if !running {
		s.waiting[kind.lane] = nil
		s.group.Go(func() error { return s.work(ctx, kind.lane, r) })
		return nil, nil
	}
	if at := slices.IndexFunc(queue, func(older wire.Request) bool { return supersedes(r, older) }); at >= 0 && !kind.queues {
		superseded = new(queue[at])
		queue = slices.Delete(queue, at, at+1)
	} else if len(queue) >= 2*s.limits.Layers {
		return nil, errors.New("too many requests are waiting; send this one again when they are answered")
	}
	s.waiting[kind.lane] = append(queue, r)
	return superseded, nil
}

// supersedes lets a request about one layer pass those about others.
func supersedes(newer, older wire.Request) bool {
	return newer.Type == older.Type && (newer.Layer == older.Layer || newer.Layer == allLayers)
}

// work answers r, and then the requests that have come to its lane meanwhile.
func (s *session) work(ctx context.Context, lane string, r wire.Request) error {
	for more := true; more; r, more = s.next(lane) {
		answer, err := s.kindOf(r.Type).answer(ctx, r)
		if errors.Is(err, errOvertaken) {
			answer = superseded()
		} else if err != nil {
			answer = failure(s.scene.withoutPaths(err))
		}
		if err := s.send(ctx, s.results, r.ID, answer); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) next(lane string) (wire.Request, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.waiting[lane]
	if len(queue) == 0 {
		delete(s.waiting, lane)
		return wire.Request{}, false
	}
	s.waiting[lane] = queue[1:]
	return queue[0], true
}

// compute lends work the model that is shown once it is the client's turn.
func (s *session) compute(ctx context.Context, queue *access.Queue, work func(*model) error) error {
	return s.scene.turns.Take(ctx, s.role, queue, func() error { return s.scene.withModel(work) })
}
