package web

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func savedText(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestPointsBesideTrianglesAreALayerOfTheSameFile(t *testing.T) {
	d := deskWith(t, savedText(t, "marked.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 5 5\nv 6 5 5\nf 1 2 3\np 4 5\n"))
	var got []string
	for _, l := range d.Scene.Layers {
		got = append(got, l.Name+" "+l.Kind)
	}
	if !slices.Equal(got, []string{"marked.obj mesh", "marked.obj (points) cloud"}) || d.Scene.Layers[1].Points != 2 {
		t.Errorf("the layers are %+v", d.Scene.Layers)
	}
	camera := d.Scene.Home
	camera.Width, camera.Height = 8, 8
	command := headerOf[wire.Command](t, d.do("command", wire.Request{Of: "view", Camera: camera, Mode: "shaded"}))
	if strings.Count(command.Line, "marked.obj") != 1 || !strings.Contains(command.Line, "--size") || command.Note != "" {
		t.Errorf("the command is %+v", command)
	}
}

func TestAFilesWarningsReachThePresenterWithoutItsPath(t *testing.T) {
	d := deskWith(t)
	check(t, d.handler.AddFiles(t.Context(), savedText(t, "short.pts", "1\n1 2 3\n4 5 6\n")))
	warning, err := d.Await("warning")
	check(t, err)
	if words := headerOf[wire.Error](t, warning).Message; !strings.HasPrefix(words, "short.pts has 1 point past a count") {
		t.Errorf("was told %q", words)
	}
}
