package pagetest

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/web"
)

func (d desk) awaitEye(eye geom.Vec3) {
	d.t.Helper()
	d.waitFor("%s.every((value, axis) => Math.abs(value - window.voxcast?.viewport.camera.eye[axis]) < 1e-6)", eye)
}

func TestTourIsPlayedKeptSavedAndOpened(t *testing.T) {
	first, second, target := geom.Vec3{8, -20, 9}, geom.Vec3{30, 8, 12}, geom.Vec3{8, 8, 0}
	s := serveCloud(t, walledYard(), 0.5)
	d := openDesk(t, s.url)
	d.click("#tab-tour")
	d.lookFrom(first, target)
	d.click("#viewpoint-add")
	d.lookFrom(second, target)
	d.press("v")
	d.enter("#viewpoints input", 0.5)

	d.visit(s.url)
	d.press(kb.PageDown)
	d.awaitEye(first)
	d.click("#tab-tour")
	d.record("tour")
	d.press("k")
	d.awaitEye(second)
	d.awaitText("#play", "Play")

	saved := d.download("#tour-save", "cloud-tour.json")
	text, err := os.ReadFile(saved)
	check(t, err)
	_, err = picture.ReadPath(strings.NewReader(string(text)))
	check(t, err)
	if !strings.Contains(string(text), `{"time":0.5,"eye":[30,8,12],"target":[8,8,0]`) {
		t.Errorf("the saved tour is %s", text)
	}

	d.drop(writeFile(t, "slow.json", `{"version": 1, "viewpoints": [{"eye": [8, -20, 9], "target": [8, 8, 0]},
		{"time": 150, "eye": [8, -20, 900], "target": [8, 8, 0]}, {"eye": [0, 0, 900], "target": [8, 8, 0]}]}`))
	d.awaitText("#viewpoints", "Viewpoint 3")
	d.click("#play")
	d.waitFor("(([, y, z]) => Math.abs(y + 20) < 1 && z > 9 && z < 800)(voxcast.viewport.camera.eye)")
	d.drag(input.MouseButtonLeft, clearPlace, place{420, 250})
	d.awaitText("#play", "Play")

	d.do(chromedp.SetUploadFiles(chromedp.CSS("#tour-file"), []string{writeFile(t, "later.json", `{"version": 2}`)}))
	d.awaitText("#notices .problem", "later.json: the fly-through is of version 2")
	d.awaitText("#viewpoints", "Viewpoint 3")

	d.act(`localStorage.setItem("voxcast tour 1 cloud", %s)`, string(text[:len(text)/2]))
	d.visit(s.url)
	d.awaitText("#notices", "could not be read")

	sample, err := os.ReadFile("../../internal/render/picture/testdata/viewpoints-v1.json")
	check(t, err)
	newer := strings.Replace(string(sample), `"version": 1`, `"version": 2`, 1)
	d.act(`localStorage.setItem("voxcast tour 1 cloud", %s), localStorage.setItem("voxcast tour 2 cloud", %s)`, string(sample), newer)
	d.visit(s.url)
	d.press(kb.PageUp)
	d.awaitEye(second)
	d.press("v")
	d.waitFor(`(({viewpoints}) => viewpoints.length === 3 && JSON.stringify(viewpoints.slice(0, 2)) === JSON.stringify(JSON.parse(%s).viewpoints))
		(JSON.parse(localStorage.getItem("voxcast tour 1 cloud")))`, string(sample))
	d.waitFor(`localStorage.getItem("voxcast tour 2 cloud") === %s`, newer)
}

