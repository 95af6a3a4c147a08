package cloud_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func column[T geom.Element](name string, values ...T) geom.NamedArray {
	return geom.NamedArray{Name: name, Array: geom.NewArray(values, len(values))}
}

// numbered gives a cloud a last attribute that holds each point's row.
func numbered(c *geom.Cloud) *geom.Cloud {
	c.Attributes = append(c.Attributes, column("row", tabulate(c.Len(), func(i int) int32 { return int32(i) })...))
	return c
}

func tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func rowsWhere(n int, holds func(row int) bool) []int32 {
	rows := []int32{}
	for row := range n {
		if holds(row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func rowsOf(c *geom.Cloud) []int32 { return c.Attributes[len(c.Attributes)-1].Data.([]int32) }

// pick copies some rows of every array.
func pick(c *geom.Cloud, rows []int32) *geom.Cloud {
	return record.WithArrays(c, len(rows), func(_ int, own geom.Array) any {
		all, width := reflect.ValueOf(own.Data), record.Width(own.Shape)
		picked := reflect.MakeSlice(all.Type(), 0, 0)
		for _, row := range rows {
			picked = reflect.AppendSlice(picked, all.Slice(int(row)*width, int(row+1)*width))
		}
		return picked.Interface()
	})
}

// onDevice returns a context for work on dev, and fails the test if a GPU then runs no such stage.
func onDevice(t *testing.T, dev *engine.Device, stage string) context.Context {
	ctx, profile := gpu.WithProfile(t.Context())
	t.Cleanup(func() {
		if slices.Contains(dev.Info().Features, "timestamps") && !slices.ContainsFunc(profile.Stages(), func(s gpu.Stage) bool { return s.Name == stage }) {
			t.Errorf("the GPU ran no stage %q", stage)
		}
	})
	return ctx
}

func filtered(ctx context.Context, dev *engine.Device, src geom.Source, options cloud.FilterOptions) (*geom.Cloud, error) {
	points, err := cloud.Stream(ctx, dev, src)
	if err != nil {
		return nil, err
	}
	kept, err := cloud.Filter(ctx, points, options)
	if err = errors.Join(err, points.Close()); err != nil {
		return nil, err
	}
	host, err := kept.Read(ctx)
	return host, errors.Join(err, kept.Close())
}

func requireRows(ctx context.Context, t *testing.T, dev *engine.Device, src *geom.Cloud, options cloud.FilterOptions, want []int32) {
	t.Helper()
	got, err := filtered(ctx, dev, src, options)
	if err != nil {
		t.Fatalf("%s: %v", options.Where, err)
	}
	if !slices.Equal(rowsOf(got), want) {
		t.Errorf("%q keeps %d rows, want %d:\n%.200s\n%.200s", options.Where, got.Len(), len(want), fmt.Sprint(rowsOf(got)), fmt.Sprint(want))
	}
}

var awkwardNumbers = []float64{
	0, math.Copysign(0, -1), 1, -1, 2, 3, 0.1, 0.5, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -1e300, 1e-300, 5e-324, -3e-310, 1e-40, 4000000.07,
}

// everyType has attributes of each type, full of awkward values.
func everyType(random *rand.Rand, n int) *geom.Cloud {
	number := func(int) float64 {
		if random.IntN(3) == 0 {
			return random.NormFloat64()
		}
		return awkwardNumbers[random.IntN(len(awkwardNumbers))]
	}
	bits := func() uint64 { return uint64(int64(random.Uint64()) >> []int{0, 0, 30, 61, 61}[random.IntN(5)]) }
	c := geom.NewCloud(tabulate(3*n, number))
	for stored := record.Bool; stored <= record.Uint64; stored++ {
		data := stored.Make(2 * n)
		for i, memory := 0, record.Bytes(data); i < 2*n; i++ {
			value := bits()
			if stored == record.Bool {
				value &= 1
			}
			for b := range stored.Size() {
				memory[i*stored.Size()+b] = byte(value >> (8 * b))
			}
		}
		c.Attributes = append(c.Attributes, geom.NamedArray{Name: stored.String(), Array: geom.Array{Shape: []int{n, 2}, Data: data}})
	}
	c.Attributes = append(c.Attributes, geom.NamedArray{Name: "float32", Array: geom.NewArray(tabulate(2*n, func(i int) float32 { return float32(number(i)) }), n, 2)})
	return numbered(c)
}

// author makes up expressions, each with its meaning in Go.
type author struct {
	*rand.Rand
	*geom.Cloud
}

func (a author) value(depth int) (string, func(row int) float64) {
	switch kind := a.IntN(4); {
	case depth > 0:
		leftText, left := a.value(a.IntN(depth))
		rightText, right := a.value(a.IntN(depth))
		return "(" + leftText + "+-*/"[kind:kind+1] + rightText + ")", func(row int) float64 {
			x, y := left(row), right(row)
			return []float64{x + y, x - y, x * y, x / y}[kind]
		}
	case kind == 0: // These are the same in every type.
		number := []float64{0, 1, -1, 2, 0.5, -2.5, 256, 0x1p70}[a.IntN(8)]
		return fmt.Sprint(number), func(int) float64 { return number }
	case kind == 1:
		axis := a.IntN(3)
		return "-" + "xyz"[axis:axis+1], func(row int) float64 { return -a.Point(row)[axis] }
	}
	own, component := a.Attributes[a.IntN(len(a.Attributes)-1)], a.IntN(2)
	return fmt.Sprintf("%s[%d]", own.Name, component), func(row int) float64 {
		element := reflect.ValueOf(own.Data).Index(2*row + component)
		if element.Kind() == reflect.Bool {
			return map[bool]float64{true: 1}[element.Bool()]
		}
		return element.Convert(reflect.TypeFor[float64]()).Float()
	}
}

func (a author) condition(depth int) (string, func(row int) bool) {
	if depth == 0 {
		kind := a.IntN(6)
		leftText, left := a.value(a.IntN(4))
		rightText, right := a.value(a.IntN(2))
		return leftText + []string{"<", "<=", ">", ">=", "==", "!="}[kind] + rightText, func(row int) bool {
			x, y := left(row), right(row)
			return []bool{x < y, x <= y, x > y, x >= y, x == y, x != y}[kind]
		}
	}
	leftText, left := a.condition(a.IntN(depth))
	rightText, right := a.condition(a.IntN(depth))
	kind := a.IntN(4)
	return fmt.Sprintf([]string{"(%s && %s)", "(%s || %s)", "!(%s && %s)", "!(%s || %s)"}[kind], leftText, rightText), func(row int) bool {
		x, y := left(row), right(row)
		return []bool{x && y, x || y, !x || !y, !x && !y}[kind]
	}
}

func TestAnExpressionMeansWhatItDoesInGo(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ctx, random := onDevice(t, dev, "filter"), rand.New(rand.NewPCG(1, 2))
		src := everyType(random, 700)
		for range 150 {
			text, holds := author{random, src}.condition(random.IntN(4))
			requireRows(ctx, t, dev, src, cloud.FilterOptions{Where: text}, rowsWhere(src.Len(), holds))
		}
	})
}

func TestArithmeticRoundsAsGoDoes(t *testing.T) {
	random, n := rand.New(rand.NewPCG(3, 4)), 4000
	src := geom.NewCloud(tabulate(3*n, func(i int) float64 {
		return []float64{math.Float64frombits(random.Uint64()), random.NormFloat64(), awkwardNumbers[random.IntN(len(awkwardNumbers))], 1e-158 * random.Float64()}[i/3%4]
	}))
	results := map[string]func(p geom.Vec3) float64{
		"x+y": func(p geom.Vec3) float64 { return p[0] + p[1] }, "x-y": func(p geom.Vec3) float64 { return p[0] - p[1] },
		"x/y": func(p geom.Vec3) float64 { return p[0] / p[1] }, "x*y+z": func(p geom.Vec3) float64 { return float64(p[0]*p[1]) + p[2] },
		"x*y": func(p geom.Vec3) float64 { return p[0] * p[1] },
	}
	for text, result := range results {
		src.Attributes = append(src.Attributes, column(text, tabulate(n, func(row int) float64 { return result(src.Point(row)) })...))
	}
	src = numbered(src)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for text, result := range results {
			requireRows(t.Context(), t, dev, src, cloud.FilterOptions{Where: text + "==" + strconv.Quote(text)},
				rowsWhere(n, func(row int) bool { return !math.IsNaN(result(src.Point(row))) }))
		}
	})
}

