package web

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
)

// writeTimeout is how long a client may take over one frame before it is dropped.
const writeTimeout = time.Minute

// session serves one client with three goroutines: a reader, a writer, and a worker that alone calls the engine.
// When the client is slow, its worker waits for its writer, and its requests replace one another meanwhile.
type session struct {
	conn  *websocket.Conn
	scene *scene
	// voxelize and cast each hold the newest request of their type that the worker has not begun.
	voxelize, cast chan request
	outgoing       chan frame
	// model belongs to the worker.
	model *model
}

func newSession(conn *websocket.Conn, scene *scene) *session {
	conn.SetReadLimit(scene.limits.RequestBytes)
	return &session{
		conn:     conn,
		scene:    scene,
		voxelize: make(chan request, 1),
		cast:     make(chan request, 1),
		outgoing: make(chan frame),
		model:    scene.initial,
	}
}

// run returns when the client has gone or closing has ended, with all that the session held released.
func (s *session) run(closing context.Context) {
	group, ctx := errgroup.WithContext(closing)
	group.Go(func() error { return s.read(ctx) })
	group.Go(func() error { return s.write(ctx) })
	group.Go(func() error { return errors.Join(s.work(ctx), s.switchTo(s.scene.initial)) })
	<-ctx.Done()
	reason := ""
	if closing.Err() != nil {
		reason = errStopped.Error()
	}
	hangUp(s.conn, websocket.CloseGoingAway, reason)
	_ = group.Wait() // Every error here means that the connection has ended, and nobody is left to tell.
}

func (s *session) read(ctx context.Context) error {
	for {
		kind, message, err := s.conn.ReadMessage()
		if err != nil {
			return err
		}
		var r request
		if kind != websocket.BinaryMessage {
			err = errors.New("the message is text; send binary frames")
		} else if _, err = parseFrame(message, &r); err == nil {
			err = s.post(r)
		}
		if err := s.report(ctx, r, err); err != nil {
			return err
		}
	}
}

// post leaves r for the worker, in place of any older request of its type.
func (s *session) post(r request) error {
	var slot chan request
	switch r.Type {
	case "voxelize":
		slot = s.voxelize
	case "cast":
		slot = s.cast
	default:
		return fmt.Errorf("there is no request of type %q; send voxelize or cast", r.Type)
	}
	select {
	case <-slot:
	default:
	}
	slot <- r
	return nil
}

func (s *session) write(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case f := <-s.outgoing:
			if err := s.writeFrame(f); err != nil {
				return err
			}
		}
	}
}

func (s *session) writeFrame(f frame) error {
	if err := s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	message, err := s.conn.NextWriter(websocket.BinaryMessage)
	if err != nil {
		return err
	}
	for _, part := range f {
		if _, err := message.Write(part); err != nil {
			return err
		}
	}
	return message.Close()
}

func (s *session) work(ctx context.Context) error {
	err := s.sendHeader(ctx, s.scene.header)
	if err == nil {
		err = s.send(ctx, s.model.levels...)
	}
	for err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case r := <-s.voxelize:
			err = s.report(ctx, r, s.revoxelize(ctx, r))
		case r := <-s.cast:
			// A cast must see the size that was asked for before it.
			select {
			case earlier := <-s.voxelize:
				err = s.report(ctx, earlier, s.revoxelize(ctx, earlier))
			default:
			}
			err = errors.Join(err, s.report(ctx, r, s.castRays(ctx, r)))
		}
	}
	return err
}

func (s *session) revoxelize(ctx context.Context, r request) error {
	if err := s.scene.header.Sizes.check(r.Size); err != nil {
		return err
	}
	m, err := s.scene.newModel(ctx, r.ID, r.Size)
	if err != nil {
		return err
	}
	levels := m.levels
	m.levels = nil // No other client will need them.
	return errors.Join(s.switchTo(m), s.send(ctx, levels...))
}

func (s *session) switchTo(m *model) error {
	old := s.model
	s.model = m
	if old == s.scene.initial {
		return nil
	}
	return old.close()
}

func (s *session) castRays(ctx context.Context, r request) error {
	hitMap, err := s.scene.hitMap(ctx, s.model, r)
	if err != nil {
		return err
	}
	return s.send(ctx, hitMap)
}

// report tells the client why r failed, if it did. The session goes on.
func (s *session) report(ctx context.Context, r request, failure error) error {
	if failure == nil {
		return nil
	}
	return s.sendHeader(ctx, errorHeader{envelope{Type: "error", ID: r.ID}, failure.Error()})
}

func (s *session) sendHeader(ctx context.Context, header any) error {
	f, err := newFrame(header)
	if err != nil {
		return err
	}
	return s.send(ctx, f)
}

func (s *session) send(ctx context.Context, frames ...frame) error {
	for _, f := range frames {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case s.outgoing <- f:
		}
	}
	return nil
}
