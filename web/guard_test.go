package web

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/geom"
)

func get(handler http.Handler, host, origin, path string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, path, nil)
	r.Host = host
	r.Header.Set("Origin", origin)
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

func TestOnlyLoopbackHostsAndTheirOwnPagesAreServed(t *testing.T) {
	handler, _ := serve(t, openDevice(t, "cpu"), hills(geom.Vec3{}), Options{}, defaultLimits)
	for _, test := range []struct {
		host, origin string
		status       int
	}{
		{"127.0.0.1:8080", "", 200},
		{"127.0.0.1:8080", "http://127.0.0.1:8080", 200},
		{"LocalHost", "http://localhost", 200},
		{"[::1]:8080", "http://[::1]:8080", 200},
		{"", "", 403},
		{"example.com", "", 403},
		{"example.com:8080", "http://example.com:8080", 403},
		{"localhost.example.com", "", 403},
		{"127.0.0.1.example.com", "", 403},
		{"192.0.2.1:8080", "", 403},
		{"127.0.0.1:8080", "http://example.com", 403},
		{"127.0.0.1:8080", "http://127.0.0.1:9090", 403},
		{"127.0.0.1:8080", "null", 403},
	} {
		for _, path := range []string{"/", "/main.js"} {
			if got := get(handler, test.host, test.origin, path).Code; got != test.status {
				t.Errorf("%s with Host %q and Origin %q gave %d; want %d", path, test.host, test.origin, got, test.status)
			}
		}
	}
}

func TestForeignHandshakesAreRefused(t *testing.T) {
	_, url := serve(t, openDevice(t, "cpu"), hills(geom.Vec3{}), Options{}, defaultLimits)
	for _, header := range []http.Header{
		{"Origin": {"http://example.com"}},
		{"Origin": {"http://example.com"}, "Host": {"example.com"}},
	} {
		_, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(url, "http")+"/ws", header)
		if response == nil || response.StatusCode != http.StatusForbidden {
			t.Fatalf("%v gave %v, %v", header, response, err)
		}
		check(t, response.Body.Close())
	}
}

func TestNoPathReachesTheDisk(t *testing.T) {
	handler, _ := serve(t, openDevice(t, "cpu"), hills(geom.Vec3{}), Options{}, defaultLimits)
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("private.txt", []byte("private"), 0o600))
	for _, path := range []string{"/private.txt", "/../private.txt", "/%2e%2e/private.txt", "/shaders/../../private.txt"} {
		if got := get(handler, "localhost", "", path).Code; got < 400 || got > 499 {
			t.Errorf("%s gave %d", path, got)
		}
	}
}