func TestViewComesBackFromItsLinkAndAfterARestart(t *testing.T) {
	eye := geom.Vec3{30, 7, 12}
	s := serveCloud(t, walledYard(), 0.5)
	restart := func() {
		s.start()
		check(t, s.handler.AddCloud(t.Context(), "cloud", walledYard()))
	}
	d := openDesk(t, s.url)
	d.enter("#size-value", 1)
	d.selectOption("#color", "H")
	d.press("ucl")
	before := d.awaitScene(`scene.size === 1 && scene.color === "height" && scene.up[1] === 1 && scene.clip && scene.sensor`)
	d.lookFrom(eye, geom.Vec3{8, 8, 0})
	d.waitFor(`location.hash.includes("eye=30,7,12&")`)
	link := run(d.page, chromedp.Location())
	expectRestored := func(d desk) {
		t.Helper()
		after := d.awaitScene(`scene.instance !== %s && scene.size === 1 && scene.color === "height" && scene.up[1] === 1 && scene.clip && scene.sensor`, before.Instance)
		d.expectNear("the clip box", after.Clip.Max, before.Clip.Max, 0)
		d.expectNear("the sensor", after.Sensor.Position, before.Sensor.Position, 0)
		d.awaitEye(eye)
		d.waitFor(`document.querySelector("[name=picture]:checked").value === "voxels" && offline.hidden`)
		d.expectNoNotice()
	}

	s.stop()
	d.awaitText("#offline", "Trying to reconnect")
	restart()
	expectRestored(d)

	d.leave()
	s.stop()
	restart()
	d.load(link)
	expectRestored(d)

	_, fragment, _ := strings.Cut(link, "#")
	for cause, damaged := range map[string]string{
		"cut short":                  fragment[:len(fragment)/2],
		"another version":            strings.Replace(fragment, "&v=1", "&v=2", 1),
		"its eye is damaged":         strings.Replace(fragment, "eye=30,7,12", "eye=1,2", 1),
		"was of <b>other, which is ": strings.Replace(fragment, "data=cloud", "data=<b>other", 1),
	} {
		d.act("location.hash = %s", strings.Replace(damaged, "size=1&", "size=2&", 1))
		d.awaitText("#notices", cause)
		d.expectNumber("the size after a link that is "+cause, d.awaitScene("true").Size, 1, 0)
	}

	s.stop()
	s.options.Size = 0.75
	restart()
	d.awaitScene(`scene.sizes.initial === 0.75 && scene.color === "height" && scene.clip && scene.sensor`)
	d.waitFor(`location.hash.includes("size=0.75&")`)
}

func TestGuestFollowsAndLooksAround(t *testing.T) {
	const token, guestToken = "presenters-token-0123456789", "guests-token-0123456789"
	const guestURL = "http://127.0.0.1/" + guestToken + "/"
	first, second, target := geom.Vec3{8, -20, 9}, geom.Vec3{30, 8, 12}, geom.Vec3{8, 8, 0}
	s := serve(t, web.Options{Size: 0.5, Token: token, GuestToken: guestToken, GuestURL: guestURL})
	check(t, s.handler.AddCloud(t.Context(), "cloud", walledYard()))
	presenter := openDesk(t, s.url+token+"/")
	presenter.lookFrom(first, target)
	guest := openDesk(t, s.url+guestToken+"/")
	guest.awaitEye(first)
	guest.record("guest")

	for _, control := range []string{"#open", "#size", "#color", "#tool-clip", "#more-tools", "#up", "#share", "#tab-tour", "#layers .remove"} {
		if guest.shows(control) || !presenter.shows(control) {
			t.Errorf("%s is not for the presenter alone", control)
		}
	}
	guest.press("c")
	guest.expectNoNotice()

	guest.drag(input.MouseButtonLeft, clearPlace, place{440, 250})
	guest.awaitText("#follow", "Follow the presenter")
	own := guest.camera().Eye
	guest.act(`voxcast.connection.on("presenter", ({camera}) => { window.presented = camera.eye[0] })`)
	presenter.lookFrom(second, target)
	guest.waitFor("window.presented === %s", second[0])
	guest.expectNear("the eye of a guest who looks around", guest.camera().Eye, own, 0)
	guest.click("#follow")
	guest.awaitEye(second)

	presenter.click("#share")
	presenter.awaitText("#guests", "1 guest connected")
	presenter.waitFor("qr.naturalWidth > 0")
	presenter.record("share")
	if link := presenter.text("#guest-url"); link != guestURL {
		t.Errorf("the guests' link is %s", link)
	}
}
