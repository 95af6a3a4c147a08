package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/scratch"
	"github.com/voxcast/voxcast/internal/viewer/survey"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// exportLife is how long a file waits to be fetched.
const exportLife = time.Minute

// exported is a file that may be larger than a page's memory, so the browser fetches it by a link once it is whole.
type exported struct {
	name, path string
	folder     *scratch.Folder
	// taken is closed by the one who fetches it, and who then removes the folder.
	taken chan struct{}
}

func (r *reading) export(ctx context.Context) (reply, error) {
	p, err := r.model.cloudPart(r.Layer)
	if err != nil {
		return reply{}, err
	}
	ending, points, err := r.exportedPoints(p)
	if err != nil {
		return reply{}, err
	}
	folder, err := scratch.New(os.TempDir(), "export")
	if err != nil {
		return reply{}, err
	}
	file := &exported{stemOf(p.label) + "-" + ending, filepath.Join(folder.Path, ending), folder, make(chan struct{})}
	written, err := format.WriteCloud(ctx, file.path, points)
	if err == nil && written.Points == 0 {
		err = fmt.Errorf("no point of %s is left to save; widen the clip box or the filter", p.label)
	}
	if err != nil {
		file.remove()
		return reply{}, errors.New(strings.ReplaceAll(err.Error(), file.path, file.name))
	}
	if r.Of == "profile" {
		written.Lost = []string{} // Nobody expects a table to hold a coordinate system.
	}
	ticket := r.session.offer(file)
	return reply{header: &wire.Exported{Envelope: wire.Envelope{Type: "exported"}, Ticket: ticket, Name: file.name, Points: written.Points, Lost: written.Lost}}, nil
}

func (r *reading) exportedPoints(p *part) (ending string, _ geom.Source, _ error) {
	switch r.Of {
	case "points":
		return "part.laz", r.points(p, nil, p.passingOf), nil
	case "profile":
		corridor, err := survey.NewCorridor(r.Vertices, r.Width, r.model.header.Up)
		if err != nil {
			return "", nil, err
		}
		return "profile.csv", corridor.Table(r.shown(p), p.facts.units.Horizontal.Name), p.checkLengths()
	}
	return "", nil, fmt.Errorf("there is no export of %.40q; ask for points or profile", r.Of)
}

func (e *exported) remove() { _ = e.folder.Remove() } // It is a temporary one.

// offer keeps a file until it is fetched, its time is up or the client leaves.
func (s *session) offer(file *exported) (ticket string) {
	ticket = rand.Text()
	s.scene.exports.Store(ticket, file)
	s.group.Go(func() error {
		select {
		case <-file.taken:
		case <-s.ended:
		case <-time.After(exportLife):
		}
		if _, isLeft := s.scene.exports.LoadAndDelete(ticket); isLeft {
			file.remove()
		}
		return nil
	})
	return ticket
}

func (h *Handler) serveExport(w http.ResponseWriter, r *http.Request) {
	found, _ := h.scene.exports.LoadAndDelete(r.FormValue("ticket"))
	file, isThere := found.(*exported)
	if !isThere {
		http.Error(w, "the file has been fetched already, or too late; save it again", http.StatusNotFound)
		return
	}
	close(file.taken)
	defer file.remove()
	serveAttachment(w, r, file.name, file.path)
}
