package calls

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func TestWrongUsageNamesTheArgument(t *testing.T) {
	d := newDesk(t)
	d.arrays["flags"], d.arrays["short"] = bare([]bool{true, false, true}, 1, 3), bare([]float32{1}, 1, 3)
	d.arrays["flat"], d.arrays["bytes"] = bare([]float32{1, 2}, 1, 2), bare(make([]uint8, 16*12), 12, 16)
	d.arrays["uneven"] = []geom.NamedArray{array("points", []float32{1, 2, 3}, 1, 3), array("normals", make([]float32, 6), 2, 3)}
	d.arrays["torn"] = []geom.NamedArray{array("vertices", make([]float32, 9), 3, 3), array("triangles", []int64{0, 1, 3}, 1, 3)}
	const fuse = "fuse --size=1 --poses=@poses.npy --camera=@camera.json "
	for line, want := range map[string]string{
		"downsample @cells.npy --size=1":                                                 "<input>: the points have shape [2 12 3]",
		"downsample @flat --size=1":                                                      "<input>: the points have shape [1 2]",
		"downsample @flags --size=1":                                                     "<input>: the points are bool",
		"downsample @short --size=1":                                                     "<input>: shape [1 3] needs 3 values",
		"downsample @uneven --size=1":                                                    `<input>: array "normals"`,
		"downsample @bare.npy @flat --size=1":                                            "<input 2>",
		"downsample @bare.npy --size=0":                                                  "--size 0: give",
		"downsample @bare.npy --size=@flat":                                              "--size of downsample takes no arrays",
		"downsample @bare.npy --sise=1":                                                  "no option --sise",
		"downsample @bare.npy":                                                           "needs --size",
		"downsample --size=1":                                                            "needs a file",
		"voxelize @bare.npy @flat --size=1":                                              "<input 2> has points of 2 dimensions",
		"cast @torn --rays=@rays.npy":                                                    "<input>: triangle 1 of 1",
		"cast @mesh.npz --rays=@bare.npy":                                                "<rays>: the rays have shape",
		"cast @mesh.npz --camera=@flat":                                                  "<camera>: the camera has no intrinsic",
		"cast @mesh.npz --lidar=@bare.npy":                                               "<lidar>: the beams have shape",
		"distance @mesh.npz --points=@rays.npy":                                          "<points>: the points have shape",
		"filter @bare.npy --polygon=@flat":                                               "<polygon>: ring 1 needs",
		"filter @bare.npy --every=2 then transform --matrix=@flat":                       "<matrix of step 2>: the matrix has shape",
		"neighbors @bare.npy --k=1 --queries=@flat":                                      "<queries>",
		"occupancy @bare.npy @cells.npy --size=1 --poses=@poses.npy":                     "<input 2>",
		"occupancy @bare.npy --size=1 --poses=@poses.npy":                                "<poses> has 2 poses for 1 frame",
		"carve @camera.json @bare.npy --by=depth --grid=@grid.npz":                       "<input 2>",
		"render @mesh.npz --path=@flat":                                                  "<path>: a fly-through is read from a file",
		fuse + "@depth.png @bytes":                                                       "<input 2> is an 8-bit picture",
		fuse + "@depth.png @depth.png --color=@color.png":                                "<color> has 1 colour image for 2 frames",
		"write @bare.npy --output=a.tif":                                                 "<input>: this is not a raster",
		"write @bare.npy":                                                                "needs an output",
		"scene @bare.npy":                                                                "give their edge with --size",
		fmt.Sprint("distance --resolution=2 #", d.do("scene @bare.npy --size=1").Handle): "as voxels",
		"cast #7 --rays=@rays.npy":                                                       "is closed",
		"read bare.npy then info":                                                        `cannot run "read"`,
	} {
		if _, err := d.Do(t.Context(), d.call(line)); !errors.As(err, new(op.UsageError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %#v: %[2]v, want wrong usage with %q", line, err, want)
		}
	}
	for _, line := range []string{"downsample missing.ply --size=1", "mesh @field.npz --level=1000", "write @bare.npy --output=missing/a.ply"} {
		if _, err := d.Do(t.Context(), d.call(line)); err == nil || errors.As(err, new(op.UsageError)) {
			t.Errorf("%s gives %#v, want a failure", line, err)
		}
	}
}

func TestAResultIsWrittenAsTheCommandWritesIt(t *testing.T) {
	d := newDesk(t)
	for line, extensions := range map[string]string{
		"downsample survey.npz --size=1":             "laz ply npz csv",
		"convert mesh.npz":                           "stl obj",
		"grid survey.npz --size=1":                   "ply binvox npz",
		"raster survey.npz --size=1":                 "tif png npz",
		"render mesh.npz --image=9x7":                "png",
		"render mesh.npz --image=9x7 --mode=depth16": "png",
		"voxelize survey.npz --size=1":               "npz",
	} {
		d.arrays["result"] = d.do(line).Arrays
		for extension := range strings.FieldsSeq(extensions) {
			if answer := d.do(line + " --output=want." + extension); answer.Arrays != nil || !slices.Equal(answer.Files, []string{"want." + extension}) {
				t.Errorf("%s has written %q, and given %d arrays", line, answer.Files, len(answer.Arrays))
			}
			if d.do("write @result --output=got." + extension); !slices.Equal(must(os.ReadFile("got."+extension)), must(os.ReadFile("want."+extension))) {
				t.Errorf("the .%s of %s differs", extension, line)
			}
		}
	}
}

func TestReadGivesWhatConvertWould(t *testing.T) {
	d := newDesk(t)
	for name, from := range map[string]string{"a.laz": "survey.npz", "a.obj": "mesh.npz", "a.npy": "wide.npy"} {
		d.do("write @" + from + " --output=" + name)
		want, _ := d.command("convert " + name)
		d.same(d.do("read "+name).Arrays, want)
	}
	d.same(d.do("read rays.npy").Arrays, []geom.NamedArray{{Name: "array", Array: d.arrays["rays.npy"][0].Array}})
	d.same(d.do("read field.npz").Arrays, d.arrays["field.npz"])
}

func TestArraysAreNotCopied(t *testing.T) {
	d := newDesk(t)
	given := d.arrays["survey.npz"]
	for i, a := range d.do("convert @survey.npz").Arrays {
		// The marks of heat become NaN again, and the metadata is made anew.
		if a.Name != "heat" && a.Name != "voxcast_metadata" && &record.Bytes(a.Data)[0] != &record.Bytes(given[i].Data)[0] {
			t.Errorf("%s is a copy", a.Name)
		}
	}
}

func TestDepthsMayBeFloatsAndColoursAStack(t *testing.T) {
	d := newDesk(t)
	colors := d.arrays["color.png"][0].Data.([]uint8)
	d.arrays["floats"], d.arrays["stack"] = bare(record.Floats[float64](d.arrays["depth.png"][0].Data), 12, 16), bare(slices.Repeat(colors, 2), 2, 12, 16, 3)
	const fuse = "fuse --size=0.5 --poses=@poses.npy --camera=@camera.json --depth-scale=1000 "
	d.same(d.do(fuse+"@floats @floats --color=@stack").Arrays, d.do(fuse+"@depth.png @depth.png --color=@color.png --color=@color.png").Arrays)
}

func TestValuesGoThroughATaskAsTheyAre(t *testing.T) {
	step, mesh := op.Lookup("distance").NewStep(), &geom.Mesh{Vertices: *geom.NewCloud([]float32{0, 0, 0, 9, 0, 0, 0, 9, 0}), Triangles: []uint32{0, 1, 2}}
	step.Arguments, step.Returns = []string{step.Lend("floor", mesh)}, op.Value
	succeed(step.Set("points", step.Lend("scan", geom.NewCloud([]float32{1, 1, 2}))))
	outcome := must(must(run.NewTask(run.Chain{step}, time.Now())).Run(t.Context(), run.Choice{Options: engine.Options{Device: "cpu"}}))
	if distance, _ := outcome.Value.(*geom.Cloud).Attribute("distance"); !slices.Equal(distance.Data.([]float32), []float32{2}) {
		t.Errorf("the distance is %v, want 2", distance.Data)
	}
}

// onDevice runs a line on a device by its spec, and fails if another ran.
func (d desk) onDevice(spec, line string) Answer {
	d.Helper()
	call := d.call(line)
	if call.Device != "" {
		call.Device = spec
	}
	answer, err := d.Do(d.Context(), call)
	if err != nil || !strings.Contains(string(answer.Report), `"device":"`+spec+`"`) {
		d.Fatalf("%s gives %s, %v", line, answer.Report, err)
	}
	return answer
}

func TestAHandleAnswersAsItsInputDoes(t *testing.T) {
	on := func(t *testing.T, spec string) {
		d := newDesk(t)
		for build, queries := range map[string][]string{
			"scene @mesh.npz":                       {"cast --rays=@rays.npy", "distance --points=@cells.npy --query=signed", "distance --resolution=3"},
			"scene survey.npz @mesh.npz --size=0.5": {"cast --projection=orthographic --image=8x8"},
			"index @survey.npz":                     {"neighbors --k=3", "neighbors --radius=0.3 --queries=@survey.npz"},
		} {
			_, inputs, _ := strings.Cut(build, " ")
			handle := d.onDevice(spec, build).Handle
			for _, query := range queries {
				got, want := d.onDevice(spec, fmt.Sprint(query, " #", handle)), d.onDevice(spec, query+" "+inputs)
				d.same(got.Arrays, want.Arrays)
				d.sameReport(got.Report, want.Report)
			}
		}
	}
	t.Run("cpu", func(t *testing.T) { on(t, "cpu") })
	t.Run("gpu", func(t *testing.T) { on(t, devicetest.Fresh(t).Info().ID) })
}

func TestAHandleOutlivesItsArraysAndItsDevice(t *testing.T) {
	spec := devicetest.Fresh(t).Info().ID
	d := newDesk(t)
	want := d.onDevice(spec, "cast @mesh.npz --rays=@rays.npy")
	line := fmt.Sprint("cast --rays=@rays.npy #", d.onDevice(spec, "scene @mesh.npz").Handle)
	clear(record.Bytes(d.arrays["mesh.npz"][0].Data))
	lose := func() {
		dev, _ := d.devices.open[engine.Options{Device: spec}].device.Current()
		devicetest.Lose(dev)
	}
	lose()
	for _, warnings := range []int{1, 0} {
		got := d.onDevice(spec, line)
		if d.same(got.Arrays, want.Arrays); len(got.Warnings) != warnings {
			t.Errorf("the warnings are %q, want %d", got.Warnings, warnings)
		}
	}
	lose()
	if _, err := d.Do(t.Context(), d.call(line)); !errors.Is(err, engine.ErrDeviceLost) {
		t.Errorf("a second loss gives %v", err)
	}
	d.same(d.onDevice(spec, line).Arrays, want.Arrays)
}

func TestAHandleIsReleasedUnderItsUsers(t *testing.T) {
	d := newDesk(t)
	handle := d.do("index @bare.npy").Handle
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			var err error
			for err == nil {
				_, err = d.Do(t.Context(), d.call(fmt.Sprint("neighbors --k=1 #", handle)))
			}
			if !errors.Is(err, errReleased) {
				t.Error(err)
			}
		})
	}
	d.do(fmt.Sprint("neighbors --k=1 #", handle))
	d.do(fmt.Sprintf("release #%d #%[1]d", handle))
	users.Wait()
}

