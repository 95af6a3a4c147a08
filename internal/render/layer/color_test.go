package layer

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func parseColor(text string) rgba { return hex(uint32(must(strconv.ParseUint(text[1:], 16, 32)))) }

// readLegend finds a value's colour as a reader of the legend would.
func readLegend(legend *Legend, value float64) rgba {
	if math.IsNaN(value) {
		return hex(grey)
	}
	if legend.Classes != nil {
		return parseColor(legend.Classes[slices.IndexFunc(legend.Classes, func(c Class) bool { return c.Value == value })].Color)
	}
	position := max(0, min(1, (value-legend.Min)/(legend.Max-legend.Min))) * float64(len(legend.Ramp)-1)
	from, to := unpack(parseColor(legend.Ramp[int(position)])), unpack(parseColor(legend.Ramp[int(math.Ceil(position))]))
	for i := range from {
		from[i] += (to[i] - from[i]) * float32(position-math.Floor(position))
	}
	return pack(from[:])
}

func mostCommon[T comparable](values []T) (winner T) {
	votes := map[T]int{}
	for _, value := range values {
		votes[value]++
	}
	winner = values[0]
	for _, value := range values {
		if votes[value] > votes[winner] {
			winner = value
		}
	}
	return winner
}

func valuesAt[T any](values []T, rows []int) (picked []T) {
	for _, row := range rows {
		picked = append(picked, values[row])
	}
	return picked
}

// meanWithin clamps each value, and is NaN if all are.
func meanWithin(values []float64, low, high float64) float64 {
	sum, terms := 0.0, 0.0
	for _, value := range values {
		if !math.IsNaN(value) {
			sum, terms = sum+max(low, min(value, high)), terms+1
		}
	}
	return sum / terms
}

func TestVoxelsHaveTheLegendsColorForTheirValue(t *testing.T) {
	cloud, up := hills(9000, 40), geom.Vec3{0.6, 0, 0.8}
	classes, times := cloud.Attributes[0].Data.([]uint8), cloud.Attributes[1].Data.([]float64)
	values := map[string]func(legend *Legend, center geom.Vec3, rows []int) float64{
		"height":         func(_ *Legend, center geom.Vec3, _ []int) float64 { return center.Dot(up) },
		"density":        func(_ *Legend, _ geom.Vec3, rows []int) float64 { return float64(len(rows)) },
		"classification": func(_ *Legend, _ geom.Vec3, rows []int) float64 { return float64(mostCommon(valuesAt(classes, rows))) },
		"gps_time": func(legend *Legend, _ geom.Vec3, rows []int) float64 {
			return meanWithin(valuesAt(times, rows), legend.Min, legend.Max)
		},
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		l := load(t, dev, Input{Cloud: cloud})
		for by, valueOf := range values {
			for _, size := range []float64{0.5, 25} {
				m := build(t, dev, Look{Size: size, Color: by, Up: up}, l)
				voxels := shown(t, m, 0)
				members := membersOf(cloud, voxels)
				if voxels.Len() != len(members) {
					t.Fatalf("%s: got %d voxels, want %d", by, voxels.Len(), len(members))
				}
				for row := range voxels.Len() {
					value := valueOf(m.Legend(), voxels.Center(row), members[cell(voxels.Index[3*row:])])
					if got, want := pack(voxels.Colors[3*row:]), readLegend(m.Legend(), value); apart(got, want) > 3 {
						t.Fatalf("%s at size %g: voxel %d, of value %g, is %s, want %s", by, size, row, value, css(got), css(want))
					}
				}
			}
		}
	})
}

