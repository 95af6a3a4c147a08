//go:build unix

package web_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/cli"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/viewer/opform"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/web"
)

// village is 24 by 24 of rolling ground on a map, with a house on it.
func village(shift float64) *geom.Cloud {
	const side = 60
	var xyz []float64
	var intensity []uint16
	for i := range side * side {
		x, y := 0.4*float64(i%side)+0.01*float64(i%7), 0.4*float64(i/side)+0.01*float64(i%11)
		z := 100 + 0.3*math.Sin(x/3)*math.Cos(y/2)
		if math.Abs(x-12) < 2 && math.Abs(y-12) < 2 {
			z += 4
		}
		xyz, intensity = append(xyz, 700000+x+shift, 5000000+y, z+shift), append(intensity, uint16(i))
	}
	cloud := geom.NewCloud(xyz)
	cloud.Colors = slices.Repeat([]float32{1, 0, 0, 0, 1, 0, 1, 1, 1}, side*side/3)
	cloud.Attributes = []geom.NamedArray{{Name: "intensity", Array: geom.NewArray(intensity, len(intensity))}}
	return cloud
}

// pasteAll runs a line of several commands. The shell writes the files that were typed.
func pasteAll(t *testing.T, line string) (output string) {
	t.Helper()
	printed := must(exec.CommandContext(t.Context(), "sh", "-c", `voxcast() { printf '%s\0' "$@"; printf '\1'; }; `+line).Output())
	for command := range strings.SplitSeq(strings.TrimSuffix(string(printed), "\x00\x01"), "\x00\x01") {
		words, device := strings.Split(command, "\x00"), "cpu"
		if slices.Contains(words, "compute") {
			device = "gpu"
		}
		if status := cli.Main(append(words, "--device", device)); status != 0 {
			t.Fatalf("%s ended with %d", line, status)
		}
		output = words[len(words)-1]
	}
	return output
}

func TestEachOperationGivesWhatItsCommandWrites(t *testing.T) {
	devicetest.Fresh(t) // compute needs one.
	t.Chdir(t.TempDir())
	const first, second = `it's "$HOME".las`, "june.las"
	web.Check(t, format.Write(t.Context(), first, village(0)))
	web.Check(t, format.Write(t.Context(), second, village(0.05)))
	handler := must(web.NewHandler(must(engine.Open(t.Context(), engine.Options{Device: "cpu"})), web.Options{CRS: "EPSG:32610"}))
	server := httptest.NewServer(handler)
	defer server.Close()
	defer func() { web.Check(t, handler.Close()) }()
	web.Check(t, handler.AddFiles(t.Context(), first, second))
	c := must(viewerclient.Dial(t.Context(), server.URL))
	t.Chdir(t.TempDir())

	const square = "700002 5000002\n700020 5000002\n700020 5000020\n700002 5000020"
	layers, untried := map[string]int{"may": 1, "june": 2}, slices.Clone(opform.Forms())
	for _, run := range []struct {
		// Each result goes by its operation's name. An option's text that starts with @ is a layer.
		operation, on, color string
		options              []string
	}{
		{"ground", "may", "classification", []string{"building=8"}},
		{"height", "ground", "height_above_ground", nil},
		{"raster", "height", "value", []string{"size=1", "of=height_above_ground", "fill=true"}},
		{"grid", "raster", "auto", []string{"size=1"}},
		{"mesh", "grid", "auto", nil},
		{"cast", "mesh", "auto", []string{"lidar=vlp16", "eye=700005,5000005,3", "lidar-columns=64"}},
		{"normals", "may", "normals[2]", nil},
		{"cluster", "may", "cluster_id", []string{"radius=0.6"}},
		{"denoise", "may", "classification", []string{"mark=true"}},
		{"downsample", "height", "height_above_ground", []string{"size=1"}},
		{"filter", "may", "auto", []string{"where=intensity > 100", "polygon=" + square}},
		{"transform", "may", "auto", []string{"matrix=1 0 0 5\n0 1 0 0\n0 0 1 0\n0 0 0 1", "translate=-1,0,0"}},
		{"convert", "june", "auto", nil},
		{"align", "june", "auto", []string{"target=@may"}},
		{"distance", "may", "distance", []string{"points=@filter"}},
		{"volume", "june", "value", []string{"base=@may", "size=1"}},
		{"volume", "june", "value", []string{"base=99", "size=1", "polygon=" + square}},
		{"visibility", "may", "visible", []string{"eye=700002,5000002,103", "eye=700020,5000002,103"}},
		{"fuse", "may", "auto", []string{"size=0.5", "frame=world", "poses=1 0 0 700012 0 1 0 5000012 0 0 1 130"}},
		{"compute", "may", "twice", []string{"name=twice", "shader=// it's 100% \\n\nfn compute(i: u32) -> f32 {\n\treturn 2.0 * get_intensity(i);\n}"}},
	} {
		untried = slices.DeleteFunc(untried, func(form wire.Form) bool { return form.Name == run.operation })
		request := wire.Request{Layer: layers[run.on], Operate: wire.Operate{Operation: run.operation}}
		for _, option := range run.options {
			name, text, _ := strings.Cut(option, "=")
			request.Options = append(request.Options, wire.Setting{Name: name, Text: text, Layer: layers[strings.TrimPrefix(text, "@")]})
		}
		frame, err := c.Call("operate", request)
		if err != nil {
			t.Fatalf("%s: %v", run.operation, err)
		}
		var operated wire.Operated
		var command wire.Command
		web.Check(t, frame.Unmarshal(&operated))
		web.Check(t, must(c.Call("command", wire.Request{Of: "layer", Layer: operated.Layer})).Unmarshal(&command))
		layers[run.operation] = operated.Layer
		if made := c.Scene.Layers[len(c.Scene.Layers)-1]; made.Color != run.color || made.Made.Summary == "" || made.Units[0] != "metre" {
			t.Errorf("%s is coloured by %s, has the units %q and says %+v", run.operation, made.Color, made.Units, made.Made)
		}
		written := pasteAll(t, command.Line)
		response := must(http.Get(fmt.Sprintf("%s/result?layer=%d&format=%s", server.URL, operated.Layer, filepath.Ext(written)[1:])))
		got := must(io.ReadAll(response.Body))
		if web.Check(t, response.Body.Close()); !bytes.Equal(got, must(os.ReadFile(written))) {
			t.Errorf("%s does not write the layer's %d bytes: %.80q", command.Line, len(got), got)
		}
		if run.operation == "raster" && !strings.Contains(command.Line, " --building 8 then height then raster --size 1 ") {
			t.Errorf("the chain is %s", command.Line)
		}
	}
	if len(untried) > 0 {
		t.Errorf("%s has not been tried", untried[0].Name)
	}
}
