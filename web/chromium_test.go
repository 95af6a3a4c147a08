package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/internal/sharedtest"
)

// The window, and the stage at its left.
const windowWidth, windowHeight, stageWidth = 1080, 640, 800

// page is the viewer, open in Chromium.
type page struct {
	t   *testing.T
	ctx context.Context
}

func openPage(t *testing.T, url string) page {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("VOXCAST_CHROMIUM"), "chromium"))
	if err != nil {
		sharedtest.Missing(t, "Chromium (put it on PATH or set VOXCAST_CHROMIUM)", err)
	}
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("use-angle", "swiftshader"),
		chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stopBrowser)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	p := page{t, tab}
	p.do(chromedp.EmulateViewport(windowWidth, windowHeight), chromedp.Navigate(url))
	p.settle()
	return p
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.ctx, steps...))
}

func run[T any](p page, action chromedp.Action[T]) T {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, action)
	check(p.t, err)
	return result
}

func (p page) waitFor(condition string) {
	p.t.Helper()
	if _, err := chromedp.Run(p.ctx, chromedp.Poll[bool](condition, chromedp.WithPollingTimeout(patience))); err != nil {
		p.t.Fatalf("waiting for %s: %v; the page says %q", condition, err, p.text("notice"))
	}
}

// settle waits until the pictures have caught up with all input.
func (p page) settle() {
	p.t.Helper()
	p.waitFor(`document.getElementById("stage").ariaBusy === "false"`)
}

func (p page) text(id string) string {
	p.t.Helper()
	return run(p, chromedp.Evaluate[string](fmt.Sprintf("document.getElementById(%q).textContent", id)))
}

func (p page) choose(group, value string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(fmt.Sprintf("[name=%s][value=%s]", group, value))))
	p.settle()
}

func (p page) mouse(events ...input.DispatchMouseEventParams) {
	p.t.Helper()
	for _, event := range events {
		_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, event)
		check(p.t, err)
	}
	// Chromium hands wheel events to the page with the next frame.
	run(p, chromedp.Evaluate[float64]("new Promise(requestAnimationFrame)", chromedp.EvalAwaitPromise))
	p.settle()
}

func (p page) drag(button input.MouseButton, x, y, dx, dy float64) {
	p.t.Helper()
	p.mouse(
		input.DispatchMouseEventParams{Type: chromedp.MousePressed, Button: button, X: x, Y: y, ClickCount: 1},
		input.DispatchMouseEventParams{Type: chromedp.MouseMoved, Button: button, X: x + dx/2, Y: y + dy/2},
		input.DispatchMouseEventParams{Type: chromedp.MouseMoved, Button: button, X: x + dx, Y: y + dy},
		input.DispatchMouseEventParams{Type: chromedp.MouseReleased, Button: button, X: x + dx, Y: y + dy, ClickCount: 1})
}

func (p page) scroll(pixels float64) {
	p.t.Helper()
	// DeltaX is ignored by the page, but a zero would be left out, and Chromium insists on both.
	p.mouse(input.DispatchMouseEventParams{Type: chromedp.MouseWheel, X: stageWidth / 2, Y: windowHeight / 2, DeltaX: 1, DeltaY: pixels})
}

// slideTo drags the voxel size to a share of its slider's length.
func (p page) slideTo(share float64) {
	p.t.Helper()
	box := run(p, chromedp.Dimensions(chromedp.CSS("#size"))).Content
	p.drag(input.MouseButtonLeft, box[0]+share*(box[2]-box[0])-10, (box[1]+box[5])/2, 10, 0)
}

// shoot returns what the window shows, and saves it if $VOXCAST_SCREENSHOTS names a folder.
func (p page) shoot(name string) shot {
	p.t.Helper()
	data := run(p, chromedp.CaptureScreenshot())
	if folder := os.Getenv("VOXCAST_SCREENSHOTS"); folder != "" {
		check(p.t, os.MkdirAll(folder, 0o750))
		file := strings.ReplaceAll(p.t.Name(), "/", "-") + "-" + name + ".png"
		check(p.t, os.WriteFile(filepath.Join(folder, file), data, 0o600))
	}
	window, err := png.Decode(bytes.NewReader(data))
	check(p.t, err)
	return shot{window}
}

type shot struct{ image.Image }

// share returns how much of the stage, below its labels, passes test.
func (shot) share(test func(x, y int) bool) float64 {
	const labelsEnd = 50
	count := 0.0
	for y := labelsEnd; y < windowHeight; y++ {
		for x := range stageWidth {
			if test(x, y) {
				count++
			}
		}
	}
	return count / (stageWidth * (windowHeight - labelsEnd))
}

func (s shot) rgb(x, y int) [3]int {
	r, g, b, _ := s.At(x, y).RGBA()
	return [3]int{int(r >> 8), int(g >> 8), int(b >> 8)}
}

func unlike(a, b [3]int, tolerance int) bool {
	return max(a[0]-b[0], b[0]-a[0], a[1]-b[1], b[1]-a[1], a[2]-b[2], b[2]-a[2]) > tolerance
}

func (s shot) covers(x, y int) bool { return unlike(s.rgb(x, y), [3]int{20, 24, 33}, 1) }

func (s shot) covered() float64 { return s.share(s.covers) }

// differs returns the share of s that is unlike other, once other is moved right by dx.
func (s shot) differs(other shot, dx int) float64 {
	return s.share(func(x, y int) bool { return x >= dx && unlike(s.rgb(x, y), other.rgb(x-dx, y), 12) })
}