func TestLegendsLeaveOutOutliers(t *testing.T) {
	const n = 20000
	xyz, values, rare := make([]float32, 3*n), make([]float64, n), make([]float32, n)
	for i := range n {
		xyz[3*i], xyz[3*i+1], xyz[3*i+2], values[i] = float32(i%100), float32(i/100), float32(i%10), float64(i%1000)
		if i%500 == 0 {
			xyz[3*i+2], values[i] = 5e4, []float64{math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.NaN()}[i/500%4]
		}
	}
	rare[12345] = 8
	cloud := geom.NewCloud(xyz)
	cloud.Attributes = []geom.NamedArray{attributeOf("value", values), attributeOf("rare", rare)}
	dev := cpu(t)
	l := load(t, dev, Input{Cloud: cloud})
	for by, want := range map[string]span{"height": {0, 9}, "value": {10, 990}, "rare": {0, 8}} {
		if got := build(t, dev, Look{Size: 1, Color: by}, l).Legend(); math.Abs(got.Min-want.low)+math.Abs(got.Max-want.high) > want.high/50 {
			t.Errorf("%s runs from %g to %g, want %v", by, got.Min, got.Max, want)
		}
	}
}

func TestAttributesOfEveryTypeAndWidth(t *testing.T) {
	cloud, nan := geom.NewCloud([]float32{0, 0, 0, 5, 0, 0}), math.NaN()
	cloud.Attributes = []geom.NamedArray{
		attributeOf("b", []bool{false, true}), attributeOf("i8", []int8{-128, 127}), attributeOf("u8", []uint8{0, 255}),
		attributeOf("i16", []int16{-3, 4}), attributeOf("intensity", []uint16{7, 65535}), attributeOf("i32", []int32{-1 << 31, 5}),
		attributeOf("u32", []uint32{1, 1<<32 - 1}), attributeOf("i64", []int64{-1 << 62, 1 << 62}), attributeOf("u64", []uint64{0, 1 << 63}),
		attributeOf("normals", []float32{0, 1, 2, 3}, 2), attributeOf("height", []float64{-1e308, 1e308}, 1, 1), attributeOf("labels", []float32{1, 2}),
		attributeOf("void", []float64{nan, nan}), {Name: "none", Array: geom.NewArray([]float32{}, 2, 0)},
	}
	type coloring struct {
		by        string
		low, high float64
		classes   int
	}
	want := []coloring{
		{"b", 0, 1, 2}, {"i8", -128, 127, 2}, {"u8", 0, 255, 2}, {"i16", -3, 4, 2}, {"intensity", 7, 65535, 0}, {"i32", -1 << 31, 5, 2},
		{"u32", 1, 1<<32 - 1, 2}, {"i64", -1 << 62, 1 << 62, 2}, {"u64", 0, 1 << 63, 2}, {"normals[0]", 0, 2, 0}, {"normals[1]", 1, 3, 0},
		{"attribute:height", -1e308, 1e308, 0}, {"labels", 1, 2, 2},
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		l := load(t, dev, Input{Cloud: cloud})
		offered := []string{"auto", "height", "density"}
		for _, w := range want {
			offered = append(offered, w.by)
			m := build(t, dev, Look{Size: 1, Color: w.by}, l)
			legend, colors := m.Legend(), shown(t, m, 0).Colors
			if legend.Min != w.low || legend.Max != w.high || len(legend.Classes) != w.classes {
				t.Fatalf("%s has the legend %+v", w.by, legend)
			}
			ends := slices.Clone(legend.Ramp)
			for _, c := range legend.Classes {
				ends = append(ends, c.Color)
			}
			if first, last := css(pack(colors)), css(pack(colors[3:])); first != ends[0] || last != ends[len(ends)-1] || first == last {
				t.Errorf("%s gives %s and %s, but its legend has %v", w.by, first, last, ends)
			}
		}
		if got := Colorings([]*Layer{l, l}); !slices.Equal(got, append(offered, "void")) {
			t.Errorf("the colourings are %q", got)
		}
		for _, by := range []string{"void", "none", "rgb"} {
			if m := build(t, dev, Look{Size: 1, Color: by}, l); m.Legend() != nil || pack(shown(t, m, 0).Colors) != hex(grey) {
				t.Errorf("%s, which has no values, is not grey without a legend", by)
			}
		}
		values := pickBelow(t, build(t, dev, Look{Size: 1}, l), geom.Vec3{5, 0, 0}).Attributes
		if !slices.EqualFunc(values, want, func(v Value, w coloring) bool { return v.Value == w.high }) {
			t.Errorf("a pick has %v", values)
		}
	})
}

