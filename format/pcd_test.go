package format_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

// literalLZF is valid LZF that compresses nothing.
func literalLZF(data string) string {
	var packed []byte
	for run := range slices.Chunk([]byte(data), 32) {
		packed = append(append(packed, byte(len(run)-1)), run...)
	}
	return string(packed)
}

func compressedPCD(header, packed string, unpacked int) string {
	return header + "DATA binary_compressed\n" + pack(uint32(len(packed)), uint32(unpacked)) + packed
}

// awkwardPCDs holds one cloud in each encoding, and compressed both with its padding and without.
func awkwardPCDs() []string {
	const header = "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z _ rgb histogram\nSIZE 8 8 8 1 4 2\nTYPE F F F U F I\nCOUNT 1 1 1 2 1 2\n" +
		"WIDTH 2\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\n"
	xyz, padding, rest := pack([]float64{0.1, 4, 2, 5, 3, 6}), pack(uint32(0)), pack([]uint32{0xffff3300, 0x000033ff}, []int16{-1, 2, 3, 4})
	return []string{
		header + fmt.Sprintf("DATA ascii\n0.1 2 3 0 0 %d -1 2\n4 5 6 0 0 %g 3 4\n", 0xffff3300, math.Float32frombits(0x000033ff)),
		header + "DATA binary\n" + pack(0.1, 2.0, 3.0, uint16(0), uint32(0xffff3300), []int16{-1, 2}, 4.0, 5.0, 6.0, uint16(0), uint32(0x000033ff), []int16{3, 4}),
		compressedPCD(header, literalLZF(xyz+rest), len(xyz+rest)),
		compressedPCD(header, literalLZF(xyz+padding+rest), len(xyz+padding+rest)),
	}
}

func TestPCDInEveryEncoding(t *testing.T) {
	for _, content := range awkwardPCDs() {
		equal(t, cloudOf(t, content), geom.Cloud{
			Points:     geom.NewArray([]float64{0.1, 2, 3, 4, 5, 6}, 2, 3),
			Colors:     []float32{1, 0.2, 0, 0, 0.2, 1},
			Attributes: []geom.NamedArray{named("histogram", []int16{-1, 2, 3, 4}, 2, 2)},
		})
	}
}

// repeatingPCD is four bytes, a short reference that overlaps its output, and a long one.
func repeatingPCD() string {
	return compressedPCD("FIELDS x y z\nPOINTS 4\n", literalLZF(pack(float32(1.5)))+"\xc0\x03"+"\xe0\x1b\x07", 48)
}

func TestLZFReferences(t *testing.T) {
	equal(t, cloudOf(t, repeatingPCD()), *geom.NewCloud(slices.Repeat([]float32{1.5}, 12)))
}

func TestPCDWithoutPoints(t *testing.T) {
	for _, encoding := range []string{"ascii", "binary", "binary_compressed"} {
		equal(t, cloudOf(t, "FIELDS x y z\nWIDTH 0\nHEIGHT 0\nPOINTS 0\nDATA "+encoding+"\n"), *geom.NewCloud[float32](nil))
	}
}

func TestOnlyDepthImagesGetTheCameraFrame(t *testing.T) {
	frameOf := func(point func(u, v float64) geom.Vec3) geom.Frame {
		content := "FIELDS x y z\nWIDTH 16\nHEIGHT 8\nDATA ascii\n"
		for i := range 16 * 8 {
			p := point(float64(i%16), float64(i/16))
			content += fmt.Sprintf("%.3f %.3f %.3f\n", p[0], p[1], p[2])
		}
		return cloudOf(t, content).Frame
	}
	for _, hole := range []float64{0, math.NaN()} {
		equal(t, frameOf(func(u, v float64) geom.Vec3 {
			if u == v {
				return geom.Vec3{hole, hole, hole}
			}
			return geom.Vec3{(u - 8) / 20, (v - 4) / 20, 1}.Scale(2 + math.Sin(u*v))
		}), geom.CameraFrame)
	}
	sweep := func(u, v float64) geom.Vec3 {
		return geom.Vec3{math.Cos(u * math.Pi / 8), math.Sin(u * math.Pi / 8), 1 - v/9}
	}
	equal(t, frameOf(sweep), geom.WorldFrame)
	heightMap := func(u, v float64) geom.Vec3 { return geom.Vec3{u, v, 100 + math.Sin(u+v)} }
	equal(t, frameOf(heightMap), geom.WorldFrame)
}

func TestPCDRefusals(t *testing.T) {
	const one = "FIELDS x y z\nPOINTS 1\n"
	wantRefusals(t, map[string]string{
		"promises 2000000000 points":      "FIELDS x y z\nPOINTS 2000000000\nDATA binary\n",
		"promises 4000000000000 points":   "FIELDS x y z\nWIDTH 2000000\nHEIGHT 2000000\nDATA ascii\n",
		"is not POINTS 1":                 one + "WIDTH 2\nDATA ascii\n1 2 3\n",
		"3 FIELDS but 2 values of SIZE":   one + "SIZE 4 4\nDATA ascii\n1 2 3\n",
		"not a PCD type":                  one + "SIZE 4 4 3\nDATA ascii\n1 2 3\n",
		"more than the limit":             one + "COUNT 1 1 2000000000\nDATA binary\n",
		"neither POINTS nor WIDTH":        "FIELDS x y z\nDATA ascii\n",
		`DATA is "zip"`:                   one + "DATA zip\n",
		"line 5: there are more rows":     one + "DATA ascii\n1 2 3\n4 5 6\n",
		"but the compressed data holds 8": compressedPCD(one, literalLZF("12345678"), 8),
		"compressed data is damaged":      strings.Replace(repeatingPCD(), "\xc0\x03", "\xc0\x04", 1),
		"is damaged":                      compressedPCD("FIELDS x y z\nPOINTS 300000000\n", "\x00\x00", 3600000000),
	})
}
