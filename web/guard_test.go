package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/internal/viewer/access"
)

const nearPeer, farPeer = "127.0.0.1:50000", "192.0.2.7:50000"

// visit is a made-up request, which no network carries.
type visit struct{ peer, host, path, headers, want string }

func (v visit) pay(handler http.Handler) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, v.path, nil)
	r.RemoteAddr, r.Host = v.peer, v.host
	for header := range strings.FieldsSeq(v.headers) {
		name, value, _ := strings.Cut(header, "=")
		r.Header.Set(name, value)
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

// requireVisits wants the role and path that got past the guard, or else its status and any Location.
func requireVisits(t *testing.T, guard func(http.Handler) http.Handler, visits []visit) {
	t.Helper()
	for _, v := range visits {
		var got string
		w := v.pay(guard(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = fmt.Sprint(access.RoleOf(r), " ", r.URL.Path) })))
		if got == "" {
			got = strings.TrimSpace(fmt.Sprint(w.Code, " ", w.Header().Get("Location")))
		}
		if got != v.want || w.Header().Get("Referrer-Policy") != "same-origin" {
			t.Errorf("%+v gave %q with %v", v, got, w.Header())
		}
	}
}

func TestWithoutATokenOnlyLoopbackAndItsOwnPagesAreServed(t *testing.T) {
	requireVisits(t, access.NewGuard("", "", "", false), []visit{
		{nearPeer, "127.0.0.1:8080", "/", "", "presenter /"},
		{nearPeer, "127.0.0.1:8080", "/ws", "Origin=http://127.0.0.1:8080 Sec-Fetch-Site=same-origin", "presenter /ws"},
		{nearPeer, "LocalHost", "/", "Origin=http://localhost", "presenter /"},
		{"[::1]:50000", "[::1]:8080", "/", "Origin=http://[::1]:8080", "presenter /"},
		{"[::ffff:127.0.0.1]:50000", "localhost", "/", "", "presenter /"},
		{nearPeer, "localhost", "/", "Sec-Fetch-Site=cross-site Sec-Fetch-Dest=document", "presenter /"},
		{nearPeer, "localhost", "/grid", "Sec-Fetch-Site=cross-site Sec-Fetch-Dest=image", "403"},
		{nearPeer, "localhost", "/grid", "Sec-Fetch-Site=same-site Sec-Fetch-Dest=empty", "403"},
		{farPeer, "localhost", "/", "", "403"},
		{farPeer, "localhost", "/", "X-Forwarded-For=127.0.0.1", "403"},
		{"", "localhost", "/", "", "403"},
		{nearPeer, "", "/", "", "403"},
		{nearPeer, "example.com:8080", "/", "Origin=http://example.com:8080", "403"},
		{nearPeer, "localhost.example.com", "/", "", "403"},
		{nearPeer, "127.0.0.1.example.com", "/", "", "403"},
		{nearPeer, "192.0.2.1:8080", "/", "", "403"},
		{nearPeer, "127.0.0.1:8080", "/", "Origin=http://example.com", "403"},
		{nearPeer, "127.0.0.1:8080", "/", "Origin=http://127.0.0.1:9090", "403"},
		{nearPeer, "127.0.0.1:8080", "/", "Origin=null", "403"},
	})
}