func TestExpressionsAsUsersMeanThem(t *testing.T) {
	src := geom.NewCloud([]float32{0, 0, -2, 0.1, 0, 0, 0.2, 1, float32(math.NaN())})
	src.Colors = []float32{0, 0, 0, 128.0 / 255, 0, 0, 1, 0, 1}
	src.Attributes = []geom.NamedArray{
		column[uint16]("scalar_Intensity", 2048, 2049, 65535), column[uint8]("classification", 2, 8, 6), column[float32]("range", 0.1, 0.2, 0.3),
		column[int64]("id", 1<<53, 1<<53+1, math.MinInt64), column[uint64]("key", math.MaxUint64, math.MaxUint64-1, 0), column("seen", true, false, true),
		column[uint8]("classification_flags", 4, 1, 5), column[int8]("pulse width (ns)", -128, 0, 127),
		{Name: "normals", Array: geom.NewArray([]float32{0, 0, 1, 0, 1, 0, 0, 0, -1}, 3, 3)},
	}
	src = numbered(src)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for text, want := range map[string][]int32{
			"intensity > 2048": {1, 2}, "2048.5 > Intensity": {0}, "intensity < 70000": {0, 1, 2}, "intensity <= -1": {}, "intensity == 2048.5": {},
			"class == 08 ||\n class == 6": {1, 2}, "range == 0.1": {0}, "range > 0.1": {1, 2}, "X <= 0.1": {0, 1}, "z<-1": {0}, "z--2 == 0": {0},
			"id == 9007199254740993": {1}, "id > 9007199254740992": {1}, "id == -9223372036854775808": {2}, "key >= 18446744073709551615": {0},
			"seen": {0, 2}, "!seen": {1}, "seen == false": {1}, "!withheld": {1}, "Withheld == 1 && synthetic": {2}, "withheld + synthetic == 1": {0, 1},
			"normals[2] > 0": {0}, "nz < 0": {2}, "red == 128/255": {1}, "blue > green": {2}, "'pulse width (ns)' < 0": {0},
			"z == z": {0, 1}, "z != 0": {0, 2}, "!(z < 0)": {1, 2}, "z >= 0": {1}, "1/y > 1e308": {0, 1}, "y/y == 1": {2}, "z > 0/0": {}, "1 < 2": {0, 1, 2},
		} {
			requireRows(t.Context(), t, dev, src, cloud.FilterOptions{Where: text}, want)
		}
	})
}

