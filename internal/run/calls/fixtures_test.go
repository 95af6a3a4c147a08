package calls

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func array[T geom.Element](name string, data []T, shape ...int) geom.NamedArray {
	return geom.NamedArray{Name: name, Array: geom.NewArray(data, shape...)}
}

func bare[T geom.Element](data []T, shape ...int) []geom.NamedArray {
	return []geom.NamedArray{array("", data, shape...)}
}

// hills are points over a square of 10 by 10.
func hills(count int, seed uint64) (xyz []float32) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		x, y := 10*random.Float64(), 10*random.Float64()
		xyz = append(xyz, float32(x), float32(y), float32(1+0.3*math.Sin(x)+0.3*math.Cos(1.3*y)))
	}
	return xyz
}

// survey has all that a .npz keeps beside the values, a withheld point and one that is not finite.
func survey(count int) *geom.Cloud {
	cloud := geom.NewCloud(record.Floats[float64](hills(count, 1)))
	cloud.Points.Data.([]float64)[3] = math.NaN()
	classes, heat, withheld := make([]uint8, count), make([]int16, count), make([]uint8, count)
	for i := range count {
		classes[i], heat[i] = uint8(2-i%7/6), int16(i%50-1)
		cloud.Colors = append(cloud.Colors, float32(i%256)/255, 0, 1)
	}
	withheld[2] = 1
	cloud.Attributes = []geom.NamedArray{array("classification", classes, count), array("heat", heat, count), array("withheld", withheld, count)}
	cloud.Attributes[1].NoData, cloud.Attributes[1].Role = new(-1.0), geom.MeasurementRole
	cloud.Georeference, cloud.ColorBits = &geom.Georeference{WKT: must(crs.Text("EPSG:32632")), Scale: geom.Vec3{0.001, 0.001, 0.001}}, 8
	return cloud
}

// A desk is a folder of files, each of which can also be given as arrays.
type desk struct {
	*testing.T
	*Session
	arrays map[string][]geom.NamedArray
}

func (d desk) save(name string, value any) {
	succeed(format.Write(d.Context(), name, value))
	if own, ok := value.(geom.Array); ok {
		d.arrays[name] = []geom.NamedArray{{Array: own}}
	} else if strings.HasSuffix(name, ".npz") {
		d.arrays[name] = must(format.ReadArrays(d.Context(), name))
	} else {
		d.arrays[name] = must(format.ArraysOf(value))
	}
}

func (d desk) saveText(name, text string, arrays ...geom.NamedArray) {
	succeed(os.WriteFile(name, []byte(text), 0o600))
	d.arrays[name] = arrays
}

