package format_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

var twoKITTIPoints = pack([]float32{1, 2, 3, 0.5, 4, 5, 6, 0.25})

// sweep returns a ring of points with the given number of values each.
func sweep(points, columns int) string {
	var values []float32
	for i := range points {
		sin, cos := math.Sincos(float64(i) / 100)
		values = append(values, []float32{float32(20 * cos), float32(20 * sin), -1.7, float32(i%7) / 7, float32(i % 4), 0}[:columns]...)
	}
	return pack(values)
}

func TestBareScans(t *testing.T) {
	points := geom.NewArray([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	intensity := named("intensity", []float32{0.5, 0.25}, 2)
	five := pack([]float32{1, 2, 3, 0.5, 30, 4, 5, 6, 0.25, 31})
	for _, c := range []struct {
		name, content string
		columns       int
		want          []geom.NamedArray
	}{
		{"000008.bin", twoKITTIPoints, 0, []geom.NamedArray{intensity}},
		{"top.PCD.BIN", five, 0, []geom.NamedArray{intensity, named("ring", []float32{30, 31}, 2)}},
		{"five.bin", five, 5, []geom.NamedArray{intensity, named("column_5", []float32{30, 31}, 2)}},
		{"three.pcd.bin", pack(points.Data), 3, nil},
	} {
		file, err := format.Open(t.Context(), saveAs(t, c.name, c.content), format.Options{Columns: c.columns})
		check(t, err)
		cloud, err := file.Cloud(t.Context())
		check(t, errors.Join(err, file.Close()))
		equal(t, *cloud, geom.Cloud{Points: points, Attributes: c.want})
	}
}

func TestBareScansOfAnotherLayout(t *testing.T) {
	wantRefusalsAs(t, "scan.bin", map[string]string{
		"31 bytes are not whole points of 4": twoKITTIPoints[:31],
		"seem to have 3 values":              sweep(400, 3),
		"seem to have 5 values":              sweep(400, 5),
		"seem to have 6 values":              sweep(400, 6),
		"do not look like little-endian":     pack([]float64{float64(float32(0.9)), float64(float32(1.2)), float64(float32(3.3)), float64(float32(0.7))}),
	})
	equal(t, open(t, saveAs(t, "scan.bin", sweep(600, 4))).Len(), 600)
	path := saveAs(t, "scan.bin", twoKITTIPoints)
	_, err := format.Open(t.Context(), path, format.Options{Columns: 2})
	wantError(t, err, path, "it must be from 3")
}

func TestSemanticKITTILabels(t *testing.T) {
	const n = 100_000 // More than one piece.
	labels, classes, instances := make([]uint32, n), make([]uint16, n), make([]uint16, n)
	for i := range n {
		classes[i], instances[i] = uint16(i%260), uint16(i/2)
		labels[i] = uint32(instances[i])<<16 | uint32(classes[i])
	}
	for _, folder := range []string{"velodyne", "labels"} {
		root := t.TempDir()
		scan, labelPath := filepath.Join(root, "velodyne", "07.bin"), filepath.Join(root, folder, "07.label")
		for path, content := range map[string]string{scan: sweep(n, 4), labelPath: pack(labels)} {
			check(t, os.MkdirAll(filepath.Dir(path), 0o700))
			check(t, os.WriteFile(path, []byte(content), 0o600))
		}
		mesh, err := load(t, scan)
		check(t, err)
		equal(t, pack(attribute(t, mesh.Vertices, "labels")) == pack(classes), true)
		equal(t, pack(attribute(t, mesh.Vertices, "instances")) == pack(instances), true)

		_, err = load(t, labelPath)
		wantError(t, err, labelPath, `open its scan "07.bin"`)

		check(t, os.Truncate(labelPath, 4*(n-1)))
		_, err = load(t, scan)
		wantError(t, err, scan, "holds 99999 labels")
	}
}

func FuzzKITTI(f *testing.F) { fuzz(f, readSoundMeshNamed("scan.bin"), twoKITTIPoints, sweep(100, 4)) }
