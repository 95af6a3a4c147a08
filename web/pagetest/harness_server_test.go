package pagetest

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/web"
)

// server is a viewer on loopback.
type server struct {
	// url ends in a slash. A token follows it.
	url     string
	t       *testing.T
	device  *engine.Device
	options web.Options
	current atomic.Pointer[web.Handler]
}

// serve starts an empty viewer on the CPU.
func serve(t *testing.T, options web.Options) *server {
	t.Helper()
	device, err := engine.Open(t.Context(), engine.Options{Device: "cpu"})
	check(t, err)
	t.Cleanup(func() { check(t, device.Close()) })
	return serveOn(t, device, options)
}

func serveOn(t *testing.T, device *engine.Device, options web.Options) *server {
	t.Helper()
	s := &server{t: t, device: device, options: options}
	s.start()
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.handler().ServeHTTP(w, r) }))
	s.url = listener.URL + "/"
	t.Cleanup(func() {
		s.stop()
		listener.Close()
	})
	return s
}

func (s *server) handler() *web.Handler { return s.current.Load() }

// stop ends the viewer and its websockets, and keeps the address.
func (s *server) stop() {
	s.t.Helper()
	check(s.t, s.handler().Close())
}

// start puts a new, empty viewer at the address.
func (s *server) start() {
	s.t.Helper()
	handler, err := web.NewHandler(s.device, s.options)
	check(s.t, err)
	s.current.Store(handler)
}