func TestAutoOpensAGPUOnceThatHasPaidAndThenUsesIt(t *testing.T) {
	var d devices
	auto := run.Choice{Options: engine.Options{Device: "auto"}}
	choose := func(points int) string {
		step := Step{Name: "neighbors", Inputs: []Value{{Arrays: bare(make([]float32, 3*points), points, 3)}}, Options: []Option{{"k", Value{Text: "1"}}}}
		chain, task, err := readTask(t.Context(), Call{Steps: []Step{step}}, nil)
		succeed(err)
		choice, _ := d.narrow(auto, chain, task)
		return choice.Device
	}
	calls := 0
	for ; choose(100_000) == "cpu" && calls < 1000; calls++ {
	}
	if calls < 5 || calls == 1000 {
		t.Errorf("auto has left %d frames to cpu", calls)
	}
	d = devices{open: map[engine.Options]*openDevice{auto.Options: {}}}
	if frame, few := choose(100_000), choose(10); frame != "auto" || few != "cpu" {
		t.Errorf("beside an open GPU, a frame goes to %s and ten points to %s", frame, few)
	}
}

func TestAFlyThroughIsOneArray(t *testing.T) {
	d := newDesk(t)
	d.saveText("tour.json", `{"version":1,"fps":2,"viewpoints":[{"eye":[1,1,15],"target":[1,1,0]},{"eye":[9,1,19],"target":[1,1,0]}]}`)
	got, files := d.do("render @mesh.npz --path=tour.json --image=8x6").Arrays, d.do("render @mesh.npz --path=tour.json --image=8x6 --output=a.png").Files
	var want []uint8
	for _, file := range files {
		want = append(want, must(format.ReadColorImage(t.Context(), file)).Data.([]uint8)...)
	}
	d.same(got, []geom.NamedArray{array("image", want, len(files), 6, 8, 3)})
}