func TestATokenDecidesTheRole(t *testing.T) {
	machine, err := os.Hostname()
	check(t, err)
	const address = "192.0.2.1:8080"
	requireVisits(t, access.NewGuard("key", "pass", "https://talk.example/pass/", false), []visit{
		{farPeer, address, "/key/", "", "presenter /"},
		{farPeer, address, "/pass/ui/a.js", "Origin=http://" + address, "guest /ui/a.js"},
		{farPeer, address, "/pass/../key/ws", "", "guest /../key/ws"},
		{farPeer, address, "/pass", "", "302 ./pass/"},
		{farPeer, "[2001:db8::1]:8080", "/pass/", "", "guest /"},
		{farPeer, strings.Split(machine, ".")[0] + ".local:8080", "/pass/", "", "guest /"},
		{nearPeer, "talk.example", "/pass/", "Origin=https://talk.example", "guest /"},
		{nearPeer, "localhost", "/key/ws", "", "presenter /ws"},
		{nearPeer, "localhost", "/", "", "403"},
		{nearPeer, "localhost", "/ws", "", "403"},
		{farPeer, address, "/ke/", "", "403"},
		{farPeer, address, "/keys/", "", "403"},
		{farPeer, address, "//key/", "", "403"},
		{farPeer, "other.example", "/key/", "", "403"},
		{farPeer, "", "/key/", "", "403"},
		{farPeer, address, "/key/", "Origin=http://other.example", "403"},
	})
	requireVisits(t, access.NewGuard("key", "", "", false), []visit{{farPeer, address, "//", "", "403"}, {nearPeer, "localhost", "/", "", "403"}})
	requireVisits(t, access.NewGuard("", "pass", "", false), []visit{{farPeer, address, "/pass/", "", "guest /"}, {nearPeer, "localhost", "/", "", "403"}})
	requireVisits(t, access.NewGuard("same", "same", "", false), []visit{{farPeer, address, "/same/", "", "guest /"}})
}

func TestForeignHandshakesAreRefused(t *testing.T) {
	v := shareViewer(t, openDevice(t, "cpu"))
	for _, header := range []http.Header{
		{"Origin": {"http://example.com"}},
		{"Origin": {"http://example.com"}, "Host": {"example.com"}},
	} {
		_, response, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(v.presenterURL, "http")+"ws", header)
		if response == nil || response.StatusCode != http.StatusForbidden {
			t.Fatalf("%v gave %v, %v", header, response, err)
		}
		check(t, response.Body.Close())
	}
}

func TestNoPathReachesTheDisk(t *testing.T) {
	v := shareViewer(t, openDevice(t, "cpu"))
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("private.txt", []byte("private"), 0o600))
	for _, path := range []string{"private.txt", "../private.txt", "%2e%2e/private.txt", "view/../../private.txt"} {
		if got := (visit{peer: nearPeer, host: "localhost", path: "/key/" + path}).pay(v.handler).Code; got < 400 || got > 499 {
			t.Errorf("%s gave %d", path, got)
		}
	}
}

func TestOnlyAFramedViewerIsServedIntoAFrame(t *testing.T) {
	const frame = "Sec-Fetch-Site=cross-site Sec-Fetch-Dest=iframe"
	requireVisits(t, access.NewGuard("key", "", "", false), []visit{{nearPeer, "localhost", "/key/", frame, "403"}})
	requireVisits(t, access.NewGuard("key", "", "", true), []visit{
		{nearPeer, "localhost", "/key/", frame, "presenter /"},
		{nearPeer, "localhost", "/", frame, "403"},
		{nearPeer, "localhost", "/key/grid", "Sec-Fetch-Site=cross-site Sec-Fetch-Dest=image", "403"},
		{nearPeer, "localhost", "/key/ws", "Origin=http://localhost:8888", "403"},
	})
	dev := openDevice(t, "cpu")
	if _, err := NewHandler(dev, Options{Framed: true}); err == nil {
		t.Error("a viewer without a token may be framed")
	}
	for framed, want := range map[bool]string{false: "'none'", true: "http://localhost:* http://127.0.0.1:* https://localhost:* https://127.0.0.1:*"} {
		handler, err := NewHandler(dev, Options{Token: "key", Framed: framed})
		check(t, err)
		policy := visit{peer: nearPeer, host: "localhost", path: "/key/"}.pay(handler).Header().Get("Content-Security-Policy")
		if !strings.HasSuffix(policy, "frame-ancestors "+want) {
			t.Errorf("with Framed %v the policy is %q", framed, policy)
		}
		check(t, handler.Close())
	}
}
