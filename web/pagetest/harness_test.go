// Package pagetest drives the viewer's page in Chromium.
package pagetest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// patience bounds every wait. It is long enough for a loaded machine.
const patience = 2 * time.Minute

// screenshots is the folder, if any, where pictures are saved.
var screenshots = os.Getenv("VOXCAST_SCREENSHOTS")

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

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.ctx, steps...))
}

func call[P, R any](p page, command cdp.Command[P, R], params P) R {
	p.t.Helper()
	result, err := chromedp.Call(p.ctx, command, params)
	check(p.t, err)
	return result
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
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	poll := "(async () => { while (!(" + condition + ")) await new Promise((wake) => setTimeout(wake, 10)); return true })()"
	if _, err := chromedp.Run(ctx, chromedp.Evaluate[bool](poll, chromedp.EvalAwaitPromise)); err != nil {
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

// record takes a picture for people alone, and so only if it would be saved.
func (p page) record(name string) {
	p.t.Helper()
	if screenshots != "" {
		p.shoot(name)
	}
}

// shoot returns what the window shows.
func (p page) shoot(name string) shot {
	p.t.Helper()
	data := call(p, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{OptimizeForSpeed: new(true)}).Data
	if screenshots != "" {
		check(p.t, os.MkdirAll(screenshots, 0o750))
		file := strings.ReplaceAll(p.t.Name(), "/", "-") + "-" + name + ".png"
		check(p.t, os.WriteFile(filepath.Join(screenshots, file), data, 0o600))
	}
	window, err := png.Decode(bytes.NewReader(data))
	check(p.t, err)
	return shot{window}
}