func TestAStoredCoordinateEqualsItsDecimal(t *testing.T) {
	const n = 60
	for _, offset := range []float64{0, 499_000.35, 3e6} {
		first := math.Round((500_000 - offset) / 0.01)
		src := numbered(geom.NewCloud(tabulate(3*n, func(i int) float64 { return float64((first+float64(i/3))*0.01) + offset })))
		src.Georeference = &geom.Georeference{Scale: geom.Vec3{0.01, 0.01, 0.01}, Offset: geom.Vec3{offset, offset, offset}}
		devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
			for step := int32(0); step < n-1; step += 2 {
				text := fmt.Sprintf("500000.%02d", step)
				at, next := must(strconv.ParseFloat(text, 64)), must(strconv.ParseFloat(fmt.Sprintf("500000.%02d", step+1), 64))
				for _, options := range []cloud.FilterOptions{
					{Where: fmt.Sprintf("x == %s && y >= %[1]s && y <= %[1]s && !(z < %[1]s || z > %[1]s)", text)},
					{Box: &geom.Box{Min: geom.Vec3{at, at, math.Inf(-1)}, Max: geom.Vec3{at, at, math.Inf(1)}}},
					{Polygons: []geom.Polygon{{{{at, at}, {next, at}, {next, next}, {at, next}}}}},
				} {
					requireRows(t.Context(), t, dev, src, options, []int32{step})
				}
			}
		})
	}
}

