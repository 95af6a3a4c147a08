package pagetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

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
		// Each of these costs a process or a document that no test sees.
		chromedp.Flag("disable-features", "Translate,BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,"+
			"InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup"),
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

// A tab passes from test to test, since a new one takes longer to load the page than most tests take to run.
type tab struct {
	ctx    context.Context
	close  func()
	thrown chan error
}

var idleTabs []tab

func takeTab(t *testing.T) tab {
	t.Helper()
	if len(idleTabs) > 0 {
		taken := idleTabs[0]
		idleTabs = idleTabs[1:]
		return taken
	}
	shared, err := browser()
	if err != nil {
		sharedtest.Missing(t, "Chromium (put it on PATH or set VOXCAST_CHROMIUM)", err)
	}
	made := tab{thrown: make(chan error, 1)}
	made.ctx, made.close = chromedp.NewContext(shared, chromedp.WithListener(func(event any) {
		if event, ok := event.(*runtime.EventExceptionThrown); ok && len(made.thrown) == 0 {
			details, _ := json.Marshal(event.ExceptionDetails)
			made.thrown <- fmt.Errorf("the page threw %s", details)
		}
	}))
	// These would report every file and every websocket frame.
	call(page{t, made.ctx}, network.Disable, cdp.Empty{})
	call(page{t, made.ctx}, css.Disable, cdp.Empty{})
	return made
}

// openWindow returns a blank window, whose camera jumps instead of gliding.
func openWindow(t *testing.T, width, height int64, options ...chromedp.EmulateViewportOption) page {
	t.Helper()
	taken := takeTab(t)
	p := page{t, taken.ctx}
	t.Cleanup(func() {
		if !t.Failed() {
			p.leave()
			eval[bool](p, "localStorage.clear() ?? true")
		}
		if len(taken.thrown) > 0 {
			t.Error(<-taken.thrown)
		}
		if t.Failed() {
			taken.close()
		} else {
			idleTabs = append([]tab{taken}, idleTabs...)
		}
	})
	p.do(chromedp.EmulateViewport(width, height, options...))
	p.preferMotion("reduce")
	return p
}

func (p page) preferMotion(preference string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: preference}}
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
}

// load waits until a new document has run its scripts.
func (p page) load(url string) {
	p.t.Helper()
	eval[bool](p, "window.outgoing = true")
	call(p, cdppage.Navigate, cdppage.NavigateParams{URL: url})
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		// It fails while one document replaces the other.
		if loaded, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](`!window.outgoing && document.readyState === "complete"`)); loaded {
			return
		}
	}
	p.t.Fatalf("%s did not load", url)
}

// leave closes the page.
func (p page) leave() {
	p.t.Helper()
	p.load(address() + blankPath)
}
