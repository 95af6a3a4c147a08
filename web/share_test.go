package web

import (
	"context"
	"errors"
	"image/png"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/skip2/go-qrcode"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

const (
	sharedSize = 0.125
	// socketBytes is small enough for a modest frame to fill a socket.
	socketBytes = 64 << 10
)

// sharedViewer shows the hills to a presenter and to guests, on loopback.
type sharedViewer struct {
	handler                *Handler
	presenterURL, guestURL string
}

func shareViewer(t *testing.T, dev *engine.Device) sharedViewer {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	root := "http://" + server.Listener.Addr().String()
	handler, err := NewHandler(dev, Options{Size: sharedSize, Token: "key", GuestToken: "pass", GuestURL: root + "/pass/"})
	check(t, err)
	server.Config.Handler = handler
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		_ = conn.(*net.TCPConn).SetWriteBuffer(socketBytes)
		return ctx
	}
	server.Start()
	t.Cleanup(func() {
		check(t, handler.Close())
		server.Close()
	})
	check(t, handler.AddCloud(t.Context(), "hills", hills(geom.Vec3{})))
	return sharedViewer{handler, root + "/key/", root + "/pass/"}
}

func (sharedViewer) join(t *testing.T, url string) *viewerclient.Client {
	t.Helper()
	client, err := viewerclient.Dial(t.Context(), url)
	check(t, err)
	check(t, client.Conn.SetReadDeadline(time.Now().Add(patience)))
	return client
}

func exchange(t *testing.T, method, url, body string) (status int, answer string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	check(t, err)
	response, err := http.DefaultClient.Do(r)
	check(t, err)
	content, err := io.ReadAll(response.Body)
	check(t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(content)
}

// settles waits until there is no complaint.
func settles(t *testing.T, complain func() error) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if err := complain(); err == nil || time.Since(start) > patience {
			check(t, err)
			return
		}
	}
}

func TestTheQRCodeHoldsTheGuestsLink(t *testing.T) {
	v := shareViewer(t, openDevice(t, "cpu"))
	_, content := exchange(t, http.MethodGet, v.presenterURL+"qr.png", "")
	picture, err := png.Decode(strings.NewReader(content))
	check(t, err)
	code, err := qrcode.New(v.guestURL, qrcode.Medium)
	check(t, err)
	modules := code.Bitmap()
	scale := picture.Bounds().Dx() / len(modules)
	for y, row := range modules {
		for x, dark := range row {
			if red, _, _, _ := picture.At(x*scale+scale/2, y*scale+scale/2).RGBA(); dark != (red == 0) {
				t.Fatalf("module %d, %d is not that of %s", x, y, v.guestURL)
			}
		}
	}
	if got := (visit{path: "/"}).pay(serveQRCode("")).Code; got != http.StatusNotFound {
		t.Errorf("a viewer that is not shared gave %d", got)
	}
}

func TestGuestsCannotUploadDownloadOrChangeTheScene(t *testing.T) {
	list := uploadFolder(t)
	v := shareViewer(t, openDevice(t, "cpu"))
	for path, method := range map[string]string{
		"upload?name=a.xyz": http.MethodPost, "qr.png": http.MethodGet, "export": http.MethodGet, "grid?layer=1&format=npz": http.MethodGet, "hit-map": http.MethodGet,
	} {
		if status, _ := exchange(t, method, v.guestURL+path, "1 2 3"); status != http.StatusForbidden || len(list()) > 0 {
			t.Errorf("%s gave %d and stored %q", path, status, list())
		}
	}
	visitor := v.join(t, v.guestURL)
	before := visitor.Scene
	request := wire.Request{
		Size: 2 * sharedSize, By: "height", Up: geom.Vec3{0, 1, 0}, Box: &before.Bounds, Device: "cpu", Layer: before.Layers[0].ID,
		Sensor: &wire.Sensor{Kind: "camera", Camera: orbit(0, 16)}, Camera: orbit(0, 16), Mode: "shaded", Of: "view",
	}
	for _, kind := range []string{
		"voxelize", "color", "orient", "clip", "use_device", "show_layer", "remove_layer", "sensor", "present", "command",
		"filter", "filterable", "profile", "volume", "export",
	} {
		_, err := visitor.Call(kind, request)
		if refusal, ok := errors.AsType[viewerclient.Refusal](err); !ok || !strings.Contains(refusal.Error(), "presenter") {
			t.Errorf("%s gave %v", kind, err)
		}
	}
	newcomer := v.join(t, v.guestURL)
	before.Guests++
	if !reflect.DeepEqual(before, newcomer.Scene) || before.Role != "guest" || before.GuestURL != "" {
		t.Errorf("the scene was\n%+v, and is\n%+v", before, newcomer.Scene)
	}
}
