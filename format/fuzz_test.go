package format_test

import (
	"archive/zip"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/camera"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// fuzz checks that read either succeeds or fails with one line.
func fuzz(f *testing.F, read func(*testing.T, *io.SectionReader) error, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		err := read(t, io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))))
		if err != nil && (slices.Contains(seeds, content) || strings.ContainsAny(err.Error(), "\r\n")) {
			t.Fatalf("%q", err)
		}
	})
}

// readSoundMeshNamed is readSoundMesh for a format that is chosen by its extension.
func readSoundMeshNamed(name string) func(*testing.T, *io.SectionReader) error {
	return func(t *testing.T, content *io.SectionReader) error {
		return readSoundInput(t, table.Input{SectionReader: content, Path: name})
	}
}

func readSoundMesh(t *testing.T, content *io.SectionReader) error {
	return readSoundInput(t, table.Input{SectionReader: content})
}

func readSoundInput(t *testing.T, input table.Input) error {
	table, err := format.OpenTable(input)
	if err != nil {
		return err
	}
	for piece, err := range table.Pieces(t.Context()) {
		if err != nil {
			return err
		}
		check(t, piece.Validate())
	}
	cloud, err := geom.Collect(t.Context(), table)
	check(t, err)
	equal(t, cloud.Len(), table.Rows)
	if slices.ContainsFunc(cloud.Colors, func(c float32) bool { return !(c >= 0 && c <= 1) }) {
		t.Errorf("colours %v", cloud.Colors)
	}
	if table.Triangles == nil {
		return nil
	}
	triangles, err := table.Triangles(t.Context(), cloud)
	if len(triangles)%3 != 0 || (len(triangles) > 0 && int(slices.Max(triangles)) >= cloud.Len()) {
		t.Errorf("triangles %v over %d vertices", triangles, cloud.Len())
	}
	if table.Loose != nil && err == nil {
		var points []uint32
		if points, err = table.Loose(t.Context()); len(points) > 0 && int(slices.Max(points)) >= cloud.Len() {
			t.Errorf("points %v among %d vertices", points, cloud.Len())
		}
	}
	return err
}

func FuzzPLY(f *testing.F) {
	fuzz(f, readSoundMesh, awkwardPLY(plyEncodings[0]), awkwardPLY(plyEncodings[1]), awkwardPLY(plyEncodings[2]),
		plyFile("ascii", "element vertex 1\n"+floatXYZ+"property float rgb\n")+"500000.01 2 3 4.2108e+06\n")
}

func FuzzPCD(f *testing.F) {
	organised := "FIELDS x y z\nWIDTH 2\nHEIGHT 2\nDATA ascii\n0 0 1\n1 0 1\n0 1 1\n1 1 2\n"
	fuzz(f, readSoundMesh, append(awkwardPCDs(), repeatingPCD(), organised)...)
}

func FuzzLAS(f *testing.F) {
	colored := lasFile{minor: 2, pointFormat: 3, points: []string{lasPoint(3, [3]int32{1, 2, 3}, [3]uint16{4, 5, 6})}}
	fuzz(f, readSoundMesh, colored.String(), lasWithExtraBytes(false), lasWithExtraBytes(true))
}

func FuzzNPZ(f *testing.F) {
	fuzz(f, readSoundMesh, awkwardArchive(zip.Store), awkwardArchive(zip.Deflate), meshArchive(0, 1, 1))
}

func FuzzNPY(f *testing.F) {
	fuzz(f, func(t *testing.T, content *io.SectionReader) error {
		if _, err := numpy.ReadArray(content); err != nil {
			return err
		}
		return readSoundMesh(t, content)
	}, twoPoints, fortran(npy(">f2", "2, 2", "abcdefgh")))
}

func FuzzCamera(f *testing.F) {
	fuzz(f, func(t *testing.T, content *io.SectionReader) error {
		result, err := camera.Read(content)
		if err == nil {
			check(t, result.Validate())
		}
		return err
	}, cameraJSON)
}
