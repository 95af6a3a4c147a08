package pagetest

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/web"
)

const (
	deskWidth, deskHeight = 860, 460
	scanFile, meshFile    = "data/laz/autzen_trim.laz", "data/obj/spot_low_resolution.obj"
)

// clearPlace is on the picture, where no card covers it.
var clearPlace = place{400, 250}

// desk is the whole page, worked by clicks and keys.
type desk struct{ view }

func serveFiles(t *testing.T, options web.Options, names ...string) *server {
	t.Helper()
	s := serve(t, options)
	for _, name := range names {
		check(t, s.handler.AddFiles(t.Context(), sharedtest.Path(t, name)))
	}
	return s
}

func openDesk(t *testing.T, url string) desk {
	t.Helper()
	return desk{view{openWindow(t, deskWidth, deskHeight)}}.visit(url)
}

// visit loads the page anew, with a picture that settles soon.
func (d desk) visit(url string) desk {
	d.t.Helper()
	d.load(url)
	d.act(`voxcast.viewport.configure({picture: "voxels", budget: 10000})`)
	return d
}

// middleOf returns the middle of an element, once a user could click it there. It opens the folds and menus around it.
func (d desk) middleOf(selector string) place {
	d.t.Helper()
	const find = `((target) => {
		if (!target || target.disabled) return;
		for (const fold of document.querySelectorAll("details"))
			if (fold.contains(target) && target.parentElement.querySelector(":scope > summary") !== target) fold.open = true;
		target.scrollIntoView({block: "nearest"});
		const box = target.getBoundingClientRect(), middle = [box.x + box.width / 2, box.y + box.height / 2];
		return target.contains(document.elementFromPoint(...middle)) && middle;
	})(document.querySelector(%s))`
	d.waitFor(find, selector)
	return eval[place](d.page, find, selector)
}

func (d desk) clickAt(at place) {
	d.t.Helper()
	d.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (d desk) click(selector string) {
	d.t.Helper()
	d.clickAt(d.middleOf(selector))
}

func (d desk) choose(group, value string) {
	d.t.Helper()
	d.click("[name=" + group + "][value='" + value + "']")
}

func (d desk) press(keys string) {
	d.t.Helper()
	d.do(chromedp.KeyEvent(keys))
}

// enter types over a field's text, and leaves the field.
func (d desk) enter(selector string, value float64) {
	d.t.Helper()
	at := d.middleOf(selector)
	d.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(3)))
	d.press(strconv.FormatFloat(value, 'f', -1, 64) + kb.Enter)
	eval[bool](d.page, "document.activeElement.blur() ?? true")
}

// selectOption chooses the first option whose text has this start. An open menu is the browser's own, and out of reach.
func (d desk) selectOption(selector, start string) {
	d.t.Helper()
	d.middleOf(selector)
	eval[bool](d.page, `((menu) => {
		[...menu.options].find(({text, disabled}) => !disabled && text.toLowerCase().startsWith(%s)).selected = true;
		return ["input", "change"].every((type) => menu.dispatchEvent(new Event(type, {bubbles: true})));
	})(document.querySelector(%s))`, strings.ToLower(start), selector)
}

func (d desk) dragBy(selector string, dx, dy float64) {
	d.t.Helper()
	from := d.middleOf(selector)
	d.drag(input.MouseButtonLeft, from, place{from[0] + dx, from[1] + dy})
}

func (d desk) drop(paths ...string) {
	d.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		call(d.page, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: clearPlace[0], Y: clearPlace[1], Data: data})
	}
}

// download clicks a button, and returns the path of the file that it saves under name.
func (d desk) download(selector, name string) string {
	d.t.Helper()
	folder := d.t.TempDir()
	call(d.page, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	d.click(selector)
	path := filepath.Join(folder, name)
	for start := time.Now(); time.Since(start) < patience; time.Sleep(10 * time.Millisecond) {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			return path
		}
	}
	d.t.Fatalf("%s was not saved; the page says %q", name, d.text("#notices"))
	return ""
}

func (d desk) shows(selector string) bool {
	d.t.Helper()
	return eval[bool](d.page, "document.querySelector(%s)?.checkVisibility() ?? false", selector)
}

func (d desk) text(selector string) string {
	d.t.Helper()
	return eval[string](d.page, "((target) => target.value ?? target.innerText)(document.querySelector(%s))", selector)
}

func (d desk) awaitText(selector, part string) {
	d.t.Helper()
	d.waitFor("((target) => target?.checkVisibility() && target.textContent.includes(%s))(document.querySelector(%s))", part, selector)
}

// awaitScene waits for a condition on scene, and for the picture of it.
func (d desk) awaitScene(condition string, arguments ...any) wire.Scene {
	d.t.Helper()
	d.waitFor("((scene) => scene && "+condition+")(window.voxcast?.connection.scene)", arguments...)
	d.settle()
	return eval[wire.Scene](d.page, "voxcast.connection.scene")
}

// fact returns the value of a name in a description list, once it is there.
func (d desk) fact(list, name string) string {
	d.t.Helper()
	const find = `[...document.querySelectorAll(%s + " dt")].find((term) => term.textContent === %s)?.nextSibling.textContent`
	d.waitFor(find, list, name)
	return eval[string](d.page, find, list, name)
}

// number reads the first word of a text.
func (d desk) number(text string) float64 {
	d.t.Helper()
	word, _, _ := strings.Cut(strings.ReplaceAll(text, ",", ""), " ")
	value, err := strconv.ParseFloat(word, 64)
	check(d.t, err)
	return value
}

func (d desk) expectNumber(what string, got, want, tolerance float64) {
	d.t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		d.t.Errorf("%s is %v; want %v", what, got, want)
	}
}

func (d desk) expectNoNotice() {
	d.t.Helper()
	if notices := d.text("#notices"); notices != "" {
		d.t.Errorf("the page says %q", notices)
	}
}

// lookDownAt shows point at clearPlace, from above, with so many units to a pixel.
func (d desk) lookDownAt(point geom.Vec3, pixel float64) {
	d.t.Helper()
	c := d.camera()
	target := point.Add(geom.Vec3{float64(c.Width)/2 - clearPlace[0], clearPlace[1] - float64(c.Height)/2, 0}.Scale(pixel))
	d.act("voxcast.viewport.setCamera({eye: %s, target: %s, up: [0, 1, 0], pixel_size: %s})", target.Add(geom.Vec3{0, 0, 1}), target, pixel)
}

func openFile(t *testing.T, path string) *format.File {
	t.Helper()
	file, err := format.Open(t.Context(), path, format.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, file.Close()) })
	return file
}

func readCloud(t *testing.T, path string) *geom.Cloud {
	t.Helper()
	cloud, err := openFile(t, path).Cloud(t.Context())
	check(t, err)
	return cloud
}
