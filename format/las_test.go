package format_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

// lasFile leaves the header's bounds zero, as some exporters do.
type lasFile struct {
	minor, pointFormat uint8
	points             []string
	extraBytes         string
	// extraBytesLast stores their description after the points.
	extraBytesLast bool
}

func padded(text string, size int) string { return text + strings.Repeat("\x00", size-len(text)) }

func (f lasFile) String() string {
	size := []int{227, 227, 227, 235, 375, 393}[f.minor]
	var before, after string
	switch start := "\x00\x00" + padded("LASF_Spec", 16) + pack(uint16(4)); {
	case f.extraBytesLast:
		after = start + padded(pack(uint64(len(f.extraBytes))), 40) + f.extraBytes
	case f.extraBytes != "":
		before = start + padded(pack(uint16(len(f.extraBytes))), 34) + f.extraBytes
	}
	points, legacyCount := strings.Join(f.points, ""), len(f.points)
	if f.pointFormat > 5 {
		legacyCount = 0
	}
	header := padded("LASF", 24) + padded(pack(uint8(1), f.minor), 70) +
		pack(uint16(size), uint32(size+len(before)), uint32(min(len(before), 1)), f.pointFormat, uint16(len(f.points[0])), uint32(legacyCount)) +
		pack([5]uint32{}, []float64{0.001, 0.001, 0.25, 500000, 5000000, -1}, [7]float64{}) +
		pack(uint64(size+len(before)+len(points)), uint32(min(len(after), 1)), uint64(len(f.points)))
	return padded(header, 393)[:size] + before + points + after
}

func lasPoint(pointFormat uint8, xyz [3]int32, color [3]uint16) string {
	point := pack(xyz, uint16(700), uint8(0b0_1_011_010), uint8(0b101_00110), int8(-9), uint8(4), uint16(77))
	if pointFormat > 5 {
		point = pack(xyz, uint16(700), uint8(0x32), uint8(0b0_1_10_0101), uint8(6), uint8(4), int16(-1500), uint16(77))
	}
	for _, group := range []struct {
		formats []uint8
		bytes   string
	}{
		{[]uint8{1, 3, 4, 5, 6, 7, 8, 9, 10}, pack(12.5)},
		{[]uint8{2, 3, 5, 7, 8, 10}, pack(color)},
		{[]uint8{8, 10}, pack(uint16(321))},
		{[]uint8{4, 5, 9, 10}, pack(uint8(1), uint64(2), uint32(3), []float32{4, 5, 6, 7})},
	} {
		if slices.Contains(group.formats, pointFormat) {
			point += group.bytes
		}
	}
	return point
}

func TestLASPointFormats(t *testing.T) {
	for pointFormat, size := range []int{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67} {
		t.Run(fmt.Sprint(pointFormat), func(t *testing.T) {
			point := lasPoint(uint8(pointFormat), [3]int32{1000, -2000, 8}, [3]uint16{65535, 13107, 0})
			equal(t, len(point), size)
			cloud := cloudOf(t, lasFile{minor: uint8(min(pointFormat, 4)), pointFormat: uint8(pointFormat), points: []string{point}}.String())
			equal(t, cloud.Points, geom.NewArray([]float64{500001, 4999998, 1}, 1, 3))
			want := map[string]any{
				"intensity": []uint16{700}, "return_number": []uint8{2}, "number_of_returns": []uint8{3},
				"scan_direction_flag": []uint8{1}, "edge_of_flight_line": []uint8{0}, "classification": []uint8{6},
				"classification_flags": []uint8{5}, "user_data": []uint8{4}, "point_source_id": []uint16{77},
			}
			var colors []float32
			switch pointFormat {
			case 2, 3, 5, 7, 8, 10:
				colors = []float32{1, 0.2, 0}
			}
			switch pointFormat {
			case 0, 2:
				want["scan_angle_rank"] = []int8{-9}
			case 4, 5, 9:
				want["gps_time"], want["z_t"] = []float64{12.5}, []float32{7}
			case 8, 10:
				want["nir"], want["scan_angle"], want["scanner_channel"] = []uint16{321}, []int16{-1500}, []uint8{2}
			}
			equal(t, cloud.Colors, colors)
			for name, values := range want {
				equal(t, attribute(t, cloud, name), values)
			}
		})
	}
}

