package web

import (
	"context"
	"fmt"
	"time"

	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// writeTimeout is how long a client may take over one frame before it is dropped.
const writeTimeout = time.Minute

// reply is a frame that lacks only its request's id, until it is encoded into parts.
type reply struct {
	header wire.Message
	arrays []wire.Array
	parts  wire.Parts
	// written, if set, is called once the arrays are no longer needed.
	written func()
}

func (r reply) encoded(id uint32) reply {
	if r.parts != nil {
		return r
	}
	r.header.Head().ID = id
	var err error
	if r.parts, err = wire.Encode(r.header, r.arrays...); err != nil {
		return failure(fmt.Errorf("the reply cannot be sent: %w", err)).encoded(id)
	}
	return r
}

func done() reply { return reply{header: &wire.Done{Envelope: wire.Envelope{Type: "done"}}} }

func superseded() reply {
	return reply{header: &wire.Done{Envelope: wire.Envelope{Type: "done"}, Superseded: true}}
}

func failure(err error) reply {
	return reply{header: &wire.Error{Envelope: wire.Envelope{Type: "error"}, Message: err.Error()}}
}

func warningOf(message string) reply {
	return reply{header: &wire.Error{Envelope: wire.Envelope{Type: "warning"}, Message: message}}
}

// send fails only when the session has ended.
func (s *session) send(ctx context.Context, to chan<- reply, id uint32, r reply) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case to <- r.encoded(id):
		return nil
	}
}

// write sends the news before each reply, so that a client sees a change before it is told that the change is done.
func (s *session) write(ctx context.Context) error {
	sent := news{warning: s.scene.latest().warning} // one from before the client came is no news
	r := s.greeting()
	for {
		latest := s.scene.latest()
		if err := s.writeNews(latest, sent); err != nil {
			return err
		}
		if r.parts != nil {
			if err := s.writeFrame(r.parts); err != nil {
				return err
			}
		}
		if r.written != nil {
			r.written()
		}
		sent, r = latest, reply{}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-sent.outdated:
		case r = <-s.results:
		case r = <-s.receipts:
		}
	}
}

// greeting tells a presenter of stray points, since a small file has loaded before its page opens. It may be empty.
func (s *session) greeting() reply {
	s.scene.mu.Lock()
	defer s.scene.mu.Unlock()
	if warning := strayWarning(s.scene.model.value.parts); warning != "" && s.role == access.Presenter {
		return warningOf(warning).encoded(0)
	}
	return reply{}
}

func (s *session) writeNews(latest, sent news) error {
	var frames []wire.Parts
	if latest.header != sent.header {
		header := *latest.header
		header.Role, header.Limits = string(s.role), s.limits
		if s.role == access.Presenter {
			header.GuestURL = s.scene.options.GuestURL
		}
		frame, err := wire.Encode(&header)
		if err != nil {
			return err
		}
		frames = append(frames, frame)
	}
	if latest.presenter != sent.presenter && s.role == access.Guest {
		frames = append(frames, *latest.presenter...)
	}
	if latest.preview != sent.preview {
		frames = append(frames, *latest.preview...)
	}
	if latest.sweep != sent.sweep {
		frames = append(frames, *latest.sweep...)
	}
	if latest.warning != sent.warning && s.role == access.Presenter {
		frames = append(frames, *latest.warning...)
	}
	for _, frame := range frames {
		if err := s.writeFrame(frame); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) writeFrame(parts wire.Parts) error {
	if err := s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	message, err := s.conn.NextWriter(websocket.BinaryMessage)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if _, err := message.Write(part); err != nil {
			return err
		}
	}
	return message.Close()
}

// hangUp tells the client why, if it is still listening, and closes the connection.
func hangUp(conn *websocket.Conn, code int, reason string) {
	const patience = 250 * time.Millisecond
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(patience))
	_ = conn.Close()
}
