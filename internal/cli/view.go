package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/host/settings"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/run/failover"
	"github.com/voxcast/voxcast/web"
)

type viewResult struct {
	op.Computed
	links
}

// viewing is one run of the view command.
type viewing struct {
	*app
	// paths are the files that the arguments lead to.
	arguments, paths []string
	options          web.Options
	address          listenAddress
	columns          op.Columns
	sequence         sequenceFlags
	share, noOpen    bool
	forPython        bool
}

func (a *app) viewCommand() *cobra.Command {
	v := &viewing{app: a}
	command := &cobra.Command{
		Use:     "view [FILE|FOLDER...]",
		Short:   "Show clouds, meshes and saved grids in the browser; with no file, the demo",
		Example: "  voxcast view\n  voxcast view scan.laz roof.ply --share\n  voxcast view --sequence sweeps/ --poses poses.txt\n  voxcast view scan.ply --listen 127.0.0.1:0 --no-open",
		RunE: job(func(ctx context.Context, paths []string) error {
			if v.forPython {
				return v.showForPython(ctx)
			}
			return v.show(ctx, paths)
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the voxel size `S` to start with (default: chosen from the points)", into(&v.options.Size, op.ParseSize))
	flags.Func("listen", fmt.Sprintf("serve on `ADDR`; port 0 picks a free one (default %s:%d, or a free port if that is taken)",
		loopback, defaultPort), into(&v.address, parseListen))
	flags.Func("columns", backquoted(op.ColumnsHelp), func(text string) error { return v.columns.UnmarshalText([]byte(text)) })
	flags.StringVar(&v.options.CacheFolder, "cache", "", "keep the indexes of large clouds in `DIR` (default: voxcast/index in your cache folder)")
	flags.Func("cache-size", "cap the cache of indexes at `SIZE` (default: a quarter of the disk's free space, up to 32GiB)", into(&v.options.CacheBytes, run.ParseBytes))
	v.sequence.declare(flags)
	flags.BoolVar(&v.share, "share", false, "let guests on the network watch, through a secret link and its QR code")
	flags.BoolVar(&v.noOpen, "no-open", false, "do not open a browser")
	flags.BoolVar(&v.forPython, "for-python", false, "")
	flags.Lookup("for-python").Hidden = true
	return command
}

func (v *viewing) show(ctx context.Context, paths []string) (err error) {
	if err := v.sequence.check(); err != nil {
		return err
	}
	if len(paths) == 0 && v.sequence.folder == "" {
		paths = []string{input.Demo}
	}
	v.arguments = paths
	var leftOut input.LeftOut
	if v.paths, leftOut, err = input.Expand(paths, input.Wanted{}); err != nil {
		return err
	}
	for _, warning := range leftOut.Warnings() {
		v.note("voxcast: warning: " + warning)
	}
	choice, err := v.chooseDevice()
	if err != nil {
		return err
	}
	lingering.Store(true) // for the uploads
	listener, err := listen(v.address.candidates(v.share))
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // the server has closed it already, if it ran
	opening, opened := context.WithCancel(ctx)
	defer opened()
	go input.FillCache(opening, v.paths)
	return choice.With(ctx, v.checkFiles, func(device *failover.Device) error {
		opened()
		dev, warnings := device.Current() // the viewer replaces a lost device itself
		v.warnings = append(v.warnings, warnings...)
		return v.run(ctx, dev, listener)
	})
}

// checkFiles reports a missing file at once, which loading would reach only after those before it.
func (v *viewing) checkFiles(context.Context) error {
	for _, path := range v.paths {
		if _, err := os.Stat(path); err != nil && path != input.Demo {
			return input.InFile(path, err)
		}
	}
	return nil
}

// load fails only if no file can be shown. Otherwise each that fails is a warning, and a row in the page.
func (v *viewing) load(ctx context.Context, handler *web.Handler) error {
	if v.sequence.folder != "" {
		if err := handler.AddSequence(ctx, v.sequence.folder, v.sequence.options); err != nil {
			return err
		}
	}
	err := handler.AddFiles(ctx, v.arguments...)
	if err == nil || ctx.Err() != nil {
		return err
	}
	failures := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok && len(v.paths) > 1 {
		failures = joined.Unwrap()
	}
	if handler.Layers() == 0 {
		return failures[0]
	}
	for _, failure := range failures {
		v.options.Warn(op.OneLine(failure.Error()))
	}
	return nil
}

// run ends with ctx, which is how the viewer is meant to stop, or when no file loads.
func (v *viewing) run(ctx context.Context, dev *engine.Device, listener net.Listener) (err error) {
	ownToken := settings.ViewerToken
	if v.forPython { // A notebook is saved, and passed on, with the link in it.
		ownToken = func() (string, error) { return rand.Text(), nil }
	}
	access := planAccess(listener.Addr().(*net.TCPAddr).AddrPort(), v.share, machineAddresses(), ownToken)
	v.options.Token, v.options.GuestToken, v.options.GuestURL = access.token, access.guestToken, access.GuestURL
	v.options.Columns, v.options.Warn = int(v.columns), func(message string) { v.note("voxcast: warning: " + message) }
	v.options.CRS = v.crs
	handler, err := web.NewHandler(dev, v.options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, handler.Close()) }()

	loaded := make(chan struct{})
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return serve(running, listener, handler) })
	group.Go(func() error {
		err := v.load(running, handler)
		if err == nil {
			close(loaded)
		}
		return err
	})
	group.Go(func() error {
		select {
		case <-running.Done():
			return nil
		case <-loaded:
		case <-v.headStart():
		}
		err := v.announce(viewResult{v.computedOn(dev), access.links}, access.warning)
		if err == nil && !v.noOpen {
			group.Go(func() error {
				v.openBrowser(running, access.URL)
				return nil
			})
		}
		return err
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// headStart holds the URL back, so that a bad file opens no browser. Small files are waited for. Large ones get
// time to have their headers checked, and then load with the page watching.
func (v *viewing) headStart() <-chan time.Time {
	const smallBytes = 256 << 10
	switch {
	case slices.Contains(v.paths, input.Demo):
		return time.After(0)
	case v.sequence.folder != "" && len(v.paths) == 0, input.Bytes(v.paths...) <= smallBytes:
		return nil
	}
	return time.After(100 * time.Millisecond)
}

func (v *viewing) announce(result viewResult, warning string) error {
	if warning != "" {
		v.warnf("%s", warning)
	}
	summary := fmt.Sprintf("Showing %s on %s; Ctrl+C stops\n%s", op.OneLine(sceneName(append(v.sequence.paths(), v.paths...))), where(result.Computed), result.URL)
	if result.NetworkURL != "" {
		summary += "\nFrom another machine, with full control:\n" + result.NetworkURL
	}
	if result.GuestURL != "" {
		summary += "\nFor guests, who can only look:\n" + result.GuestURL
	}
	if err := v.report(result, summary); err != nil {
		return err
	}
	if result.GuestURL == "" || v.json {
		return nil
	}
	return drawQRCode(v.stderr, result.GuestURL, v.terminal)
}

func sceneName(paths []string) string {
	name := filepath.Base(paths[0])
	if paths[0] == input.Demo {
		name = "the demo"
	}
	if len(paths) == 1 {
		return name
	}
	return name + " and " + op.Counted(len(paths)-1, "other file")
}

// serve runs until ctx ends. Websockets and uploads set their own deadlines in place of the server's.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      30 * time.Minute,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Close()
	}
}
