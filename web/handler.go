// Package web serves the browser viewer: its page, and the websocket that streams voxel grids and hit maps to it.
// docs/protocol.md describes the messages.
package web

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/gorilla/websocket"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

//go:embed static
var static embed.FS

// Options adjusts a viewer. The zero value works.
type Options struct {
	// Name is shown in the page, as text.
	Name string
	// Size is the voxel size that the page starts with. 0 chooses one from the spacing of the points.
	Size float64
}

// Handler is the viewer of one cloud. It answers only requests that name a loopback host.
type Handler struct {
	router http.Handler
	scene  *scene

	// closing ends when Close is called, and every session with it.
	closing context.Context
	stop    context.CancelFunc
	// mu guards clients, and orders additions to sessions before Close's wait.
	mu       sync.Mutex
	clients  int
	sessions sync.WaitGroup
	release  func() error
}

// NewHandler puts src on dev and voxelizes it. ctx bounds that work only. dev must stay open until Close.
func NewHandler(ctx context.Context, dev *engine.Device, src geom.Source, options Options) (*Handler, error) {
	return newHandler(ctx, dev, src, options, defaultLimits)
}

func newHandler(ctx context.Context, dev *engine.Device, src geom.Source, options Options, limits limits) (*Handler, error) {
	page, err := fs.Sub(static, "static")
	if err != nil {
		return nil, err
	}
	scene, err := newScene(ctx, dev, src, options, limits)
	if err != nil {
		return nil, err
	}
	h := &Handler{scene: scene, release: sync.OnceValue(scene.close)}
	h.closing, h.stop = context.WithCancel(context.Background())
	router := chi.NewRouter()
	router.Use(refuseForeigners, middleware.GetHead,
		middleware.SetHeader("Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
		middleware.SetHeader("X-Content-Type-Options", "nosniff"),
		middleware.SetHeader("Cache-Control", "no-cache"))
	router.Get("/ws", h.serveSocket)
	router.Get("/*", http.FileServerFS(page).ServeHTTP)
	h.router = router
	return h, nil
}

// ServeHTTP serves the page at / and its websocket at /ws.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.router.ServeHTTP(w, r) }

// Close ends the websockets, which http.Server.Shutdown does not, and frees the cloud on the device.
func (h *Handler) Close() error {
	h.mu.Lock()
	h.stop()
	h.mu.Unlock()
	h.sessions.Wait()
	return h.release()
}

func (h *Handler) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered.
	}
	// A page cannot read the status of a refused handshake, but it can read why an open socket closes.
	if err := h.admit(); err != nil {
		hangUp(conn, websocket.CloseTryAgainLater, err.Error())
		return
	}
	defer h.leave()
	newSession(conn, h.scene).run(h.closing)
}

var (
	errStopped = errors.New("the viewer has stopped; start it again, then reload this page")
	errFull    = errors.New("the viewer is open in too many pages; close one, then reload this page")
)

func (h *Handler) admit() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing.Err() != nil {
		return errStopped
	}
	if h.clients == h.scene.limits.Clients {
		return errFull
	}
	h.clients++
	h.sessions.Add(1)
	return nil
}

func (h *Handler) leave() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clients--
	h.sessions.Done()
}

// hangUp tells the client why, if it is still listening, and closes the connection.
func hangUp(conn *websocket.Conn, code int, reason string) {
	const patience = 250 * time.Millisecond
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(patience))
	_ = conn.Close()
}
