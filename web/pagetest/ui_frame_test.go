package pagetest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/voxcast/voxcast/web"
)

// A notebook's page is on localhost, which to a browser is another site than the viewer's 127.0.0.1.
func TestAFramedViewerStartsInsideANotebooksPage(t *testing.T) {
	s := serve(t, web.Options{Token: "key", Framed: true})
	connected := make(chan struct{})
	tell := sync.OnceFunc(func() { close(connected) })
	viewer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/key/ws" {
			tell()
		}
		s.handler.ServeHTTP(w, r)
	}))
	t.Cleanup(viewer.Close)
	p := openWindow(t, 400, 300)
	p.load(strings.Replace(address(), "127.0.0.1", "localhost", 1) + blankPath)
	eval[bool](p, `!!document.body.appendChild(Object.assign(document.createElement("iframe"), {src: %s}))`, viewer.URL+"/key/")
	select {
	case <-connected:
	case <-time.After(patience):
		t.Error("the framed page did not open its websocket")
	}
}
