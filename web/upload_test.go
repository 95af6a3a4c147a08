package web

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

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
