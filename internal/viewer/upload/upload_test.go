package upload

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// uploadFolder gives the test its own temporary folder, and returns what lists the files in it.
func uploadFolder(t *testing.T) (list func() []string) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	return func() (paths []string) {
		for _, pattern := range []string{"*", "*/[^.]*"} {
			found, err := filepath.Glob(filepath.Join(folder, pattern))
			check(t, err)
			paths = append(paths, found...)
		}
		return paths
	}
}

func offer(u *Receiver, name string, length int64, body io.Reader) int {
	r := httptest.NewRequest(http.MethodPost, "/upload?name="+url.QueryEscape(name), body)
	r.ContentLength = length
	w := httptest.NewRecorder()
	u.ServeHTTP(w, r)
	return w.Code
}

func TestAnUploadsNameIsOnlyALabelAndAnExtension(t *testing.T) {
	list := uploadFolder(t)
	for name, want := range map[string]string{
		"Scan 1.LAZ": "upload.laz", "../../up.ply": "upload.ply", "/root.xyz": "upload.xyz", "a.pcd.bin": "upload.pcd.bin",
		"<b>é</b>.copc.laz": "upload.laz", `a.b\..\c`: "upload", "a.x/../y": "upload", "..": "upload", "a.ply\x00": "upload",
	} {
		u := NewReceiver(10, func(label, path string, remove func()) int {
			content, err := os.ReadFile(path)
			if files := list(); label != name || len(files) != 2 || files[1] != path || filepath.Base(path) != want || string(content) != "data" {
				t.Errorf("%q became %q at %s, among %q, with %q (%v)", name, label, path, files, content, err)
			}
			remove()
			return 1
		})
		if status := offer(u, name, 4, strings.NewReader("data")); status != http.StatusOK || len(list()) > 0 {
			t.Errorf("%q gave %d and left %q", name, status, list())
		}
	}
}

func TestUploadsPastALimitAreRefusedUnread(t *testing.T) {
	list := uploadFolder(t)
	var removes []func()
	u := NewReceiver(10, func(_, _ string, remove func()) int { removes = append(removes, remove); return len(removes) })
	expect := func(want int, name string, length int64) {
		t.Helper()
		body := strings.NewReader("0123456789")
		if got := offer(u, name, length, body); got != want || (got == http.StatusOK) != (body.Len() == 0) {
			t.Errorf("%d bytes gave %d with %d unread; want %d", length, got, body.Len(), want)
		}
	}
	expect(http.StatusRequestEntityTooLarge, "a.xyz", 11)
	expect(http.StatusLengthRequired, "a.xyz", -1)
	expect(http.StatusBadRequest, "", 10)
	expect(http.StatusBadRequest, strings.Repeat("a", MaxNameBytes+1), 10)
	for range uploadDiskFactor {
		expect(http.StatusOK, "a.xyz", 10)
	}
	expect(http.StatusRequestEntityTooLarge, "a.xyz", 10)
	removes[0]()
	expect(http.StatusOK, "a.xyz", 10)
	check(t, u.Close())
	expect(http.StatusGone, "a.xyz", 10)
	if len(list()) > 0 {
		t.Errorf("closing left %q", list())
	}
}

func TestUploadsThatBreakOffLeaveNothingAndGiveUpTheirTurn(t *testing.T) {
	list := uploadFolder(t)
	u := NewReceiver(10, func(_, _ string, remove func()) int { remove(); return 1 })
	var group sync.WaitGroup
	var senders []*io.PipeWriter
	for range concurrentUploads {
		body, sender := io.Pipe()
		group.Go(func() {
			if got := offer(u, "a.xyz", 5, body); got != http.StatusBadRequest {
				t.Errorf("an upload that broke off gave %d", got)
			}
		})
		_, err := sender.Write([]byte("1 "))
		check(t, err)
		senders = append(senders, sender)
	}
	if got := offer(u, "a.xyz", 5, iotest.ErrReader(errors.New("read"))); got != http.StatusTooManyRequests {
		t.Errorf("one upload too many gave %d", got)
	}
	for _, sender := range senders {
		check(t, sender.CloseWithError(io.ErrUnexpectedEOF))
	}
	group.Wait()
	if got := offer(u, "a.xyz", 5, strings.NewReader("1 2 3")); got != http.StatusOK || len(list()) > 0 {
		t.Errorf("the next gave %d, and %q is left", got, list())
	}
}
