package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/viewer/upload"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// mostPushBytes is the size of one push, and of all that are being received.
const mostPushBytes = 1 << 30

// pushRoute lets a program in another process do what PushCloud and Remove do.
type pushRoute struct {
	scene     *scene
	receiving *semaphore.Weighted
}

func newPushRoute(s *scene) pushRoute { return pushRoute{s, semaphore.NewWeighted(mostPushBytes)} }

func (p pushRoute) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var data *fetched
	var err error
	if r.Method != http.MethodDelete {
		data, err = p.receive(w, r)
	}
	if err == nil {
		err = p.scene.push(r.URL.Query().Get("name"), data)
	}
	status := http.StatusBadRequest
	switch refusal, isRefusal := errors.AsType[upload.Refusal](err); {
	case err == nil:
		w.WriteHeader(http.StatusNoContent)
		return
	case isRefusal:
		status = refusal.Status
	case errors.Is(err, errNoRoom):
		status = http.StatusConflict
	case errors.Is(err, errStopped):
		status = http.StatusGone
	}
	w.Header().Set("Connection", "close")
	http.Error(w, err.Error(), status)
}

func (p pushRoute) receive(w http.ResponseWriter, r *http.Request) (*fetched, error) {
	switch {
	case r.ContentLength < 0:
		return nil, upload.Refusal{Status: http.StatusLengthRequired, Message: "give the push's size in a Content-Length header"}
	case r.ContentLength > mostPushBytes:
		return nil, upload.Refusal{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("a push may have %s; thin the data, or write it to a file and open that", humanize.IBytes(mostPushBytes))}
	}
	if err := p.receiving.Acquire(r.Context(), r.ContentLength); err != nil {
		return nil, err
	}
	defer p.receiving.Release(r.ContentLength)
	message := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(upload.PatientBody(w, r), message); err != nil {
		return nil, err
	}
	return readPush(r.Context(), message)
}

// readPush takes the arrays as those of a .npy or a .npz.
func readPush(ctx context.Context, message []byte) (*fetched, error) {
	const name = "<data>"
	arrays, err := wire.DecodePush(message)
	if err != nil {
		return nil, err
	}
	reader := input.Reader{Alone: true}
	reader.Given.Add(name, arrays)
	data, err := fileOpener(name, reader)(ctx, nil, func(float64) {})
	if file, isFile := data.Cloud.(*format.File); err == nil && isFile {
		data.Cloud, err = file.Cloud(ctx)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), name, "data"))
	}
	for i, note := range data.notes {
		data.notes[i] = strings.TrimPrefix(note, name+": ")
	}
	return &data, nil
}
