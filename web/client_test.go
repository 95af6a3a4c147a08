package web

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/sharedtest"
)

// patience is how long a test waits before it calls something stuck.
const patience = 2 * time.Minute

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openDevice(t *testing.T, spec string) *engine.Device {
	t.Helper()
	dev, err := engine.Open(t.Context(), engine.Options{Device: spec})
	if err != nil {
		sharedtest.Missing(t, "the "+spec+" device", err)
	}
	t.Cleanup(func() { check(t, dev.Close()) })
	return dev
}

func serve(t *testing.T, dev *engine.Device, src geom.Source, options Options, limits limits) (*Handler, string) {
	t.Helper()
	handler, err := newHandler(t.Context(), dev, src, options, limits)
	check(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		check(t, handler.Close())
		server.Close()
	})
	return handler, server.URL
}

// hills is a rolling surface of 12 by 12, red along x and green along y, with its corner at the given place.
// Its coordinates are multiples of 1/1024, so that they can be moved far without rounding.
func hills(corner geom.Vec3) *geom.Cloud {
	const side, step = 192, 1.0 / 16
	var xyz []float64
	var colors []float32
	for i := range side * side {
		x, y := step*float64(i%side), step*float64(i/side)
		xyz = append(xyz, corner[0]+x, corner[1]+y, corner[2]+math.Round(1024*math.Sin(x)*math.Cos(y/2))/1024)
		colors = append(colors, float32(x/12), float32(y/12), 0.5)
	}
	cloud := geom.NewCloud(xyz)
	cloud.Colors = colors
	return cloud
}

type client struct {
	t     *testing.T
	conn  *websocket.Conn
	scene sceneHeader
}

// reply is a frame from the server.
type reply struct {
	envelope
	payload
	Final   bool
	Message string
	header  json.RawMessage
	data    []byte
}

func dial(t *testing.T, url string) *client {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(url, "http")+"/ws", nil)
	check(t, err)
	check(t, response.Body.Close())
	check(t, conn.SetReadDeadline(time.Now().Add(patience)))
	t.Cleanup(func() { _ = conn.Close() })
	return &client{t: t, conn: conn}
}

// join connects and reads the scene and the levels of its first grid.
func join(t *testing.T, url string) (*client, []reply) {
	t.Helper()
	c := dial(t, url)
	c.scene = headerOf[sceneHeader](t, c.expect("scene"))
	return c, c.levels()
}

func encode(t *testing.T, header any) []byte {
	t.Helper()
	f, err := newFrame(header)
	check(t, err)
	return bytes.Join(f, nil)
}

func (c *client) send(header any) {
	c.t.Helper()
	check(c.t, c.conn.WriteMessage(websocket.BinaryMessage, encode(c.t, header)))
}

func castRequest(id uint32, camera view) request {
	return request{envelope: envelope{"cast", id}, Camera: camera, Mode: "shaded"}
}

func voxelizeRequest(id uint32, size float64) request {
	return request{envelope: envelope{"voxelize", id}, Size: size}
}

func (c *client) smallView() view {
	v := c.scene.Home
	v.Width, v.Height = 96, 64
	return v
}

func (c *client) next() reply {
	c.t.Helper()
	_, message, err := c.conn.ReadMessage()
	check(c.t, err)
	var r reply
	r.data, err = parseFrame(message, &r.header)
	check(c.t, err)
	check(c.t, json.Unmarshal(r.header, &r))
	return r
}

func (c *client) expect(kind string) reply {
	c.t.Helper()
	r := c.next()
	if r.Type != kind {
		c.t.Fatalf("got %s; want a frame of type %s", r.header, kind)
	}
	return r
}

func (c *client) levels() []reply {
	c.t.Helper()
	levels := []reply{c.expect("grid")}
	for !levels[len(levels)-1].Final {
		levels = append(levels, c.expect("grid"))
	}
	return levels
}

func (c *client) expectClose(code int) {
	c.t.Helper()
	if _, _, err := c.conn.ReadMessage(); !websocket.IsCloseError(err, code) {
		c.t.Fatalf("reading gave %v; want close code %d", err, code)
	}
}

func headerOf[T any](t *testing.T, r reply) (header T) {
	t.Helper()
	check(t, json.Unmarshal(r.header, &header))
	return header
}

func arrayOf[T uint8 | int32 | float32](t *testing.T, r reply, name string) []T {
	t.Helper()
	values := make([]T, r.Arrays[name].Count)
	check(t, binary.Read(bytes.NewReader(r.data[r.Arrays[name].Offset:]), binary.LittleEndian, values))
	return values
}
