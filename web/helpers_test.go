package web

import (
	"errors"
	"math"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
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

// onMap is as far from zero as a scan in UTM coordinates.
var onMap = geom.Vec3{700000, 5000000, 0}

// floor is a square of 12 by 12 at the given corner, as two triangles.
func floor(corner geom.Vec3) *geom.Mesh {
	x, y, z := corner[0], corner[1], corner[2]
	vertices := geom.NewCloud([]float64{x, y, z, x + 12, y, z, x + 12, y + 12, z, x, y + 12, z})
	return &geom.Mesh{Vertices: *vertices, Triangles: []uint32{0, 1, 2, 0, 2, 3}}
}

// fromAbove looks down from a height of 10 on the 12 by 12 at corner, with 8 pixels to a unit.
func fromAbove(corner geom.Vec3) wire.Camera {
	return wire.Camera{Eye: corner.Add(geom.Vec3{6, 6, 10}), Target: corner.Add(geom.Vec3{6, 6, 0}), Up: geom.Vec3{0, 1, 0}, Width: 96, Height: 96, PixelSize: 0.125}
}

func saved(t *testing.T, name string, value any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, format.Write(t.Context(), path, value))
	return path
}

// desk is a viewer on loopback, and a presenter who is connected to it.
type desk struct {
	*viewerclient.Client
	t       *testing.T
	handler *Handler
	url     string
}

func newDesk(t *testing.T, dev *engine.Device, limits wire.Limits) desk {
	t.Helper()
	handler, err := newHandler(dev, Options{Size: sharedSize, CacheFolder: t.TempDir()}, limits)
	check(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		check(t, handler.Close())
		server.Close()
	})
	return desk{t: t, handler: handler, url: server.URL + "/"}.another()
}

// deskWith shows files on cpu.
func deskWith(t *testing.T, paths ...string) desk {
	t.Helper()
	d := newDesk(t, openDevice(t, "cpu"), defaultLimits)
	d.open(paths...)
	return d
}

func (d desk) another() desk {
	d.t.Helper()
	d.Client = sharedViewer{}.join(d.t, d.url)
	return d
}

func (d desk) open(paths ...string) {
	d.t.Helper()
	check(d.t, d.handler.AddFiles(d.t.Context(), paths...))
	shown := d.handler.scene.latest().header.Model
	check(d.t, d.AwaitScene(func(s wire.Scene) bool { return s.Model == shown }))
}

func (d desk) do(kind string, request wire.Request) wire.Frame {
	d.t.Helper()
	frame, err := d.Call(kind, request)
	check(d.t, err)
	return frame
}

// collect returns a request's reply after the frames that came before it.
func (d desk) collect(kind string, request wire.Request) (frames []wire.Frame) {
	d.t.Helper()
	id, err := d.Send(kind, request)
	check(d.t, err)
	for len(frames) == 0 || frames[len(frames)-1].ID != id {
		frame, err := d.Next()
		check(d.t, err)
		frames = append(frames, frame)
	}
	return frames
}

func (d desk) requireRefusal(err error, words string) {
	d.t.Helper()
	if refusal, ok := errors.AsType[viewerclient.Refusal](err); !ok || !strings.Contains(string(refusal), words) {
		d.t.Errorf("got %v; want a refusal with %q", err, words)
	}
}

func headerOf[T any](t *testing.T, frame wire.Frame) (header T) {
	t.Helper()
	check(t, frame.Unmarshal(&header))
	return header
}

func valuesOf[T wire.Element](t *testing.T, frame wire.Frame, name string) []T {
	t.Helper()
	values, err := wire.Values[T](frame, name)
	check(t, err)
	return values
}

func vectorAt(values []float32, i int) geom.Vec3 {
	return geom.Vec3{float64(values[3*i]), float64(values[3*i+1]), float64(values[3*i+2])}
}

func (d desk) savedGrid() (voxels *geom.Voxels) {
	check(d.t, d.handler.scene.withModel(func(m *model) (err error) {
		voxels, err = m.exactGrid(d.t.Context(), 0)
		return err
	}))
	return voxels
}