func TestIDsAreClassesWhileTheyAreFew(t *testing.T) {
	const n = 1000
	cloud, dev := geom.NewCloud(make([]float32, 3*n)), cpu(t)
	for _, c := range []struct {
		name              string
		distinct, classes int
	}{{"user_data", 32, 32}, {"user_data", 33, 0}, {"labels", 255, 255}, {"labels", 256, 0}} {
		ids := make([]int32, n)
		for i := range ids {
			ids[i] = int32(i % c.distinct)
		}
		cloud.Attributes = []geom.NamedArray{attributeOf(c.name, ids)}
		colors := map[string]bool{}
		for _, class := range build(t, dev, Look{Color: c.name}, load(t, dev, Input{Cloud: cloud})).Legend().Classes {
			colors[class.Color] = true
		}
		if len(colors) != c.classes {
			t.Errorf("%d values of %s have %d colours, want %d", c.distinct, c.name, len(colors), c.classes)
		}
	}
}

func TestNeighbouringObjectsDifferInColorHoweverMany(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, n := range []int{20, 1000} {
			xyz, ids := make([]float32, 3*n), make([]int32, n)
			for i := range ids {
				xyz[3*i], ids[i] = float32(i), int32(i-1)
			}
			cloud := geom.NewCloud(xyz)
			cloud.Attributes = []geom.NamedArray{attributeOf("cluster_id", ids)}
			colors := shown(t, build(t, dev, Look{Size: 1, Color: "cluster_id"}, load(t, dev, Input{Cloud: cloud})), 0).Colors
			if noise := pack(colors); noise != hex(grey) {
				t.Errorf("among %d, no object is %s", n, css(noise))
			}
			for i := 1; i < n; i++ {
				if a, b := pack(colors[3*i-3:]), pack(colors[3*i:]); apart(a, b) < 30 {
					t.Fatalf("among %d, the objects %d and %d are %s and %s", n, i-2, i-1, css(a), css(b))
				}
			}
		}
	})
}

func TestLayersShareALegendAndFallBack(t *testing.T) {
	point := func(x float64, class uint8, color ...float32) Input {
		cloud := geom.NewCloud([]float64{x, 0, x})
		if cloud.Colors = color; class > 0 {
			cloud.Attributes = []geom.NamedArray{attributeOf("classification", []uint8{class})}
		}
		return Input{Cloud: cloud}
	}
	low, high, ground, building := hex(heightRamp[0]), hex(heightRamp[4]), hex(classColors[2]), hex(classColors[6])
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		layers := []*Layer{
			load(t, dev, point(10, 2, 1, 0, 0)), load(t, dev, point(20, 6, 0, 0, 0)), load(t, dev, point(30, 0)), load(t, dev, Input{Mesh: square(2)}),
		}
		for by, want := range map[string][4]rgba{
			"":               {hex(0xff0000), low, high, hex(clays[3])},
			"rgb":            {hex(0xff0000), hex(grey), hex(grey), hex(grey)},
			"classification": {ground, building, hex(grey), hex(grey)},
		} {
			m := build(t, dev, Look{Size: 1, Color: by}, layers...)
			for i, p := range []geom.Vec3{{10, 0, 10}, {20, 0, 20}, {30, 0, 30}, {1, 0.5, 0}} {
				if pick := pickBelow(t, m, p); pick.Layer != i || pick.Color != [3]uint8{uint8(want[i]), uint8(want[i] >> 8), uint8(want[i] >> 16)} {
					t.Errorf("by %q, layer %d gives %+v, want %s", by, i, pick, css(want[i]))
				}
			}
			const classes = `{"title":"classification","min":2,"max":6,"low":2,"high":6,"classes":[{"value":2,"name":"Ground","color":"#b58a5a"},{"value":6,"name":"Building","color":"#e8684a"}]}`
			if got := string(must(json.Marshal(m.Legend()))); (by == "classification" && got != classes) || (by == "rgb") != (got == "null") {
				t.Errorf("by %q, the legend is %s", by, got)
			}
		}
	})
}
