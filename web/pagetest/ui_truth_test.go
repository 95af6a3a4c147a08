package pagetest

import (
	"io"
	"net"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/web"
)

// relay stands between a page and the viewer, on loopback. It passes nothing on while its lock is held.
type relay struct {
	sync.RWMutex
	url string
}

type heldWriter struct {
	io.Writer
	relay *relay
}

func (w heldWriter) Write(data []byte) (int, error) {
	w.relay.RLock()
	defer w.relay.RUnlock()
	return w.Writer.Write(data)
}

func relayTo(t *testing.T, s *server) *relay {
	t.Helper()
	viewer, err := url.Parse(s.url)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { check(t, listener.Close()) })
	r := &relay{url: "http://" + listener.Addr().String() + "/"}
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(heldWriter{to, r}, from)
		_ = to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", viewer.Host); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return r
}

func TestAGuestLearnsOfSilenceAndOfALinkThatHasEnded(t *testing.T) {
	s := serve(t, web.Options{Token: "host", GuestToken: "guest", GuestURL: "http://127.0.0.1:1/guest/", Size: 1})
	check(t, s.handler.AddCloud(t.Context(), "cloud", walledYard()))
	between := relayTo(t, s)
	guest := openDesk(t, between.url+"guest/")
	guest.awaitText("#follow", "Following")
	between.Lock()
	guest.awaitText("#offline", "does not answer")
	if guest.shows("#follow") {
		t.Error("a guest who hears nothing is said to follow")
	}
	between.Unlock()
	guest.awaitText("#follow", "Following")

	s.stop()
	s.options.Token, s.options.GuestToken = "host2", "guest2"
	s.start()
	guest.awaitText("#offline", "This link has ended")

	host := guest.visit(s.url + "host2/")
	host.click("#share")
	host.awaitText("#share-dialog", "only on this machine")
	s.stop()
	s.options.Token = "host3"
	s.start()
	host.awaitText("#offline", "This link has ended")
	if host.shows("#qr") {
		t.Error("the dead QR code still shows")
	}
}

func TestMessagesAreTrueAndClearWhenTheyAreDone(t *testing.T) {
	s := serveCloud(t, walledYard(), 0)
	d := openDesk(t, s.url)
	d.enter("#size-value", 1e-5)
	d.awaitText("#notices", "out of range")
	limits := regexp.MustCompile(`from ([\d.]{1,6}) to [\d.]{1,6}\.$`).FindStringSubmatch(strings.TrimSpace(d.text("#notices")))
	if limits == nil {
		t.Fatalf("the page says %q", d.text("#notices"))
	}
	d.enter("#size-value", d.number(limits[1]))
	d.waitFor("!notices.hasChildNodes()")
	d.enter("#size-value", 1)
	d.awaitScene("scene.size === 1")

	d.act(`voxcast.viewport.configure({picture: "auto", mode: "depth"})`)
	d.waitFor(`document.getElementById("color").disabled`)
	d.configure("picture", "voxels")
	d.click("#tab-save")
	d.click("#view-command")
	d.waitFor(`document.getElementById("text").value.startsWith("voxcast render")`)
	if line := d.text("#text"); strings.Contains(line, "depth") {
		t.Errorf("with voxels on screen, the command is %s", line)
	}
	d.press(kb.Escape)

	d.waitFor(`location.hash.includes("size=1&")`)
	link, eye := run(d.page, chromedp.Location()), d.camera().Eye
	d.press("1")
	d.settle()
	d.act("location.href = %s", link+".")
	d.waitFor("Math.abs(voxcast.viewport.camera.eye[2] - %s) < 1e-6", eye[2])
	// A link without settings for each layer gives the scene's to all.
	d.act("location.href = %s", strings.Replace(regexp.MustCompile(`&layer=[^&]*`).ReplaceAllString(link, ""), "color=auto", "color=height", 1))
	d.awaitScene(`scene.layers[0].color === "height"`)
	d.expectNoNotice()

	d.click("#tab-tour")
	d.drop(writeFile(t, "long.json", `{"version": 1, "viewpoints": [{"time": 0, "eye": [0, -20, 9], "target": [8, 8, 0]}, {"time": 900, "eye": [900, -20, 9], "target": [8, 8, 0]}]}`))
	d.waitFor(`document.querySelectorAll("#viewpoints li").length === 2`)
	d.click("#play")
	d.waitFor("voxcast.viewport.camera.eye[1] === -20 && voxcast.viewport.camera.eye[0] > 0")
	d.click("#play")

	s.stop()
	listening.Store(nil)
	d.awaitText("#offline", "reconnect")
	d.click("#play")
	d.awaitText("#notices .problem", "not connected")
	if width := eval[float64](d.page, `document.querySelector("#notices .problem use").getBBox().width`); width == 0 {
		t.Error("the notice's close button has no icon")
	}
	s.start()
	d.waitFor(`offline.hidden && !document.querySelector("#notices .problem")`)
}
