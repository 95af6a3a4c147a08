package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/assets"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
	"github.com/voxcast/voxcast/web"
)

const defaultPort = 8080

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

type viewResult struct {
	computed
	URL string `json:"url"`
}

func (a *app) viewCommand() *cobra.Command {
	var options web.Options
	var noOpen bool
	var address netip.AddrPort
	command := &cobra.Command{
		Use:     "view [FILE...]",
		Short:   "Show clouds and saved grids in the browser; with no file, the demo",
		Example: "  voxcast view\n  voxcast view scan.ply --listen 127.0.0.1:0 --no-open",
		RunE: job(func(ctx context.Context, paths []string) error {
			listener, err := listen(address, defaultPort)
			if err != nil {
				return err
			}
			defer func() { _ = listener.Close() }() // the server has closed it already, if it ran
			options.Name = sceneName(paths)
			read := func(ctx context.Context) (*geom.Cloud, error) { return a.readView(ctx, paths, &options) }
			return withDevice(ctx, a, read, func(dev *engine.Device, cloud *geom.Cloud) (err error) {
				if len(paths) == 0 {
					if cloud, err = assets.Demo(ctx, dev); err != nil {
						return fmt.Errorf("scanning the demo: %w", err)
					}
				}
				if options.Size == 0 {
					options.Size = a.defaultSize(picture.NewSurvey(cloud))
				}
				handler, err := web.NewHandler(ctx, dev, cloud, options)
				if err != nil {
					return fmt.Errorf("%s: %w", options.Name, err)
				}
				result := viewResult{a.computedOn(dev), "http://" + listener.Addr().String() + "/"}
				summary := fmt.Sprintf("Showing %s on %s; Ctrl+C stops\n%s", oneLine(options.Name), result.where(), result.URL)
				if err := a.report(result, summary); err != nil {
					return errors.Join(err, handler.Close())
				}
				if !noOpen {
					go a.openBrowser(result.URL)
				}
				return errors.Join(serve(ctx, listener, handler), handler.Close())
			})
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the voxel's edge `S` to start with (default: chosen from the points)", into(&options.Size, parseSize))
	flags.Func("listen", fmt.Sprintf("serve on the loopback address `ADDR`; port 0 picks a free one (default %s:%d, or a free port if that is taken)",
		loopback, defaultPort), into(&address, parseListen))
	flags.BoolVar(&noOpen, "no-open", false, "do not open a browser")
	return command
}

// listen opens the address that the user chose. With none it opens the usual port, or a free one if that is taken.
func listen(address netip.AddrPort, usualPort uint16) (net.Listener, error) {
	if !address.IsValid() {
		if listener, err := listen(netip.AddrPortFrom(loopback, usualPort), 0); err == nil {
			return listener, nil
		}
		address = netip.AddrPortFrom(loopback, 0)
	}
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w); choose another port with --listen, where port 0 picks a free one",
			address, errors.Unwrap(err))
	}
	return listener, nil
}

// parseListen takes HOST:PORT, :PORT or PORT.
func parseListen(text string) (netip.AddrPort, error) {
	host, portText, err := net.SplitHostPort(text)
	if err != nil {
		portText = text
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("give a port from 0 to 65535, or an address such as %s:%d", loopback, defaultPort)
	}
	ip := loopback
	if host != "" && !strings.EqualFold(host, "localhost") {
		if ip, err = netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
			return netip.AddrPort{}, fmt.Errorf("the viewer has no login, so it listens on loopback only; "+
				"use %s, and forward the port with ssh -L to reach it from elsewhere", loopback)
		}
	}
	return netip.AddrPortFrom(ip, uint16(port)), nil
}

func sceneName(paths []string) string {
	switch len(paths) {
	case 0:
		return "Demo"
	case 1:
		return filepath.Base(paths[0])
	}
	return filepath.Base(paths[0]) + " and " + counted(len(paths)-1, "other file")
}

// readView returns the files as one cloud, or nil for no files. Beside files with colour, one without is grey.
// A saved grid gives its voxels' centres, and its size if none is chosen yet, at which they fill the same voxels again.
func (a *app) readView(ctx context.Context, paths []string, options *web.Options) (*geom.Cloud, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	clouds := make([]*geom.Cloud, len(paths))
	for i, path := range paths {
		err := a.withFile(path, format.Options{SkipAttributes: true}, func(file *format.File) (err error) {
			if !file.IsGrid() {
				clouds[i], err = a.pointsOf(ctx, path, file)
				return err
			}
			voxels, err := file.Voxels(ctx)
			if err == nil {
				clouds[i], options.Size = voxels.Centers(), cmp.Or(options.Size, voxels.Size)
			}
			return err
		})
		if err == nil {
			err = require3D(path, clouds[i])
		}
		if err != nil {
			return nil, err
		}
	}
	if len(clouds) == 1 {
		return clouds[0], nil
	}
	const grey = 0.7
	joined := &geom.Cloud{Points: joinPoints(clouds), Frame: clouds[0].Frame}
	coloured := slices.ContainsFunc(clouds, func(cloud *geom.Cloud) bool { return len(cloud.Colors) > 0 })
	for _, cloud := range clouds {
		if coloured && len(cloud.Colors) == 0 {
			cloud.Colors = slices.Repeat([]float32{grey}, 3*cloud.Len())
		}
		joined.Colors = append(joined.Colors, cloud.Colors...)
		if cloud.Frame != joined.Frame {
			joined.Frame = geom.WorldFrame
		}
	}
	return joined, nil
}

// openBrowser may block until the browser exits.
func (a *app) openBrowser(url string) {
	browser.Stdout, browser.Stderr = nil, nil
	if err := browser.OpenURL(url); err != nil {
		a.note("voxcast: warning: could not start a browser; open " + url + " yourself")
	}
}

// serve runs until ctx ends, which is how the viewer is meant to stop.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Close()
	}
}