func newDesk(t *testing.T) desk {
	t.Chdir(t.TempDir())
	d := desk{t, new(Session), map[string][]geom.NamedArray{}}
	t.Cleanup(func() { succeed(d.Close()) })
	const count = 1500
	d.save("survey.npz", survey(count))
	d.save("bare.npy", geom.NewArray(hills(count, 2), count, 3))
	d.save("wide.npy", geom.NewArray(hills(400, 3), 300, 4))
	d.save("cells.npy", geom.NewArray(hills(24, 4), 2, 12, 3))
	d.save("loose.npz", []geom.NamedArray{array("points", []int16{0, 0, 0, 4, 4, 4}, 2, 3), array("colors", []uint8{255, 0, 9, 1, 2, 3}, 2, 3)})
	d.save("mesh.npz", &geom.Mesh{Vertices: *geom.NewCloud([]float32{0, 0, 0, 9, 0, 0, 0, 9, 0, 0, 0, 9}), Triangles: []uint32{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}})
	d.save("rays.npy", geom.NewArray([]float32{1, 1, 20, 0, 0, -1, 30, 1, 20, 0, 0, -1}, 2, 1, 6))
	d.save("poses.npy", geom.NewArray([]float64{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, -3, 1, 0, 0, 0.1, 0, 1, 0, 0, 0, 0, 1, -3}, 2, 3, 4))
	d.saveText("matrix.txt", "0 -1 0 0.1\n1 0 0 0\n0 0 1 0\n", array("", []float64{0, -1, 0, 0.1, 1, 0, 0, 0, 0, 0, 1, 0}, 3, 4))
	d.saveText("nudge.txt", "1 0 0 0.25\n0 1 0 0\n0 0 1 0\n", array("", []float32{1, 0, 0, 0.25, 0, 1, 0, 0, 0, 0, 1, 0}, 3, 4))
	d.saveText("calib.txt", "Tr: 0 -1 0 0.1 1 0 0 0 0 0 1 0\n", d.arrays["matrix.txt"]...)
	d.saveText("heat.wgsl", "fn compute(i: u32) -> f32 { return local(i).z + get_heat(i); }")
	d.saveText("beams.txt", "-20\n0\n10\n", array("", []int32{-20, 0, 10}, 3))
	d.saveText("area.json", `{"type":"Polygon","coordinates":[[[1,1],[8,2],[4,9]]]}`, array("", []int64{1, 1, 8, 2, 4, 9}, 3, 2))
	d.saveText("camera.json", `{"extrinsic":[1,0,0,0, 0,1,0,0, 0,0,1,0, -3,-2,9,1], "intrinsic":{"width":16,"height":12,"intrinsic_matrix":[14,0,0, 0,15,0, 7.5,5.5,1]}}`,
		array("extrinsic", []float64{1, 0, 0, -3, 0, 1, 0, -2, 0, 0, 1, 9, 0, 0, 0, 1}, 4, 4), array("intrinsic", []float64{14, 0, 7.5, 0, 15, 5.5, 0, 0, 1}, 3, 3),
		array("width", []int64{16}), array("height", []int64{12}))
	depth, color := image.NewGray16(image.Rect(0, 0, 16, 12)), image.NewRGBA(image.Rect(0, 0, 16, 12))
	for i := range 16 * 12 {
		depth.Pix[2*i], depth.Pix[2*i+1] = 40, uint8(i)
		copy(color.Pix[4*i:], []uint8{uint8(i), 7, 200, 255})
	}
	d.save("depth.png", depth)
	d.save("color.png", color)
	d.save("pose.npy", geom.NewArray([]float64{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, 1, 3, 4))
	for name, line := range map[string]string{
		"grid.npz": "grid survey.npz --size=1", "field.npz": "distance mesh.npz --resolution=8 --query=signed",
		"volume.npz": "fuse depth.png --poses=pose.npy --camera=camera.json --size=0.5",
	} {
		d.save(name, d.do(line).Arrays)
	}
	return d
}

// call takes a command line whose flags are --name=value. Files are given as arrays where a word starts with @.
func (d desk) call(line string) Call {
	call := Call{Device: "cpu"}
	value := func(word string) Value {
		if name, ok := strings.CutPrefix(word, "@"); ok {
			return Value{Arrays: d.arrays[name]}
		}
		var handle Handle
		if _, err := fmt.Sscanf(word, "#%d", &handle); err == nil {
			call.Device = ""
			return Value{Handle: handle}
		}
		return Value{Text: word}
	}
	for words := range strings.SplitSeq(line, " then ") {
		step := Step{Name: strings.Fields(words)[0]}
		for _, word := range strings.Fields(words)[1:] {
			if flag, ok := strings.CutPrefix(word, "--"); ok {
				name, text, _ := strings.Cut(flag, "=")
				step.Options = append(step.Options, Option{name, value(text)})
			} else {
				step.Inputs = append(step.Inputs, value(word))
			}
		}
		if step.Name == "compute" {
			devicetest.Segmented(d.T) // skips without an adapter
			call.Device = "auto"
		}
		call.Steps = append(call.Steps, step)
	}
	return call
}

func (d desk) do(line string) Answer {
	d.Helper()
	answer, err := d.Do(d.Context(), d.call(line))
	if err != nil {
		d.Fatalf("%s: %v", line, err)
	}
	return answer
}

// same compares bits, so NaN equals itself.
func (d desk) same(got, want []geom.NamedArray) {
	d.Helper()
	describe := func(arrays []geom.NamedArray) (words []string) {
		for _, a := range arrays {
			words = append(words, fmt.Sprintf("%s %T %v", a.Name, a.Data, a.Shape))
		}
		return words
	}
	if !slices.Equal(describe(got), describe(want)) {
		d.Fatalf("the arrays are %q, want %q", describe(got), describe(want))
	}
	for i := range got {
		if !slices.Equal(record.Bytes(got[i].Data), record.Bytes(want[i].Data)) {
			d.Errorf("%s is %.200s, want %.200s", got[i].Name, fmt.Sprint(got[i].Data), fmt.Sprint(want[i].Data))
		}
	}
}

// sameReport leaves out the time, and what only a file can lose.
func (d desk) sameReport(got, want []byte) {
	d.Helper()
	var strip func(any) any
	strip = func(value any) any {
		if object, ok := value.(map[string]any); ok {
			delete(object, "seconds")
			delete(object, "lost")
			steps, _ := object["steps"].([]any)
			for _, step := range steps {
				strip(step)
			}
		}
		return value
	}
	var a, b any
	succeed(json.Unmarshal(got, &a))
	if succeed(json.Unmarshal(want, &b)); !reflect.DeepEqual(strip(a), strip(b)) {
		d.Errorf("the report is %s, want %s", got, want)
	}
}