func TestAMistakeIsNamedWithItsPlace(t *testing.T) {
	schema := survey(1, 0, mapOffset)
	schema.Attributes = append(schema.Attributes, geom.NamedArray{Name: "normals", Array: geom.NewArray([]float32{}, 0, 3)})
	for text, want := range map[string]string{
		"z > 1 && intensty > 2": `character 10, "intensty": the cloud has no such attribute; it has x, y, z, red, green, blue, intensity, return_number, classification, gps_time, normals[0] to normals[2]`,
		"class = 2":             `character 7, "=": write ==`, "z > 1 AND z < 2": "write &&", "z > 1 | z < 2": "write ||", "not z > 1": "write !", "z <> 1": "write !=",
		"z => 1": "write >=", "1 < x < 2": "1 < x && x < 2", "2": "a number is no condition", "class == 2 || 6": `character 15, "6": a number is no`,
		"intensity": "not a condition", "!z > 1": "as in !(z > 2)", "z > 1,5": "with a point", "z >": "at its end", " ": "at its end", "(z > 1": "never closed",
		"z > 1)": "closes no bracket", "abs(z) > 1": "no functions", "z // 2 > 1": "use only", "z % 2 == 0": "use only", "x**2 > 1": "x * x", "2z > 1": "operator is missing",
		"normals > 0": "from [0] to [2]", "normals[3] > 0": "from [0] to [2]", "normals[-1] > 0": "one whole number", "z[1] > 0": "leave out [1]",
		"red > 128": "128/255", "z > 1e999": "too large", "z != NaN": "z == z", "(z > 1) + 1 > 0": "not a number", "class in [2, 6]": "class == 2 || class == 6",
		strings.Repeat("(", 40) + "z > 1": "32 deep", strings.Repeat("z > 1 && ", 500) + "z > 1": "the limit is 4096",
	} {
		if _, err := filtered(t.Context(), cpu(t), schema, cloud.FilterOptions{Where: text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
	for _, options := range []cloud.FilterOptions{{Every: -1}, {Box: &geom.Box{Min: geom.Vec3{math.NaN()}}}, {Polygons: []geom.Polygon{{{{0, 0}, {1, 1}}}}}} {
		if _, err := filtered(t.Context(), cpu(t), schema, options); err == nil {
			t.Errorf("%+v passes", options)
		}
	}
}

func FuzzWhere(f *testing.F) {
	for _, seed := range []string{"uint8[1] > 2048 && !(z<-1 || bool[0])", "x/y*-2.5e3 != 'int64'[0] - 9007199254740993", "1 < x < 2", "a = 'b"} {
		f.Add(seed)
	}
	src, dev := everyType(rand.New(rand.NewPCG(5, 6)), 20), must(engine.Open(f.Context(), engine.Options{Device: "cpu"}))
	defer func() { _ = dev.Close() }()
	f.Fuzz(func(t *testing.T, text string) {
		kept, err := filtered(t.Context(), dev, src, cloud.FilterOptions{Where: text})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "the expression has ") || strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("%q", err)
			}
		} else if rest, err := filtered(t.Context(), dev, src, cloud.FilterOptions{Where: "!(" + text + ")"}); err == nil && kept.Len()+rest.Len() != src.Len() {
			t.Fatalf("it keeps %d points, and its opposite %d", kept.Len(), rest.Len())
		}
	})
}

// liesIn counts crossings in integers, so it is exact for whole coordinates.
func liesIn(polygons []geom.Polygon, p geom.Vec3) bool {
	return slices.ContainsFunc(polygons, func(polygon geom.Polygon) (inside bool) {
		for _, ring := range polygon {
			for i, a := range ring {
				b := ring[(i+1)%len(ring)]
				if a[1] > b[1] {
					a, b = b, a
				}
				if a[1] <= p[1] && p[1] < b[1] && int64(p[0]-a[0])*int64(b[1]-a[1]) < int64(p[1]-a[1])*int64(b[0]-a[0]) {
					inside = !inside
				}
			}
		}
		return inside
	})
}

