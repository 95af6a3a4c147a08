package pagetest

import (
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/web"
)

const blankPath = "blank"

// listening is the viewer of the test that is running.
var listening atomic.Pointer[web.Handler]

// address ends in a slash. All tests share it, so that the browser fetches and compiles the page's files once.
var address = sync.OnceValue(func() string {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch viewer := listening.Load(); {
		case r.URL.Path == "/"+blankPath:
			w.Header().Set("Content-Type", "text/html")
		case viewer == nil:
			w.WriteHeader(http.StatusServiceUnavailable)
		case path.Ext(r.URL.Path) != "":
			viewer.ServeHTTP(cached{w}, r)
		default:
			viewer.ServeHTTP(w, r)
		}
	})).URL + "/"
})

// cached lets the browser keep a file.
type cached struct{ http.ResponseWriter }

func (c cached) WriteHeader(status int) {
	if status == http.StatusOK {
		c.Header().Set("Cache-Control", "max-age=3600")
	}
	c.ResponseWriter.WriteHeader(status)
}

// server is a viewer on loopback. There is one at a time.
type server struct {
	// A token follows url.
	url     string
	t       *testing.T
	device  *engine.Device
	options web.Options
	handler *web.Handler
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
	options.CacheFolder = t.TempDir()
	s := &server{url: address(), t: t, device: device, options: options}
	s.start()
	t.Cleanup(s.stop)
	return s
}

// stop ends the viewer and its websockets, and keeps the address.
func (s *server) stop() {
	s.t.Helper()
	check(s.t, s.handler.Close())
}

// start puts a new, empty viewer at the address.
func (s *server) start() {
	s.t.Helper()
	handler, err := web.NewHandler(s.device, s.options)
	check(s.t, err)
	s.handler = handler
	listening.Store(handler)
}
