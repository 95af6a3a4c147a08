package cli

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"

	"github.com/pkg/browser"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

const forwardingPage = `<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url=%[1]s">
<title>Voxcast</title>
<a href="%[1]s">Open the viewer</a>
`

// openBrowser hands the browser a private page that leads on to the link, since every user can read a command line.
// It returns once ctx has ended and that page is removed.
func (a *app) openBrowser(ctx context.Context, link string) {
	warn := func(err error) {
		if err != nil {
			a.note("voxcast: warning: could not start a browser; open " + link + " yourself")
		}
	}
	folder, err := scratch.New(os.TempDir(), "link")
	if warn(err); err != nil {
		return
	}
	defer func() { _ = folder.Remove() }() // If it stays, the next run removes it.
	page := filepath.Join(folder.Path, "viewer.html")
	err = os.WriteFile(page, fmt.Appendf(nil, forwardingPage, html.EscapeString(link)), 0o600)
	if warn(err); err != nil {
		return
	}
	browser.Stdout, browser.Stderr = nil, nil
	go func() { warn(browser.OpenFile(page)) }() // It may block until the browser exits.
	<-ctx.Done()
}