func TestPolygonsKeepTheirUnionWithoutTheirHoles(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	ring := func(vertices int, x, y, radius, ripple float64) [][2]float64 {
		return tabulate(vertices, func(i int) [2]float64 {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(vertices))
			r := radius * (1 - ripple*random.Float64())
			return [2]float64{math.Round(x + r*cos), math.Round(y + r*sin)}
		})
	}
	src := numbered(geom.NewCloud(tabulate(3*3000, func(int) float32 { return float32(random.IntN(400) - 200) })))
	src.Points.Data.([]float32)[0], src.Points.Data.([]float32)[4] = float32(math.Inf(-1)), float32(math.NaN())
	for _, polygons := range [][]geom.Polygon{
		{{ring(2000, 0, 0, 190, 0.05), ring(7, 30, 0, 80, 0.3)}, {ring(5, 20, 20, 40, 0)}, {ring(4, 150, 150, 100, 0)}},
		{{ring(500, 0, 0, 250, 0.95)}},
		tabulate(200, func(int) geom.Polygon {
			return geom.Polygon{ring(4, 150*random.NormFloat64(), 150*random.NormFloat64(), 20, 0.5)}
		}),
		{{{{0, 0}, {0, 50}, {0, 100}}}}, {},
	} {
		want := rowsWhere(src.Len(), func(row int) bool { return src.Point(row).IsFinite() && liesIn(polygons, src.Point(row)) })
		devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
			requireRows(t.Context(), t, dev, src, cloud.FilterOptions{Polygons: polygons}, want)
		})
	}
}

func TestAdjoiningPolygonsShareNoPointAndLoseNone(t *testing.T) {
	random, center := rand.New(rand.NewPCG(9, 10)), [2]float64{500000.37, 4000000.91}
	rim := tabulate(7, func(i int) [2]float64 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 7)
		return [2]float64{center[0] + 100*cos, center[1] + 100*sin}
	})
	var xyz []float64
	for i := range 700 { // They lie on the spokes, as nearly as floats can.
		along, end := 0.9*random.Float64()*float64(min(i, 1)), rim[i%7]
		xyz = append(xyz, center[0]+along*(end[0]-center[0]), center[1]+along*(end[1]-center[1]), 0)
	}
	src, first := numbered(geom.NewCloud(xyz)), []int32(nil)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		var all []int32
		for i := range rim {
			all = append(all, rowsOf(must(filtered(t.Context(), dev, src, cloud.FilterOptions{Polygons: []geom.Polygon{{{center, rim[i], rim[(i+1)%7]}}}})))...)
		}
		if first == nil {
			first = all
		}
		if !slices.Equal(slices.Sorted(slices.Values(all)), rowsOf(src)) || !slices.Equal(all, first) {
			t.Errorf("the polygons hold %d of %d points, or others than on cpu", len(all), src.Len())
		}
	})
}

func TestAllTestsTogetherKeepEveryColumnAndItemHoweverTheyAreCut(t *testing.T) {
	src := numbered(survey(11, 20_000, geom.Vec3{}))
	src.RowSplits = []int64{0, 0, 700, 700, 15_001, 20_000, 20_000}
	options := cloud.FilterOptions{
		Where: "intensity > 9000 || class*2 == 2", Every: 7, Box: &geom.Box{Max: geom.Vec3{25.005, 30, 1.505}},
		Polygons: []geom.Polygon{{{{-1, -1}, {40, -1}, {40, 20.005}, {-1, 20.005}}}},
	}
	rows := rowsWhere(src.Len(), func(row int) bool {
		p := src.Point(row)
		return (src.Attributes[0].Data.([]uint16)[row] > 9000 || src.Attributes[2].Data.([]uint8)[row] == 1) && row%7 == 0 && p[0] < 25.005 && p[1] < 20.005 && p[2] < 1.505
	})
	want := pick(src, rows)
	want.RowSplits = tabulate(len(src.RowSplits), func(i int) int64 {
		before, _ := slices.BinarySearch(rows, int32(src.RowSplits[i]))
		return int64(before)
	})
	check := func(t *testing.T, dev *engine.Device) {
		requireSame(t, must(filtered(t.Context(), dev, src, options)), want)
		requireSame(t, must(filtered(outofcore.WithMostRows(t.Context(), 4001), dev, src, options)), want)
		requireRows(t.Context(), t, dev, src, cloud.FilterOptions{Every: math.MaxInt}, []int32{0})
		requireRows(t.Context(), t, dev, numbered(survey(1, 0, mapOffset)), options, []int32{})
	}
	devicetest.Each(t, check)
	t.Run("segmented", func(t *testing.T) { check(t, devicetest.Segmented(t)) })
}
