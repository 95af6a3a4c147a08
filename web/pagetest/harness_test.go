// Package pagetest drives the viewer's page in Chromium.
package pagetest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/internal/sharedtest"
)

// patience bounds every wait. It is long enough for a loaded machine.
const patience = 2 * time.Minute

var stopBrowser = func() {}

// browser starts the Chromium that all tests share.
var browser = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("VOXCAST_CHROMIUM"), "chromium"))
	if err != nil {
		return nil, err
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("use-angle", "swiftshader"),
		chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("disable-gpu-compositing", true), // Without a graphics card, that is the quicker way.
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true))...)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	stopBrowser = func() { closeBrowser(); stop() }
	return ctx, chromedp.Do(ctx)
})

func TestMain(m *testing.M) {
	m.Run()
	stopBrowser()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// page is a window of Chromium.
type page struct {
	t   *testing.T
	ctx context.Context
}

// openWindow returns a blank window.
func openWindow(t *testing.T, width, height int64, options ...chromedp.EmulateViewportOption) page {
	t.Helper()
	shared, err := browser()
	if err != nil {
		sharedtest.Missing(t, "Chromium (put it on PATH or set VOXCAST_CHROMIUM)", err)
	}
	thrown := make(chan error, 1)
	tab, closeTab := chromedp.NewContext(shared, chromedp.WithListener(func(event any) {
		if event, ok := event.(*runtime.EventExceptionThrown); ok && len(thrown) == 0 {
			details, _ := json.Marshal(event.ExceptionDetails)
			thrown <- fmt.Errorf("the page threw %s", details)
		}
	}))
	t.Cleanup(func() {
		closeTab()
		if len(thrown) > 0 {
			t.Error(<-thrown)
		}
	})
	p := page{t, tab}
	p.do(chromedp.EmulateViewport(width, height, options...))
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

// script fills each %s of format with the JSON of an argument.
func (p page) script(format string, arguments []any) string {
	p.t.Helper()
	texts := make([]any, len(arguments))
	for i, argument := range arguments {
		text, err := json.Marshal(argument)
		check(p.t, err)
		texts[i] = text
	}
	return fmt.Sprintf(format, texts...)
}

// eval returns the value of an expression, or of its promise. Each %s in it stands for an argument.
func eval[T any](p page, expression string, arguments ...any) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	return run(page{p.t, ctx}, chromedp.Evaluate[T](p.script(expression, arguments), chromedp.EvalAwaitPromise))
}

// act awaits an expression as eval does, and then lets the page settle.
func (p page) act(expression string, arguments ...any) {
	p.t.Helper()
	eval[bool](p, "Promise.resolve("+expression+").then(() => true)", arguments...)
	p.settle()
}

// waitFor waits until a condition holds. Each %s in it stands for an argument.
func (p page) waitFor(condition string, arguments ...any) {
	p.t.Helper()
	condition = p.script(condition, arguments)
	poll := chromedp.Poll[bool]("Boolean("+condition+")", chromedp.WithPollingInterval(15*time.Millisecond), chromedp.WithPollingTimeout(patience))
	if _, err := chromedp.Run(p.ctx, poll); err != nil {
		p.t.Fatalf("waiting for %s: %v; the page says %q", condition, err, eval[string](p, "document.body.innerText"))
	}
}

// settle waits until the picture has caught up with all input.
func (p page) settle() {
	p.t.Helper()
	// Chromium hands some events to the page with the next frame.
	eval[float64](p, "new Promise(requestAnimationFrame)")
	p.waitFor("window.voxcast?.viewport.stats.settled")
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
