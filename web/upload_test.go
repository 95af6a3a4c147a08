package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/voxcast/voxcast/internal/viewer/wire"
)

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

func offer(u *uploads, name string, length int64, body io.Reader) int {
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
		u := newUploads(10, func(label, path string, remove func()) int {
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
	u := newUploads(10, func(_, _ string, remove func()) int { removes = append(removes, remove); return len(removes) })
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
	expect(http.StatusBadRequest, strings.Repeat("a", maxNameBytes+1), 10)
	for range uploadDiskFactor {
		expect(http.StatusOK, "a.xyz", 10)
	}
	expect(http.StatusRequestEntityTooLarge, "a.xyz", 10)
	removes[0]()
	expect(http.StatusOK, "a.xyz", 10)
	check(t, u.close())
	expect(http.StatusGone, "a.xyz", 10)
	if len(list()) > 0 {
		t.Errorf("closing left %q", list())
	}
}

func TestUploadsThatBreakOffLeaveNothingAndGiveUpTheirTurn(t *testing.T) {
	list := uploadFolder(t)
	u := newUploads(10, func(_, _ string, remove func()) int { remove(); return 1 })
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

func TestAnUploadIsALayerAndItsFileGoesWithIt(t *testing.T) {
	list := uploadFolder(t)
	v := shareViewer(t, openDevice(t, "cpu"))
	host := v.join(t, v.presenterURL)
	upload := func(name, content string) wire.Layer {
		status, answer := exchange(t, http.MethodPost, v.presenterURL+"upload?name="+url.QueryEscape(name), content)
		var layer wire.Layer
		if status != http.StatusOK {
			t.Fatalf("%s gave %d: %s", name, status, answer)
		}
		check(t, host.AwaitScene(func(s wire.Scene) bool {
			for _, layer = range s.Layers {
				if strings.TrimSpace(answer) == `{"layer":`+strconv.Itoa(layer.ID)+`}` {
					return layer.State != wire.Loading
				}
			}
			return false
		}))
		return layer
	}
	good := upload("<i>a</i>.XYZ", "0 0 0\n1 1 1\n5 5 5\n")
	if good.Name != "<i>a</i>.XYZ" || good.State != wire.Ready || good.Points != 3 {
		t.Errorf("got %+v", good)
	}
	saved, err := os.ReadFile("../format/testdata/volume-v1.npz")
	check(t, err)
	volume := upload("volume.npz", string(saved))
	if volume.State != wire.Ready || volume.Kind != "mesh" || volume.Triangles != 98 {
		t.Errorf("got %+v", volume)
	}
	_, err = host.Call("remove_layer", wire.Request{Layer: volume.ID})
	check(t, err)
	if bad := upload("letter.ply", "Dear reader"); bad.State != wire.Failed || bad.Error == "" || strings.Contains(bad.Error, "upload.ply") {
		t.Errorf("got %+v", bad)
	}
	_, err = host.Call("remove_layer", wire.Request{Layer: good.ID})
	check(t, err)
	settles(t, func() error {
		if len(list()) > 0 {
			return fmt.Errorf("%q is left", list())
		}
		return nil
	})
	upload("kept.xyz", "0 0 0\n")
	check(t, v.handler.Close())
	if len(list()) > 0 {
		t.Errorf("closing left %q", list())
	}
}

func TestAnUploadCannotNameAnotherFile(t *testing.T) {
	uploadFolder(t)
	triangle := []byte("\x00\x00\x80\x3f" + strings.Repeat("\x00", 12) + "\x00\x00\x80\x3f" + strings.Repeat("\x00", 16))
	check(t, os.WriteFile(filepath.Join(os.TempDir(), "private.bin"), triangle, 0o600))
	const scene = `{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
		"bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "../private.bin"}]}`
	d := deskWith(t)
	if status, answer := exchange(t, http.MethodPost, d.url+"upload?name=a.gltf", scene); status != http.StatusOK {
		t.Fatalf("the upload gave %d: %s", status, answer)
	}
	check(t, d.AwaitScene(func(s wire.Scene) bool { return len(s.Layers) == 1 && s.Layers[0].State != "loading" }))
	if layer := d.Scene.Layers[0]; layer.State != "failed" || !strings.Contains(layer.Error, "must stand alone") {
		t.Errorf("the layer is %+v", layer)
	}
}