func TestLASKeepsMapCoordinatesWhateverItsBoundsSay(t *testing.T) {
	file := lasFile{minor: 2}
	for i := range int32(100) {
		file.points = append(file.points, lasPoint(0, [3]int32{5, 5 + 10*i, 4}, [3]uint16{}))
	}
	cloud := cloudOf(t, file.String())
	for i := range 100 {
		near(t, "a point", cloud.Point(i), &geom.Vec3{500000.005, 5000000.005 + 0.01*float64(i), 0}, 1e-15)
	}
}

func TestLASColorDepthIsDecidedForTheWholeFile(t *testing.T) {
	dim := lasPoint(2, [3]int32{}, [3]uint16{255, 51, 0})
	file := lasFile{minor: 2, pointFormat: 2, points: slices.Repeat([]string{dim}, 100_000)}
	equal(t, cloudOf(t, file.String()).Colors[:3], []float32{1, 0.2, 0})
	file.points = append(file.points, lasPoint(2, [3]int32{}, [3]uint16{0, 0, 256}))
	equal(t, cloudOf(t, file.String()).Colors[:3], []float32{255.0 / 65535, 51.0 / 65535, 0})
	file.points = []string{lasPoint(2, [3]int32{}, [3]uint16{})}
	equal(t, cloudOf(t, file.String()).Colors, []float32{0, 0, 0})
}

func lasWithExtraBytes(last bool) string {
	describe := func(name string, dataType, options uint8, scale, offset float64) string {
		return padded(padded(pack(uint16(0), dataType, options)+name, 112)+pack([3]float64{scale}, offset), 192)
	}
	return lasFile{
		minor: 4, pointFormat: 6, extraBytesLast: last,
		extraBytes: describe("height", 4, 0x18, 0.5, 10) + describe("raw", 0, 2, 0, 0) + describe("direction", 29, 0, 0, 0),
		points:     []string{lasPoint(6, [3]int32{}, [3]uint16{}) + pack(int16(-3), []uint8{1, 2}, []float32{4, 5, 6}, uint8(9))},
	}.String()
}

func TestLASExtraBytes(t *testing.T) {
	for _, last := range []bool{false, true} {
		attributes := cloudOf(t, lasWithExtraBytes(last)).Attributes
		equal(t, attributes[len(attributes)-4:], []geom.NamedArray{
			{Name: "height", Array: geom.NewArray([]float64{8.5}, 1), Packing: &geom.Packing{Type: "int16", Scale: 0.5, Offset: 10}},
			named("raw", []uint8{1, 2}, 1, 2),
			named("direction", []float32{4, 5, 6}, 1, 3), named("extra_bytes", []uint8{9}, 1),
		})
	}
}

func TestLASRefusals(t *testing.T) {
	patched := func(at int, value any) string {
		file, patch := lasWithExtraBytes(true), pack(value)
		return file[:at] + patch + file[at+len(patch):]
	}
	wantRefusals(t, map[string]string{
		"describes the compression is missing": patched(104, uint8(0x86)),
		"point format 11":                      patched(104, uint8(11)),
		"LAS 2.4":                              patched(24, uint8(2)),
		"needs 30 bytes a point":               patched(105, uint16(20)),
		"points at byte 10 ":                   patched(96, uint32(10)),
		"y has scale 0":                        patched(139, 0.0),
		"counts no points":                     lasCounting(0, lasFile{minor: 4, points: []string{lasPoint(0, [3]int32{}, [3]uint16{})}}.String()+"tail"),
		"promises 2 points":                    patched(247, uint64(2)),
		"promises 18446744073709551615 points": patched(247, ^uint64(0)),
	})
}
