// Package upload receives the files that a presenter drops on the viewer's page.
package upload

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

// MaxNameBytes bounds the name that a client gives a layer.
const MaxNameBytes = 1024

const (
	concurrentUploads = 4
	// uploadDiskFactor times the largest upload is the disk space that all of them may take.
	uploadDiskFactor = 4
	// uploadPatience is how long an upload may stand still.
	uploadPatience = time.Minute
)

// extension is all that a temporary file takes of the client's name. The readers tell a .pcd.bin from a .bin.
var extension = regexp.MustCompile(`(\.pcd)?\.[a-z0-9]{1,16}$`)

// Receiver receives files, each into a temporary folder of its own, and keeps them for as long as they are layers.
type Receiver struct {
	fileBytes int64
	add       func(name, path string, remove func()) (layerID int)

	mu sync.Mutex
	// folders holds the bytes set aside for each.
	folders   map[*scratch.Folder]int64
	receiving int
	closed    bool
}

// Refusal is a reason that is the client's to deal with.
type Refusal struct {
	Status  int
	Message string
}

func (r Refusal) Error() string { return r.Message }

// NewReceiver takes files of up to fileBytes. It hands each to add, which calls remove when it has no more use for the file.
func NewReceiver(fileBytes int64, add func(name, path string, remove func()) int) *Receiver {
	scratch.Sweep(os.TempDir()) // A viewer that was killed has left its own.
	return &Receiver{fileBytes: fileBytes, add: add, folders: map[*scratch.Folder]int64{}}
}

func (u *Receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	layer, err := u.receive(w, r)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]int{"layer": layer}) // A client that has left finds the layer in the scene.
		return
	}
	refusal, ok := errors.AsType[Refusal](err)
	if !ok {
		refusal = Refusal{http.StatusInsufficientStorage,
			fmt.Sprintf("The viewer cannot store the file (%v). Make room in its temporary folder, or open the file with `voxcast view FILE`.", errors.Unwrap(err))}
	}
	// Otherwise the server would read some of the body first, to reuse the connection.
	w.Header().Set("Connection", "close")
	http.Error(w, refusal.Message, refusal.Status)
}

func (u *Receiver) receive(w http.ResponseWriter, r *http.Request) (layer int, err error) {
	name := r.URL.Query().Get("name")
	switch {
	case name == "" || len(name) > MaxNameBytes:
		return 0, Refusal{http.StatusBadRequest, fmt.Sprintf("Give the file's name, in at most %d bytes, as in upload?name=scan.laz.", MaxNameBytes)}
	case r.ContentLength < 0:
		return 0, Refusal{http.StatusLengthRequired, "Give the file's size in a Content-Length header."}
	case r.ContentLength > u.fileBytes:
		return 0, Refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("The file has %s, and an upload may have %s. Open it with `voxcast view FILE`.",
			humanize.IBytes(uint64(r.ContentLength)), humanize.IBytes(uint64(u.fileBytes)))}
	}
	folder, err := u.begin(r.ContentLength)
	if err != nil {
		return 0, err
	}
	defer u.end()
	path := filepath.Join(folder.Path, "upload"+extension.FindString(strings.ToLower(name)))
	if err := store(path, PatientBody(w, r)); err != nil {
		u.remove(folder)
		return 0, err
	}
	return u.add(name, path, func() { u.remove(folder) }), nil
}

// begin sets aside a folder, disk space and a turn, which end gives back.
func (u *Receiver) begin(size int64) (folder *scratch.Folder, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	room := uploadDiskFactor * u.fileBytes
	for _, taken := range u.folders {
		room -= taken
	}
	switch {
	case u.closed:
		return nil, Refusal{http.StatusGone, "The viewer has stopped."}
	case u.receiving == concurrentUploads:
		return nil, Refusal{http.StatusTooManyRequests, fmt.Sprintf("%d files are being uploaded. Try again when one has arrived.", concurrentUploads)}
	case size > room:
		return nil, Refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("Uploads may take %s in all. Remove an uploaded layer first.",
			humanize.IBytes(uint64(uploadDiskFactor*u.fileBytes)))}
	}
	if folder, err = scratch.New(os.TempDir(), "upload"); err != nil {
		return nil, err
	}
	u.folders[folder] = size
	u.receiving++
	return folder, nil
}

func (u *Receiver) end() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.receiving--
}

// remove leaves a folder that cannot be deleted on the books, for Close to try again and report.
func (u *Receiver) remove(folder *scratch.Folder) {
	if folder.Remove() == nil {
		u.mu.Lock()
		defer u.mu.Unlock()
		delete(u.folders, folder)
	}
}

// Close removes all files, and refuses further ones.
func (u *Receiver) Close() (err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.closed = true
	for folder := range u.folders {
		err = errors.Join(err, folder.Remove())
	}
	return err
}

func store(path string, body io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, body)
	return cmp.Or(err, file.Close())
}

// PatientBody returns a request's body. It moves the server's deadlines on with each read, so that a slow upload lives
// and a stalled one does not.
func PatientBody(w http.ResponseWriter, r *http.Request) io.Reader {
	return patientReader{r.Body, http.NewResponseController(w)}
}

type patientReader struct {
	body       io.Reader
	connection *http.ResponseController
}

func (p patientReader) Read(buffer []byte) (int, error) {
	// A server without deadlines needs none moved.
	_ = p.connection.SetReadDeadline(time.Now().Add(uploadPatience))
	_ = p.connection.SetWriteDeadline(time.Now().Add(2 * uploadPatience))
	n, err := p.body.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = Refusal{http.StatusBadRequest, "The upload broke off. Try again."}
	}
	return n, err
}
