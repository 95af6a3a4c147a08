//go:build unix

package web_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/draw"
	"image/png"
	"io"
	"math"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/cli"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/web"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// paste runs a line in a shell's words.
func paste(t *testing.T, line string) {
	t.Helper()
	words := must(exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\0' `+line+" --device cpu").Output())
	if status := cli.Main(strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00")[1:]); status != 0 {
		t.Fatalf("%s ended with %d", line, status)
	}
}

func TestCommandsAndDownloadsGiveWhatTheViewerShows(t *testing.T) {
	t.Chdir(t.TempDir())
	const cloudFile, meshFile = `-it's "$HOME".ply`, "wall é.ply"
	web.Check(t, format.Write(t.Context(), cloudFile, web.Hills(geom.Vec3{700000, 5000000, 0})))
	web.Check(t, format.Write(t.Context(), meshFile, web.Floor(geom.Vec3{700000, 5000000, -0.3})))
	handler := must(web.NewHandler(must(engine.Open(t.Context(), engine.Options{Device: "cpu"})), web.Options{}))
	server := httptest.NewServer(handler)
	defer server.Close()
	defer func() { web.Check(t, handler.Close()) }()
	web.Check(t, handler.AddFiles(t.Context(), cloudFile, meshFile))
	c := must(viewerclient.Dial(t.Context(), server.URL))
	t.Chdir(t.TempDir())
	pasteCommand := func(request wire.Request) {
		t.Helper()
		var command wire.Command
		web.Check(t, must(c.Call("command", request)).Unmarshal(&command))
		paste(t, command.Line)
	}
	requireDownload := func(route, name, sameAs string) {
		t.Helper()
		response := must(http.Get(server.URL + route))
		defer func() { web.Check(t, response.Body.Close()) }()
		_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
		if got := must(io.ReadAll(response.Body)); parameters["filename"] != name || !bytes.Equal(got, must(os.ReadFile(sameAs))) {
			t.Errorf("%s gave %q, which is not %s: %.80q", route, parameters["filename"], sameAs, got)
		}
	}

	must(c.Call("voxelize", wire.Request{Size: 0.3}))
	must(c.Call("color", wire.Request{By: "height"}))
	must(c.Call("clip", wire.Request{Box: &wire.Box{Min: geom.Vec3{700001, 5000001, -2}, Max: geom.Vec3{700009.5, 5000020, 2}}}))
	pinhole := c.Scene.Home
	pinhole.Width, pinhole.Height = 90, 60
	parallel := pinhole
	parallel.PixelSize = 0.2
	for _, up := range []geom.Vec3{{0, 1, 0}, {}} {
		must(c.Call("orient", wire.Request{Up: up}))
		for mode, camera := range map[string]wire.Camera{"shaded": pinhole, "depth": parallel} {
			pasteCommand(wire.Request{Of: "view", Camera: camera, Mode: mode})
			got := image.NewRGBA(image.Rect(0, 0, camera.Width, camera.Height))
			draw.Draw(got, got.Rect, must(png.Decode(bytes.NewReader(must(os.ReadFile("view.png"))))), image.Point{}, draw.Src)
			if want := must(c.Cast(camera, mode, "final")); !bytes.Equal(web.DropAlpha(got.Pix), want.Color) || math.IsInf(float64(want.Depth[30*90+45]), 1) {
				t.Errorf("with up %v, the command's %s picture is not the viewer's", up, mode)
			}
		}
	}

	must(c.Call("sensor", wire.Request{Sensor: &wire.Sensor{Kind: "camera", Camera: pinhole}}))
	pasteCommand(wire.Request{Of: "sensor"})
	requireDownload("/hit-map?camera="+url.QueryEscape(string(must(json.Marshal(pinhole)))), "hit-map.npz", "hits.npz")

	for _, lidar := range []wire.Sensor{{Yaw: -20.05}, {Yaw: 40, Tilt: -25, Range: 4}} {
		lidar.Kind, lidar.Model, lidar.Position = "lidar", "hdl32", geom.Vec3{700003, 5000005, 1.7}
		must(c.Send("sensor", wire.Request{Sensor: &lidar}))
		offsets := must(wire.Values[float32](must(c.Await("sweep")), "offset"))
		pasteCommand(wire.Request{Of: "sensor"})
		returns := must(format.Open(t.Context(), "sweep.ply", format.Options{}))
		var apart geom.Vec3
		for i, cloud := 0, must(returns.Cloud(t.Context())); i < min(cloud.Len(), len(offsets)/3); i++ {
			apart = apart.Add(cloud.Point(i).Sub(c.Scene.Sensor.Position).Sub(geom.Vec3{float64(offsets[3*i]), float64(offsets[3*i+1]), float64(offsets[3*i+2])}))
		}
		if returns.Len() == 0 || returns.Len() != len(offsets)/3 || apart.Length() > 0.01 {
			t.Errorf("the command has %d returns and the viewer %d, whose sums differ by %v", returns.Len(), len(offsets)/3, apart)
		}
		web.Check(t, returns.Close())
	}

	web.Check(t, format.Write(t.Context(), "hills.ply", web.Hills(geom.Vec3{700000, 5000000, 0})))
	for _, extension := range []string{"npz", "ply", "binvox"} {
		paste(t, "voxcast grid hills.ply --size 0.3 -o grid."+extension)
		requireDownload("/grid?layer=1&format="+extension, `-it's "$HOME"-grid.`+extension, "grid."+extension)
	}
}
