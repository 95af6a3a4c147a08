package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/scratch"
	"github.com/voxcast/voxcast/internal/op/hitfile"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/viewer/access"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// An export reads from the model a value for format.Write, and names its file.
type export func(ctx context.Context, m *model) (name string, value any, err error)

func (h *Handler) serveGrid(w http.ResponseWriter, r *http.Request) {
	h.download(w, r, func(ctx context.Context, m *model) (string, any, error) {
		id, err := strconv.Atoi(r.FormValue("layer"))
		extension := r.FormValue("format")
		if err != nil || !slices.Contains([]string{"npz", "ply", "binvox"}, extension) {
			return "", nil, errors.New("give a layer's id, and the format npz, ply or binvox")
		}
		at, err := m.place(id)
		if err != nil {
			return "", nil, err
		}
		name := m.shown[at].data.value.Info().Name
		if m.built.Grid(at) == nil {
			return "", nil, fmt.Errorf("%s is a mesh and has no grid; make one with `voxcast grid`", name)
		}
		voxels, err := m.exactGrid(ctx, at)
		return strings.TrimSuffix(name, filepath.Ext(name)) + "-grid." + extension, voxels, err
	})
}

// exactGrid reads a sampled cloud from its source.
func (m *model) exactGrid(ctx context.Context, at int) (*geom.Voxels, error) {
	p, grid := m.shown[at], m.built.Grid(at)
	if !p.sampled {
		return grid.Read(ctx)
	}
	grid, err := voxel.NewGrid(ctx, m.device.value, p.passing(), voxel.GridOptions{Size: grid.Size()})
	if err != nil {
		return nil, errors.New(p.source.value.explain(err))
	}
	defer func() { _ = grid.Close() }() // It fails only on a device that is gone.
	return grid.Read(ctx)
}

func (h *Handler) serveHitMap(w http.ResponseWriter, r *http.Request) {
	h.download(w, r, func(ctx context.Context, m *model) (string, any, error) {
		var camera wire.Camera
		if err := json.Unmarshal([]byte(r.FormValue("camera")), &camera); err != nil {
			return "", nil, fmt.Errorf("give the camera as JSON: %w", err)
		}
		view, err := viewWithin(camera, h.scene.limits.ImageSide, h.scene.limits.ImagePixels)
		if err != nil {
			return "", nil, err
		}
		if m.built == nil {
			return "", nil, errNothingShown
		}
		hasGrid := slices.ContainsFunc(m.shown, func(p part) bool { return p.data.value.Info().Kind != layer.KindMesh })
		scene, err := m.built.Scene(ctx)
		if err != nil {
			return "", nil, err
		}
		hits, err := scene.Cast(ctx, view.Rays(), raycast.CastOptions{Fields: hitfile.Fields(hasGrid)})
		if err != nil {
			return "", nil, err
		}
		return "hit-map.npz", hitfile.Arrays(hits, hasGrid), nil
	})
}

// download writes the file whole before it answers, so that a failure is a message and not half a file, and so that
// a slow client holds neither the model nor a turn.
func (h *Handler) download(w http.ResponseWriter, r *http.Request, read export) {
	folder, err := scratch.New(os.TempDir(), "download")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer func() { _ = folder.Remove() }() // The client has its answer, and the folder is a temporary one.
	name, path, err := h.scene.save(r.Context(), folder.Path, read)
	if err != nil {
		http.Error(w, strings.ReplaceAll(err.Error(), folder.Path+string(filepath.Separator), ""), http.StatusBadRequest)
		return
	}
	serveAttachment(w, r, name, path)
}

func serveAttachment(w http.ResponseWriter, r *http.Request, name, path string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	w.Header().Set("Cache-Control", "no-store")
	http.ServeFile(w, r, path)
}

func (s *scene) save(ctx context.Context, folder string, read export) (name, path string, err error) {
	s.mu.Lock()
	err = s.enter()
	s.mu.Unlock()
	if err != nil {
		return "", "", err
	}
	defer s.tasks.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	err = s.turns.Take(ctx, access.Presenter, nil, func() error {
		var value any
		err := s.withModel(func(m *model) (err error) {
			name, value, err = read(ctx, m)
			return err
		})
		if err != nil {
			return err
		}
		path = filepath.Join(folder, "download"+filepath.Ext(name))
		if points, isCloud := value.(geom.Source); isCloud {
			_, err := format.WriteCloud(ctx, path, points)
			return err
		}
		return format.Write(ctx, path, value)
	})
	return name, path, err
}
