// Package web serves the browser viewer: its page, and the websocket that streams voxel grids and hit maps to it.
// Mount a [Handler] on your own http.Server. docs/reference/protocol.md describes the messages.
package web

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"sync"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/upload"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

//go:embed static
var static embed.FS

// Options adjusts a viewer. The zero value works.
type Options struct {
	// Size is the voxel size to start with. 0 chooses one from the spacing of the points.
	Size float64
	// Columns is the number of values for each point in the .bin files that are opened; see format.Options.
	Columns int
	// CRS names the coordinate system of the files that state none; see format.Options.
	CRS string
	// CacheFolder keeps the indexes of large files. It is voxcast/index in the user's cache folder by default.
	CacheFolder string
	// CacheBytes caps their size. 0 means a quarter of the disk's free space, up to 32 GiB.
	CacheBytes int64
	// Warn, if set, is told when a lost device has been replaced, stray points are left out, or voxels are made larger to fit.
	Warn func(message string)
	// With a token, the presenter's page is at /Token/ and the guests' at /GuestToken/.
	// With neither, the page is at /, for this machine alone: on Linux for its own user, and elsewhere for all users.
	// They must differ, and need no escaping in a path.
	Token, GuestToken string
	// GuestURL is shown to the presenter as a link and a QR code.
	GuestURL string
	// Framed lets pages from localhost and 127.0.0.1, such as a notebook's, show the viewer in a frame. It needs a Token.
	Framed bool
}

func (o Options) check() error {
	switch tokens := o.Token + o.GuestToken; {
	case !(o.Size >= 0 && o.Size <= math.MaxFloat32):
		return fmt.Errorf("the voxel size is %g; give a positive number, or 0 to have one chosen", o.Size)
	case o.CacheBytes < 0:
		return fmt.Errorf("the cache's size is %d; give a positive number, or 0 to have one chosen", o.CacheBytes)
	case o.Token != "" && o.Token == o.GuestToken:
		return errors.New("the presenter's token is also the guests'; give each its own")
	case o.Framed && o.Token == "":
		return errors.New("without a token, any page on this machine could frame the viewer; set Token too")
	case url.PathEscape(tokens) != tokens:
		return errors.New("a token is part of a path; make it of letters and digits, as crypto/rand.Text does")
	}
	return nil
}

// Handler is a viewer of one scene, which all its clients share.
type Handler struct {
	router http.Handler
	scene  *scene
	close  func() error
}

// NewHandler returns a viewer with no layers. The device must stay open until Close.
//
// A lost device is opened again once. After that the viewer goes on with cpu if the device was opened as "auto", or with
// the other members of a list; otherwise requests fail until the presenter chooses a device.
func NewHandler(dev *engine.Device, options Options) (*Handler, error) {
	return newHandler(dev, options, defaultLimits)
}

func newHandler(dev *engine.Device, options Options, limits wire.Limits) (*Handler, error) {
	if err := cmp.Or(opaque.Unwrap(dev).Check(), options.check()); err != nil {
		return nil, err
	}
	page, err := fs.Sub(static, "static")
	if err != nil {
		return nil, err
	}
	h := &Handler{scene: newScene(dev, options, limits)}
	uploads := upload.NewReceiver(limits.UploadBytes, h.addUpload)
	h.close = sync.OnceValue(func() error {
		h.scene.close()
		return uploads.Close()
	})
	ancestors := "'none'"
	if options.Framed {
		ancestors = "http://localhost:* http://127.0.0.1:* https://localhost:* https://127.0.0.1:*"
	}
	router := chi.NewRouter()
	router.Use(access.NewGuard(options.Token, options.GuestToken, options.GuestURL, options.Framed), middleware.GetHead,
		middleware.SetHeader("Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors "+ancestors),
		middleware.SetHeader("X-Content-Type-Options", "nosniff"),
		middleware.SetHeader("Cache-Control", "no-cache"))
	router.Get("/ws", h.serveSocket)
	router.With(access.PresenterOnly, h.requireRoom).Post("/upload", uploads.ServeHTTP)
	pushes := newPushRoute(h.scene)
	router.With(access.PresenterOnly).Put("/layer", pushes.ServeHTTP)
	router.With(access.PresenterOnly).Delete("/layer", pushes.ServeHTTP)
	router.With(access.PresenterOnly).Get("/qr.png", serveQRCode(options.GuestURL))
	router.With(access.PresenterOnly).Get("/grid", h.serveGrid)
	router.With(access.PresenterOnly).Get("/result", h.serveResult)
	router.With(access.PresenterOnly).Get("/hit-map", h.serveHitMap)
	router.With(access.PresenterOnly).Get("/export", h.serveExport)
	router.Get("/*", http.FileServerFS(page).ServeHTTP)
	h.router = router
	return h, nil
}

// ServeHTTP serves the page and the routes that docs/reference/protocol.md lists.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.router.ServeHTTP(w, r) }

// Close ends the websockets, which http.Server.Shutdown does not, and frees the layers and the uploads.
func (h *Handler) Close() error {
	if h == nil {
		return nil
	}
	return h.close()
}

// AddFiles adds clouds, meshes and saved grids as layers, and the demo for ":demo". The pages list them at
// once, and show their progress. It returns when each shows or has failed, with the errors joined. The presenter may
// cancel any. The demo, if it is added alone, makes way for the first file.
//
// The clouds in a folder, or those that match a glob, become one layer. A large cloud shows as a sample at first, and
// sharpens while it is indexed.
func (h *Handler) AddFiles(ctx context.Context, paths ...string) error {
	sources, err := h.scene.sourcesOf(ctx, paths)
	if err != nil {
		return err
	}
	return h.scene.add(ctx, sources...)
}

// AddCloud is AddFiles for points that are in no file. src must not change afterwards.
func (h *Handler) AddCloud(ctx context.Context, name string, src geom.Source) error {
	if err := device.CheckSource(src); err != nil {
		return err
	}
	return h.scene.add(ctx, source{name: name, open: openerOf(src)})
}

// Layers counts the layers that have loaded, shown or hidden.
func (h *Handler) Layers() int {
	h.scene.mu.Lock()
	defer h.scene.mu.Unlock()
	return len(h.scene.model.value.parts)
}

// addUpload returns at once, with 0 if the viewer has stopped. It calls remove when the layer has failed or is gone.
func (h *Handler) addUpload(name, tempPath string, remove func()) (layerID int) {
	reader := input.Reader{Columns: h.scene.options.Columns, CRS: h.scene.options.CRS, Alone: true}
	arrival, err := h.scene.announce(source{name: name, path: tempPath, bytes: input.Bytes(tempPath), open: fileOpener(tempPath, reader), remove: remove})
	if err != nil {
		return 0
	}
	go func() { _ = h.scene.load(context.Background(), arrival) }() // The pages are told of a failure.
	return arrival.ID
}

// requireRoom refuses an upload before its body is sent.
func (h *Handler) requireRoom(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := h.scene.checkRoom(1); err != nil {
			w.Header().Set("Connection", "close")
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (h *Handler) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered.
	}
	// A page cannot read the status of a refused handshake, but it can read why an open socket closes.
	if err := h.scene.admit(access.RoleOf(r)); err != nil {
		hangUp(conn, websocket.CloseTryAgainLater, err.Error())
		return
	}
	defer h.scene.leave(access.RoleOf(r))
	newSession(conn, h.scene, access.RoleOf(r)).run()
}
