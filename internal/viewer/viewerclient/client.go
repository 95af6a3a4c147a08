// Package viewerclient speaks the viewer's protocol, which docs/reference/protocol.md describes, for tests and benchmarks.
package viewerclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// Client is one connection, for one goroutine. It reads only within its calls, so one that is left alone is a client
// that never reads.
type Client struct {
	// Conn is there for what a well-behaved client would not do.
	Conn *websocket.Conn
	// Scene is the last one that was read.
	Scene wire.Scene
	// Received counts the bytes of all frames that were read.
	Received int64

	lastID  uint32
	scratch bytes.Buffer
	unwatch func() bool
}

// Refusal is the message of an error frame. The connection stays open.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Dial connects to the viewer whose page is at pageURL, and reads its scene. The connection ends with ctx.
func Dial(ctx context.Context, pageURL string) (*Client, error) {
	socketURL := "ws" + strings.TrimSuffix(strings.TrimPrefix(pageURL, "http"), "/") + "/ws"
	conn, response, err := new(websocket.Dialer).DialContext(ctx, socketURL, nil)
	if errors.Is(err, websocket.ErrBadHandshake) {
		return nil, fmt.Errorf("the viewer answered %s: %w", response.Status, err)
	} else if err != nil {
		return nil, err
	}
	c := &Client{Conn: conn, unwatch: context.AfterFunc(ctx, func() { _ = conn.Close() })}
	if _, err := c.Await("scene"); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close drops the connection without a goodbye.
func (c *Client) Close() {
	c.unwatch()
	_ = c.Conn.Close() // The only failure is that it was closed already.
}

// Send sends a request of the given type and returns its id.
func (c *Client) Send(kind string, request wire.Request) (uint32, error) {
	c.lastID++
	request.Envelope = wire.Envelope{Type: kind, ID: c.lastID}
	parts, err := wire.Encode(&request)
	if err != nil {
		return 0, err
	}
	return c.lastID, c.Conn.WriteMessage(websocket.BinaryMessage, bytes.Join(parts, nil))
}

// Next reads a frame. An error frame comes with its Refusal.
func (c *Client) Next() (wire.Frame, error) {
	_, message, err := c.Conn.NextReader()
	if err != nil {
		return wire.Frame{}, err
	}
	// A message does not state its length, and growing a new buffer for each costs more than one copy.
	c.scratch.Reset()
	length, err := c.scratch.ReadFrom(message)
	if err != nil {
		return wire.Frame{}, err
	}
	c.Received += length
	frame, err := wire.Decode(bytes.Clone(c.scratch.Bytes()))
	if err != nil {
		return frame, err
	}
	switch frame.Type {
	case "scene":
		c.Scene = wire.Scene{}
		err = frame.Unmarshal(&c.Scene)
	case "error":
		var failure wire.Error
		if err = frame.Unmarshal(&failure); err == nil {
			err = Refusal(failure.Message)
		}
	}
	return frame, err
}

// Await passes over frames until one of the given type.
func (c *Client) Await(kind string) (wire.Frame, error) {
	return c.until(func(frame wire.Frame) bool { return frame.Type == kind })
}

// AwaitScene passes over frames until Scene meets a condition, which it may do already.
func (c *Client) AwaitScene(holds func(wire.Scene) bool) (err error) {
	if !holds(c.Scene) {
		_, err = c.until(func(wire.Frame) bool { return holds(c.Scene) })
	}
	return err
}

// Reply passes over frames until the next one that answers a request.
func (c *Client) Reply(id uint32) (wire.Frame, error) {
	return c.until(func(frame wire.Frame) bool { return frame.ID == id })
}

// Call sends a request and returns its first reply.
func (c *Client) Call(kind string, request wire.Request) (wire.Frame, error) {
	id, err := c.Send(kind, request)
	if err != nil {
		return wire.Frame{}, err
	}
	return c.Reply(id)
}

func (c *Client) until(wanted func(wire.Frame) bool) (wire.Frame, error) {
	for {
		if frame, err := c.Next(); err != nil || wanted(frame) {
			return frame, err
		}
	}
}
